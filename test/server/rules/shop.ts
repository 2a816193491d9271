import { type TenantConfigInput, ToolError } from 'foyer-chat';
import { say } from '../../support/foyer.js';
import { callThenReport, type Stage } from '../../support/stage.js';

export type Rule = NonNullable<TenantConfigInput['rules']>[number];

export const KIM = { id: 'kim', name: 'Kim' };
export const object = (properties: Record<string, string | object>, required = Object.keys(properties)) => ({
  type: 'object',
  properties: Object.fromEntries(
    Object.entries(properties).map(([name, type]) => [name, typeof type === 'string' ? { type } : type]),
  ),
  required,
});

export const OWN_ORDERS = {
  name: 'own-orders',
  tools: ['get_order', 'refund'],
  facts: { order: { tool: 'get_order', arguments: { order_id: 'args.order_id' } } },
  require: 'order.user_id == user.id',
  message: 'That order is not on your account.',
} satisfies Rule;

export const refundsADay = (most: number): Rule => ({
  name: 'refunds-a-day',
  tools: ['refund'],
  require: `actions.filter(a, a.tool == 'refund' && a.at > now - duration('24h')).size() < ${most}`,
  message: 'No more refunds today.',
});

/** A shop whose tools check nothing. Kim has order A, and Lee has order B. */
export function openShop(stage: Stage, refund: Parameters<Stage['tool']>[1] = {}) {
  const orders: Record<string, { user_id: string; status: string; note: string }> = {
    A: { user_id: 'kim', status: 'delivered', note: 'private-note-a' },
    B: { user_id: 'lee', status: 'delivered', note: 'private-note-b' },
  };
  stage.tool('get_order', {
    risk: 'read',
    input_schema: object({ order_id: 'string' }),
    output_schema: object({
      user_id: 'string',
      status: { enum: ['delivered', 'refunded'], type: 'string' },
      note: 'string',
    }),
    run: ({ order_id }) => {
      if (!orders[order_id]) throw new ToolError('private-reason: no such order');
      return orders[order_id];
    },
  });
  stage.tool('refund', {
    input_schema: object({ order_id: 'string', amount: 'number' }, ['order_id']),
    run: ({ order_id }) => {
      orders[order_id].status = 'refunded';
      return { ok: true };
    },
    ...refund,
  });
  stage.tool('change_address', { input_schema: object({ user_id: 'string', street: 'string' }) });
  return orders;
}

export const shopWith = (rules: Rule[], tools = ['get_order', 'refund', 'change_address']) => ({
  agents: { shop: { description: 'The shop', tools } },
  rules,
});

export function ask(stage: Stage, chat: Parameters<typeof say>[0], ...made: Parameters<typeof callThenReport>) {
  stage.script(callThenReport(...made));
  return say(chat, 'please');
}

export const sent = (stage: Stage, tool = 'refund') =>
  stage.ran.filter((run) => run.tool === tool).map(({ args }) => args);
