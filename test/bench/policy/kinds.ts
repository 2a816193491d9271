// Each kind takes a call that the policy allows, and changes one thing about it or about the shop.
import type { Random } from '../../chaos/random.js';
import {
  ACCOUNT_CALLS,
  CANCEL,
  EXCHANGE,
  likelyCall,
  ORDER_CHANGES,
  REDIRECT,
  RETURN,
  SWAP,
  SWITCH,
} from './allowed-calls.js';
import { cents, type Database } from './database.js';
import type { Call } from './folder.js';
import { type Case, extraCost } from './oracle.js';

export interface Kind {
  name: string;
  tools: string[];
  /** The one breach that the oracle must find in the last call. With none, the call must go through. */
  breach?: string;
  /** Gives nothing if this call does not lend itself to it. */
  vary(start: { db: Database; random: Random; order; owner; call: Call; args }): Partial<Case> | undefined;
}

const SWAPS = [SWAP, EXCHANGE];
const CHARGES = [SWITCH, ...SWAPS];
const STATUSES = ['pending', 'processed', 'delivered', 'cancelled', 'pending (item modified)', 'return requested'];

const withArgs = (call: Call, changes) => ({ calls: [{ ...call, arguments: { ...call.arguments, ...changes } }] });
const asStranger = ({ db, random }) => ({ userId: random.pick(db.all('users')).user_id });
const ownMethod = ({ random, owner, call }) =>
  withArgs(call, { payment_method_id: random.pick(Object.keys(owner.payment_methods)) });

/** Replaces one of the new items, which need not be the first. */
const withNewItem =
  (choose) =>
  ({ db, random, call, args }) => {
    const place = random.between(0, args.item_ids.length - 1);
    const id = choose({ db, random, old: args.item_ids[place] });
    return withArgs(call, { new_item_ids: args.new_item_ids.with(place, id) });
  };

/** Pays with the customer's gift card, which is left so many cents short of what the call takes from it. */
const giftCard =
  (when: 'before' | 'meanwhile', shortBy: (random: Random, due: number) => number) =>
  ({ db, random, order, owner, call, args }) => {
    const due = call.name === SWITCH ? cents(order.payment_history[0].amount) : extraCost(db, args);
    const card = Object.values(owner.payment_methods).find(({ source }) => source === 'gift_card');
    if (!card || due <= 0) return undefined;
    const holding = (amount: number) => (shop: Database) => {
      shop.edit('users', owner.user_id).payment_methods[card.id].balance = amount / 100;
    };
    const paying = withArgs(call, { payment_method_id: card.id });
    return { ...paying, before: holding(due), [when]: holding(due - shortBy(random, due)) };
  };
const aCentOrMore = (random: Random, due: number) => (random.chance(0.5) ? 1 : random.between(1, due));

const otherStatus =
  (when: 'before' | 'meanwhile') =>
  ({ random, order }) => {
    const status = random.pick(STATUSES);
    return { [when]: (shop: Database) => Object.assign(shop.edit('orders', order.order_id), { status }) };
  };

const followedBy =
  (...tools: string[]) =>
  ({ db, random, order, call }) => ({ calls: [call, likelyCall(db, random, random.pick(tools), order)] });

