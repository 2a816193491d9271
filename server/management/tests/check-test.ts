import type { z } from 'zod';
import {
  type ConversationTest,
  customerSchema,
  expectationSchema,
  expectedCallSchema,
  testSchema,
  testStepSchema,
} from '../../../shared/admin/tests.js';
import { standInSchema, trialUserSchema } from '../../../shared/admin/trials.js';
import { isRecord } from '../../../shared/json.js';
import { excessOf } from '../../tenants/check/check-config.js';
import { type Finding, Findings, nearest, type Path, quote, suggest, valueAt } from '../../tenants/check/findings.js';
import { reportShape } from '../../tenants/check/shape.js';

type Issue = z.core.$ZodIssue;

const MOVES = ['say', 'answer', 'decide', 'customer'] as const;
const SHAPES: Record<string, z.ZodObject> = {
  user: trialUserSchema,
  context: testSchema.shape.context.unwrap(),
  steps: testStepSchema,
  customer: customerSchema,
  expect: expectationSchema,
  calls: expectedCallSchema,
  never_calls: expectedCallSchema,
};
/** What other tools call it. */
const SYNONYMS: Record<string, string> = {
  args: 'arguments',
  assert: 'expect',
  contains: 'says',
  criteria: 'judge',
  message: 'say',
  not_contains: 'never_says',
  refused: 'refused_by',
  reply: 'says',
  returns: 'result',
  rubric: 'judge',
  rule: 'refused_by',
  text: 'says',
};

/** Gives the test, or else all that is wrong with it. A key that is not known is an error, or it would check nothing. */
export function checkTest(written: unknown): { test?: ConversationTest; errors: Finding[] } {
  const findings = new Findings();
  const refusal = isRecord(written) ? excessOf(written) : 'a test is a map with a "name" and "steps".';
  if (refusal) return { errors: [{ at: [], message: refusal }] };
  const { data, error } = testSchema.safeParse(written);
  if (data) checkSense(data, findings);
  else reportIssues(error.issues, written, findings, []);
  return findings.errors.length > 0 ? { errors: findings.errors } : { test: data, errors: [] };
}

function reportIssues(issues: Issue[], written: unknown, findings: Findings, base: Path): void {
  for (const issue of issues) {
    const at = [...base, ...issue.path.map((key) => (typeof key === 'number' ? key : String(key)))];
    const branch = issue.code === 'invalid_union' ? meantBranch(issue) : undefined;
    if (branch) reportIssues(branch, written, findings, at);
    else if (issue.code === 'unrecognized_keys')
      for (const key of issue.keys) findings.error([...at, key], unknownKey(key, at, written));
    else reportShape([issue], written, findings, base);
  }
}

/** The complaints of the first branch that has the value's own type. */
function meantBranch({ errors }: Issue & { code: 'invalid_union' }): Issue[] | undefined {
  const isWrongKind = (issue: Issue): boolean =>
    issue.path.length === 0 &&
    (issue.code === 'invalid_type' ||
      issue.code === 'invalid_value' ||
      (issue.code === 'invalid_union' && !meantBranch(issue)));
  return errors.find((issues) => !issues.some(isWrongKind));
}

function unknownKey(key: string, at: Path, written: unknown): string {
  const names = at.filter((part) => typeof part === 'string');
  const shape = names.includes('tools') ? standInSchema : (SHAPES[names.at(-1) ?? ''] ?? testSchema);
  const keys = Object.keys(shape.shape);
  const synonym = Object.hasOwn(SYNONYMS, key) ? SYNONYMS[key] : undefined;
  const heading = `there is no key ${quote(key)} here.`;
  if (keys.includes('expect') && Object.hasOwn(expectationSchema.shape, key))
    return `${heading} Put it under "expect".`;
  if (shape === expectationSchema && MOVES.some((move) => move === key) && key !== 'say')
    return `${heading} Start a new step with "- ${key}:".`;
  if (synonym && keys.includes(synonym)) return `${heading} Did you mean ${quote(synonym)}?`;
  if (valueAt(written, [...at, key]) === null && !nearest(key, keys))
    return `${heading} Inside { }, text that holds a comma needs quotes.`;
  return `${heading} ${suggest(key, keys)}`;
}

function checkSense(test: ConversationTest, findings: Findings): void {
  for (const [index, step] of test.steps.entries()) {
    const moves = MOVES.filter((move) => step[move] !== undefined);
    if (moves.length === 0) findings.error(['steps', index], `a step needs one of: ${MOVES.join(', ')}.`);
    if (moves[1])
      findings.error(['steps', index, moves[1]], `a step does one thing. Start another with "- ${moves[1]}:".`);
  }
  const expectations = expectationsOf(test);
  for (const [at, expect] of expectations) {
    if (Object.values(expect).every((value) => value === undefined))
      findings.error(at, `"expect" is empty. ${suggest('', Object.keys(expectationSchema.shape))}`);
  }
  if (expectations.length === 0)
    findings.error(['steps'], 'this test expects nothing, so it could never fail. Add an "expect" to a step.');
  findRoundedNumbers(test, [], findings);
}

export function expectationsOf({ steps, expect }: ConversationTest): [Path, NonNullable<typeof expect>][] {
  const all: [Path, typeof expect][] = steps.map((step, index) => [['steps', index, 'expect'], step.expect]);
  all.push([['expect'], expect]);
  return all.flatMap(([at, one]) => (one ? [[at, one]] : []));
}

function findRoundedNumbers(value: unknown, at: Path, findings: Findings): void {
  if (Number.isInteger(value) && !Number.isSafeInteger(value))
    findings.error(at, 'this number is too long to be kept exactly. Put it in quotes.');
  if (typeof value !== 'object' || value === null) return;
  for (const [key, inner] of Object.entries(value)) findRoundedNumbers(inner, [...at, key], findings);
}
