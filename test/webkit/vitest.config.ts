import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { project } from '../../vitest.config.js';

const base = project('webkit', ['test/{e2e,webkit}/*.test.ts']);

export default defineConfig({
  ...base,
  root: join(import.meta.dirname, '../..'),
  test: {
    ...base.test,
    env: { FOYER_TEST_WEBKIT: 'true', FOYER_TEST_LONG: 'true' },
    globalSetup: ['test/support/global-setup.ts'],
    // It names each skipped test, with its reason.
    reporters: 'verbose',
    maxWorkers: 1,
    testTimeout: 120_000,
    expect: { poll: { timeout: 20_000 } },
  },
});
