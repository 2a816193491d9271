import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Usage } from '../../shared/usage.js';
import type { Events } from '../platform/events/events.js';

const FIRST_TEXT_BUCKETS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32];

/** This process's figures, in the Prometheus format. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #guesses = this.#counter('speculation_total', 'First model calls begun beside routing', [
    'tenant',
    'result',
  ]);
  readonly #wasted = this.#counter(
    'speculation_wasted_tokens_total',
    'Tokens spent on wrong guesses; estimated for aborted calls',
    ['tenant'],
  );
  #collectsProcess = false;

  constructor(events: Pick<Events, 'watch'>, now: { sockets(): number; turns(): number }) {
    const registers = [this.#registry];
    const messages = this.#counter('messages_total', 'Messages stored', ['tenant', 'role']);
    const turns = this.#counter('turns_total', 'Turns ended', ['tenant', 'status']);
    const tokens = this.#counter('tokens_total', "Tokens in ended turns' model calls", ['tenant', 'direction']);
    const failures = this.#counter('tool_failures_total', 'Tool calls that failed or have an unknown outcome', [
      'tenant',
    ]);
    const effects = this.#counter('side_effects_total', 'Calls that are not reads', ['tenant', 'outcome']);
    const cards = this.#counter('cards_answered_total', 'Cards answered', ['tenant', 'kind', 'status']);
    const approvals = this.#counter('approvals_total', 'Approvals begun (pending) and ended', ['tenant', 'status']);
    const firstText = new Histogram({
      name: 'foyer_first_text_seconds',
      help: 'From a message to the first text of its reply',
      buckets: FIRST_TEXT_BUCKETS,
      registers,
    });
    const gauge = (name: string, help: string, read: () => number): Gauge =>
      new Gauge({
        name,
        help,
        registers,
        collect() {
          this.set(read());
        },
      });
    gauge('foyer_sockets', 'Open connections', now.sockets);
    gauge('foyer_running_turns', 'Turns running on this process', now.turns);

    events.watch('message', ({ tenant, message }) => messages.inc({ tenant, role: message.role }));
    events.watch('side_effect', ({ tenant, outcome }) => effects.inc({ tenant, outcome }));
    events.watch('card_answered', ({ tenant, kind, status }) => cards.inc({ tenant, kind, status }));
    events.watch('approval', ({ tenant, status }) => approvals.inc({ tenant, status }));
    events.watch('turn_ended', ({ tenant, status, usage, toolFailures, firstTextMs }) => {
      turns.inc({ tenant, status });
      tokens.inc({ tenant, direction: 'input' }, usage.input);
      tokens.inc({ tenant, direction: 'output' }, usage.output);
      failures.inc({ tenant }, toolFailures);
      if (firstTextMs !== undefined) firstText.observe(firstTextMs / 1000);
    });
  }

  get contentType(): string {
    return this.#registry.contentType;
  }

  guessed(tenant: string, wasted: Usage | undefined): void {
    this.#guesses.inc({ tenant, result: wasted ? 'miss' : 'hit' });
    if (wasted) this.#wasted.inc({ tenant }, wasted.input + wasted.output);
  }

  text(): Promise<string> {
    // Watching the event loop and the collector has a cost, so it starts only once somebody reads the figures.
    if (!this.#collectsProcess) collectDefaultMetrics({ register: this.#registry });
    this.#collectsProcess = true;
    return this.#registry.metrics();
  }

  #counter<Label extends string>(name: string, help: string, labelNames: Label[]): Counter<Label> {
    return new Counter({ name: `foyer_${name}`, help, labelNames, registers: [this.#registry] });
  }
}
