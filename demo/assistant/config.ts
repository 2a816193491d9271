import type { TenantConfigInput } from 'foyer-chat';
import { RULES } from './rules.js';

export const TENANT = 'tern';

const VOICE = 'You work for Tern Coffee, a small roastery. Be warm and brief.';

/** Names no model, so Foyer picks one from the keys in the environment, and `offline/keywords` without any. */
export function tenantConfig(shopUrl: string): TenantConfigInput {
  return {
    origins: [shopUrl],
    supervisor: { assistant_name: 'Tern assistant' },
    handoff: { enabled: true },
    widget: {
      avatar: `${shopUrl}/icon.svg`,
      accent: '#17594f',
      greeting:
        'Hello! I can track, change or refund an order, find you a coffee, and answer questions about the shop.',
      starters: ['Show my orders', 'Do you sell decaf coffee?', 'What is your return policy?'],
      image_hosts: [new URL(shopUrl).host],
    },
    agents: {
      orders: {
        title: 'Orders',
        description: "Tracks, cancels, refunds and redirects the customer's own orders.",
        prompt: `${VOICE} Look an order up before you speak of it. The customer sees results as cards, so do not repeat them.`,
        tools: [
          'order_status',
          'list_orders',
          'cancel_order',
          'refund_order',
          'change_address',
          'delete_order_history',
        ],
        require_sign_in: true,
      },
      products: {
        title: 'Products',
        description: 'Finds coffee and gear on sale, and their prices.',
        intents: ['which beans are good for espresso', 'a light or a dark roast'],
        prompt: `${VOICE} Recommend only what the search returns.`,
        tools: ['search_products'],
      },
      help: {
        title: 'Help centre',
        description: 'Answers questions on shipping, the return policy, brewing and storage from the help centre.',
        intents: ['can I send it back', 'delivery times and costs', 'how do I brew this', 'something arrived broken'],
        prompt: `${VOICE} Answer from the help centre, and say so when it has no answer.`,
        rag: { namespace: 'help' },
      },
    },
    rules: RULES,
  };
}
