import type { TestReport, TestResult } from './tests.js';

/** For each k up to the fewest runs: the mean of C(passes, k) / C(runs, k). */
export function passK(tallies: { passes: number; runs: number }[]): number[] {
  const most = tallies.length > 0 ? Math.min(...tallies.map(({ runs }) => runs)) : 0;
  const chance = (passes: number, runs: number, k: number): number =>
    k === 0 ? 1 : passes === 0 ? 0 : (passes / runs) * chance(passes - 1, runs - 1, k - 1);
  return Array.from(
    { length: most },
    (_, index) => tallies.reduce((sum, { passes, runs }) => sum + chance(passes, runs, index + 1), 0) / tallies.length,
  );
}

export function passesOf({ runs }: TestResult): number {
  return runs.filter(({ failures }) => failures.length === 0).length;
}

export function reportOf(results: TestResult[]): TestReport {
  const count = (wanted: TestResult['status']): number => results.filter(({ status }) => status === wanted).length;
  const ran = results.filter(({ runs }) => runs.length > 0);
  const total = (side: 'input' | 'output'): number =>
    ran.flatMap(({ runs }) => runs).reduce((sum, { usage }) => sum + usage[side], 0);
  return {
    results,
    passed: count('passed'),
    failed: count('failed'),
    notRun: count('not_run'),
    passK: passK(ran.map((result) => ({ passes: passesOf(result), runs: result.runs.length }))),
    usage: { input: total('input'), output: total('output') },
  };
}
