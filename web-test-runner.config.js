import { readdirSync } from 'node:fs';
import { esbuildPlugin } from '@web/dev-server-esbuild';
import { playwrightLauncher } from '@web/test-runner-playwright';
import { tsImport } from 'tsx/esm/api';

const { lightBrowserPath } = await tsImport('./test/support/browser.ts', import.meta.url);

/** What a page may ask of the runner. */
const answers = {
  'list-test-files': readdirSync('test/widget', { recursive: true }).filter((name) => name.endsWith('.test.ts')),
  'is-long': Boolean(process.env.FOYER_TEST_LONG),
};

export default {
  files: 'test/widget/all.ts',
  hostname: '127.0.0.1',
  nodeResolve: { browser: true, exportConditions: ['browser', 'production'] },
  plugins: [
    { name: 'answers', executeCommand: ({ command }) => answers[command] },
    esbuildPlugin({ ts: true, target: 'es2022', tsconfig: 'tsconfig.json' }),
  ],
  browsers: [playwrightLauncher({ launchOptions: { executablePath: lightBrowserPath() } })],
  // Focus and keyboard tests need the only page of the browser.
  concurrency: 1,
  browserStartTimeout: 120_000,
  testsStartTimeout: 120_000,
  testsFinishTimeout: 600_000,
  testFramework: { config: { timeout: 60_000 } },
};
