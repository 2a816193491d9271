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

/** The tenant-wide shelves with at least `least` chunks, the largest first. */
export async function largeShelves(
  { documents, shelves }: Collections,
  least: number,
): Promise<{ state: ShelfState; chunks: number }[]> {
  const states = await shelves.find<ShelfState>({ scope: 'tenant' }, { projection: { recent: 0 } }).toArray();
  const byKey = new Map(states.map((state) => [state._id, state]));
  const sizes = await documents
    .aggregate<{ _id: string; chunks: number }>([
      { $match: { shelf: { $in: [...byKey.keys()] } } },
      { $group: { _id: '$shelf', chunks: { $sum: '$chunks' } } },
      { $match: { chunks: { $gte: least } } },
      { $sort: { chunks: -1 } },
    ])
    .toArray();
  return sizes.flatMap(({ _id, chunks }) => {
    const state = byKey.get(_id);
    return state ? [{ state, chunks }] : [];
  });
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
