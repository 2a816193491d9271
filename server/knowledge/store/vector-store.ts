import { Binary, type Filter } from 'mongodb';
import { FoyerError } from '../../../shared/errors.js';
import { withinTime } from '../../platform/within-time.js';
import { type Candidate, chunkKey, keyOf } from '../search/best.js';
import { announceVectors } from './changes.js';
import { batches, type Collections, type VectorRecord } from './records.js';

const BATCH_TEXTS = 32;
const BATCH_TIMEOUT_MS = 60_000;

export interface Embedder {
  model: string;
  /** How long one batch of documents may take. Default: 60,000. */
  stallMs?: number;
  embed(texts: string[], signal: AbortSignal): Promise<number[][]>;
}

/** A tenant, with the model that it embeds by. */
export interface Reader {
  tenant: string;
  embedder: Embedder;
}

/** Only vectors of one kind can be compared. */
export interface VectorKind {
  reader: string;
  model: string;
  dimensions: number;
}

export interface ChunkText {
  version: string;
  position: number;
  text: string;
}

export interface StoredVector {
  version: string;
  position: number;
  vector: Float32Array;
}

/** Embeds chunks, and stores each vector in place of the one that another model gave this reader. The indexes follow. */
export async function storeVectors(
  collections: Collections,
  { tenant: reader, embedder }: Reader,
  texts: ChunkText[],
  signal: AbortSignal,
): Promise<void> {
  const { chunks, vectors } = collections;
  for (const batch of batches(texts, BATCH_TEXTS)) {
    const inputs = batch.map(({ text }) => text);
    const embedded = await embedChecked(embedder, inputs, signal, embedder.stallMs ?? BATCH_TIMEOUT_MS);
    await vectors.bulkWrite(
      batch.map(({ version, position }, index) => ({
        replaceOne: {
          filter: { _id: `${chunkKey(version, position)}:${reader}` },
          replacement: { reader, version, position, model: embedder.model, vector: encode(embedded[index] ?? []) },
          upsert: true,
        },
      })),
    );
    const keys = batch.map(({ version, position }) => chunkKey(version, position));
    const kept = await chunks.distinct('version', { _id: { $in: keys } });
    const gone = batch.map(({ version }) => version).filter((version) => !kept.includes(version));
    if (gone.length > 0) await vectors.deleteMany({ version: { $in: gone } });
    await announceVectors(collections, kept);
  }
}

export function ofKind({ reader, model, dimensions }: VectorKind, versions: string[]): Filter<VectorRecord> {
  const bytes = dimensions * Float32Array.BYTES_PER_ELEMENT;
  return { version: { $in: versions }, reader, model, $expr: { $eq: [{ $binarySize: '$vector' }, bytes] } };
}

/** `from` leaves out the earlier positions. */
export async function* readVectors(
  { vectors }: Collections,
  kind: VectorKind,
  versions: string[],
  from = 0,
): AsyncGenerator<StoredVector> {
  const filter = { ...ofKind(kind, versions), position: { $gte: from } };
  const projection = { _id: 0, version: 1, position: 1, vector: 1 };
  for await (const { version, position, vector } of vectors.find(filter, { projection, batchSize: 1000 })) {
    yield { version, position, vector: decode(vector) };
  }
}

/** The exact cosine of each candidate with `query`, by `keyOf`. A chunk that has no vector yet is left out. */
export async function similarities(
  { vectors }: Collections,
  { tenant, embedder: { model } }: Reader,
  query: number[],
  candidates: Candidate[],
): Promise<Map<string, number>> {
  const keys = candidates.map((candidate) => `${keyOf(candidate)}:${tenant}`);
  const cosines = new Map<string, number>();
  for (const { version, position, vector } of await vectors.find({ _id: { $in: keys }, model }).toArray()) {
    const stored = decode(vector);
    if (stored.length === query.length) cosines.set(chunkKey(version, position), cosine(stored, query));
  }
  return cosines;
}

function cosine(one: Float32Array, other: number[]): number {
  let [product, ones, others] = [0, 0, 0];
  one.forEach((value, at) => {
    product += value * (other[at] ?? 0);
    ones += value ** 2;
    others += (other[at] ?? 0) ** 2;
  });
  return product / Math.sqrt(ones * others || 1);
}

/** Gives up after `timeoutMs` even if the embedder ignores its signal. */
export async function embedChecked(
  embedder: Embedder,
  texts: string[],
  signal: AbortSignal,
  timeoutMs: number,
): Promise<number[][]> {
  signal.throwIfAborted();
  const vectors = await withinTime(
    signal,
    timeoutMs,
    (limited) =>
      new Promise<number[][]>((resolve, reject) => {
        const late = (): void => reject(new FoyerError('model_failed', `${embedder.model} did not answer in time.`));
        limited.addEventListener('abort', late);
        embedder.embed(texts, limited).then(resolve, reject);
      }),
  );
  const isSound = (vector: number[]): boolean =>
    vector.length > 0 && vector.length === vectors[0]?.length && vector.every(Number.isFinite);
  if (vectors.length === texts.length && vectors.every(isSound)) return vectors;
  throw new FoyerError('model_failed', `${embedder.model} did not give one vector for each text.`);
}

// Typed arrays use the machine's byte order, which is little-endian wherever MongoDB's own builds run.
function encode(vector: number[]): Binary {
  return new Binary(new Uint8Array(Float32Array.from(vector).buffer));
}

function decode(stored: Binary): Float32Array {
  return new Float32Array(new Uint8Array(stored.value()).buffer);
}
