import { errorPart } from '../../../shared/turn-errors.js';
import { callKeyOf } from '../../conversations/journal/effects.js';
import type { Scope } from '../../conversations/journal/scope.js';
import type { CallSetting } from './call-request.js';

/**
 * Reports the side effects that an earlier run sent and this one never came to, because its code went another way or
 * the tool is gone from this process.
 */
export function reportUnreachedCalls(scope: Scope, ledger: CallSetting['ledger']): void {
  // A call's attempts come in order, and the last that was not refused speaks for it.
  const attempts = scope.settleUnreached().flatMap((step) => {
    const sent = step.value ?? ({ status: 'unknown' } as const);
    const key = callKeyOf(step.key);
    return sent.status === 'done' || sent.status === 'unknown' ? [[key, { step, sent }] as const] : [];
  });
  for (const [key, { step, sent }] of new Map(attempts)) {
    const { call, fingerprint, label: title } = step;
    const id = `${key}#unreached`;
    scope.reply.show({ type: 'activity', id, title, agent: call.agent, tool: call.tool, status: sent.status });
    ledger.calls.push({ ...call, outcome: sent.status, result: sent.status === 'done' ? sent.result : undefined });
    if (sent.status === 'done') continue;
    ledger.notes.uncertain.push(fingerprint);
    scope.reply.show(errorPart(`${id}#error`, 'outcome_unknown', title));
  }
}
