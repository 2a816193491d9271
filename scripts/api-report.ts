import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CompilerState, Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor';
import { ROOT } from './run.js';

// Compares the built declarations of every entry with the reports in api/. With --update, rewrites the reports.
// Either way it fails if a signature mentions a type that its entry does not export, or one of Zod's.

const packageJsonFullPath = join(ROOT, 'package.json');
const { exports }: { exports: Record<string, { types?: string }> } = JSON.parse(
  readFileSync(packageJsonFullPath, 'utf8'),
);
const entries = Object.entries(exports).flatMap(([path, { types }]) =>
  types ? [{ name: path.slice(2) || 'server', file: join(ROOT, types) }] : [],
);
const quiet = { default: { logLevel: ExtractorLogLevel.None, addToApiReportFile: false } };
const fatal = { logLevel: ExtractorLogLevel.Error, addToApiReportFile: false };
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
      },
      messages: { extractorMessageReporting: { ...quiet, 'ae-forgotten-export': fatal }, tsdocMessageReporting: quiet },
    },
  }),
);

const localBuild = process.argv.includes('--update');
const compilerState = configs[0] && CompilerState.create(configs[0]);
const problems = configs.flatMap((config) => {
  const { apiReportChanged, errorCount } = Extractor.invoke(config, {
    localBuild,
    compilerState,
    messageCallback: (message) => {
      message.handled = message.logLevel !== ExtractorLogLevel.Error;
    },
  });
  const name = `api/${config.reportConfigs[0]?.fileName}`;
  if (errorCount > 0) return `${name}: see the errors above.`;
  if (/\bfrom 'zod/.test(readFileSync(config.reportTempFilePath, 'utf8')))
    return `${name} mentions Zod. Write the type in shared/, as "export type Name = z.input<typeof schema>".`;
  if (!apiReportChanged || localBuild) return [];
  return `${name} differs from the new report in dist/.api. Programs written against a release must keep working. If this change only adds, run: npm run api:update`;
});

if (problems.length > 0) {
  console.error(problems.join('\n'));
  process.exit(1);
}
console.log(`${configs.length} API reports are up to date.`);
