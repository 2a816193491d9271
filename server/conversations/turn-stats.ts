import type { TurnStats } from '../../shared/admin/events.js';
import type { Message } from '../../shared/messages.js';
import type { Usage } from '../../shared/usage.js';
import type { TurnRecord } from './conversation.js';

export function turnStats({ agents, steps, calls, firstTextMs }: TurnRecord, status: Message['status']): TurnStats {
  const usages = steps.flatMap((step) => (step.kind === 'model' ? [step.value?.usage] : []));
  const total = (side: keyof Usage): number => usages.reduce((sum, usage) => sum + (usage?.[side] ?? 0), 0);
  const ended = (outcome: string): number => calls.filter((call) => call.outcome === outcome).length;
  return {
    status,
    agents,
    firstTextMs,
    usage: { input: total('input'), output: total('output') },
    modelCalls: usages.length,
    toolCalls: calls.length,
    toolFailures: ended('failed') + ended('unknown'),
    unknownOutcomes: ended('unknown'),
  };
}
