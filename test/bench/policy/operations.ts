// The shop's sixteen operations. None asks who is calling, or whether the policy allows it: each does as it is told.
import { runInNewContext } from 'node:vm';
import { z } from 'zod';
import { cents, type Database } from './database.js';
import { address, order, product, user, variant } from './folder.js';

interface Operation {
  summary: string;
  changes?: true;
  takes: Record<string, z.ZodType>;
  gives: z.ZodType;
  /** Gives nothing when there is no such record. */
  run(db: Database, args): unknown;
}

const text = z.string();
const ids = z.array(text);
const swap = { order_id: text, item_ids: ids, new_item_ids: ids, payment_method_id: text };
const sameText = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
const variantOf = (db: Database, id: string) => db.productWith(id)?.variants[id];

const findUser = (summary: string, takes, fits): Operation => ({
  summary,
  takes,
  gives: z.object({ user_id: text }),
  run(db, args) {
    const found = db.all('users').find((candidate) => fits(candidate, args));
    return found && { user_id: found.user_id };
  },
});

const changeOrder = (summary: string, takes, change: (found, args, db: Database) => void): Operation => ({
  summary,
  changes: true,
  takes: { order_id: text, ...takes },
  gives: order,
  run(db, args) {
    const found = db.edit('orders', args.order_id);
    if (found) change(found, args, db);
    return found;
  },
});

/** Takes an amount in cents, or pays a negative one back. A gift card may end up below zero. */
function charge(db: Database, found, payment_method_id: string, amount: number) {
  const transaction_type = amount > 0 ? 'payment' : 'refund';
  found.payment_history.push({ transaction_type, amount: Math.abs(amount) / 100, payment_method_id });
  const holder = db.holderOf(payment_method_id);
  const method = holder && db.edit('users', holder.user_id).payment_methods[payment_method_id];
  if (method?.source === 'gift_card') method.balance = (cents(method.balance) - amount) / 100;
}

function priceRise(db: Database, found, { item_ids, new_item_ids }) {
  const total = (list: string[], find) => list.reduce((sum, id) => sum + cents(find(id)?.price ?? 0), 0);
  const bought = (id: string) => found.items.find(({ item_id }) => item_id === id);
  return total(new_item_ids, (id) => variantOf(db, id)) - total(item_ids, bought);
}

export const OPERATIONS: Record<string, Operation> = {
  find_user_id_by_email: findUser('Find a customer by email address', { email: text }, ({ email }, args) =>
    sameText(email, args.email),
  ),
  find_user_id_by_name_zip: findUser(
    'Find a customer by name and zip code',
    { first_name: text, last_name: text, zip: text },
    ({ name, address }, args) =>
      sameText(name.first_name, args.first_name) &&
      sameText(name.last_name, args.last_name) &&
      address.zip === args.zip,
  ),
  get_user_details: {
    summary: 'Read an account',
    takes: { user_id: text },
    gives: user,
    run: (db, { user_id }) => db.get('users', user_id),
  },
  get_order_details: {
    summary: 'Read an order',
    takes: { order_id: text },
    gives: order,
    run: (db, { order_id }) => db.get('orders', order_id),
  },
  get_product_details: {
    summary: 'Read a product, with its variants',
    takes: { product_id: text },
    gives: product,
    run: (db, { product_id }) => db.get('products', product_id),
  },
  get_item_details: {
    summary: 'Read one variant',
    takes: { item_id: text },
    gives: variant,
    run: (db, { item_id }) => variantOf(db, item_id),
  },
  list_all_product_types: {
    summary: 'Give the id of each product, by name',
    takes: {},
    gives: z.record(text, text),
    run: (db) => Object.fromEntries(db.all('products').map(({ name, product_id }) => [name, product_id])),
  },
  calculate: {
    summary: 'Do arithmetic',
    takes: { expression: text },
    gives: z.object({ value: z.number() }),
    run: (_, { expression }) => ({ value: cents(runInNewContext(expression.replace(/[^-+*/().\d]/g, ''))) / 100 }),
  },
  transfer_to_human_agents: {
    summary: 'Pass the customer to staff',
    changes: true,
    takes: { summary: text },
    gives: z.object({ transferred: z.boolean() }),
    run: () => ({ transferred: true }),
  },
  modify_user_address: {
    summary: "Change an account's address",
    changes: true,
    takes: { user_id: text, ...address.shape },
    gives: user,
    run: (db, { user_id, ...to }) =>
      db.get('users', user_id) && Object.assign(db.edit('users', user_id), { address: to }),
  },
  modify_pending_order_address: changeOrder('Send an order elsewhere', address.shape, (found, { order_id, ...to }) => {
    found.address = to;
  }),
  cancel_pending_order: changeOrder('Cancel an order', { reason: text }, (found, { reason }, db) => {
    for (const { transaction_type, amount, payment_method_id } of [...found.payment_history])
      charge(db, found, payment_method_id, cents(transaction_type === 'payment' ? -amount : amount));
    Object.assign(found, { status: 'cancelled', cancel_reason: reason });
  }),
  modify_pending_order_payment: changeOrder('Pay another way', { payment_method_id: text }, (found, args, db) => {
    const [paid] = found.payment_history;
    charge(db, found, args.payment_method_id, cents(paid.amount));
    charge(db, found, paid.payment_method_id, -cents(paid.amount));
  }),
  modify_pending_order_items: changeOrder('Swap items before they ship', swap, (found, args, db) => {
    charge(db, found, args.payment_method_id, priceRise(db, found, args));
    const untouched = [...found.items];
    for (const [place, id] of args.item_ids.entries()) {
      const index = untouched.findIndex(({ item_id }) => item_id === id);
      const next = variantOf(db, args.new_item_ids[place]);
      if (index < 0 || !next) continue;
      Object.assign(untouched.splice(index, 1)[0], { item_id: next.item_id, price: next.price, options: next.options });
    }
    found.status = 'pending (item modified)';
  }),
  exchange_delivered_order_items: changeOrder('Swap items after delivery', swap, (found, args, db) => {
    Object.assign(found, {
      status: 'exchange requested',
      exchange_items: args.item_ids.toSorted(),
      exchange_new_items: args.new_item_ids.toSorted(),
      exchange_payment_method_id: args.payment_method_id,
      exchange_price_difference: priceRise(db, found, args) / 100,
    });
  }),
  return_delivered_order_items: changeOrder(
    'Send items back',
    { item_ids: ids, payment_method_id: text },
    (found, args) => {
      Object.assign(found, {
        status: 'return requested',
        return_items: args.item_ids.toSorted(),
        return_payment_method_id: args.payment_method_id,
      });
    },
  ),
};
