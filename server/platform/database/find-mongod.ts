import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { waitForLock } from './process-lock.js';
import { executableName, findOnPath, isExecutable, runProgram } from './programs.js';

const SERIES = '8.0';
const STILL_WORKING_MS = 5000;

interface Search {
  env: NodeJS.ProcessEnv;
  onProgress(line: string): void;
}

/** The path of a `mongod`: from MONGOD_BIN, PATH or the cache, or else installed into the cache. */
export async function findMongod(search: Search): Promise<string> {
  const { env } = search;
  if (env.MONGOD_BIN) {
    if (isExecutable(env.MONGOD_BIN)) return resolve(env.MONGOD_BIN);
    throw new FoyerError(
      'database_unavailable',
      `MONGOD_BIN is "${env.MONGOD_BIN}", which is not a program. Set it to the full path of mongod, or unset it.`,
    );
  }
  const cache = join(cacheFolder(env), `mongodb-${SERIES}`);
  const found = findOnPath('mongod', env) ?? (await cached(cache));
  if (found) return found;

  await mkdir(cache, { recursive: true });
  const lock = await waitForLock(cache, () =>
    search.onProgress('Waiting for another process that is installing MongoDB…'),
  );
  try {
    return (await cached(cache)) ?? (await install(cache, search));
  } finally {
    await lock.release();
  }
}

export function cacheFolder(env: NodeJS.ProcessEnv): string {
  if (env.FOYER_CACHE_DIR) return resolve(env.FOYER_CACHE_DIR);
  if (process.platform === 'win32') return join(env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'foyer');
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Caches', 'foyer');
  return join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'foyer');
}

/** `installed` is written last, so an interrupted install is never taken for a whole one. */
async function cached(cache: string): Promise<string | undefined> {
  const file = await readFile(join(cache, 'installed'), 'utf8').catch(() => '');
  return isExecutable(file) ? file : undefined;
}

async function install(cache: string, search: Search): Promise<string> {
  const { env, onProgress } = search;
  const sources = condaPrograms(env).map((program) => ({
    name: `conda-forge, with ${program}`,
    fetch: () => installFromConda(program, join(cache, 'conda'), search),
  }));
  sources.push({
    name: "MongoDB's official download",
    fetch: async () => (await import('./download-mongod.js')).downloadMongod(join(cache, 'official'), onProgress),
  });

  const failures: string[] = [];
  for (const source of sources) {
    onProgress(`Installing MongoDB ${SERIES} from ${source.name}. This happens once, into ${cache}`);
    try {
      const file = await source.fetch();
      await runProgram(file, ['--version'], env);
      await writeFile(join(cache, 'installed'), file);
      onProgress('MongoDB is installed.');
      return file;
    } catch (error) {
      failures.push(`  ${source.name}: ${messageOf(error).replace(/\s+/g, ' ')}`);
    }
  }
  throw new FoyerError(
    'database_unavailable',
    [
      'Foyer needs MongoDB, found no mongod on this machine, and could not install one.',
      ...failures,
      'Do one of these, then start again:',
      '  - install MongoDB Community Server, and put mongod on PATH or its full path in MONGOD_BIN',
      '  - install micromamba, which Foyer then uses to fetch MongoDB',
      '  - set MONGODB_URI to a MongoDB that already runs, and FOYER_SECRET to a long random string',
    ].join('\n'),
  );
}

/** After `conda init` these commands are shell functions, and only the variables name the programs. */
function condaPrograms(env: NodeJS.ProcessEnv): string[] {
  const candidates = [
    ...['micromamba', 'mamba', 'conda'].map((name) => findOnPath(name, env)),
    env.MAMBA_EXE,
    env.CONDA_EXE,
  ];
  return [...new Set(candidates)].filter((file): file is string => file !== undefined && isExecutable(file));
}

async function installFromConda(program: string, prefix: string, { env, onProgress }: Search): Promise<string> {
  await rm(prefix, { recursive: true, force: true });
  const started = Date.now();
  const ticker = setInterval(
    () => onProgress(`Still installing MongoDB (${Math.round((Date.now() - started) / 1000)} s)…`),
    STILL_WORKING_MS,
  );
  try {
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    await runProgram(program, ['create', '--yes', '--prefix', prefix, ...channel, `mongodb=${SERIES}`], env);
  } finally {
    clearInterval(ticker);
  }
  const file = ['bin', join('Library', 'bin')]
    .map((folder) => join(prefix, folder, executableName('mongod')))
    .find((candidate) => existsSync(candidate));
  if (!file) throw new Error('the package holds no mongod');
  return file;
}
