import type { TrialTurn } from '../../../shared/admin/trials.js';
import type { TurnRecord } from '../../conversations/conversation.js';
import { isRuling } from '../../conversations/journal/step-record.js';
import { isDenial } from '../../tenants/rules/judge.js';

/** What a turn did, read from its journal. */
export function trialTurnOf({ id, agents, steps }: TurnRecord): TrialTurn {
  const calls = steps.flatMap((step) => {
    if (!step.call) return [];
    const { tool, source, arguments: args } = step.call;
    const result = step.value?.status === 'done' ? step.value.result : undefined;
    return [{ key: step.key, tool, source, arguments: args, isRead: step.kind === 'read', result }];
  });
  const refusals = steps
    .filter(isRuling)
    .flatMap(({ key, value }) =>
      value ? value.verdicts.filter(isDenial).map(({ rule, error }) => ({ key, rule, tool: value.tool, error })) : [],
    );
  const failures = steps.flatMap(({ key, error }) => (error ? [{ key, reason: error.message }] : []));
  return { id, agents, calls, refusals, failures };
}
