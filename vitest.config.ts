import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { LONG } from './test/support/long.js';

export default defineConfig({
  resolve: {
    alias: [
      { find: /^foyer-chat$/, replacement: '/server/index.ts' },
      { find: /^foyer-chat\/client$/, replacement: '/widget/client/index.ts' },
      { find: /^foyer-chat\/admin$/, replacement: '/widget/admin/index.ts' },
      { find: /^foyer-chat\/agent$/, replacement: '/server/kit/agent/index.ts' },
      { find: /^foyer-chat\/testing$/, replacement: '/server/kit/testing/index.ts' },
    ],
  },
  test: {
    include: ['test/{server,e2e,package,chaos}/**/*.test.ts'],
    exclude: LONG ? [] : ['test/package/installed.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    // Importing the server costs more than most files' tests, and it keeps no module-level state.
    isolate: false,
    // One more than the cores, since tests spend a good part of their time waiting for other processes.
    maxWorkers: Math.min(4, availableParallelism() + 1),
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
