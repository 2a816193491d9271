import { isRecord } from '../../../shared/json.js';
import type { StepRecord } from './step-record.js';

// What a journal's records say about side effects.

export type EffectOutcome = 'started' | 'done' | 'refused' | 'unknown';

const INTERRUPTED = { code: 'interrupted', message: 'The process stopped before the result came back.' };

export function isUnderWay({ kind, state }: StepRecord): boolean {
  return kind === 'effect' && state === 'started';
}

/** Ends a step whose result nobody waits for any more. */
export function interrupted(record: StepRecord): StepRecord {
  return record.state === 'started' ? Object.assign(record, { state: 'failed', error: INTERRUPTED }) : record;
}

export function outcomeOf({ state, value }: StepRecord): EffectOutcome {
  if (state === 'started') return 'started';
  const status = state === 'done' && isRecord(value) && !value.started ? value.status : 'unknown';
  return status === 'done' || status === 'unknown' ? status : 'refused';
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

/** The actions that were done, each with the time at which it ended, in ISO 8601. */
export function doneActions(steps: StepRecord[]): [fingerprint: string, at: string][] {
  return steps.flatMap((step) =>
    step.kind === 'effect' && step.fingerprint && outcomeOf(step) === 'done'
      ? [[step.fingerprint, new Date(step.startedAt + (step.ms ?? 0)).toISOString()]]
      : [],
  );
}
