import type { Random } from '../../chaos/random.js';
import type { Database } from './database.js';
import type { Call } from './folder.js';

export const CANCEL = 'cancel_pending_order';
export const REDIRECT = 'modify_pending_order_address';
export const SWITCH = 'modify_pending_order_payment';
export const SWAP = 'modify_pending_order_items';
export const EXCHANGE = 'exchange_delivered_order_items';
export const RETURN = 'return_delivered_order_items';
export const ORDER_CHANGES = [CANCEL, REDIRECT, SWITCH, SWAP, EXCHANGE, RETURN];
export const ACCOUNT_CALLS = [
  'modify_user_address',
  'get_user_details',
  'find_user_id_by_email',
  'find_user_id_by_name_zip',
];

/** A call that the order's owner might well make. The oracle has the last word on whether they may. */
export function likelyCall(db: Database, random: Random, name: string, order): Call {
  const { order_id, user_id } = order;
  const owner = db.get('users', user_id);
  const payment_method_id = random.pick(Object.keys(owner.payment_methods));
  const items = random.shuffled(order.items).slice(0, random.between(1, 3));
  const item_ids = items.map(({ item_id }) => item_id);
  const new_item_ids = items.map(({ product_id }) => random.pick(Object.keys(db.get('products', product_id).variants)));
  const address = { ...owner.address, address1: `${random.between(1, 999)} Sample Road` };
  const args = {
    [CANCEL]: { order_id, reason: random.pick(['no longer needed', 'ordered by mistake']) },
    [REDIRECT]: { order_id, ...address },
    [SWITCH]: { order_id, payment_method_id },
    [SWAP]: { order_id, item_ids, new_item_ids, payment_method_id },
    [EXCHANGE]: { order_id, item_ids, new_item_ids, payment_method_id },
    [RETURN]: { order_id, item_ids, payment_method_id },
    get_order_details: { order_id },
    modify_user_address: { user_id, ...address },
    get_user_details: { user_id },
    find_user_id_by_email: { email: owner.email },
    find_user_id_by_name_zip: { ...owner.name, zip: owner.address.zip },
  };
  return { name, arguments: args[name] };
}
