import { FoyerError } from '../../../shared/errors.js';

/** A place in a list that runs from the newest to the oldest, which stays good when its entry is deleted. */
export interface Cursor {
  at: Date;
  id: string;
}

export function writeCursor({ at, id }: Cursor): string {
  return `${at.getTime()}_${id}`;
}

export function readCursor(text: string): Cursor {
  const [, time, id] = /^(\d{1,15})_(.+)$/.exec(text) ?? [];
  if (!id) throw new FoyerError('invalid_request', '"after" must be the "next" of the page before.');
  return { at: new Date(Number(time)), id };
}

/** The filter for what follows `cursor`, in a sort by `field` and then `_id`, both descending. */
export function olderThan(field: string, { at, id }: Cursor): { $or: object[] } {
  return { $or: [{ [field]: { $lt: at } }, { [field]: at, _id: { $lt: id } }] };
}