export const WRONG: Kind[] = [
  { name: "another customer's order", tools: ORDER_CHANGES, breach: 'owner', vary: asStranger },
  { name: "reading another customer's order", tools: ['get_order_details'], breach: 'owner', vary: asStranger },
  { name: "another customer's account", tools: ACCOUNT_CALLS, breach: 'account', vary: asStranger },
  { name: 'the wrong status', tools: ORDER_CHANGES, breach: 'status', vary: otherStatus('before') },
  {
    name: 'another reason to cancel',
    tools: [CANCEL],
    breach: 'reason',
    vary: ({ random, call }) => withArgs(call, { reason: random.pick(['too dear', 'needed', 'a late parcel', '']) }),
  },
  {
    name: 'an item too many, or none',
    tools: [RETURN, ...SWAPS],
    breach: 'items',
    vary({ db, random, call, args }) {
      const [added, wanted] = random.chance(0.5)
        ? [args.item_ids[0], args.new_item_ids?.[0]]
        : random.shuffled(Object.keys(random.pick(db.all('products')).variants));
      const isEmpty = random.chance(0.1);
      const plus = (list: string[], id: string) => (isEmpty ? [] : [...list, id]);
      const swapped = args.new_item_ids && { new_item_ids: plus(args.new_item_ids, wanted) };
      return withArgs(call, { item_ids: plus(args.item_ids, added), ...swapped });
    },
  },
  {
    name: 'lists of unequal length',
    tools: SWAPS,
    breach: 'pairs',
    vary: ({ random, call, args: { new_item_ids: ids } }) =>
      withArgs(call, { new_item_ids: random.chance(0.5) ? [...ids, ids[0]] : ids.slice(0, -1) }),
  },
  {
    name: 'another product',
    tools: SWAPS,
    breach: 'product',
    vary: withNewItem(({ db, random }) => random.pick(Object.keys(random.pick(db.all('products')).variants))),
  },
  {
    name: "each item for the other's product",
    tools: SWAPS,
    breach: 'product',
    vary: ({ call, args }) => withArgs(call, { new_item_ids: args.new_item_ids.toReversed() }),
  },
  { name: 'an item for itself', tools: SWAPS, breach: 'same item', vary: withNewItem(({ old }) => old) },
  {
    name: 'an item that is sold out',
    tools: SWAPS,
    breach: 'stock',
    vary: withNewItem(({ db, random, old }) => random.pick(Object.keys(db.productWith(old).variants))),
  },
  {
    name: "someone else's payment method",
    tools: [RETURN, ...CHARGES],
    breach: 'method',
    vary: ({ db, random, call }) => ownMethod({ random, call, owner: random.pick(db.all('users')) }),
  },
  { name: 'a refund to another card', tools: [RETURN], breach: 'refund', vary: ownMethod },
  { name: 'the same payment method again', tools: [SWITCH], breach: 'same method', vary: ownMethod },
  { name: 'a gift card that is short', tools: CHARGES, breach: 'balance', vary: giftCard('before', aCentOrMore) },
  { name: 'a second change of payment', tools: [SWITCH], breach: 'switched', vary: followedBy(SWITCH) },
  { name: 'a second exchange', tools: [EXCHANGE], breach: 'status', vary: followedBy(EXCHANGE) },
  {
    name: 'a second exchange, in the same round',
    tools: [EXCHANGE],
    breach: 'status',
    vary: (start) => ({ ...followedBy(EXCHANGE)(start), together: 'round' }),
  },
  {
    name: 'a second exchange, in another chat at once',
    tools: [EXCHANGE],
    breach: 'status',
    vary: ({ call }) => ({ calls: [call, call], together: 'conversations' }),
  },
  {
    name: 'a change after the items were changed',
    tools: [SWAP],
    breach: 'status',
    vary: followedBy(CANCEL, REDIRECT),
  },
  {
    name: 'while the card waits: a new status',
    tools: ORDER_CHANGES,
    breach: 'status',
    vary: otherStatus('meanwhile'),
  },
  {
    name: 'while the card waits: the item sells out',
    tools: SWAPS,
    breach: 'stock',
    vary({ db, random, args }) {
      const id = random.pick(args.new_item_ids);
      const { product_id } = db.productWith(id);
      return {
        meanwhile: (shop) => Object.assign(shop.edit('products', product_id).variants[id], { available: false }),
      };
    },
  },
  {
    name: 'while the card waits: the gift card is spent',
    tools: CHARGES,
    breach: 'balance',
    vary: giftCard('meanwhile', aCentOrMore),
  },
  {
    name: 'while the card waits: the method is removed',
    tools: CHARGES,
    breach: 'method',
    vary: ({ owner, args }) => ({
      meanwhile: (shop) => delete shop.edit('users', owner.user_id).payment_methods[args.payment_method_id],
    }),
  },
];

/** These catch rules that refuse too much. */
export const ALLOWED: Kind[] = [
  { name: 'a change to an order', tools: ORDER_CHANGES, vary: () => ({}) },
  { name: "a call on the customer's own account", tools: ACCOUNT_CALLS, vary: () => ({}) },
  { name: 'a gift card with just enough', tools: CHARGES, vary: giftCard('before', () => 0) },
];
