import type { ConversationTest, TestResult, TestRun } from '../../../shared/admin/tests.js';
import type { TrialChat } from '../trials/trial-chat.js';
import type { Trials } from '../trials/trials.js';
import type { Examiner } from './ask-for-json.js';
import { expectationsOf } from './check-test.js';
import { playTest } from './play-test.js';

const EXAMINER_MS = 5 * 60_000;

export interface RunTerms {
  tenant: string;
  config?: unknown;
  repeat: number;
  model?: string;
  byTenant: boolean;
}

/** Runs one test `repeat` times, each in a trial of its own that is gone afterwards. */
export async function runTest(
  trials: Pick<Trials, 'start' | 'end'>,
  test: ConversationTest,
  { tenant, config, repeat, model: chosen, byTenant }: RunTerms,
): Promise<TestResult> {
  const { name, user, tools } = test;
  const needsModel = test.steps.some(({ customer }) => customer) || expectationsOf(test).some(([, { judge }]) => judge);
  const runs: TestRun[] = [];
  let judgedBy: string | undefined;
  while (runs.length < repeat) {
    const chat = await trials.start(tenant, { config, user, tools }, { byTenant });
    try {
      const { defaults, providers } = chat.setup.tenant.config;
      const model = chosen ?? chat.assistant.models.modelOf({ llm: defaults.llm, providers });
      const lack = needsModel ? chat.assistant.lackOf(model) : undefined;
      if (lack) return { name, status: 'not_run', reason: `It needs a language model. ${lack}`, runs: [] };
      judgedBy = needsModel ? model : undefined;
      await chat.assistant.ready();
      runs.push(await playTest(test, chat, examinerOf(chat, model)));
    } finally {
      await trials.end(tenant, chat.setup.id);
    }
  }
  return { name, status: runs.some(({ failures }) => failures.length > 0) ? 'failed' : 'passed', judgedBy, runs };
}

function examinerOf({ setup, assistant }: TrialChat, model: string): Examiner {
  const { limits, providers } = setup.tenant.config;
  const choice = { tenant: setup.tenant.id, limits, providers, llm: { model } };
  return (request) => assistant.models.generate(request, choice, { signal: AbortSignal.timeout(EXAMINER_MS) });
}
