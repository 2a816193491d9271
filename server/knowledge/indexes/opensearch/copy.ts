import { searchText } from '../../chunker.js';
import { type Collections, type DocumentRecord, digest, type ShelfState } from '../../store/records.js';
import { readVectors, type VectorKind } from '../../store/vector-store.js';
import { FEATURES_FORMAT } from '../knowledge-index.js';
import { quantize } from '../quantize.js';
import { storedFeatures } from './chunk-features.js';
import type { Json } from './cluster.js';

export type Pointer = Pick<DocumentRecord, '_id' | 'id' | 'version' | 'title' | 'chunks'>;

export interface Entry {
  version: string;
  position: number;
  /** JSON, without its braces. */
  content: string;
}

/** A shelf's words in OpenSearch, or its vectors of one kind: an entry for each chunk, and a marker. */
export interface Copy {
  id: string;
  state: ShelfState;
  index: string;
  definition: Json;
  /** What each entry and the marker carry, to say whose they are. */
  labels: Json;
  /** What MongoDB has of these documents, from a position on. */
  read(collections: Collections, documents: Map<string, Pointer>, from: number): AsyncGenerator<Entry>;
}

const keyword = { type: 'keyword' };
const number = { type: 'long', index: false };

export function wordsOf(state: ShelfState): Copy {
  return {
    ...labelled(state, digest(state.epoch, String(FEATURES_FORMAT))),
    index: `words-${FEATURES_FORMAT}`,
    definition: defined({}, { length: number, features: { type: 'rank_features' } }),
    async *read({ chunks }, documents, from) {
      const filter = { version: { $in: [...documents.keys()] }, position: { $gte: from } };
      for await (const chunk of chunks.find(filter, { batchSize: 500 })) {
        const { version, position } = chunk;
        const text = searchText(documents.get(version)?.title ?? '', chunk);
        yield { version, position, content: storedFeatures(text) };
      }
    },
  };
}

export function vectorsOf(state: ShelfState, kind: VectorKind): Copy {
  const { reader, model, dimensions } = kind;
  // Lucene's engine needs no native library, and compares exactly when a filter leaves few vectors.
  const method = { name: 'hnsw', engine: 'lucene', space_type: 'cosinesimil' };
  return {
    ...labelled(state, digest(state.epoch, reader, model, String(dimensions)), kind),
    index: `vectors-${dimensions}`,
    definition: defined(
      { knn: true },
      { vector: { type: 'knn_vector', dimension: dimensions, data_type: 'byte', method } },
    ),
    async *read(collections, documents, from) {
      for await (const { version, position, vector } of readVectors(collections, kind, [...documents.keys()], from)) {
        yield { version, position, content: `"vector":${JSON.stringify(storedVector(vector) ?? null)}` };
      }
    },
  };
}

/** Nothing, for a vector of zeros, which has no cosine. */
export function storedVector(vector: ArrayLike<number>): number[] | undefined {
  const bytes = new Int8Array(vector.length);
  return quantize(vector, bytes) > 0 ? Array.from(bytes) : undefined;
}

function labelled(state: ShelfState, id: string, kind?: VectorKind): Pick<Copy, 'id' | 'state' | 'labels'> {
  const origin = JSON.stringify({ shelf: state._id, epoch: state.epoch, kind });
  return {
    id,
    state,
    labels: { copy: id, origin, tenants: [...new Set([state.tenant, kind?.reader ?? state.tenant])] },
  };
}

/** No source is kept: a passage's text is only ever read from MongoDB. */
function defined(settings: Json, content: Json): Json {
  const labels = { copy: keyword, origin: keyword, tenants: keyword };
  const entry = { document: keyword, id: { ...keyword, index: false }, version: keyword, position: number };
  const marker = { revision: number, changed: number, entries: number };
  return {
    // Foyer refreshes when it has written. Each refresh in between makes a small segment, whose graph a merge builds again.
    settings: { index: { auto_expand_replicas: '0-1', refresh_interval: '60s', ...settings } },
    mappings: {
      dynamic: 'strict',
      _source: { enabled: false },
      properties: { ...labels, ...entry, ...marker, ...content },
    },
  };
}
