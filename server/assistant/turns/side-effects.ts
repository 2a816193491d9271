import {
  type CallNotes,
  type Conversation,
  MAX_NOTED_NUMBERS,
  note,
  type TurnRecord,
} from '../../conversations/conversation.js';
import { type EffectOutcome, isEffect, isUnderWay, outcomeOf } from '../../conversations/journal/effects.js';
import { type CallStep, isRuling, type StepRecord } from '../../conversations/journal/step-record.js';

const MAX_UNCERTAIN = 20;
const MAX_DONE = 50;

/** Notes each side effect that `steps` shows further along than the turn's stored journal does, and gives those steps. */
export function noteSideEffects(conversation: Conversation, turn: TurnRecord, steps: StepRecord[]): CallStep[] {
  const tell = ({ key, call }: CallStep, outcome: EffectOutcome): void =>
    note(conversation, 'side_effect', { turnId: turn.id, step: key, ...call, outcome });
  const advanced = steps
    .filter(isEffect)
    .filter((step) => !turn.steps.some(({ key, state }) => key === step.key && state === step.state));
  for (const step of advanced) tell(step, outcomeOf(step));
  // A Stop came between the mark and the sending, so the journal dropped the step.
  for (const step of turn.steps.filter(isUnderWay)) {
    if (!steps.some(({ key }) => key === step.key)) tell(step, 'refused');
  }
  return advanced;
}

/** Notes what each rule said in the steps that the turn's stored journal lacks. */
export function noteVerdicts(conversation: Conversation, turn: TurnRecord, steps: StepRecord[]): void {
  for (const { key, value, startedAt } of steps.filter(isRuling)) {
    if (!value || turn.steps.some((stored) => stored.key === key && stored.startedAt === startedAt)) continue;
    const { agent, tool, arguments: args, verdicts } = value;
    for (const verdict of verdicts)
      note(conversation, 'rule', { turnId: turn.id, step: key, agent, tool, arguments: args, ...verdict });
  }
}

export function mergeNotes(stored: CallNotes, added: Partial<CallNotes>): CallNotes {
  const done = [...new Map([...(stored.done ?? []), ...(added.done ?? [])])];
  const numbers = [...new Set([...(stored.numbers ?? []), ...(added.numbers ?? [])].reverse())].reverse();
  return {
    numbers: numbers.length > 0 ? numbers.slice(-MAX_NOTED_NUMBERS) : undefined,
    memory: [...new Map([...stored.memory, ...(added.memory ?? [])])],
    uncertain: [...new Set([...stored.uncertain, ...(added.uncertain ?? [])])].slice(-MAX_UNCERTAIN),
    done: done.length > 0 ? done.sort(([, a], [, b]) => a.localeCompare(b)).slice(-MAX_DONE) : undefined,
  };
}
