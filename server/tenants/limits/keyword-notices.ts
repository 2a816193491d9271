import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { ModelReply } from '../../models/model.js';

const NO_MODEL =
  'No language model is on, so replies come from matching keywords. Give the server a provider’s key, or name a model in the config.';
const REPEAT_AFTER_MS = 24 * 60 * 60 * 1000;

/** Tells the log, once a day, what a tenant's owner could mend about `offline/keywords`. Customers are told none of it. */
export class KeywordNotices {
  readonly #told = new LRUCache<string, true>({ max: 10_000, ttl: REPEAT_AFTER_MS });
  readonly #log: Logger;

  constructor(log: Logger) {
    this.#log = log;
  }

  answered(tenant: string, { advice }: ModelReply, isChosen: boolean): void {
    for (const notice of [isChosen ? undefined : NO_MODEL, advice]) {
      if (!notice || this.#told.has(`${tenant} ${notice}`)) continue;
      this.#told.set(`${tenant} ${notice}`, true);
      this.#log.warn({ tenant }, notice);
    }
  }
}
