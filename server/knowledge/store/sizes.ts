import type { Collections, ShelfState } from './records.js';
import type { VectorKind } from './vector-store.js';

/** Whether these shelves together have more than `chunks`. The cost is bounded by that number. */
export async function holdMoreThan({ documents }: Collections, shelves: string[], chunks: number): Promise<boolean> {
  const [sum] = await documents
    .aggregate<{ chunks: number }>([
      { $match: { shelf: { $in: shelves } } },
      { $limit: chunks + 1 },
      { $group: { _id: null, chunks: { $sum: '$chunks' } } },
    ])
    .toArray();
  return (sum?.chunks ?? 0) > chunks;
}

/** The tenant-wide shelves with at least `chunks`, the largest first. */
export function largeShelves(
  { documents, shelves }: Collections,
  chunks: number,
): Promise<{ state: ShelfState; chunks: number }[]> {
  return documents
    .aggregate<{ state: ShelfState; chunks: number }>([
      { $match: { scope: 'tenant' } },
      { $group: { _id: '$shelf', chunks: { $sum: '$chunks' } } },
      { $match: { chunks: { $gte: chunks } } },
      { $sort: { chunks: -1 } },
      { $lookup: { from: shelves.collectionName, localField: '_id', foreignField: '_id', as: 'state' } },
      { $unwind: '$state' },
      { $unset: 'state.recent' },
    ])
    .toArray();
}

/** The kind of vector that the next search of a shelf is likely to ask for, going by one that is stored. */
export async function storedKind({ documents, vectors }: Collections, shelf: string): Promise<VectorKind | undefined> {
  const some = await documents.find({ shelf }, { projection: { version: 1 }, limit: 50 }).toArray();
  const stored = await vectors.findOne({ version: { $in: some.map(({ version }) => version) } });
  if (!stored) return undefined;
  return {
    reader: stored.reader,
    model: stored.model,
    dimensions: stored.vector.length() / Float32Array.BYTES_PER_ELEMENT,
  };
}
