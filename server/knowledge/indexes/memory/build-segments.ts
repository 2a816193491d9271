import type { Filter } from 'mongodb';
import { searchText } from '../../chunker.js';
import { Pacer } from '../../pacer.js';
import { chunkKey } from '../../search/best.js';
import { batches, type ChunkRecord, type Collections } from '../../store/records.js';
import type { IndexedChunk, IndexedDocument, Segment } from './segment.js';
import { SegmentBuilder } from './segment-builder.js';

/** The chunks of some documents that no segment holds yet. */
export class Lacking {
  readonly documents: Map<string, IndexedDocument>;
  /** In chunks. */
  count: number;
  readonly #taken = new Map<IndexedDocument, Uint8Array>();

  constructor(documents: IndexedDocument[]) {
    this.documents = new Map(documents.map((document) => [document.version, document]));
    this.count = documents.reduce((sum, { chunks }) => sum + chunks, 0);
  }

  /** Takes all of these chunks, or none if one of them has been taken. */
  take(chunks: IndexedChunk[]): boolean {
    if (chunks.some(({ document, position }) => this.#taken.get(document)?.[position])) return false;
    for (const { document, position } of chunks) {
      const taken = this.#taken.get(document) ?? new Uint8Array(document.chunks);
      taken[position] = 1;
      this.#taken.set(document, taken);
    }
    this.count -= chunks.length;
    return true;
  }

  filters(): Filter<ChunkRecord>[] {
    const whole = [...this.documents.values()].filter((document) => !this.#taken.has(document));
    const keys: string[] = [];
    for (const [{ version }, taken] of this.#taken) {
      for (let at = taken.indexOf(0); at >= 0; at = taken.indexOf(0, at + 1)) keys.push(chunkKey(version, at));
    }
    return [
      ...[...batches(keys, 500)].map((batch) => ({ _id: { $in: batch } })),
      ...[...batches(whole, 500)].map((batch) => ({ version: { $in: batch.map(({ version }) => version) } })),
    ];
  }
}

/** Indexes the text of what is lacking. What has left MongoDB meanwhile is still counted in `lacking` at the end. */
export async function* buildSegments(
  { chunks }: Collections,
  lacking: Lacking,
  signal: AbortSignal,
): AsyncGenerator<{ segment: Segment; isFull: boolean }> {
  const pacer = new Pacer();
  let builder = new SegmentBuilder();
  for (const filter of lacking.filters()) {
    for await (const chunk of chunks.find(filter, { batchSize: 500 })) {
      signal.throwIfAborted();
      const document = lacking.documents.get(chunk.version);
      if (!document) continue;
      builder.add(document, chunk.position, searchText(document.title, chunk));
      lacking.count -= 1;
      if (pacer.due) await pacer.pause();
      if (!builder.isFull) continue;
      yield { segment: builder.finish(), isFull: true };
      builder = new SegmentBuilder();
    }
  }
  if (builder.size > 0) yield { segment: builder.finish(), isFull: false };
}
