import { isDeepStrictEqual } from 'node:util';
import type { Records } from './folder.js';

export const cents = (dollars: number) => Math.round(dollars * 100);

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
    productWith: (itemId: string) => all('products').find(({ variants }) => itemId in variants),
    holderOf: (methodId: string) => all('users').find(({ payment_methods }) => methodId in payment_methods),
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
