import type { Events } from '../events/events.js';
import { StepError } from '../journal/step-record.js';
import { type ModelReply, type ModelRequest, type ModelStream, OFFLINE_MODEL, type Usage } from '../models/model.js';
import type { ModelChoice, Models } from '../models/models.js';
import type { TenantConfig } from '../tenants/config.js';
import type { Counters } from './counters.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const CHARS_PER_TOKEN = 4;

export interface Payer extends ModelChoice {
  tenant: string;
  limits: TenantConfig['limits'];
  /** Told what the call cost, whether or not it finished. */
  onUsage?(usage: Usage): void;
}

/** The models, behind each tenant's daily budget of tokens. A day runs from midnight UTC. */
export class MeteredModels {
  readonly #models: Pick<Models, 'generate' | 'defaultModel'>;
  readonly #counters: Counters;
  readonly #events: Pick<Events, 'raise'>;

  constructor(models: Pick<Models, 'generate' | 'defaultModel'>, counters: Counters, events: Pick<Events, 'raise'>) {
    this.#models = models;
    this.#counters = counters;
    this.#events = events;
  }

  modelOf({ llm, providers }: ModelChoice): string {
    return llm.model ?? this.#models.defaultModel(providers);
  }

  async generate(request: ModelRequest, payer: Payer, stream: ModelStream): Promise<ModelReply> {
    const { tenant, limits, llm, providers } = payer;
    if (this.modelOf(payer) === OFFLINE_MODEL) return this.#models.generate(request, payer, stream);
    const day = Math.floor(Date.now() / DAY_MS);
    const [key, until] = [`tokens/${tenant}/${day}`, (day + 1) * DAY_MS];
    await this.#counters.load(key, until);
    const isSpent = this.#counters.add(key, 0, until) >= limits.tokens_per_day;
    if (isSpent && !llm.fallback_model) throw new StepError('budget_exceeded', "The tenant has used the day's tokens.");

    let streamed = 0;
    const onText = (text: string): void => {
      streamed += text.length;
      stream.onText?.(text);
    };
    try {
      const reply = await this.#models.generate(
        request,
        { llm, providers, fallbackOnly: isSpent },
        { ...stream, onText },
      );
      this.#charge(payer, key, until, reply.usage);
      return reply;
    } catch (error) {
      // A provider bills an aborted call, and never says how much.
      const chars = stream.signal.aborted
        ? JSON.stringify([request.system, request.messages, request.tools]).length
        : 0;
      this.#charge(payer, key, until, {
        input: Math.ceil(chars / CHARS_PER_TOKEN),
        output: Math.ceil(streamed / CHARS_PER_TOKEN),
      });
      throw error;
    }
  }

  #charge({ tenant, limits, onUsage }: Payer, key: string, until: number, usage: Usage): void {
    onUsage?.(usage);
    const limit = limits.tokens_per_day;
    const used = this.#counters.add(key, usage.input + usage.output, until);
    for (const [level, threshold] of [
      ['warning', limit * limits.token_warning_fraction],
      ['exceeded', limit],
    ] as const) {
      const mark = `${key}/${level}/${limit}`;
      if (used < threshold || this.#counters.add(`${mark}/seen`, 0, until) > 0) continue;
      this.#counters.add(`${mark}/seen`, 1, until);
      void this.#counters.once(mark, until).then(
        (isFirst) => (isFirst ? this.#events.raise(tenant, 'budget', { level, used, limit }) : undefined),
        () => this.#counters.add(`${mark}/seen`, -1, until),
      );
    }
  }
}
