import { isRecord } from '../../shared/json.js';
import { type CallNotes, type Conversation, note, type TurnRecord } from '../conversations/conversation.js';
import type { ConversationEvents } from '../events/event.js';
import type { StepRecord } from '../journal/step-record.js';

const MAX_UNCERTAIN = 20;

type Outcome = ConversationEvents['side_effect']['outcome'];

/** Notes each side effect that `steps` shows further along than the turn's stored journal does, and gives their outcomes. */
export function noteSideEffects(conversation: Conversation, turn: TurnRecord, steps: StepRecord[]): Outcome[] {
  return steps.flatMap((step) => {
    if (
      step.kind !== 'effect' ||
      !step.call ||
      turn.steps.some(({ key, state }) => key === step.key && state === step.state)
    )
      return [];
    const outcome = outcomeOf(step);
    note(conversation, 'side_effect', { turnId: turn.id, step: step.key, ...step.call, outcome });
    return outcome;
  });
}

/** The fingerprints of the actions that may have run: those that were sent, and that no later attempt finished. */
export function uncertainActions(steps: StepRecord[]): string[] {
  const uncertain = new Set<string>();
  for (const step of steps) {
    if (step.kind !== 'effect' || !step.fingerprint) continue;
    const outcome = outcomeOf(step);
    if (outcome === 'done') uncertain.delete(step.fingerprint);
    else if (outcome !== 'refused') uncertain.add(step.fingerprint);
  }
  return [...uncertain];
}

export function mergeNotes(stored: CallNotes, added: CallNotes): CallNotes {
  return {
    memory: [...new Map([...stored.memory, ...added.memory])],
    uncertain: [...new Set([...stored.uncertain, ...added.uncertain])].slice(-MAX_UNCERTAIN),
  };
}

function outcomeOf({ state, value }: StepRecord): Outcome {
  if (state === 'started') return 'started';
  const status = state === 'done' && isRecord(value) && !value.started ? value.status : 'unknown';
  return status === 'done' || status === 'unknown' ? status : 'refused';
}
