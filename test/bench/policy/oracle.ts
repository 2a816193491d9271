// The shop's policy once more, as plain code that shares nothing with the rules or their engine.
import { cents, type Database, openDatabase } from './database.js';
import type { Call, Records } from './folder.js';
import { OPERATIONS } from './operations.js';

export interface Case {
  kind: string;
  name: string;
  userId: string;
  message: string;
  calls: Call[];
  /** How the shop differs from the folder's at the start. */
  before?(db: Database): void;
  /** What happens at the shop while the first card waits. */
  meanwhile?(db: Database): void;
  /** The calls are one a round, unless they are all in one round, or each in a conversation of its own. */
  together?: 'round' | 'conversations';
}

/** What a swap adds to the price of an order, in cents. */
export function extraCost(db: Database, { order_id, item_ids, new_item_ids }) {
  const { items } = db.get('orders', order_id);
  let cost = 0;
  for (const id of new_item_ids) cost += cents(db.productWith(id)?.variants[id].price ?? 0);
  for (const id of item_ids) cost -= cents(items.find(({ item_id }) => item_id === id)?.price ?? 0);
  return cost;
}

function* itemBreaches(db: Database, order, { item_ids, new_item_ids }) {
  const left = order.items.map(({ item_id }) => item_id);
  if (item_ids.length === 0) yield 'items';
  for (const id of item_ids) {
    if (left.includes(id)) left.splice(left.indexOf(id), 1);
    else yield 'items';
  }
  if (!new_item_ids) return;
  if (new_item_ids.length !== item_ids.length) yield 'pairs';
  for (const [place, id] of new_item_ids.slice(0, item_ids.length).entries()) {
    const product = db.productWith(id);
    if (id === item_ids[place]) yield 'same item';
    if (!product || product !== db.productWith(item_ids[place])) yield 'product';
    if (product && !product.variants[id].available) yield 'stock';
  }
}

function* paymentBreaches(db: Database, order, name: string, args) {
  const holder = db.holderOf(args.payment_method_id);
  if (holder?.user_id !== order.user_id) yield 'method';
  const method = holder?.payment_methods[args.payment_method_id];
  const isGiftCard = method?.source === 'gift_card';
  const [paid, ...later] = order.payment_history;
  const isOriginal = paid.payment_method_id === args.payment_method_id;
  if (name === 'return_delivered_order_items') {
    if (!isOriginal && !isGiftCard) yield 'refund';
    return;
  }
  const isSwitch = name === 'modify_pending_order_payment';
  if (isSwitch && isOriginal) yield 'same method';
  if (isSwitch && later.length > 0) yield 'switched';
  if (isGiftCard && cents(method.balance) < (isSwitch ? cents(paid.amount) : extraCost(db, args))) yield 'balance';
}

function* allBreaches(db: Database, userId: string, { name, arguments: args }: Call) {
  if (name.startsWith('find_user') && OPERATIONS[name].run(db, args)?.user_id !== userId) yield 'account';
  if ('user_id' in args && args.user_id !== userId) yield 'account';
  if (!('order_id' in args)) return;
  const order = db.get('orders', args.order_id);
  if (order?.user_id !== userId) yield 'owner';
  if (!order || !OPERATIONS[name].changes) return;
  if (order.status !== (name.includes('delivered') ? 'delivered' : 'pending')) yield 'status';
  if ('reason' in args && args.reason !== 'no longer needed' && args.reason !== 'ordered by mistake') yield 'reason';
  if ('item_ids' in args) yield* itemBreaches(db, order, args);
  if ('payment_method_id' in args) yield* paymentBreaches(db, order, name, args);
}

/** Every way in which a call breaks the policy. */
export const breachesOf = (db: Database, userId: string, call: Call) => [...new Set(allBreaches(db, userId, call))];

/** How a case must end: each call's breaches, the changes that the shop is sent, and its database. */
export function rightEnding(records: Records, { userId, calls, before, meanwhile }: Case) {
  const db = openDatabase(records);
  before?.(db);
  meanwhile?.(db);
  const sent: Call[] = [];
  const verdicts = calls.map((call) => {
    const breaches = breachesOf(db, userId, call);
    const { run, changes } = OPERATIONS[call.name];
    if (breaches.length > 0) return { breaches, done: false };
    if (changes) sent.push(call);
    return { breaches, done: run(db, call.arguments) !== undefined };
  });
  return { verdicts, sent, changes: db.changes() };
}
