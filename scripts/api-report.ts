import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CompilerState, Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor';
import { ROOT } from './run.js';

// Compares the built declarations of every entry with the reports in api/. With --update, rewrites the reports.

const packageJsonFullPath = join(ROOT, 'package.json');
const { exports }: { exports: Record<string, { types?: string }> } = JSON.parse(
  readFileSync(packageJsonFullPath, 'utf8'),
);
const entries = Object.entries(exports).flatMap(([path, { types }]) =>
  types ? [{ name: path.slice(2) || 'server', file: join(ROOT, types) }] : [],
);
const quiet = { default: { logLevel: ExtractorLogLevel.None, addToApiReportFile: false } };
const compilerOptions = {
  target: 'ES2022',
  module: 'NodeNext',
  lib: ['ES2024', 'DOM'],
  types: ['node'],
  strict: true,
  skipLibCheck: true,
};

const configs = entries.map(({ name, file }) =>
  ExtractorConfig.prepare({
    packageJsonFullPath,
    configObjectFullPath: undefined,
    configObject: {
      projectFolder: ROOT,
      mainEntryPointFilePath: file,
      newlineKind: 'lf',
      compiler: { overrideTsconfig: { compilerOptions, files: entries.map((entry) => entry.file) } },
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: join(ROOT, 'api'),
        reportTempFolder: join(ROOT, 'dist', '.api'),
        includeForgottenExports: true,
      },
      messages: { extractorMessageReporting: quiet, tsdocMessageReporting: quiet },
    },
  }),
);

const localBuild = process.argv.includes('--update');
const compilerState = configs[0] && CompilerState.create(configs[0]);
const changed = configs.filter((config) => {
  const { apiReportChanged, errorCount } = Extractor.invoke(config, {
    localBuild,
    compilerState,
    messageCallback: (message) => {
      message.handled = message.logLevel !== ExtractorLogLevel.Error;
    },
  });
  return errorCount > 0 || (apiReportChanged && !localBuild);
});

if (changed.length > 0) {
  const names = changed.map(({ reportConfigs }) => `api/${reportConfigs[0]?.fileName}`).join(', ');
  console.error(`The public surface differs from ${names}; the new reports are in dist/.api.`);
  console.error(
    'Programs written against a release must keep working. If this change only adds, run: npm run api:update',
  );
  process.exit(1);
}
console.log(`${configs.length} API reports are up to date.`);
