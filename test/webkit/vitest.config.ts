import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { project } from '../../vitest.config.js';

const base = project('webkit', ['test/webkit/*.test.ts']);

export default defineConfig({
  ...base,
  root: join(import.meta.dirname, '../..'),
  test: {
    ...base.test,
    globalSetup: ['test/support/global-setup.ts'],
    // It names each skipped test, with its reason.
    reporters: 'verbose',
    maxWorkers: 1,
    testTimeout: 400_000,
    hookTimeout: 400_000,
  },
});
