import { searchText } from '../chunker.js';
import { chunkKey } from '../search/best.js';
import { batches, type Collections, type DocumentRecord } from './records.js';
import { type ChunkText, ofKind, type VectorKind } from './vector-store.js';

const PAGE_DOCUMENTS = 64;
const BATCH_CHUNKS = 256;

type Pointer = Pick<DocumentRecord, 'id' | 'version' | 'title' | 'chunks'>;

/**
 * The chunks of a shelf that have no vector of this kind, in batches. It looks again before each page of documents,
 * so that processes which take turns share the work. `only` has the `_id`s of the documents to look at.
 */
export async function* unembedded(
  collections: Collections,
  shelf: string,
  kind: VectorKind,
  only?: string[],
): AsyncGenerator<ChunkText[]> {
  const { documents, chunks, vectors } = collections;
  for (let after = ''; ; ) {
    const page = await documents
      .find<Pointer>(
        { shelf, id: { $gt: after }, ...(only && { _id: { $in: only } }) },
        { projection: { id: 1, version: 1, title: 1, chunks: 1 } },
      )
      .sort({ id: 1 })
      .limit(PAGE_DOCUMENTS)
      .toArray();
    const last = page.at(-1);
    if (!last) return;
    after = last.id;

    const titles = new Map(page.map(({ version, title }) => [version, title]));
    const lacking = new Set(page.flatMap(keysOf));
    const stored = vectors.find(ofKind(kind, [...titles.keys()]), { projection: { version: 1, position: 1 } });
    for await (const { version, position } of stored) lacking.delete(chunkKey(version, position));
    for (const batch of batches([...lacking], BATCH_CHUNKS)) {
      const found = await chunks.find({ _id: { $in: batch } }).toArray();
      yield found.map((chunk) => ({ ...chunk, text: searchText(titles.get(chunk.version) ?? '', chunk) }));
    }
  }
}

function keysOf({ version, chunks }: Pointer): string[] {
  return Array.from({ length: chunks }, (_, position) => chunkKey(version, position));
}
