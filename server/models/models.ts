import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { LlmConfig, TenantConfig } from '../../shared/config/config.js';
import { FoyerError, messageOf } from '../../shared/errors.js';
import { shorten } from '../../shared/words.js';
import { Outbounds } from '../platform/outbound/outbounds.js';
import { scrubber } from '../platform/text/scrubber.js';
import { chatSpan } from '../platform/tracing/spans.js';
import { traced } from '../platform/tracing/tracing.js';
import { confinementOf, fetchThrough, isStaffUrl, mayUseProcess } from './confinement.js';
import {
  BUILT_IN,
  type Endpoint,
  type EndpointSources,
  type Env,
  endpointOf,
  entryOf,
  keyOf,
  type ProviderAddress,
  stallMsOf,
  type TenantProviders,
} from './endpoints.js';
import type { LocalModel } from './local/local-model.js';
import {
  type ModelProvider,
  type ModelReply,
  type ModelRequest,
  type ModelStream,
  OFFLINE_MODEL,
  type Senses,
} from './model.js';
import { promptOf } from './prompt.js';
import { withBoundedCalls } from './replies/limits.js';
import { SteadyProvider } from './replies/steady-provider.js';
import { withRetries } from './retry.js';
import type { WireProvider } from './wire/provider.js';

/** Their vectors come as one JSON text, which has to parse in a few milliseconds. */
const EMBEDDING_BATCH = 32;

export type ProviderOptions = Record<string, ProviderAddress | ModelProvider>;

export interface ModelsOptions {
  providers?: ProviderOptions;
  /** Where the providers' usual variables are read. */
  env: Env;
  log: Logger;
  local?: LocalModel;
  /** The private hosts that a `base_url` may name, when staff wrote it. Default: none. */
  allowHosts?: string[];
  /** The wait before the first retry; it doubles for the second. Default: 500 ms. */
  retryDelayMs?: number;
}

export interface ModelChoice {
  llm: LlmConfig;
  providers: TenantProviders;
  /** Skip the main model, as when its budget is spent. */
  fallbackOnly?: boolean;
  senses?: Senses;
}

interface Use {
  providers: TenantProviders;
  signal: AbortSignal;
  asFallback?: boolean;
  senses?: Senses;
  onRetry?(): void;
}

/** The one way to a model: finds its provider and key, retries, and falls back. */
export class Models {
  readonly #options: ModelsOptions;
  readonly #clients = new LRUCache<string, ModelProvider>({ max: 500 });
  readonly #running = new Set<AbortController>();
  readonly #outbounds = new Outbounds();
  #closed = false;

  constructor(options: ModelsOptions) {
    this.#options = options;
  }

