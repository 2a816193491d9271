import type { TenantConfigInput } from 'foyer-chat';

const order = { tool: 'order_status', arguments: { order: 'args.order' } };

/** The shop's policy. The order tools check none of it: Foyer does, before it calls them. */
export const RULES: TenantConfigInput['rules'] = [
  {
    name: 'own-orders',
    tools: ['order_status', 'cancel_order', 'refund_order', 'change_address'],
    facts: { order },
    require: 'order.customer == user.id',
    message: 'That order is not on your account.',
  },
  {
    name: 'before-shipping',
    tools: ['cancel_order', 'change_address'],
    facts: { order },
    require: "order.status == 'Preparing'",
    message: 'An order can be changed or cancelled only while we are preparing it.',
  },
  {
    name: 'after-delivery',
    tools: ['refund_order'],
    facts: { order },
    require: "order.status == 'Delivered'",
    message: 'An order can be refunded once, after it arrives.',
  },
  {
    name: 'large-refunds',
    tools: ['refund_order'],
    facts: { order },
    require: 'order.total <= 100',
    otherwise: 'approve',
    message: 'Refunds over $100 need a second look.',
  },
  {
    name: 'two-rewards-a-day',
    tools: ['rewards.redeem_reward'],
    require: "actions.filter(a, a.tool == 'rewards.redeem_reward' && a.at > now - duration('24h')).size() < 2",
    message: 'You can redeem two rewards a day.',
  },
];
