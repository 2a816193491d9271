import { LRUCache } from 'lru-cache';
import type { LocalModel } from '../local/local-model.js';

/** What is asked stands near the start of a message, and the model's time grows with its length. */
export const MAX_SAMPLE_CHARS = 400;

type Model = Pick<LocalModel, 'id' | 'isReady' | 'ready' | 'reads' | 'ofQuery' | 'ofTexts'>;

/** Vectors of what configs say, and never of what a customer said. Tenants of one template say the same. */
const wordings = new LRUCache<string, Float32Array>({ max: 10_000 });

const LOAD_MS = 3000;
const firstLoads = new WeakMap<Model, Promise<unknown>>();

/** The local model, as one tenant uses it. It never fails: where there is no vector, words have to do. */
export class Sense {
  readonly #model: Model;
  readonly #tenant: string;

  constructor(model: Model, tenant: string) {
    this.#model = model;
    this.#tenant = tenant;
  }

  /** Names the model that is ready, if one is. */
  get id(): string | undefined {
    return this.#model.isReady ? this.#model.id : undefined;
  }

  ready(): Promise<boolean> {
    return this.#model.ready();
  }

  /** Waits as long as a model takes to load from disk, once in the process's life. Nobody waits for a download. */
  async justLoaded(): Promise<void> {
    if (!firstLoads.has(this.#model)) firstLoads.set(this.#model, unlessLate(this.#model.ready(), LOAD_MS));
    await firstLoads.get(this.#model);
  }

  async ofMessage(text: string): Promise<Float32Array | undefined> {
    if (!this.#model.isReady || !this.#model.reads(text)) return undefined;
    return this.#model.ofQuery(text.slice(0, MAX_SAMPLE_CHARS), undefined, this.#tenant).catch(() => undefined);
  }

  /** In the background. */
  async ofWording(text: string): Promise<Float32Array | undefined> {
    const key = `${this.#model.id}\n${text}`;
    const vector = wordings.get(key) ?? (await this.#model.ofTexts([text], this.#tenant).catch(() => []))[0];
    if (vector) wordings.set(key, vector);
    return vector;
  }
}

/** The work's result, or nothing once `ms` have passed. The work goes on. */
export async function unlessLate<Value>(work: Promise<Value>, ms: number): Promise<Value | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    // A result that has arrived while the event loop was busy is not late.
    timer = setTimeout(() => setImmediate(resolve, undefined), ms);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
