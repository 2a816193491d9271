import type { Logger } from 'pino';
import type { CallOutcome, ToolCall } from '../contracts/adapter.js';

/** The longest that one call may take, whatever its caller allows. */
export const CALL_TIMEOUT_MS = 30 * 60_000;

/** An adapter's calls in flight. Each ends in an outcome, in bounded time, and before the adapter has closed. */
export class RunningCalls {
  readonly #running = new Map<AbortController, Promise<CallOutcome>>();
  readonly #log: Logger;

  constructor(log: Logger) {
    this.#log = log;
  }

  async run(call: ToolCall, attempt: (call: ToolCall) => Promise<CallOutcome>): Promise<CallOutcome> {
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(new Error('the call took too long')), CALL_TIMEOUT_MS);
    const signal = AbortSignal.any([call.signal, stop.signal]);
    const outcome = attempt({ ...call, signal }).catch((error: unknown): CallOutcome => {
      this.#log.error({ err: error, agent_id: call.contract.agent_id, tool: call.tool.name }, 'A call failed in Foyer');
      return { status: 'unknown', reason: 'The call could not be completed.' };
    });
    this.#running.set(stop, outcome);
    try {
      return await outcome;
    } finally {
      clearTimeout(timer);
      this.#running.delete(stop);
    }
  }

  async close(): Promise<void> {
    for (const stop of this.#running.keys()) stop.abort(new Error('Foyer is shutting down'));
    await Promise.all(this.#running.values());
  }
}
