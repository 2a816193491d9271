import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, relative } from 'node:path';
import { defineConfig, type Plugin, type UserWorkspaceConfig } from 'vitest/config';
import { LONG } from './test/support/long.js';

/** Under `npm test`, what has just been built stands in for its source. It is what users run, and its child processes start sooner. */
const fromBuild: Plugin = {
  name: 'from-build',
  enforce: 'pre',
  async resolveId(id, importer) {
    const source = (await this.resolve(id, importer))?.id;
    if (!source?.endsWith('.ts')) return source;
    const built = join(import.meta.dirname, 'dist', relative(import.meta.dirname, source)).replace(/\.ts$/, '.js');
    return existsSync(built) ? built : source;
  },
};

/** These load pdf.js, whose polyfills slow JSON and arrays several times over, so they share no process with the rest. */
const WITH_PDF = ['test/server/knowledge/{pdf,reading}.test.ts'];
const ONLY_LONG = [
  'test/package/installed.test.ts',
  'test/server/cluster/chaos.test.ts',
  'test/server/openapi/prism.test.ts',
  'test/e2e/{demo-claude,widget-neighbours,widget-people,widget-reading}.test.ts',
  'test/e2e/approvals.test.ts',
  'test/e2e/console-{details,tour}.test.ts',
  'test/e2e/customers.test.ts',
  'test/e2e/staff.test.ts',
];

export const project = (name: string, include: string[], exclude: string[] = []): UserWorkspaceConfig => ({
  plugins: process.env.FOYER_TEST_BUILT ? [fromBuild] : [],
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
    name,
    include,
    exclude,
    server: { deps: { external: [/\/dist\//] } },
    // Importing the server costs more than most files' tests, and it keeps no module-level state.
    isolate: false,
    // The server makes much short-lived garbage.
    execArgv: ['--max-semi-space-size=64'],
    expect: { poll: { timeout: 45_000 } },
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});

export default defineConfig({
  test: {
    globalSetup: ['test/support/global-setup.ts'],
    // One more than the cores, since tests spend a good part of their time waiting for other processes.
    maxWorkers: Math.min(4, availableParallelism() + 1),
    projects: [
      project('main', ['test/{server,e2e,package,chaos}/**/*.test.ts'], [...WITH_PDF, ...(LONG ? [] : ONLY_LONG)]),
      project('pdf', WITH_PDF),
    ],
  },
});
