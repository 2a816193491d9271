import { isRecord } from '../../shared/json.js';
import type { Message } from '../../shared/messages.js';
import type { Usage } from '../models/model.js';
import type { TurnStats } from '../platform/events/event.js';
import type { TurnRecord } from './conversation.js';
import type { StepRecord } from './journal/step-record.js';

export function usageOf({ kind, value }: StepRecord): Usage {
  const usage = kind === 'model' && isRecord(value) && isRecord(value.usage) ? value.usage : {};
  return { input: Number(usage.input ?? 0), output: Number(usage.output ?? 0) };
}

export function turnStats({ agents, steps, calls, firstTextMs }: TurnRecord, status: Message['status']): TurnStats {
  const usages = steps.map(usageOf);
  const total = (side: keyof Usage): number => usages.reduce((sum, usage) => sum + usage[side], 0);
  const ended = (outcome: string): number => calls.filter((call) => call.outcome === outcome).length;
  return {
    status,
    agents,
    firstTextMs,
    usage: { input: total('input'), output: total('output') },
    modelCalls: steps.filter(({ kind }) => kind === 'model').length,
    toolCalls: calls.length,
    toolFailures: ended('failed') + ended('unknown'),
    unknownOutcomes: ended('unknown'),
  };
}
