import { DEFAULT_MODEL, filesOf, sourceOf } from '../../server/models/local/model-files.js';
import { cacheFolder } from '../../server/platform/database/find-mongod.js';

/** The folder of the real model, for `localModel`. It is fetched once into the cache that also holds mongod. */
export async function testModel() {
  const source = sourceOf(DEFAULT_MODEL, cacheFolder(process.env));
  await filesOf(source, {
    endpoint: process.env.HF_ENDPOINT,
    signal: AbortSignal.timeout(600_000),
    onProgress: console.log,
  });
  return source.folder;
}
