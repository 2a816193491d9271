import { passesOf } from '../../shared/admin/test-report.js';
import type { TestFailure, TestReport, TestResult } from '../../shared/admin/tests.js';
import { printable } from './progress-bar.js';
import { counted } from './report.js';

const MARKS = { passed: 'ok     ', failed: 'FAILED ', not_run: 'not run' };

/** A result, with where its test is written. */
export interface FiledResult extends TestResult {
  file: string;
}

export function notesOn(result: TestResult): string[] {
  const { judgedBy, runs } = result;
  return [
    ...(runs.length > 1 ? [`${passesOf(result)} of ${runs.length} runs passed`] : []),
    ...(judgedBy ? [`model-judged by ${judgedBy}`] : []),
  ];
}

export function resultLines(result: FiledResult): string[] {
  const { name, status, reason } = result;
  const notes = notesOn(result);
  const heading = `${MARKS[status]} ${name}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`;
  return [heading, ...[...(reason ? [reason] : []), ...failureLines(result)].map((line) => `        ${line}`)].map(
    printable,
  );
}

/** Runs that went wrong in the same way are shown once. */
export function failureLines({ file, runs }: FiledResult): string[] {
  const distinct = new Map<string, { failure: TestFailure; count: number }>();
  for (const failure of runs.flatMap(({ failures }) => failures)) {
    const key = JSON.stringify(failure);
    distinct.set(key, { failure, count: (distinct.get(key)?.count ?? 0) + 1 });
  }
  return [...distinct.values()].flatMap(({ failure: { path, line, expected, found }, count }) => {
    const step = /^steps\.(\d+)/.exec(path)?.[1];
    const notes = [step && `step ${Number(step) + 1}`, runs.length > 1 && `in ${counted(count, 'run')}`].filter(
      Boolean,
    );
    return [`${file}:${line}: ${notes.join(', ')}`.trimEnd(), `  expected  ${expected}`, `  found     ${found}`];
  });
}

export function summaryLines({ passed, failed, notRun, passK, usage }: TestReport, seconds: number): string[] {
  const tokens = (count: number): string => count.toLocaleString('en');
  const counts = [`${passed} passed`, `${failed} failed`, ...(notRun > 0 ? [`${notRun} not run`] : [])];
  return [
    '',
    `${counts.join(', ')}, in ${seconds.toFixed(1)} s. Tokens: ${tokens(usage.input)} in, ${tokens(usage.output)} out.`,
    ...(passed > 0 && usage.input === 0 ? ['No language model was used, so no prompt was tested.'] : []),
    ...(passK.length > 1 ? [passK.map((chance, index) => `pass^${index + 1} ${chance.toFixed(2)}`).join('  ')] : []),
  ];
}
