import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import type { Input } from '../command.js';
import { readEnvironment } from '../environment.js';
import { shownPath } from '../files/source.js';
import { orderStarter, siteStarter } from '../starter.js';

const NAMESPACE = 'help';

export async function init(input: Input): Promise<number> {
  const folder = resolve(input.operands[0] ?? '.');
  const site = input.get('site');
  const origin = site && /^https?:\/\//i.test(site) && URL.canParse(site) ? new URL(site).origin : undefined;
  const files = site ? siteStarter(NAMESPACE, origin) : orderStarter();
  files['agents.yaml'] = `${schemaLine(folder)}${files['agents.yaml']}`;

  const taken = [...Object.keys(files), 'agents.yml', 'foyer.yaml', 'foyer.yml'].find((name) =>
    existsSync(join(folder, name)),
  );
  if (taken) {
    const fix = site
      ? `To add documents, run "foyer ingest ${site}".`
      : 'Name an empty folder: "foyer init my-assistant".';
    throw new FoyerError(
      'conflict',
      `${shownPath(join(folder, taken))} exists already, and nothing was written. ${fix}`,
    );
  }
  await mkdir(join(folder, 'tests'), { recursive: true }).catch(cannotWrite);
  // The site comes first: if it cannot be read, the same command can be run again.
  if (site) await readSite(site, folder, input);
  if (!existsSync(join(folder, '.gitignore'))) files['.gitignore'] = '.env\nnode_modules/\n';
  for (const [name, text] of Object.entries(files)) {
    await writeFile(join(folder, name), text, { flag: 'wx' }).catch(cannotWrite);
    console.log(`Wrote ${shownPath(join(folder, name))}`);
  }

  const enter = folder === process.cwd() ? [] : [`  cd "${shownPath(folder)}"`];
  const tenant = input.has('tenant') ? ` --tenant ${input.get('tenant')}` : '';
  console.log(
    [
      '',
      'Try it, with or without a model key:',
      '',
      ...enter,
      `  npx --no-install foyer serve${tenant}`,
      `  npx --no-install foyer test${tenant}`,
    ].join('\n'),
  );
  return 0;
}

async function readSite(site: string, folder: string, input: Input): Promise<void> {
  const environment = await readEnvironment(folder, input);
  if (!process.env.FOYER_DATA_DIR) environment.options.dataDir = join(folder, '.foyer');
  const { ingestAll, printSummary } = await import('../ingestion.js');
  const summary = await ingestAll(environment, { sources: [site], namespace: NAMESPACE });
  printSummary(summary, environment.tenant, NAMESPACE);
  if (summary.added.length + summary.changed.length + summary.unchanged.length === 0) {
    throw new FoyerError('invalid_document', `Nothing in ${site} could be read, so no starter was written.`);
  }
}

/** Points an editor at the config's schema, wherever this package is installed. */
function schemaLine(folder: string): string {
  const schema = fileURLToPath(new URL('../../../config.schema.json', import.meta.url));
  return existsSync(schema) ? `# yaml-language-server: $schema=${relative(folder, schema).split(sep).join('/')}\n` : '';
}

function cannotWrite(error: unknown): never {
  throw new FoyerError('invalid_request', `The starter cannot be written: ${messageOf(error)}. Choose another folder.`);
}
