import type { JsonObject } from '../../../shared/json.js';

/** A `check` reads Foyer's own state, such as an install. `custom` is a custom agent's own work. */
export type StepKind = 'model' | 'read' | 'effect' | 'card' | 'check' | 'custom';

export interface StepRecord {
  /** The step's position, such as `orders/round-2/call-1`. */
  key: string;
  kind: StepKind;
  /** The line of work that it belongs to: an agent or a mini-agent, or `''` for the supervisor. */
  branch: string;
  /** Only an effect or a card is ever written as `started`. */
  state: 'started' | 'done' | 'failed';
  /** What the step is, for people. */
  label?: string;
  /** Names the step's input. A replay that asks for anything else at this position fails. */
  fingerprint?: string;
  /** For a tool call. */
  call?: { agent: string; tool: string; arguments: JsonObject };
  value?: unknown;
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
