import { pino } from 'pino';
import { stringify } from 'yaml';
import type { TenantConfig } from '../../../shared/config/config.js';
import { FoyerError } from '../../../shared/errors.js';
import { OFFLINE_MODEL } from '../../models/model.js';
import { Models } from '../../models/models.js';
import { hideKeys } from '../../tenants/provider-keys.js';
import { listedTools, prefixOf } from '../../tenants/rules/listed-tools.js';
import type { Input } from '../command.js';
import { readEnvironment } from '../environment.js';
import { type LoadedConfig, loadConfig } from '../files/load-config.js';
import { checkLive, type LiveResult } from '../live-check.js';
import { counted, OFFLINE_NOTICE, printProblems, unguardedLines } from '../report.js';

const REMOTE_NOTICE =
  'Remote tools are known only to a server. To check rules against them too, run "foyer tenants check".';

interface Outcome {
  ok: boolean;
  loaded: LoadedConfig;
  /** The tenant's main model. */
  model?: string;
  live?: LiveResult[];
}

/** The config goes to standard output and all else to standard error, so that the config can be piped. */
export async function check(input: Input): Promise<number> {
  try {
    const outcome = await examine(input);
    if (input.has('json')) printJson(outcome);
    else printText(outcome);
    return outcome.ok ? 0 : 1;
  } catch (error) {
    if (!(error instanceof FoyerError && input.has('json'))) throw error;
    const errors = [{ file: input.operands[0] ?? '.', path: '', message: error.message }];
    console.log(JSON.stringify({ ok: false, errors, warnings: [], unported: [] }, null, 2));
    return 1;
  }
}

async function examine(input: Input): Promise<Outcome> {
  const [path] = input.operands;
  const { options, codeFiles } = await readEnvironment(path, input);
  const models = new Models({ providers: options.providers, env: process.env, log: pino({ level: 'silent' }) });
  try {
    const loaded = await loadConfig(path, { env: process.env, codeFiles, providers: models.providerNames() });
    const { config } = loaded;
    if (!config) return { ok: false, loaded };
    const model = config.defaults.llm.model ?? models.defaultModel(config.providers);
    const live = input.has('live') ? await checkLive(config, models) : undefined;
    return { ok: !live || (live.length > 0 && live.every(({ ok }) => ok)), loaded, model, live };
  } finally {
    await models.close();
  }
}

function printJson({ ok, loaded: { config, errors, warnings, unported, unguarded }, model, live }: Outcome): void {
  console.log(
    JSON.stringify(
      { ok, model, config: config && hideKeys(config), errors, warnings, unported, unguarded, live },
      null,
      2,
    ),
  );
}

function printText({ loaded, model, live }: Outcome): void {
  const { config, errors, warnings } = loaded;
  if (config && !live) console.log(stringify(hideKeys(config), { aliasDuplicateObjects: false }));
  printProblems(loaded);
  if (!config) {
    console.error(`\n${counted(errors.length, 'error')}, ${counted(warnings.length, 'warning')}.`);
    return;
  }
  const agents = counted(Object.keys(config.agents).length, 'agent');
  console.error(`The config is valid: ${agents}, ${counted(warnings.length, 'warning')}, model ${model}.`);
  for (const line of unguardedLines(loaded.unguarded)) console.error(line);
  if (hasRemoteTools(config)) console.error(REMOTE_NOTICE);
  if (model === OFFLINE_MODEL) console.error(OFFLINE_NOTICE);
  if (live?.length === 0) console.error('--live found no model to try.');
  for (const { ok, model: name, test, message } of live ?? []) {
    console.log(`${ok ? 'ok    ' : 'FAILED'} ${name}: ${test}${message ? `. ${message}` : ''}`);
  }
}

function hasRemoteTools(config: TenantConfig): boolean {
  const hasServers = Object.values(config.agents).some(({ mcp_servers }) => mcp_servers.length > 0);
  return hasServers || listedTools(config).some(prefixOf);
}
