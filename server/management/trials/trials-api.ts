import { approvalDecisionSchema } from '../../../shared/admin/approvals.js';
import { idSchema } from '../../../shared/admin/tenants.js';
import {
  type Trial,
  type TrialsApi,
  trialAnswerSchema,
  trialMessageSchema,
  trialOptionsSchema,
} from '../../../shared/admin/trials.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import type { TrialChat } from './trial-chat.js';
import type { Trials } from './trials.js';

export function trialsApi(trials: Trials, tenant: string, conditions: { byTenant: boolean }): TrialsApi {
  const idOf = (given: unknown): string => parseInput("The trial's id", idSchema, given);
  const after = async (id: string, act: (chat: TrialChat) => Promise<void>): Promise<Trial> => {
    const chat = await trials.open(tenant, idOf(id));
    await act(chat);
    return chat.read();
  };
  return {
    start: async (options = {}) =>
      (await trials.start(tenant, parseInput('trials.start', trialOptionsSchema, options), conditions)).read(),
    get: (id) => after(id, async () => {}),
    say: (id, message) => after(id, (chat) => chat.say(parseInput('trials.say', trialMessageSchema, message))),
    answer: (id, answer) => after(id, (chat) => chat.answer(parseInput('trials.answer', trialAnswerSchema, answer))),
    decide: (id, decision) =>
      after(id, (chat) => chat.decide(parseInput('trials.decide', approvalDecisionSchema, decision))),
    end: async (id) => trials.end(tenant, idOf(id)),
  };
}
