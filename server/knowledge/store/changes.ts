import { type Collections, newId, type Shelf, type ShelfState, shelfKey } from './records.js';

/** An index that is further behind than this compares the whole shelf. */
const RECENT_CHANGES = 256;

export interface Changes {
  revision: number;
  /** The `_id`s of the documents that changed. Nothing means that any may have. */
  keys: string[] | undefined;
}

/** Tells every index, in every process, to look at a document again. */
export async function announce({ shelves }: Collections, shelf: Shelf, document: string): Promise<void> {
  await shelves.updateOne(
    { _id: shelfKey(shelf) },
    { $setOnInsert: { ...shelf, epoch: newId() }, ...revised(document) },
    { upsert: true },
  );
}

/** The same, for new vectors. A version that is not current yet is announced when it becomes so. */
export async function announceVectors({ shelves, documents }: Collections, versions: string[]): Promise<void> {
  const changed = await documents.find({ version: { $in: versions } }, { projection: { shelf: 1 } }).toArray();
  if (changed.length === 0) return;
  await shelves.bulkWrite(
    changed.map(({ _id, shelf }) => ({ updateOne: { filter: { _id: shelf }, update: revised(_id) } })),
  );
}

/** What has changed after `revision`, where 0 stands for an empty index. Nothing, if the shelf has been erased. */
export async function changesSince(
  { shelves }: Collections,
  { _id, epoch }: ShelfState,
  revision: number,
): Promise<Changes | undefined> {
  const shelf = await shelves.findOne({ _id, epoch });
  if (!shelf) return undefined;
  const { recent } = shelf;
  const behind = shelf.revision - revision;
  const isListed = revision > 0 && behind >= 0 && behind <= recent.length;
  return { revision: shelf.revision, keys: isListed ? recent.slice(recent.length - behind) : undefined };
}

function revised(document: string): { $inc: { revision: 1 }; $push: { recent: { $each: string[]; $slice: number } } } {
  return { $inc: { revision: 1 }, $push: { recent: { $each: [document], $slice: -RECENT_CHANGES } } };
}
