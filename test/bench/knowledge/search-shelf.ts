import { Binary } from 'mongodb';
import { searchText } from '../../../server/knowledge/chunker.js';
import { chunkKey } from '../../../server/knowledge/search/best.js';
import { announce } from '../../../server/knowledge/store/changes.js';
import { digest, documentKey, openCollections, shelfKey, shelfOf } from '../../../server/knowledge/store/records.js';
import { madeUpText, seeded } from './search-text.js';

const WORDS_PER_CHUNK = 120;
const CHUNKS_PER_DOCUMENT = 20;
const BATCH_DOCUMENTS = 50;

const shelf = shelfOf('bench', 'help', {});
const { phrase, pick, random } = madeUpText();

/** A document's number decides all of it, so a later run can go on with the shelf, and ask about any part. */
function documentOf(number) {
  const draw = seeded(Math.imul(number + 1, 0x9e3779b1));
  const [id, title] = [`d${number}`, phrase(3, draw)];
  const version = digest(id).slice(0, 16);
  const chunks = Array.from({ length: CHUNKS_PER_DOCUMENT }, (_, position) => ({
    _id: chunkKey(version, position),
    tenant: shelf.tenant,
    version,
    position,
    heading: phrase(3, draw),
    text: phrase(WORDS_PER_CHUNK, draw),
  }));
  return { _id: documentKey(shelf, id), id, title, version, chunks };
}

/** The first eight words of one of a shelf's chunks, and the id of its document. */
export function questionAbout(size) {
  const { id, chunks } = documentOf(Math.floor((random() * size) / CHUNKS_PER_DOCUMENT));
  return { id, query: pick(chunks).text.split(' ', 8).join(' ') };
}

export async function storedChunks(db) {
  return (await db.collection('knowledge_documents').countDocuments()) * CHUNKS_PER_DOCUMENT;
}

/** Fills MongoDB up to `wanted` chunks. It inserts the records that `put` would, in a part of the time. */
export async function store(db, embedder, wanted) {
  const collections = await openCollections(db);
  const end = Math.ceil(wanted / CHUNKS_PER_DOCUMENT);
  for (let next = await collections.documents.countDocuments(); next < end; next += BATCH_DOCUMENTS) {
    const documents = Array.from({ length: Math.min(BATCH_DOCUMENTS, end - next) }, (_, at) => documentOf(next + at));
    await insert(collections, embedder, documents);
    for (const { _id } of documents) await announce(collections, shelf, _id);
  }
}

async function insert(collections, embedder, documents) {
  const leftOver = { version: { $in: documents.map(({ version }) => version) } };
  await Promise.all([collections.chunks.deleteMany(leftOver), collections.vectors.deleteMany(leftOver)]);

  const chunks = documents.flatMap((document) => document.chunks);
  await collections.chunks.insertMany(chunks);
  if (embedder) {
    const texts = documents.flatMap(({ title, chunks }) => chunks.map((chunk) => searchText(title, chunk)));
    const vectors = await embedder.embed(texts);
    await collections.vectors.insertMany(
      chunks.map(({ _id, tenant: reader, version, position }, at) => {
        const vector = new Binary(new Uint8Array(new Float32Array(vectors[at]).buffer));
        return { _id: `${_id}:${reader}`, reader, version, position, model: embedder.model, vector };
      }),
    );
  }
  const shared = { ...shelf, shelf: shelfKey(shelf), chunks: CHUNKS_PER_DOCUMENT, hash: '', updatedAt: new Date() };
  await collections.documents.insertMany(documents.map((document) => ({ ...document, ...shared })));
}
