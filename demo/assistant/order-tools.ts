import { defineTool, type OutputHints, type Tool, ToolError } from 'foyer-chat';
import { dollars } from '../shop/catalogue.js';
import { isFinished, itemsOf, type Order, ordersOf, type Shop, totalOf } from '../shop/orders.js';
import { findOrder, record, viewOf } from './order-desk.js';

const order = {
  type: 'string',
  title: 'Order number',
  description: 'Such as TC-1042',
  pattern: '^[Tt][Cc]-\\d{4}$',
} as const;
const oneOrder = { type: 'object', properties: { order }, required: ['order'], additionalProperties: false } as const;

const orderCard: OutputHints = {
  kind: 'record',
  title: 'Order {id}',
  subtitle: '{progress}',
  fields: [
    { path: 'status', label: 'Status', format: 'badge' },
    { path: 'items', label: 'Items' },
    { path: 'total', label: 'Total', format: 'money', currency: 'USD' },
    { path: 'address', label: 'Address' },
  ],
  actions: [
    { label: 'Cancel order', message: 'Cancel order {id}', when: { status: 'Preparing' } },
    { label: 'Change address', message: 'Change the delivery address of {id}', when: { status: 'Preparing' } },
    { label: 'Get a refund', message: 'Refund order {id}', when: { status: 'Delivered' } },
  ],
};

function rowsOf(found: Order, amount: string): { label: string; value: string }[] {
  return [
    { label: 'Items', value: itemsOf(found) },
    { label: amount, value: dollars(totalOf(found)) },
  ];
}

export function orderTools(shop: Shop): Tool[] {
  const status = defineTool({
    name: 'order_status',
    title: 'Look up an order',
    description: 'Get the status and expected arrival of one order, by its number.',
    intents: ['track a parcel', 'when will it arrive', 'has it shipped'],
    risk: 'read',
    input_schema: oneOrder,
    output_hints: orderCard,
    run: (args) => viewOf(shop.data, findOrder(shop.data, args.order)),
  });

  const list = defineTool({
    name: 'list_orders',
    title: 'List your orders',
    description: "List all of the customer's orders, newest first. Use it when they give no order number.",
    intents: ['where is my parcel', 'what did I buy', 'my recent purchases'],
    risk: 'read',
    output_hints: {
      kind: 'list',
      path: 'orders',
      heading: 'Your orders',
      title: '{id} · {items}',
      subtitle: '{progress}',
      fields: [{ path: 'status', label: 'Status', format: 'badge' }],
      actions: [{ label: 'Track {id}', tool: 'order_status', arguments: { order: '{id}' } }],
    },
    run: (_, { user }) => ({ orders: ordersOf(shop.data, user).map((found) => viewOf(shop.data, found)) }),
  });

  const cancel = defineTool({
    name: 'cancel_order',
    title: 'Cancel an order',
    description: 'Cancel an order that is still being prepared.',
    intents: ['I ordered by mistake', 'I have changed my mind'],
    risk: 'write',
    input_schema: oneOrder,
    output_hints: orderCard,
    preview(args) {
      const found = findOrder(shop.data, args.order);
      return {
        title: `Cancel order ${found.id}`,
        description: 'It has not shipped yet, so you will not be charged.',
        rows: rowsOf(found, 'Total'),
      };
    },
    run: (args) =>
      record(shop, (data) => {
        const found = findOrder(data, args.order);
        found.status = 'Cancelled';
        return [`Cancelled order ${found.id}`, viewOf(data, found)];
      }),
  });

  const refund = defineTool({
    name: 'refund_order',
    title: 'Refund an order',
    description: 'Refund a delivered order in full.',
    intents: ['I want my money back'],
    risk: 'side_effect',
    input_schema: oneOrder,
    output_hints: orderCard,
    preview(args) {
      const found = findOrder(shop.data, args.order);
      return {
        title: `Refund order ${found.id}`,
        description: 'The money goes back to your card in three to five working days.',
        rows: rowsOf(found, 'Refund'),
      };
    },
    run: (args) =>
      record(shop, (data) => {
        const found = findOrder(data, args.order);
        found.status = 'Refunded';
        return [`Refunded ${dollars(totalOf(found))} for order ${found.id}`, viewOf(data, found)];
      }),
  });

  const addressOf = (to: { street: string; city: string; postcode: string }): string =>
    `${to.street}, ${to.city}, ${to.postcode}`;
  const changeAddress = defineTool({
    name: 'change_address',
    title: 'Change the delivery address',
    description: 'Send an order that is still being prepared to a new address.',
    intents: ['I have moved', 'send it somewhere else', 'wrong address'],
    risk: 'write',
    idempotent: true,
    input_schema: {
      type: 'object',
      properties: {
        order,
        street: { type: 'string', title: 'Street', minLength: 1, maxLength: 80 },
        city: { type: 'string', title: 'City', minLength: 1, maxLength: 40 },
        postcode: { type: 'string', title: 'Postal code', minLength: 3, maxLength: 10 },
      },
      required: ['order', 'street', 'city', 'postcode'],
      additionalProperties: false,
    },
    output_hints: orderCard,
    preview(args) {
      const found = findOrder(shop.data, args.order);
      return {
        title: `Send order ${found.id} to a new address`,
        rows: [
          { label: 'From', value: found.address },
          { label: 'To', value: addressOf(args) },
        ],
      };
    },
    run: (args) =>
      record(shop, (data) => {
        const found = findOrder(data, args.order);
        found.address = addressOf(args);
        return [`Order ${found.id} now goes to ${found.address}`, viewOf(data, found)];
      }),
  });

  const deleteHistory = defineTool({
    name: 'delete_order_history',
    title: 'Delete your order history',
    description: 'Permanently delete the record of every finished order.',
    intents: ['erase my data', 'forget what I bought'],
    risk: 'side_effect',
    confirmation: 'type_to_confirm',
    output_hints: { kind: 'record', title: 'Order history deleted', fields: [{ path: 'deleted', label: 'Removed' }] },
    preview(_, { user }) {
      const finished = ordersOf(shop.data, user).filter(isFinished);
      if (finished.length === 0) throw new ToolError('There are no finished orders to delete.');
      return {
        title: 'Delete your order history',
        description: 'This cannot be undone. Orders on their way are kept.',
        rows: finished.map((found) => ({ label: found.id, value: itemsOf(found) })),
      };
    },
    // Deletes what the card listed, and not an order that finished while the card was waiting.
    run: (_, { user, preview }) =>
      record(shop, (data) => {
        const doomed = ordersOf(data, user).filter(({ id }) => preview?.rows?.some(({ label }) => label === id));
        if (doomed.length === 0) throw new ToolError('Those orders are already deleted.');
        data.orders = data.orders.filter((kept) => !doomed.includes(kept));
        const deleted = doomed.map(({ id }) => id).join(', ');
        return [`Deleted the record of ${deleted}`, { deleted }];
      }),
  });

  return [status, list, cancel, refund, changeAddress, deleteHistory];
}
