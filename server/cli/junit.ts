import { shownConversation } from '../../shared/admin/shown-text.js';
import { type FiledResult, failureLines, notesOn } from './test-output.js';

/** What XML 1.0 cannot hold, even escaped. */
const UNWRITABLE = /[^\P{Cc}\t\n\r]|[\p{Cs}\ufffe\uffff]/gu;

/**
 * The report that CI services read: a suite for each file, and a case for each test. It keeps to the schema of Jenkins's xUnit
 * plug-in, which refuses a file with any other element or attribute.
 */
export function junitOf(results: FiledResult[]): string {
  const suites = [...new Set(results.map(({ file }) => file))].map((file) => {
    const own = results.filter((result) => result.file === file);
    return element(
      'testsuite',
      { name: file, file, ...totalsOf(own), skipped: count(own, 'not_run') },
      own.map(caseOf),
    );
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', { name: 'foyer test', ...totalsOf(results) }, suites)}\n`;
}

function caseOf(result: FiledResult): string {
  const { name, file, status, reason = '', runs } = result;
  const failedRun = runs.find(({ failures }) => failures.length > 0);
  const first = failedRun?.failures[0];
  const inner: string[] = [];
  if (status === 'not_run') inner.push(element('skipped', { message: reason }));
  if (first) {
    const message = `expected ${first.expected}; found ${first.found}`;
    inner.push(element('failure', { message }, [escaped(failureLines(result).join('\n'))]));
  }
  const tokens = runs.reduce((sum, { usage }) => sum + usage.input + usage.output, 0);
  const output = [
    ...notesOn(result),
    `Tokens: ${tokens}`,
    ...(failedRun ? [shownConversation(failedRun.messages)] : []),
  ];
  inner.push(element('system-out', {}, output.map(escaped)));
  return element('testcase', { name, classname: file, time: secondsOf([result]) }, inner);
}

function totalsOf(results: FiledResult[]): Record<string, string | number> {
  return { tests: results.length, failures: count(results, 'failed'), errors: 0, time: secondsOf(results) };
}

function count(results: FiledResult[], wanted: FiledResult['status']): number {
  return results.filter(({ status }) => status === wanted).length;
}

function secondsOf(results: FiledResult[]): string {
  return (results.flatMap(({ runs }) => runs).reduce((sum, { ms }) => sum + ms, 0) / 1000).toFixed(3);
}

function element(name: string, attributes: Record<string, string | number>, inner: string[] = []): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`);
  return `<${name}${written.join('')}${inner.length > 0 ? `>\n${inner.join('\n')}\n</${name}>` : '/>'}`;
}

function escaped(text: string): string {
  return text.replace(UNWRITABLE, '\ufffd').replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
