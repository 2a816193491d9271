import { LRUCache } from 'lru-cache';
import { respell } from '../../platform/text/respell.js';
import type { LocalModel } from '../local/local-model.js';

/** What is asked stands near the start of a message, and the model's time grows with its length. */
export const MAX_SAMPLE_CHARS = 400;

type Model = Pick<LocalModel, 'id' | 'isReady' | 'ready' | 'readySoon' | 'knows' | 'reads' | 'ofQuery' | 'ofTexts'>;

/** Vectors of what configs say, and never of what a customer said. Tenants of one template say the same. */
const wordings = new LRUCache<string, Float32Array>({ max: 10_000 });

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

  /** Waits as long as a model takes to load from disk. Nobody waits for a download. */
  readySoon(): Promise<boolean> {
    return this.#model.readySoon();
  }

  /** `text` with its slips put right, where `known` has the word that was meant. */
  respelt(text: string, known: Set<string>): string {
    const isKnown = (word: string): boolean => known.has(word) || this.#model.knows(word);
    return this.#model.isReady ? respell(text, () => [...known], isKnown) : text;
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
