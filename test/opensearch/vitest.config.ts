import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { project } from '../../vitest.config.js';

/** The tests of search, scopes and erasure that `npm test` runs on the index in the process, and OpenSearch's own. */
const base = project('opensearch', [
  'test/opensearch/*.test.ts',
  'test/server/knowledge/{knowledge,answers,meaning}.test.ts',
  'test/server/production/data.test.ts',
]);

export default defineConfig({
  ...base,
  root: join(import.meta.dirname, '../..'),
  test: {
    ...base.test,
    globalSetup: ['test/opensearch/global-setup.ts', 'test/support/global-setup.ts'],
    maxWorkers: 1,
    testTimeout: 180_000,
  },
});
