import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const NOBODY = 65_534;

/**
 * Starts the OpenSearch in `OPENSEARCH_HOME` on loopback, with no data, or with what an earlier one left in the folder
 * to `keep`. `FOYER_TEST_SEARCH_URL` names one that is running already.
 */
export async function startOpenSearch({ heapMb = 1024, keep = '' } = {}) {
  const { OPENSEARCH_HOME: home, FOYER_TEST_SEARCH_URL: running } = process.env;
  if (running) return { url: running, pid: undefined, stop: async () => {} };
  if (!home) throw new Error('Set OPENSEARCH_HOME to an OpenSearch with its k-NN plug-in. See CONTRIBUTING.md.');

  const folder = keep || (await mkdtemp(join(tmpdir(), 'foyer-opensearch-')));
  const config = join(folder, 'config');
  await cp(join(home, 'config'), config, { recursive: true });
  await mkdir(join(folder, 'logs'), { recursive: true });
  // The stock options write logs and dumps into the installation.
  const stock = await readFile(join(config, 'jvm.options'), 'utf8');
  await writeFile(join(config, 'jvm.options'), stock.replace(/^.*(logs\/|HeapDump).*$/gm, ''));
  const settings = {
    'discovery.type': 'single-node',
    'network.host': '127.0.0.1',
    'http.port': 0,
    'transport.port': 0,
    'path.data': join(folder, 'data'),
    'path.logs': join(folder, 'logs'),
  };
  await writeFile(join(config, 'opensearch.yml'), JSON.stringify(settings, null, 2));

  // OpenSearch does not run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, folder]);
  const { PATH, JAVA_HOME } = process.env;
  const child = spawn(join(home, 'bin/opensearch'), {
    ...user,
    env: {
      PATH,
      JAVA_HOME,
      OPENSEARCH_PATH_CONF: config,
      OPENSEARCH_TMPDIR: folder,
      OPENSEARCH_JAVA_OPTS: `-Xms${heapMb}m -Xmx${heapMb}m`,
    },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill(keep ? 'SIGTERM' : 'SIGKILL');
    await exited;
    if (!keep) await rm(folder, { recursive: true, force: true });
  };

  let output = '';
  const started = new Promise((resolve) => {
    const read = (data) => {
      output = (output + data).slice(-20_000);
      const address = /HttpServerTransport.*publish_address \{(.+?)\}/.exec(output)?.[1];
      if (address && output.includes('recovered [')) resolve(`http://${address}`);
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
  });
  const url = await Promise.race([started, exited.then(() => undefined)]);
  if (url) return { url, pid: child.pid, stop };
  await stop();
  throw new Error(`OpenSearch did not start:\n${output}`);
}
