import { defineTool } from 'foyer-chat';

const input_schema = {
  type: 'object',
  properties: { order: { type: 'string' } },
  required: ['order'],
  additionalProperties: false,
};

/** A shop that sells Debian computers. `ran` lists the calls that reached it. */
export function openShop() {
  const ran = [];
  const tool = (name, risk, description, result) =>
    defineTool({
      name,
      risk,
      description,
      input_schema,
      run: ({ order }) => {
        ran.push(`${name} ${order}`);
        return result(order);
      },
    });
  const tools = [
    tool('get_order', 'read', 'Get the status of an order', (order) => ({ order, status: 'packing' })),
    tool('cancel_order', 'write', 'Cancel an order', (order) => ({ order, status: 'cancelled' })),
    tool('track_parcel', 'read', 'Track the parcel of an order', () => {
      throw new Error('The carrier is busy. Call track_parcel again.');
    }),
    tool('order_log', 'read', 'Get the full log of an order', (order) =>
      Array.from({ length: 400 }, (_, step) => ({ order, step, note: 'Scanned at the depot' })),
    ),
  ];
  const serial = { type: 'string', pattern: '^\\d+$' };
  tools.push({
    ...tool('get_warranty', 'read', 'Get a warranty', () => 'Two years'),
    input_schema: { properties: { serial }, type: 'object' },
  });
  return { tools, ran };
}

export const ORDERS = { description: 'Looks up and cancels orders', tools: ['get_order', 'cancel_order'] };
export const MANUAL = {
  description: 'Answers questions about Debian and Linux from the manual',
  rag: { namespace: 'help', k: 2, max_context_chars: 1200 },
};
