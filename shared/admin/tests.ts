import { z } from 'zod';
import type { Message, TurnErrorCode } from '../messages.js';
import type { Usage } from '../usage.js';
import { standInsSchema, type TrialTurn, trialMessageSchema, trialUserSchema } from './trials.js';

export const MAX_TEST_CHARS = 500_000;

const jsonObject = z.record(z.string(), z.json());
const words = z.string().trim().min(1);
const oneOrMore = <Entry extends z.ZodType>(entry: Entry): z.ZodUnion<[Entry, z.ZodArray<Entry>]> =>
  z.union([entry, z.array(entry).min(1).max(100)]);

const EXPECTED_ERRORS = [
  'blocked',
  'sign_in_required',
  'tool_failed',
  'limit_reached',
  'model_refused',
] as const satisfies TurnErrorCode[];

export const expectedCallSchema = z.strictObject({ tool: words, arguments: jsonObject.optional() });
const calls = oneOrMore(z.union([words, expectedCallSchema])).optional();

export const expectationSchema = z.strictObject({
  agent: oneOrMore(words).optional(),
  calls,
  never_calls: calls,
  card: z.enum(['confirm', 'form', 'install', 'connect', 'approval', 'none']).optional(),
  refused_by: oneOrMore(words).optional(),
  source: oneOrMore(words).optional(),
  handoff: z.boolean().optional(),
  says: oneOrMore(words).optional(),
  never_says: oneOrMore(words).optional(),
  error: z.enum(EXPECTED_ERRORS).optional(),
  /** Criteria, which a model judges. */
  judge: oneOrMore(words).optional(),
});

export const customerSchema = z.strictObject({ goal: words, max_turns: z.int().min(1).max(50).optional() });

export const testStepSchema = z.strictObject({
  say: words.optional(),
  /** A map fills in a form. */
  answer: z.union([z.enum(['accept', 'decline']), jsonObject]).optional(),
  decide: z.enum(['approve', 'decline']).optional(),
  /** A model plays the customer, until the goal is met or lost. */
  customer: customerSchema.optional(),
  /** From this step on, these replace the stand-ins of the same names. */
  tools: standInsSchema.optional(),
  expect: expectationSchema.optional(),
});

export const testSchema = z.strictObject({
  name: words.max(200),
  user: trialUserSchema.optional(),
  context: trialMessageSchema.shape.context.unwrap().strict().optional(),
  tools: standInsSchema.optional(),
  steps: z.array(testStepSchema).min(1).max(200),
  /** Of the whole conversation. */
  expect: expectationSchema.optional(),
});

export const testIdSchema = z.string().regex(/^[\w-]{1,80}$/, 'must be 1 to 80 letters, digits, "_" or "-"');
export const testTextSchema = z.strictObject({ text: z.string().max(MAX_TEST_CHARS) });
export const testInputSchema = testTextSchema.extend({
  /** Saves only over this version. 0 means that there must be no such test yet. */
  ifVersion: z.int().min(0).optional(),
});

const testRunSettingsSchema = z.strictObject({
  ids: z.array(testIdSchema).min(1).max(500).optional(),
  /** As for `tenants.put`. Default: the live config. */
  config: z.unknown().optional(),
  /** How often each test runs. Default: 1. */
  repeat: z.int().min(1).max(100).default(1),
  /** Plays the customer and judges. Default: the config's main model. */
  model: z
    .string()
    .regex(/^[\w-]+\/./, 'must be written provider/model')
    .optional(),
});

/** Each test is checked by itself, so that a mistake gets its line. */
export const testRunOptionsSchema = testRunSettingsSchema.extend({
  tests: z.array(z.unknown()).min(1).max(500).optional(),
});

export type ConversationTest = z.input<typeof testSchema>;
export type TestStep = z.input<typeof testStepSchema>;
export type Expectation = z.input<typeof expectationSchema>;
export type TestInput = z.input<typeof testInputSchema>;
export type TestRunSettings = z.input<typeof testRunSettingsSchema>;

export interface TestRunOptions extends TestRunSettings {
  /** Each is a test, or YAML that holds some. Default, with no `ids`: all that are stored. */
  tests?: (ConversationTest | string)[];
}

/** `not_run`: it needs a language model, and there is none. */
export type TestStatus = 'passed' | 'failed' | 'not_run';

export interface TestMistake {
  line: number;
  message: string;
}

export interface TestFailure {
  /** Dotted, such as `steps.1.expect.calls`. */
  path: string;
  /** For a test that was given as YAML. */
  line?: number;
  expected: string;
  found: string;
}

/** A model's opinion. */
export interface TestVerdict {
  criterion: string;
  passed: boolean;
  reason: string;
}

/** One conversation. It ends at the first step that fails. */
export interface TestRun {
  failures: TestFailure[];
  verdicts: TestVerdict[];
  messages: Message[];
  turns: TrialTurn[];
  usage: Usage;
  ms: number;
}

export interface TestResult {
  /** For a stored test. */
  id?: string;
  name: string;
  /** It has passed only if every run did. */
  status: TestStatus;
  /** Why it was not run. */
  reason?: string;
  /** The model that played its customer or judged it, if it needed one. */
  judgedBy?: string;
  runs: TestRun[];
}

export interface TestReport {
  results: TestResult[];
  passed: number;
  failed: number;
  notRun: number;
  /** pass^1, pass^2 and so on: the chance that so many runs of a test all pass, averaged over the tests that ran. */
  passK: number[];
  usage: Usage;
}

export interface TestSummary {
  id: string;
  name: string;
  version: number;
  /** ISO 8601. */
  updatedAt: string;
  /** It was made from this conversation, and goes with it unless someone saves it first. */
  conversationId?: string;
  /** Its last run on the live config, since it was saved. */
  lastRun?: { status: TestStatus; at: string; tenantVersion: number; modelJudged: boolean };
}

export interface StoredTest extends TestSummary {
  /** YAML. */
  text: string;
}

export interface TestsApi {
  /** In order of name. */
  list(): Promise<TestSummary[]>;
  get(id: string): Promise<StoredTest>;
  /** Throws `invalid_request` for a mistake, and `conflict` for another `ifVersion`. */
  put(id: string, test: TestInput): Promise<StoredTest>;
  delete(id: string): Promise<boolean>;
  /** The mistakes that `put` would refuse. */
  check(test: { text: string }): Promise<TestMistake[]>;
  /** Stores a test that repeats a real conversation, with personal details masked. Erasing its customer deletes it. */
  fromConversation(conversationId: string): Promise<StoredTest>;
  /** Runs each test in a trial, one after another. A failure is in the report; a mistake in a test or the config throws. */
  run(options?: TestRunOptions): Promise<TestReport>;
}
