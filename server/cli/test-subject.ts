import { resolve } from 'node:path';
import { pino } from 'pino';
import type { TestsApi } from '../../shared/admin/tests.js';
import { FoyerError, messageOf } from '../../shared/errors.js';
import { Models } from '../models/models.js';
import type { Input } from './command.js';
import type { Environment } from './environment.js';
import { Code } from './files/code.js';
import { findConfigFiles } from './files/config-files.js';
import { loadConfig } from './files/load-config.js';
import { documentAt, shownPath } from './files/source.js';
import { adminOf } from './remote.js';
import { counted, printProblems } from './report.js';

/** A test with a simulated customer is one request of many model calls. */
const REQUEST_MS = 30 * 60_000;

/** What is being tested. */
export interface Subject {
  tests: TestsApi;
  /** Absent for the stored config. */
  config?: unknown;
  description: string;
}

/** Config files if there are any, else the stored config. On a server it is the other way round, unless files are named. */
export async function withSubject<Result>(
  input: Input,
  environment: Environment,
  path: string | undefined,
  work: (subject: Subject) => Promise<Result>,
): Promise<Result> {
  const { options, tenant, codeFiles } = environment;
  const { env } = process;
  const stored = `the stored config of tenant "${tenant}"`;
  if (input.has('url') || env.FOYER_URL) {
    const { tests } = adminOf(environment, input, REQUEST_MS).tenant(tenant);
    if (!input.has('config') || input.has('stored')) return work({ tests, description: `${stored}, on the server` });
    const description = `${path} as an unsaved config of tenant "${tenant}", on the server`;
    return work({ tests, config: await documentAt(path ?? '.'), description });
  }

  const wantsFiles = path !== undefined || !(input.has('stored') || input.has('tenant'));
  const found = await findConfigFiles(path).catch((error: unknown) => (wantsFiles ? Promise.reject(error) : undefined));
  const providers = new Models({ ...options, env, log: pino({ level: 'silent' }) }).providerNames();
  // A stored config that came from files names their code, so that is loaded either way.
  const loaded = found && (await loadConfig(path, { env, codeFiles, providers }));
  const usesFiles = loaded !== undefined && !input.has('stored');
  if (usesFiles) printProblems(loaded);
  if (usesFiles && !loaded.config)
    throw new FoyerError(
      'invalid_config',
      `\nNo test was run: the config has ${counted(loaded.errors.length, 'error')}.`,
    );
  const code = loaded?.code ?? (await codeIn(codeFiles));
  const config = usesFiles ? loaded.config : undefined;
  const description = usesFiles ? loaded.files.map(shownPath).join(', ') : stored;
  const { withTests } = await import('../app/guest.js');
  const settings = { ...options, ...code.registrations, onProgress: (line: string) => console.error(line) };
  return withTests(settings, { tenant, config }, (tests) => work({ tests, config, description }));
}

async function codeIn(files: string[]): Promise<Code> {
  const code = new Code();
  for (const file of files) {
    await code.addModule(resolve(file)).catch((error: unknown) => {
      throw new FoyerError('invalid_config', messageOf(error));
    });
  }
  return code;
}
