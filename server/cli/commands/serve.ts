import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { pino } from 'pino';
import type { TenantConfig } from '../../../shared/config/config.js';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { openFoyer } from '../../app/create-foyer.js';
import type { Foyer } from '../../app/foyer.js';
import { Models } from '../../models/models.js';
import type { FiledConfigs } from '../../tenants/filed-configs.js';
import { type Input, UsageError } from '../command.js';
import { readEnvironment } from '../environment.js';
import type { Code } from '../files/code.js';
import { findConfigFiles } from '../files/config-files.js';
import { type LoadedConfig, loadConfig } from '../files/load-config.js';
import { type PreviewState, scriptTag, servePreview } from '../preview.js';
import { putFiles } from '../put-files.js';
import { counted, OFFLINE_NOTICE, printProblems } from '../report.js';
import { stopSignal } from '../signals.js';
import { exportTraces } from '../traces.js';
import { Watcher } from '../watch.js';

const NEAR_HOSTS = ['127.0.0.1', '0.0.0.0', '::', 'localhost'];

interface Site {
  foyer: Foyer;
  filed: FiledConfigs;
  tenant: string;
  url: string;
}

export async function serve(input: Input): Promise<number> {
  const [path] = input.operands;
  const { options, tenant, codeFiles } = await readEnvironment(path, input);
  const address = addressOf(input);
  const providers = new Models({ ...options, env: process.env, log: pino({ level: 'silent' }) }).providerNames();

  let loaded: LoadedConfig | undefined;
  const watcher = new Watcher(async () => {
    const found = await findConfigFiles(path).catch(() => undefined);
    return [...(found?.files ?? []), ...(loaded?.code.files ?? [])];
  });
  const load = async (): Promise<LoadedConfig> => {
    await watcher.mark();
    loaded = await loadConfig(path, { env: process.env, codeFiles, providers });
    await watcher.mark();
    printProblems(loaded);
    return loaded;
  };
  const first = await load();
  if (!first.config)
    throw new FoyerError('invalid_config', `\nNot started: the config has ${counted(first.errors.length, 'error')}.`);

  const flushTraces = await exportTraces();
  let state: PreviewState | undefined;
  const preview = !input.has('no-preview');
  const server = createServer((request, response) => {
    if (!state) response.writeHead(503, { 'retry-after': '1' }).end('Foyer is starting.\n');
    else if (!(preview && servePreview(request, response, state))) response.writeHead(404).end('Not found.\n');
  });
  const local = await listen(server, address);
  const url = options.publicUrl?.replace(/\/+$/, '') ?? local;
  const { foyer, filed } = await openFoyer({ ...options, publicUrl: url, onProgress: (line) => console.log(line) });
  const stopping = stopSignal();
  try {
    const site = { foyer, filed, tenant, url };
    const started = await apply(site, first.config, first.code);
    await foyer.attach(server);
    state = started;
    await announce(site, preview ? local : undefined, options.adminKey ? await foyer.consoleLink() : undefined);

    while (await watcher.changed(stopping)) state = await reload(site, load, state);
    console.log('Stopping…');
    return 0;
  } finally {
    server.close();
    await foyer.close();
    await flushTraces();
  }
}

function addressOf(input: Input): { port: number; host: string } {
  const { env } = process;
  const port = input.get('port') ?? (env.FOYER_PORT || env.PORT || '3000');
  if (!/^\d+$/.test(port) || Number(port) > 65_535)
    throw new UsageError(`The port must be from 0 to 65535, and is "${port}".`);
  return { port: Number(port), host: input.get('host') ?? (env.FOYER_HOST || '127.0.0.1') };
}

/** Returns the address at which this machine reaches the server. */
async function listen(server: Server, { port, host }: { port: number; host: string }): Promise<string> {
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    const cause =
      error.code === 'EADDRINUSE' ? `Port ${port} is taken` : `Cannot listen on ${host}:${port} (${error.code})`;
    throw new FoyerError('invalid_config', `${cause}. Choose another address with --port or --host.`);
  });
  const bound = server.address();
  const name = NEAR_HOSTS.includes(host) ? 'localhost' : host;
  return `http://${name.includes(':') ? `[${name}]` : name}:${typeof bound === 'object' ? bound?.port : port}`;
}

async function apply(site: Site, config: TenantConfig, code: Code): Promise<PreviewState> {
  const { foyer, filed, tenant, url } = site;
  foyer.register(code.registrations);
  const stored = await putFiles({ tenants: foyer.tenants, filed }, tenant, config);
  const { offlineModel: offline } = await foyer.tenants.status(tenant);
  return { tenant, version: stored.version, config: stored.config, offline, url, stale: false };
}

async function reload(site: Site, load: () => Promise<LoadedConfig>, last: PreviewState): Promise<PreviewState> {
  try {
    const { config, code } = await load();
    if (config) {
      const state = await apply(site, config, code);
      console.log(`Reloaded: version ${state.version} is live.`);
      if (state.offline && !last.offline) console.log(OFFLINE_NOTICE);
      return state;
    }
  } catch (error) {
    console.error(messageOf(error));
  }
  console.error(`Not reloaded: version ${last.version} stays live.`);
  return { ...last, stale: true };
}

async function announce({ foyer, tenant, url }: Site, previewUrl?: string, consoleLink?: string): Promise<void> {
  const { model, offlineModel: offline } = await foyer.tenants.status(tenant);
  const lines = [
    '',
    `Foyer is serving tenant "${tenant}" at ${url}, with ${model}.`,
    ...(previewUrl ? ['', `  Preview:     ${previewUrl}/`] : ['']),
    `  Console:     ${consoleLink ?? 'off. Set FOYER_ADMIN_KEY to turn it on.'}`,
    `  Script tag:  ${scriptTag(url, tenant)}`,
    ...(offline ? ['', OFFLINE_NOTICE] : []),
    '',
    'Saved changes go live at once. Ctrl-C stops.',
  ];
  console.log(lines.join('\n'));
}
