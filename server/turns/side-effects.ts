import { isRecord } from '../../shared/json.js';
import { type Conversation, note, type TurnRecord } from '../conversations/conversation.js';
import type { ConversationEvents } from '../events/event.js';
import type { StepRecord } from '../journal/step-record.js';

/** Notes each side effect that `steps` shows further along than the turn's stored journal does. */
export function noteSideEffects(conversation: Conversation, turn: TurnRecord, steps: StepRecord[]): void {
  for (const step of steps) {
    if (
      step.kind !== 'effect' ||
      !step.call ||
      turn.steps.some(({ key, state }) => key === step.key && state === step.state)
    )
      continue;
    note(conversation, 'side_effect', { turnId: turn.id, step: step.key, ...step.call, outcome: outcomeOf(step) });
  }
}

function outcomeOf({ state, value }: StepRecord): ConversationEvents['side_effect']['outcome'] {
  if (state === 'started') return 'started';
  const status = state === 'done' && isRecord(value) ? value.status : 'unknown';
  return status === 'done' || status === 'unknown' ? status : 'refused';
}
