import type { Logger } from 'pino';
import type { TenantConfig } from '../../../shared/config/config.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Usage } from '../../../shared/usage.js';
import { type ModelReply, type ModelRequest, type ModelStream, OFFLINE_MODEL } from '../../models/model.js';
import type { ModelChoice, Models } from '../../models/models.js';
import type { DailyBudgets } from './daily-budgets.js';
import { KeywordNotices } from './keyword-notices.js';
import { tokensInChars, tokensInRequest } from './token-estimate.js';

/** Set aside for the reply of a call that has no `max_tokens`. */
const RESERVED_REPLY_TOKENS = 8192;

type UnmeteredModels = Pick<Models, 'generate' | 'embed' | 'defaultModel' | 'isFree'>;

export interface Payer extends Pick<TenantConfig, 'limits' | 'providers'> {
  tenant: string;
}

export interface PaidChoice extends Payer, ModelChoice {
  /** Told what the call cost, whether or not it finished. */
  onUsage?(usage: Usage): void;
}

/** The models, behind each tenant's daily budget. Past it, only a model that costs nothing is called. */
export class MeteredModels {
  readonly #models: UnmeteredModels;
  readonly #budgets: DailyBudgets;
  readonly #notices: KeywordNotices;

  constructor(models: UnmeteredModels, budgets: DailyBudgets, log: Logger) {
    this.#models = models;
    this.#budgets = budgets;
    this.#notices = new KeywordNotices(log);
  }

  modelOf({ llm, providers }: ModelChoice): string {
    return llm.model ?? this.#models.defaultModel(providers);
  }

  async generate(request: ModelRequest, choice: PaidChoice, stream: ModelStream): Promise<ModelReply> {
    const { tenant, limits, llm, providers, senses } = choice;
    const only = (model: string): Promise<ModelReply> =>
      this.#models.generate(
        request,
        { llm: { ...llm, fallback_model: model }, providers, senses, fallbackOnly: true },
        stream,
      );
    if (this.modelOf(choice) === OFFLINE_MODEL) {
      const reply = await only(OFFLINE_MODEL);
      this.#notices.answered(tenant, reply, llm.model === OFFLINE_MODEL);
      return reply;
    }

    const input = tokensInRequest(request);
    const estimate = input + (llm.max_tokens ?? RESERVED_REPLY_TOKENS);
    const settle = await this.#budgets.reserve({ tenant, limits, of: 'tokens' }, estimate, stream.signal);
    if (!settle) {
      if (!llm.fallback_model || !this.#isFree(llm.fallback_model, choice))
        throw new FoyerError('budget_exceeded', "The tenant has used the day's tokens.");
      const reply = await only(llm.fallback_model);
      choice.onUsage?.(reply.usage);
      return reply;
    }

    // A provider bills an attempt that is cut off, and never says how much.
    const cutOff: Usage = { input: 0, output: 0 };
    let streamed = 0;
    const countAttempt = (): void => {
      cutOff.input += input;
      cutOff.output += tokensInChars(streamed);
      streamed = 0;
    };
    const counting: ModelStream = {
      ...stream,
      onText: (text) => {
        streamed += text.length;
        stream.onText?.(text);
      },
      onReset: () => {
        countAttempt();
        stream.onReset?.();
      },
    };
    let finished = 0;
    try {
      const reply = await this.#models.generate(request, { llm, providers, senses }, counting);
      const { usage, model, text, calls } = reply;
      if (model !== OFFLINE_MODEL)
        finished = usage.input + usage.output || input + tokensInChars(text.length + JSON.stringify(calls).length);
      choice.onUsage?.(usage);
      return reply;
    } catch (error) {
      if (stream.signal.aborted) countAttempt();
      choice.onUsage?.(cutOff);
      throw error;
    } finally {
      settle(finished + cutOff.input + cutOff.output);
    }
  }

  async embed(model: string, texts: string[], payer: Payer, signal: AbortSignal): Promise<number[][]> {
    const { tenant, limits, providers } = payer;
    if (this.#isFree(model, payer)) return this.#models.embed(model, texts, { providers, signal });
    const tokens = tokensInChars(texts.reduce((sum, text) => sum + text.length, 0));
    const settle = await this.#budgets.reserve({ tenant, limits, of: 'embedding' }, tokens, signal);
    if (!settle) throw new FoyerError('rate_limited', 'The tenant has embedded its "tokens_per_day" for today.');
    let spent = 0;
    try {
      const vectors = await this.#models.embed(model, texts, { providers, signal });
      spent = tokens;
      return vectors;
    } finally {
      settle(spent);
    }
  }

  #isFree(model: string, { limits, providers }: Payer): boolean {
    return limits.free_models.includes(model) || this.#models.isFree(model, providers);
  }
}
