import type { ConversationTest, TestMistake } from '../../../shared/admin/tests.js';
import type { Path } from '../../tenants/check/findings.js';
import { parseYaml } from '../../tenants/check/parse-yaml.js';
import { checkTest } from './check-test.js';

/** As in `say: Where is order #123?`, of which YAML drops the end in silence. */
const CUT_BY_COMMENT = /^[\s-]*(?:name|say|says|never_says|goal|judge): +(?:[^'"|>[{#\s][^#]*? )?#\S/;

export interface ReadTest {
  test: ConversationTest;
  /** The line of a dotted path, or of as much of it as was written. */
  lineOf(path: string): number;
}

/** The tests in YAML: one, a list, or several documents. There are none if there is any mistake. */
export function readTests(written: string): { tests: ReadTest[]; mistakes: TestMistake[] } {
  const text = written.replace(/\r\n?/g, '\n');
  const { documents, errors: mistakes } = parseYaml(text);
  for (const [index, line] of text.split('\n').entries()) {
    if (CUT_BY_COMMENT.test(line.slice(0, 2000)))
      mistakes.push({
        line: index + 1,
        message: '" #" starts a comment, so this text is cut short. Put it in quotes.',
      });
  }
  if (mistakes.length > 0) return { tests: [], mistakes };

  const tests: ReadTest[] = [];
  for (const { value, find } of documents) {
    const entries: [Path, unknown][] = Array.isArray(value) ? value.map((one, at) => [[at], one]) : [[[], value]];
    for (const [base, entry] of entries) {
      const { test, errors } = checkTest(entry);
      if (test) tests.push({ test, lineOf: (path) => find([...base, ...path.split('.')]).line });
      mistakes.push(...errors.map(({ at, message }) => ({ line: find([...base, ...at]).line, message })));
    }
  }
  if (tests.length + mistakes.length === 0)
    mistakes.push({ line: 1, message: 'there is no test here. A test has a "name" and "steps".' });
  return mistakes.length > 0 ? { tests: [], mistakes: mistakes.sort((a, b) => a.line - b.line) } : { tests, mistakes };
}
