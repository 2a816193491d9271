import { mkdtemp, rm, statfs } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pino } from 'pino';
import { startEmbedded } from '../../server/platform/database/embedded.js';
import { testModel } from './local-model.js';

/** Whatever would point a test at a real model, or at the developer's own data. */
const NOT_FOR_TESTS = /^(ANTHROPIC_|OPENAI_|GOOGLE_|GEMINI_|OLLAMA_|MONGODB_URI$|FOYER_(?!CACHE_DIR$|TEST_|BROWSER$))/i;

/** The run makes thousands of collections, each synced to its file system, so one in memory is used if it has room. */
async function fastFolder() {
  const room = await statfs('/dev/shm').then(
    ({ bavail, bsize }) => bavail * bsize,
    () => 0,
  );
  return room > 2 ** 31 ? '/dev/shm' : tmpdir();
}

export default async function setup() {
  const forget = (isMeant) => {
    for (const name of Object.keys(process.env)) if (isMeant.test(name)) delete process.env[name];
  };
  forget(NOT_FOR_TESTS);
  // With no `paths`, a program that a test starts imports `foyer-chat` from the build.
  if (process.env.FOYER_TEST_BUILT) process.env.TSX_TSCONFIG_PATH = resolve('tsconfig.build.json');

  const dataDir = await mkdtemp(join(await fastFolder(), 'foyer tests '));
  const mongo = await startEmbedded({ dataDir, log: pino({ level: 'warn' }), onProgress: console.log, cacheGb: 1 });
  // A test that wants the model names its folder. Without a network, only those tests fail.
  await testModel().catch((error) => console.warn(`The embedding model could not be fetched: ${error.message}`));
  process.env.FOYER_LOCAL_MODEL = 'none';
  // Only now, since both may have had to be downloaded through the developer's proxy.
  forget(/^(https?|no)_proxy$/i);
  process.env.FOYER_TEST_MONGO_URI = mongo.uri;

  return async () => {
    await mongo.stop();
    await rm(dataDir, { recursive: true, force: true });
  };
}
