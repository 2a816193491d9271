import { esbuildPlugin } from '@web/dev-server-esbuild';
import { playwrightLauncher } from '@web/test-runner-playwright';
import { tsImport } from 'tsx/esm/api';

const { lightBrowserPath } = await tsImport('./test/support/browser.ts', import.meta.url);

export default {
  files: 'test/widget/**/*.test.ts',
  hostname: '127.0.0.1',
  nodeResolve: { browser: true, exportConditions: ['browser', 'production'] },
  plugins: [esbuildPlugin({ ts: true, target: 'es2022', tsconfig: 'tsconfig.json' })],
  browsers: [playwrightLauncher({ launchOptions: { executablePath: lightBrowserPath() } })],
  // Focus and keyboard tests need the only page of the browser.
  concurrency: 1,
  browserStartTimeout: 120_000,
  testsStartTimeout: 120_000,
  testsFinishTimeout: 600_000,
  testFramework: { config: { timeout: 60_000 } },
};
