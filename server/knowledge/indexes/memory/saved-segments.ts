import { Binary } from 'mongodb';
import { type Collections, newId, type SegmentRecord, type Shelf, shelfKey } from '../../store/records.js';
import { FEATURES_FORMAT } from '../knowledge-index.js';
import { buildSegments, Lacking } from './build-segments.js';
import { type IndexedChunk, type IndexedDocument, SEGMENT_CHUNKS, type Segment } from './segment.js';

// Reading a built segment takes a small part of the time that building it does, so those of large shelves are kept
// in MongoDB. One is deleted with any version that it holds. None is needed: what is not saved is built from the text.

/** For more versions than this, all of a shelf's segments are read. */
const MAX_NAMED_VERSIONS = 10_000;

type Contents = Pick<SegmentRecord, '_id' | 'format' | 'versions' | 'owners' | 'positions'>;
const CONTENTS = { format: 1, versions: 1, owners: 1, positions: 1 };

/** Reads the saved segments that hold nothing but lacking chunks. */
export async function* readSegments(
  { segments }: Collections,
  shelf: string,
  lacking: Lacking,
): AsyncGenerator<Segment> {
  if (lacking.count < SEGMENT_CHUNKS) return;
  const { documents } = lacking;
  const which = documents.size <= MAX_NAMED_VERSIONS && { versions: { $in: [...documents.keys()] } };
  for await (const record of segments.find({ shelf, format: FEATURES_FORMAT, ...which }, { batchSize: 2 })) {
    const chunks = chunksIn(record, lacking);
    if (!chunks || !lacking.take(chunks)) continue;
    yield {
      chunks,
      lengths: new Uint16Array(bytesOf(record.lengths)),
      features: new Int32Array(bytesOf(record.features)),
      starts: new Uint32Array(bytesOf(record.starts)),
      slots: new Uint16Array(bytesOf(record.slots)),
      frequencies: new Uint8Array(bytesOf(record.frequencies)),
    };
  }
}

/** Builds and saves segments until less than one is lacking. */
export async function saveSegments(collections: Collections, shelf: Shelf, signal: AbortSignal): Promise<void> {
  const { documents, segments } = collections;
  const key = shelfKey(shelf);
  const projection = { _id: 0, id: 1, version: 1, title: 1, chunks: 1 };
  const lacking = new Lacking(await documents.find<IndexedDocument>({ shelf: key }, { projection }).toArray());
  const useless: string[] = [];
  for await (const contents of segments.find<Contents>({ shelf: key }, { projection: CONTENTS, batchSize: 20 })) {
    signal.throwIfAborted();
    const chunks = chunksIn(contents, lacking);
    if (!chunks || !lacking.take(chunks)) useless.push(contents._id);
  }
  if (useless.length > 0) await segments.deleteMany({ _id: { $in: useless } });
  if (lacking.count < SEGMENT_CHUNKS) return;

  for await (const { segment, isFull } of buildSegments(collections, lacking, signal)) {
    if (!isFull) return;
    const record = { _id: newId(), tenant: shelf.tenant, shelf: key, ...encode(segment) };
    await segments.insertOne(record);
    // Whoever dropped one of its versions before the insert has missed it.
    const left = await collections.chunks.distinct('version', { version: { $in: record.versions } });
    if (left.length < record.versions.length) await segments.deleteOne({ _id: record._id });
  }
}

function chunksIn({ format, versions, owners, positions }: Contents, lacking: Lacking): IndexedChunk[] | undefined {
  if (format !== FEATURES_FORMAT) return undefined;
  const documents = versions.map((version) => lacking.documents.get(version));
  const places = new Uint32Array(bytesOf(positions));
  const chunks: IndexedChunk[] = [];
  for (const owner of new Uint16Array(bytesOf(owners))) {
    const document = documents[owner];
    if (!document) return undefined;
    chunks.push({ document, position: places[chunks.length] ?? 0 });
  }
  return chunks;
}

function encode({
  chunks,
  lengths,
  features,
  starts,
  slots,
  frequencies,
}: Segment): Omit<SegmentRecord, '_id' | 'tenant' | 'shelf'> {
  const versions = [...new Set(chunks.map(({ document }) => document.version))];
  return {
    format: FEATURES_FORMAT,
    versions,
    owners: binaryOf(Uint16Array.from(chunks, ({ document }) => versions.indexOf(document.version))),
    positions: binaryOf(Uint32Array.from(chunks, ({ position }) => position)),
    lengths: binaryOf(lengths),
    features: binaryOf(features),
    starts: binaryOf(starts),
    slots: binaryOf(slots),
    frequencies: binaryOf(frequencies),
  };
}

function binaryOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Binary {
  return new Binary(new Uint8Array(buffer, byteOffset, byteLength));
}

/** A copy, which is aligned and does not hold on to the whole reply. */
function bytesOf(stored: Binary): ArrayBuffer {
  return new Uint8Array(stored.value()).buffer;
}
