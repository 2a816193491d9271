import type { CallStep, StepRecord } from './step-record.js';

// What a journal's records say about side effects.

export type EffectOutcome = 'started' | 'done' | 'refused' | 'unknown';

const INTERRUPTED = { code: 'interrupted', message: 'The process stopped before the result came back.' };

export function isEffect(step: StepRecord): step is CallStep & { kind: 'effect' } {
  return step.kind === 'effect';
}

export function isUnderWay(step: StepRecord): step is CallStep & { kind: 'effect'; state: 'started' } {
  return isEffect(step) && step.state === 'started';
}

/** Ends a step whose result nobody waits for any more. */
export function interrupted<Step extends StepRecord>(record: Step): Step {
  return record.state === 'started' ? Object.assign(record, { state: 'failed', error: INTERRUPTED }) : record;
}

export function outcomeOf({ state, value }: CallStep): EffectOutcome {
  if (state === 'started') return 'started';
  if (!value || (value.status === 'unauthorized' && value.started)) return 'unknown';
  return value.status === 'done' || value.status === 'unknown' ? value.status : 'refused';
}

/** The fingerprints of the actions that may have run: those that were sent, and that no later attempt finished. */
export function uncertainActions(steps: StepRecord[]): string[] {
  const uncertain = new Set<string>();
  for (const step of steps.filter(isEffect)) {
    const outcome = outcomeOf(step);
    if (outcome === 'done') uncertain.delete(step.fingerprint);
    else if (outcome !== 'refused') uncertain.add(step.fingerprint);
  }
  return [...uncertain];
}

/** The actions that were done, each with the time at which it ended, in ISO 8601. */
export function doneActions(steps: StepRecord[]): [fingerprint: string, at: string][] {
  const done = steps.filter(isEffect).filter((step) => outcomeOf(step) === 'done');
  return done.map(({ fingerprint, startedAt, ms = 0 }) => [fingerprint, new Date(startedAt + ms).toISOString()]);
}

/** The position that all attempts at one call share, given that of the step which sends one. */
export function callKeyOf(step: string): string {
  return step.replace(/\/try-\d+\/send$/, '');
}
