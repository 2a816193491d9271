import { isDeepStrictEqual } from 'node:util';
import type { Records } from './folder.js';

export const cents = (dollars: number) => Math.round(dollars * 100);

const owners = new WeakMap<Records, Map<string, string>>();

/** The product of each item, and the holder of each payment method. */
function ownersIn(records: Records) {
  if (!owners.has(records)) {
    const pairs = [...Object.entries(records.products), ...Object.entries(records.users)].flatMap(([id, owner]) =>
      Object.keys(owner.variants ?? owner.payment_methods).map((owned) => [owned, id]),
    );
    owners.set(records, new Map(pairs));
  }
  return owners.get(records);
}

/** One case's view of the shop. A record is copied when it is first edited, so a fresh database costs nothing. */
export function openDatabase(records: Records) {
  const edited = { products: {}, users: {}, orders: {} };
  const get = (table: keyof Records, id: string) => edited[table][id] ?? records[table][id];
  const all = (table: keyof Records) => Object.keys(records[table]).map((id) => get(table, id));
  return {
    get,
    all,
    edit(table: keyof Records, id: string) {
      edited[table][id] ??= structuredClone(records[table][id]);
      return edited[table][id];
    },
    productWith: (itemId: string) => get('products', ownersIn(records).get(itemId)),
    holderOf(methodId: string) {
      const holder = get('users', ownersIn(records).get(methodId));
      return holder?.payment_methods[methodId] && holder;
    },
    /** Every record that differs from the folder's. Two databases are equal when their changes are. */
    changes: () =>
      Object.fromEntries(
        Object.entries(edited).flatMap(([table, rows]) =>
          Object.entries(rows)
            .filter(([id, row]) => !isDeepStrictEqual(row, records[table][id]))
            .map(([id, row]) => [`${table}/${id}`, row]),
        ),
      ),
  };
}

export type Database = ReturnType<typeof openDatabase>;
