import { existsSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { reportOf } from '../../../shared/admin/test-report.js';
import type { TestRunOptions, TestsApi } from '../../../shared/admin/tests.js';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { quote } from '../../tenants/check/findings.js';
import { type Input, UsageError } from '../command.js';
import { folderOf, readEnvironment } from '../environment.js';
import { type FiledTest, readTestFiles } from '../files/test-files.js';
import { junitOf } from '../junit.js';
import { ProgressBar } from '../progress-bar.js';
import { stopSignal } from '../signals.js';
import { type FiledResult, resultLines, summaryLines } from '../test-output.js';
import { type Subject, withSubject } from '../test-subject.js';

const FOLDER = 'tests';
const MAX_REPEAT = 100;

interface Entry extends Pick<FiledTest, 'file'>, Partial<Pick<FiledTest, 'lineOf'>> {
  name: string;
  choice: Pick<TestRunOptions, 'tests' | 'ids'>;
}

export async function test(input: Input): Promise<number> {
  const repeat = repeatOf(input);
  const { config: path, paths } = placesOf(input);
  const environment = await readEnvironment(path, input);
  const filed = input.has('stored-tests') ? undefined : await readTestFiles(paths);
  const began = performance.now();
  const results = await withSubject(input, environment, path, async (subject) => {
    const entries = named(filed?.map(entryOf) ?? (await storedEntries(subject.tests)), input.get('name'));
    console.error(`Testing ${subject.description}.\n`);
    return runAll(subject, entries, { repeat, model: input.get('model'), quiet: input.has('json') });
  });

  const report = reportOf(results);
  const seconds = (performance.now() - began) / 1000;
  console.log(input.has('json') ? JSON.stringify(report, null, 2) : summaryLines(report, seconds).join('\n'));
  const junit = input.get('junit');
  if (junit) await save(junit, junitOf(results));
  return report.failed > 0 || report.passed === 0 || (input.has('strict') && report.notRun > 0) ? 1 : 0;
}

function repeatOf(input: Input): number {
  const text = input.get('repeat') ?? '1';
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_REPEAT) return Number(text);
  throw new UsageError(`--repeat takes a whole number from 1 to ${MAX_REPEAT}, and ${quote(text)} is not one.`);
}

/** A project may be named as it is for `check` and `serve`. */
function placesOf(input: Input): { config?: string; paths: string[] } {
  const [first = '', second] = input.operands;
  const holdsTests =
    first && second === undefined && statSync(join(folderOf(first), FOLDER), { throwIfNoEntry: false });
  const isProject =
    holdsTests && existsSync(first) && (statSync(first).isDirectory() || /(^|[\\/])(agents|foyer)\.\w+$/.test(first));
  const config = input.get('config') ?? (isProject ? first : undefined);
  if (input.has('stored-tests') && first && !isProject)
    throw new UsageError('--stored-tests runs the tests that the tenant keeps, so name no files with it.');
  const home = isProject ? first : (config ?? '.');
  return { config, paths: first && !isProject ? input.operands : [join(folderOf(home), FOLDER)] };
}

function entryOf({ test: written, ...place }: FiledTest): Entry {
  return { ...place, name: written.name, choice: { tests: [written] } };
}

async function storedEntries(tests: TestsApi): Promise<Entry[]> {
  const stored = await tests.list();
  if (stored.length === 0) throw new FoyerError('not_found', 'This tenant has no stored tests.');
  return stored.map(({ id, name }) => ({ file: id, name, choice: { ids: [id] } }));
}

function named(entries: Entry[], part = ''): Entry[] {
  const chosen = entries.filter(({ name }) => name.toLowerCase().includes(part.toLowerCase()));
  if (chosen.length === 0) throw new FoyerError('not_found', `No test has ${quote(part)} in its name.`);
  return chosen;
}

/** One run at a time, so that the bar moves and Ctrl-C is heard. */
async function runAll(
  { tests, config }: Subject,
  entries: Entry[],
  { repeat, model, quiet }: { repeat: number; model?: string; quiet: boolean },
): Promise<FiledResult[]> {
  const bar = new ProgressBar(process.stderr);
  const stopping = stopSignal();
  const results: FiledResult[] = [];
  try {
    for (const { name, file, lineOf, choice } of entries) {
      const result: FiledResult = { name, file, status: 'passed', runs: [] };
      while (result.runs.length < repeat && result.status !== 'not_run') {
        if (stopping.aborted) throw new FoyerError('closed', 'Stopped before every test had run.');
        bar.show({ done: results.length * repeat + result.runs.length, total: entries.length * repeat, name });
        for (const { status, runs, ...about } of (await tests.run({ ...choice, config, model })).results) {
          Object.assign(result, about, status !== 'passed' && { status });
          result.runs.push(...runs);
        }
      }
      for (const failure of result.runs.flatMap(({ failures }) => failures)) failure.line ??= lineOf?.(failure.path);
      results.push(result);
      bar.clear();
      if (!quiet) console.log(resultLines(result).join('\n'));
    }
    return results;
  } finally {
    bar.clear();
  }
}

async function save(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  } catch (error) {
    throw new FoyerError('invalid_request', `${file} cannot be written: ${messageOf(error)}.`);
  }
}
