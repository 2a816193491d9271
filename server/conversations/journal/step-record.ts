import type { Json, JsonObject } from '../../../shared/json.js';
import type { ModelReply, Purpose } from '../../models/model.js';
import type { CardTerms, FoundPassage, Judged, Previewed, SentOutcome } from './step-values.js';

export interface StepCall {
  agent: string;
  tool: string;
  /** The tool's contract or MCP server. Absent for a registered tool. */
  source?: string;
  arguments: JsonObject;
}

/**
 * Every sort of step, with the `value` that it has once it is done. `label` is for people. `fingerprint` names the
 * step's input: a replay that asks for anything else at its position fails.
 */
type Step =
  | { kind: 'read' | 'effect'; label: string; fingerprint: string; call: StepCall; value?: SentOutcome }
  | ({ call?: undefined; fingerprint?: string } & (
      | { kind: 'model'; label: Purpose['kind']; value?: ModelReply }
      | { kind: 'read'; label: `Preview: ${string}`; value?: Previewed }
      | { kind: 'read'; label: 'Knowledge'; value?: FoundPassage[] }
      | { kind: 'card'; label: string; value?: CardTerms & { cardId: string } }
      | { kind: 'check'; label: 'Rules'; value?: Judged }
      // Reads Foyer's own state, such as an install.
      | { kind: 'check'; label?: string; value?: unknown }
      // A custom agent's own work.
      | { kind: 'custom'; label: string; value?: Json }
    ));

/** What is known of a step before it runs. */
export type StepHead<Of = Step> = Of extends Step ? Omit<Of, 'value'> : never;

/** What a step with this head may return. */
export type StepValue<Head, Of = Step> = Of extends Step ? (Head extends StepHead<Of> ? Of['value'] : never) : never;

export type StepRecord = Step & StepProgress;
export type CallStep = Extract<StepRecord, { call: StepCall }>;

export function isRuling(step: StepRecord): step is Extract<StepRecord, { label: 'Rules' }> {
  return step.kind === 'check' && step.label === 'Rules';
}

interface StepProgress {
  /** The step's position, such as `orders/round-2/call-1`. */
  key: string;
  /** The line of work that it belongs to: an agent or a mini-agent, or `''` for the supervisor. */
  branch: string;
  /** Only an effect or a card is ever written as `started`. */
  state: 'started' | 'done' | 'failed';
  error?: { code: string; message: string };
  /** How many results had been handed out when the step began, and this result's place among them. */
  after: number;
  order?: number;
  /** Epoch milliseconds. */
  startedAt: number;
  /** A side effect's time limit. */
  limitMs?: number;
  /** Time at work, without time on a card. */
  ms?: number;
}

/** A step's failure, the same when it happens and at every replay. */
export class StepError extends Error {
  override readonly name = 'StepError';
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** The promise of a branch that will not go on. Nothing is thrown, so no `catch` can swallow the pause. */
export function suspended(): Promise<never> {
  return new Promise(() => {});
}