  /** The providers that every tenant may name. A tenant's own `providers` add to them. */
  providerNames(): string[] {
    return [...new Set([...BUILT_IN.keys(), 'gemini', 'offline', ...Object.keys(this.#options.providers ?? {})])];
  }

  defaultModel(tenantProviders: TenantProviders = {}): string {
    for (const [name, { defaultModel }] of BUILT_IN) {
      if (defaultModel && keyOf(name, this.#sources(name, tenantProviders))) return `${name}/${defaultModel}`;
    }
    return OFFLINE_MODEL;
  }

  /** The model on this machine, unless the process or the tenant has turned it off. It starts to load when first asked for. */
  localFor(config?: Pick<TenantConfig, 'defaults'>): LocalModel | undefined {
    const local = config?.defaults.rag.embedding_model === 'none' ? undefined : this.#options.local;
    void local?.ready();
    return local;
  }

  /** The keyword model, and what Ollama runs on its owner's machine. Its cloud takes a key, or a name that ends so. */
  isFree(model: string, providers: TenantProviders): boolean {
    const isOllama = model.startsWith('ollama/') && !/[:-]cloud$/.test(model);
    return model === OFFLINE_MODEL || (isOllama && !keyOf('ollama', this.#sources('ollama', providers)));
  }

  /** Why this is not a language model that can be called, if it is not. It sends nothing, so a key may still be wrong. */
  lackOf(model: string, providers: TenantProviders): string | undefined {
    if (model === OFFLINE_MODEL) return `${OFFLINE_MODEL} is not one. Set a model's key, such as ANTHROPIC_API_KEY.`;
    const [name = ''] = model.split('/');
    const sources = this.#sources(name, providers);
    const given = entryOf(this.#options.providers ?? {}, name);
    try {
      if (!given || !('generate' in given) || sources.isWithheld) endpointOf(name, sources);
      return undefined;
    } catch (error) {
      return `${model} cannot be used: ${messageOf(error)}.`;
    }
  }

  /** How long this model's provider may stay silent. */
  stallMs(model: string, providers: TenantProviders): number {
    const [name = ''] = model.split('/');
    return stallMsOf(name, this.#sources(name, providers));
  }

  /** Throws `model_failed`, or the signal's reason once it is aborted. */
  async generate(
    request: ModelRequest,
    { llm, providers, fallbackOnly, senses }: ModelChoice,
    stream: ModelStream,
  ): Promise<ModelReply> {
    const main = llm.model ?? this.defaultModel(providers);
    const settings = { temperature: llm.temperature, max_tokens: llm.max_tokens, effort: llm.effort };
    let shown = false;
    const onText = (text: string): void => {
      shown = true;
      stream.onText?.(text);
    };
    const onReset = (): void => {
      if (shown) stream.onReset?.();
      shown = false;
    };

    const failures: string[] = [];
    for (const model of fallbackOnly && llm.fallback_model
      ? [llm.fallback_model]
      : candidates(request, main, llm.fallback_model)) {
      try {
        const use = { providers, signal: stream.signal, asFallback: model !== main, senses, onRetry: onReset };
        const { onRequest } = stream;
        const reply = await traced(
          () => chatSpan({ model, purpose: request.purpose.kind, settings, prompt: () => promptOf(request) }),
          () =>
            this.#use(model, use, (provider, id, signal) => {
              onRequest?.(request);
              return provider.generate(id, ownRawOnly(request, model), settings, {
                signal,
                onText,
                onReset,
                onRequest,
              });
            }),
        );
        const raw = reply.raw && { model, content: reply.raw.content };
        return withBoundedCalls({ ...reply, model, raw });
      } catch (error) {
        if (!(error instanceof FoyerError) || error.code !== 'model_failed') throw error;
        failures.push(error.message);
        onReset();
      }
    }
    throw new FoyerError('model_failed', failures.join(' '));
  }

  async embed(
    model: string,
    texts: string[],
    use: { providers: TenantProviders; signal: AbortSignal },
  ): Promise<number[][]> {
    const vectors: number[][] = [];
    for (let start = 0; start < texts.length; start += EMBEDDING_BATCH) {
      const batch = await this.#use(model, use, (provider, id, signal) => {
        if (!provider.embed) throw new Error('it makes no embeddings. Use openai, google, ollama or a compatible URL');
        return provider.embed(id, texts.slice(start, start + EMBEDDING_BATCH), signal);
      });
      vectors.push(...batch);
    }
    return vectors;
  }

  /** Calls in flight, and any later ones, fail with `closed`. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const call of this.#running) call.abort(closed());
    this.#clients.clear();
    await this.#outbounds.close();
  }

  async #use<T>(
    model: string,
    { providers, signal, asFallback = false, senses, onRetry }: Use,
    work: (provider: ModelProvider, id: string, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    signal.throwIfAborted();
    if (this.#closed) throw closed();
    const { log, retryDelayMs = 500 } = this.#options;
    const [name = '', ...rest] = model.split('/');
    const sources = this.#sources(name, providers);
    const reasonOf = (error: unknown): string =>
      shorten(scrubber([keyOf(name, sources) ?? ''])(messageOf(error)), 400).replace(/\.$/, '');

    const call = new AbortController();
    const abort = (): void => call.abort(signal.reason);
    signal.addEventListener('abort', abort, { once: true });
    this.#running.add(call);
    try {
      const provider =
        name === 'offline' ? await offline(model, { asFallback, senses }) : await this.#provider(name, providers);
      return await withRetries(() => work(provider, rest.join('/'), call.signal), {
        signal: call.signal,
        delayMs: retryDelayMs,
        onRetry: (failure) => {
          log.info({ model, reason: reasonOf(failure) }, 'Trying a model call again');
          onRetry?.();
        },
      });
    } catch (error) {
      call.signal.throwIfAborted();
      log.warn({ model, reason: reasonOf(error) }, 'A model call failed');
      throw new FoyerError('model_failed', `${model} failed: ${reasonOf(error)}.`);
    } finally {
      signal.removeEventListener('abort', abort);
      this.#running.delete(call);
    }
  }

  #sources(name: string, providers: TenantProviders): EndpointSources {
    if (!mayUseProcess(providers, name)) return { tenant: entryOf(providers, name), env: {}, isWithheld: true };
    const given = entryOf(this.#options.providers ?? {}, name);
    const process = given && !('generate' in given) ? given : undefined;
    const own = entryOf(providers, name);
    // Another size makes Ollama load the model again, so a confined tenant does not choose it for a shared server.
    const tenant = own && confinementOf(providers) && !own.base_url ? { ...own, context_tokens: undefined } : own;
    return { process, tenant, env: this.#options.env };
  }

  async #provider(name: string, providers: TenantProviders): Promise<ModelProvider> {
    const sources = this.#sources(name, providers);
    const given = entryOf(this.#options.providers ?? {}, name);
    if (given && 'generate' in given && !sources.isWithheld) return given;
    const endpoint = endpointOf(name, sources);
    const allowed = isStaffUrl(providers, sources.tenant?.base_url) ? (this.#options.allowHosts ?? []) : undefined;
    const hosts = endpoint.tenantUrl ? (confinementOf(providers)?.hosts ?? allowed) : undefined;
    const key = JSON.stringify([endpoint, hosts]);
    const known = this.#clients.get(key);
    if (known) return known;
    const guarded = { ...endpoint, fetch: hosts && fetchThrough(this.#outbounds.allowing(hosts)) };
    const client = new SteadyProvider(await connectTo(guarded), this.#options.log);
    this.#clients.set(key, client);
    return client;
  }
}

/** A run that has fallen back stays there, so that each round does not wait for the main model to fail again. */
function candidates(request: ModelRequest, main: string, fallback: string | undefined): string[] {
  if (!fallback || fallback === main) return [main];
  const last = request.messages.findLast((message) => message.role === 'assistant');
  return last?.raw?.model === fallback ? [fallback, main] : [main, fallback];
}

function ownRawOnly(request: ModelRequest, model: string): ModelRequest {
  const messages = request.messages.map((message) =>
    message.role === 'assistant' && message.raw && message.raw.model !== model
      ? { ...message, raw: undefined }
      : message,
  );
  return { ...request, messages };
}

async function connectTo(endpoint: Endpoint): Promise<WireProvider> {
  if (endpoint.dialect === 'anthropic') {
    const { AnthropicProvider } = await import('./anthropic/provider.js');
    return new AnthropicProvider(endpoint);
  }
  const { OpenAiProvider } = await import('./openai/provider.js');
  return new OpenAiProvider(endpoint);
}

async function offline(model: string, use: { asFallback: boolean; senses?: Senses }): Promise<ModelProvider> {
  if (model !== OFFLINE_MODEL) throw new Error(`the only offline model is ${OFFLINE_MODEL}`);
  const { offlineProvider } = await import('./offline/provider.js');
  return offlineProvider(use);
}

function closed(): FoyerError {
  return new FoyerError('closed', 'Foyer is closing.');
}
