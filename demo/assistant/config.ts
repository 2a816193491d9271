import type { TenantConfigInput } from 'foyer-chat';
import { PAGE_TOOLS } from './page-tools.js';
import { RULES } from './rules.js';

export const TENANT = 'tern';

const VOICE = 'You work for Tern Coffee, a small roastery. Be warm and brief.';

/** Names no model, so Foyer picks one from the keys in the environment, and `offline/keywords` without any. */
export function tenantConfig(shopUrl: string): TenantConfigInput {
  return {
    origins: [shopUrl],
    supervisor: { assistant_name: 'Tern assistant' },
    handoff: { enabled: true },
    attachments: { enabled: true },
    widget: {
      avatar: `${shopUrl}/icon.svg`,
      accent: '#17594f',
      greeting:
        'Hello! I can track, change or refund an order, find you a coffee, and answer questions about the shop.',
      starters: ['Show my orders', 'Do you sell decaf coffee?', 'What is your return policy?'],
      pages: [
        {
          url: '/products/*',
          prompt: 'Like this one? I can put it in your cart.',
          starters: ['Put two of these in my cart and take me to checkout', 'How much does shipping cost?'],
        },
        {
          url: '/checkout',
          greeting: 'Nearly there. I can add a gift note, or answer a last question.',
          starters: ['Add a gift note', 'How long does delivery take?', 'What is in my cart?'],
        },
      ],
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
      cart: {
        title: 'Cart',
        description: "Fills the customer's cart, and takes them to checkout or another page of the shop.",
        prompt: `${VOICE} "This" and "these" mean the product in the page context. The customer places the order themselves.`,
        tools: ['add_to_cart', 'remove_from_cart', 'view_cart', 'add_gift_note', 'open_page'],
      },
      help: {
        title: 'Help centre',
        description: 'Answers questions on shipping, the return policy, brewing and storage from the help centre.',
        intents: ['can I send it back', 'delivery times and costs', 'how do I brew this', 'something arrived broken'],
        prompt: `${VOICE} Answer from the help centre, and say so when it has no answer.`,
        rag: { namespace: 'help' },
      },
    },
    page_tools: PAGE_TOOLS,
    rules: RULES,
  };
}
