import { setTimeout as sleep } from 'node:timers/promises';
import { Corpus } from '../../../server/knowledge/indexes/corpus.js';
import { openIndex } from '../../../server/knowledge/indexes/open-index.js';
import { shelvesInScope } from '../../../server/knowledge/indexes/scope.js';
import { chunkKey, keyOf } from '../../../server/knowledge/search/best.js';
import { openCollections } from '../../../server/knowledge/store/records.js';

const NEAREST = 10;

/** Both indexes search many vectors approximately. This compares what one finds with a pass over all of them. */
export async function nearestFound(options, embedder, queries) {
  const collections = await openCollections(options.db);
  const index = await openIndex({ ...options, collections, maxBytes: 2 ** 32 });
  const shelves = await shelvesInScope(collections, { tenant: 'bench', parents: [], namespace: 'help' });
  const corpus = new Corpus(await index.open(shelves));
  const vectors = await embedder.embed(queries);
  const ask = (vector) => corpus.byMeaning({ tenant: 'bench', embedder }, vector, NEAREST);
  // This starts the loading of the vectors, which the exact pass then outlasts.
  await ask(vectors[0]);

  const exact = vectors.map(() => []);
  const asked = vectors.map((vector) => Float32Array.from(vector));
  for await (const { version, position, vector } of collections.vectors.find({}, { batchSize: 200 })) {
    const stored = new Float32Array(new Uint8Array(vector.value()).buffer);
    const length = Math.sqrt(dot(stored, stored));
    exact.forEach((best, at) => {
      const score = dot(stored, asked[at]) / length;
      if (best.length === NEAREST && score <= best.at(-1).score) return;
      best.push({ key: chunkKey(version, position), score });
      best.sort((one, other) => other.score - one.score).splice(NEAREST);
    });
  }
  await sleep(1000);

  let found = 0;
  for (const [at, vector] of vectors.entries()) {
    const keys = (await ask(vector)).candidates.map(keyOf);
    found += exact[at].filter(({ key }) => keys.includes(key)).length;
  }
  await index.close();
  return `${found}/${NEAREST * queries.length}`;
}

function dot(one, other) {
  let sum = 0;
  for (let at = 0; at < one.length; at++) sum += one[at] * other[at];
  return sum;
}
