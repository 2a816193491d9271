import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { mayBeEnglish } from '../../platform/text/english.js';
import { waitAtMost } from '../../platform/within-time.js';
import type { Loaded } from './child.js';
import { DEFAULT_MODEL, filesOf, type ModelSource, sourceOf } from './model-files.js';
import { ModelProcess } from './model-process.js';
import { TurnQueue } from './turn-queue.js';

/** More than the model reads of any text. */
const MAX_CHARS = 2000;
const LOAD_MS = 4000;
const RETRY_MS = 5 * 60_000;

export interface LocalModelOptions {
  /** A folder, or a name on the model hub. */
  model?: string;
  dataDir: string;
  /** The hub's address, as in `HF_ENDPOINT`. */
  endpoint?: string;
  log: Logger;
  onProgress?(line: string): void;
}

/** The embedding model that runs on this machine. Its vectors have length 1, so their dot product is the cosine. */
export class LocalModel {
  readonly #options: LocalModelOptions;
  readonly #source: ModelSource;
  readonly #closing = new AbortController();
  readonly #queue = new TurnQueue();
  /** Routing and search both ask for the same message, moments apart. */
  readonly #recent = new LRUCache<string, Float32Array>({ max: 500, ttl: 60_000, ttlAutopurge: true });
  #process: ModelProcess | undefined;
  #loaded: Loaded | undefined;
  #loading: Promise<boolean> | undefined;
  #retry: NodeJS.Timeout | undefined;
  #expectedAt = 0;
  #problem: string | undefined;

  /** Starts nothing. Throws `invalid_config` for a folder that holds no model. */
  constructor(options: LocalModelOptions) {
    this.#options = options;
    this.#source = sourceOf(options.model ?? DEFAULT_MODEL, options.dataDir);
  }

  get isReady(): boolean {
    return this.#loaded !== undefined;
  }

  /** Names the weights, once they are ready. Vectors compare only with others of the same id. */
  get id(): string {
    return `local:${this.#loaded?.fingerprint ?? ''}`;
  }

  get dimensions(): number {
    return this.#loaded?.dimensions ?? 0;
  }

  get pid(): number | undefined {
    return this.#process?.pid;
  }

  /** Fetches and loads the model if need be. False when it cannot be had; it is then tried again every five minutes. */
  ready(): Promise<boolean> {
    this.#loading ??= this.#load();
    return this.#loading;
  }

  /** The same, for a customer who is waiting: false while the model takes longer than it does from disk. */
  async readySoon(): Promise<boolean> {
    if (this.isReady) return true;
    const loading = this.ready();
    return (await waitAtMost(Math.max(0, this.#expectedAt - performance.now()), loading)) ?? false;
  }

  /** Whether a lower-case word is a common one, and so no misspelling. */
  knows(word: string): boolean {
    const stems = [word, word.replace(/s$/, ''), word.replace(/(es|ed|ing)$/, '')];
    return stems.some((stem) => this.#loaded?.words.has(stem));
  }

  /** False for a text in a language that the model does not know. Its vector then says little but which language it is. */
  reads(text: string): boolean {
    return this.#loaded?.isMultilingual || mayBeEnglish(text.slice(0, MAX_CHARS));
  }

  /** For someone who is waiting: goes ahead of all `ofTexts`. The vector is shared, and must not be changed. */
  async ofQuery(text: string, signal?: AbortSignal, tenant = ''): Promise<Float32Array> {
    const key = text.slice(0, MAX_CHARS);
    const work = async (): Promise<Float32Array> => {
      const vector = this.#recent.get(key) ?? (await this.#embed(key, signal));
      this.#recent.set(key, vector);
      return vector;
    };
    return this.#recent.get(key) ?? this.#queue.run(work, { owner: tenant, isUrgent: true });
  }

  /** Background work, in which tenants take turns text by text. */
  async ofTexts(texts: string[], tenant: string, signal?: AbortSignal): Promise<Float32Array[]> {
    const vectors: Float32Array[] = [];
    for (const text of texts) {
      const work = (): Promise<Float32Array> => this.#embed(text.slice(0, MAX_CHARS), signal);
      vectors.push(await this.#queue.run(work, { owner: tenant, isUrgent: false }));
    }
    return vectors;
  }

  async close(): Promise<void> {
    this.#closing.abort(new FoyerError('closed', 'Foyer is closing.'));
    clearTimeout(this.#retry);
    this.#recent.clear();
    await Promise.all([this.#process?.end(), this.#loading]);
  }

  async #embed(text: string, signal?: AbortSignal): Promise<Float32Array> {
    const isReady = await this.ready();
    this.#closing.signal.throwIfAborted();
    signal?.throwIfAborted();
    if (isReady && this.#process) return this.#process.embed(text);
    throw new FoyerError('model_failed', `The local embedding model is not available: ${this.#problem}`);
  }

  async #load(): Promise<boolean> {
    const { log, endpoint, onProgress = (line) => log.info(line) } = this.#options;
    const { signal } = this.#closing;
    if (!this.#problem) this.#expectedAt = performance.now() + LOAD_MS;
    try {
      const files = await filesOf(this.#source, { endpoint, signal, onProgress });
      signal.throwIfAborted();
      this.#process = new ModelProcess(files);
      this.#loaded = await this.#process.loaded;
      void this.#process.ended.then(() => {
        this.#loaded = undefined;
        this.#loading = undefined;
      });
      if (this.#problem) log.info('The local embedding model is ready now');
      this.#problem = undefined;
      return true;
    } catch (error) {
      await this.#process?.end();
      if (!signal.aborted) this.#giveUpForNow(error);
      return false;
    }
  }

  #giveUpForNow(error: unknown): void {
    // `fetch` keeps the reason in its error's cause.
    const cause = messageOf(error instanceof TypeError && error.cause ? error.cause : error);
    if (!this.#problem) {
      this.#options.log.warn(
        { cause, folder: this.#source.folder },
        'The local embedding model could not be loaded, so search and routing go by keywords alone. ' +
          'Set "localModel" (FOYER_LOCAL_MODEL) to a folder that holds it, or to "none"',
      );
    }
    this.#problem = cause;
    this.#retry = setTimeout(() => {
      this.#loading = this.#load();
    }, RETRY_MS).unref();
  }
}
