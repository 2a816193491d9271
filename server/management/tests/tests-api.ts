import { idSchema } from '../../../shared/admin/tenants.js';
import { reportOf } from '../../../shared/admin/test-report.js';
import {
  type ConversationTest,
  MAX_TEST_CHARS,
  type StoredTest,
  type TestMistake,
  type TestResult,
  type TestsApi,
  testIdSchema,
  testInputSchema,
  testRunOptionsSchema,
  testTextSchema,
} from '../../../shared/admin/tests.js';
import { FoyerError, type Problem } from '../../../shared/errors.js';
import { type Conversations, newId, noSuchConversation } from '../../conversations/conversations.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import { toProblem } from '../../tenants/check/findings.js';
import type { Tenants } from '../../tenants/tenants.js';
import { everythingIn } from '../trials/everything-in.js';
import type { Trials } from '../trials/trials.js';
import { checkTest } from './check-test.js';
import { type Exchange, testFrom } from './from-conversation.js';
import { readTests } from './read-tests.js';
import { runTest } from './run-test.js';
import type { StoredTests } from './stored-tests.js';

export interface TestServices {
  tenants: Pick<Tenants, 'settings'>;
  conversations: Conversations;
  tests: StoredTests;
  trials: Trials;
}

interface Runnable {
  test: ConversationTest;
  lineOf?(path: string): number;
  stored?: StoredTest;
}

export function testsApi(services: TestServices, tenant: string, { byTenant }: { byTenant: boolean }): TestsApi {
  const { tenants, conversations, tests, trials } = services;
  const idOf = (given: unknown): string => parseInput("The test's id", testIdSchema, given);

  return {
    list: () => tests.list(tenant),
    get: async (id) => tests.get(tenant, idOf(id)),
    delete: async (id) => tests.delete(tenant, idOf(id)),
    check: async (given) => readOne(parseInput('tests.check', testTextSchema, given).text).mistakes,

    put: async (id, given) => {
      const { text, ifVersion } = parseInput('tests.put', testInputSchema, given);
      return tests.put(tenant, idOf(id), { name: nameIn(text), text, ifVersion });
    },

    fromConversation: async (given) => {
      const conversationId = parseInput("The conversation's id", idSchema, given);
      const { userId, exchanges } = await exchangesIn(conversations, tenant, conversationId);
      const text = testFrom(exchanges, (await tenants.settings(tenant)).config.rules);
      if (text.length > MAX_TEST_CHARS)
        throw new FoyerError('too_large', "This conversation's tool results are too large for a test.");
      const saved = await tests.put(tenant, newId(), { name: nameIn(text), text, origin: { conversationId, userId } });
      if (await conversations.exists(conversationId)) return saved;
      // An erasure that ran meanwhile has missed it.
      await tests.delete(tenant, saved.id);
      throw noSuchConversation();
    },

    run: async (options = {}) => {
      const { tests: given = [], ids, ...terms } = parseInput('tests.run', testRunOptionsSchema, options);
      const runnables = given.flatMap(readGiven);
      for (const id of ids ?? (given.length > 0 ? [] : (await tests.list(tenant)).map((one) => one.id))) {
        const stored = await tests.get(tenant, id);
        runnables.push(...readGiven(stored.text, 0).map((read) => ({ ...read, stored })));
      }
      if (runnables.length === 0)
        throw new FoyerError('not_found', 'This tenant has no stored tests. Put one, or give "tests".');
      const results: TestResult[] = [];
      for (const { test, lineOf, stored } of runnables) {
        const { version: tenantVersion } = await tenants.settings(tenant);
        const result = await runTest(trials, test, { ...terms, tenant, byTenant });
        for (const failure of result.runs.flatMap(({ failures }) => failures)) failure.line = lineOf?.(failure.path);
        results.push({ id: stored?.id, ...result });
        const lastRun = {
          status: result.status,
          at: new Date().toISOString(),
          tenantVersion,
          modelJudged: result.judgedBy !== undefined,
        };
        if (stored && terms.config === undefined) await tests.noteRun(tenant, stored, lastRun);
      }
      return reportOf(results);
    },
  };
}

function readGiven(given: unknown, index: number): Runnable[] {
  if (typeof given === 'string') {
    const { tests, mistakes } = readTests(parseInput('tests.run', testTextSchema, { text: given }).text);
    if (mistakes.length > 0) throw refusal(mistakes.map((mistake) => problemOf(`tests.${index}`, mistake)));
    return tests;
  }
  const { test, errors } = checkTest(given);
  if (!test) throw refusal(errors.map(({ at, message }) => toProblem({ at: ['tests', index, ...at], message })));
  return [{ test }];
}

function readOne(text: string): { name?: string; mistakes: TestMistake[] } {
  const {
    tests: [first, second],
    mistakes,
  } = readTests(text);
  if (!second) return { name: first?.test.name, mistakes };
  return { mistakes: [{ line: second.lineOf('name'), message: 'this is a second test. Store each by itself.' }] };
}

function nameIn(text: string): string {
  const { name, mistakes } = readOne(text);
  if (name === undefined) throw refusal(mistakes.map((mistake) => problemOf('text', mistake)));
  return name;
}

function problemOf(path: string, { line, message }: TestMistake): Problem {
  return { path, message: `line ${line}: ${message}` };
}

function refusal(problems: Problem[]): FoyerError {
  const lines = problems.map(({ path, message }) => `  ${path}: ${message}`);
  return new FoyerError('invalid_request', ['The test has a mistake:', ...lines].join('\n'), { problems });
}

async function exchangesIn(
  conversations: Conversations,
  tenant: string,
  id: string,
): Promise<{ userId: string; exchanges: Exchange[] }> {
  const conversation = await conversations.read(id);
  if (conversation.tenant !== tenant) throw noSuchConversation();
  const { messages, turns } = await everythingIn(conversations.archive, conversation);
  const exchanges = turns
    .filter(({ status }) => status === 'ended' || status === 'waiting')
    .flatMap((turn) => messages.filter((message) => message.id === turn.id).map((reply) => ({ turn, reply })));
  return { userId: conversation.userId, exchanges };
}
