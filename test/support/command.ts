import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

/** Node's arguments for `foyer`: the built command under `npm test`, and the source when a test is run by itself. */
export const FOYER_COMMAND = process.env.FOYER_TEST_BUILT
  ? [resolve('dist/server/cli/bin.js')]
  : ['--import', pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href, resolve('server/cli/bin.ts')];
