import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { ConversationTest } from '../../../shared/admin/tests.js';
import { FoyerError } from '../../../shared/errors.js';
import { readTests } from '../../management/tests/read-tests.js';
import { suggest } from '../../tenants/check/findings.js';
import { FileError, readText } from './read-text.js';
import { shownPath } from './source.js';

const TEST_FILE = /\.ya?ml$/i;
/** Hidden files and editors' leftovers. */
const NEVER_A_TEST = /^([.#~]|node_modules$)/;

export interface FiledTest {
  test: ConversationTest;
  file: string;
  lineOf(path: string): number;
}

/** The tests in these files and under these folders. Throws, with each mistake at its line, unless all are sound. */
export async function readTestFiles(paths: string[]): Promise<FiledTest[]> {
  const tests: FiledTest[] = [];
  const faults: string[] = [];
  for (const path of new Set((await Promise.all(paths.map(filesAt))).flat())) {
    const file = shownPath(path);
    try {
      const read = readTests(await readText(path));
      tests.push(...read.tests.map((one) => ({ ...one, file })));
      faults.push(...read.mistakes.map(({ line, message }) => `${file}:${line}: ${message}`));
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      faults.push(`${file}${error.line ? `:${error.line}` : ''}: ${error.message}`);
    }
  }
  if (faults.length > 0) throw new FoyerError('invalid_request', [...faults, '', 'No test was run.'].join('\n'));
  return tests;
}

async function filesAt(path: string): Promise<string[]> {
  const stats = await stat(path).catch(() => undefined);
  if (stats && !stats.isDirectory()) return [path];
  const files = stats ? await filesUnder(path) : [];
  if (files.length > 0) return files;
  const guess = stats ? '' : suggest(basename(path), await readdir(dirname(path)).catch(() => []));
  const fix = guess.startsWith('Did') ? guess : 'A test is a .yaml file; "foyer init" writes an example.';
  throw new FoyerError('not_found', `There ${stats ? 'are no tests in' : 'is no'} ${shownPath(path)}. ${fix}`);
}

async function filesUnder(folder: string): Promise<string[]> {
  const files: string[] = [];
  for (const entry of (await readdir(folder, { withFileTypes: true })).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (NEVER_A_TEST.test(entry.name)) continue;
    if (entry.isDirectory()) files.push(...(await filesUnder(path)));
    else if (TEST_FILE.test(entry.name)) files.push(path);
    else if (/\.ya?ml\.txt$/i.test(entry.name))
      console.error(`${shownPath(path)}: warning: this is not read. Take ".txt" off its name.`);
  }
  return files;
}
