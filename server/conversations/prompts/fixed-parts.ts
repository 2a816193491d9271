import type { Collection } from 'mongodb';
import type { Logger } from 'pino';
import type { Collections } from '../../platform/database/collections.js';
import { pieceId } from './pieces.js';

export interface FixedPart {
  id: string;
  text: string;
  /** MongoDB has it, so a turn need only name it. */
  isStored: boolean;
}

/** The system prompts, tools and schemas that follow from a tenant's config and contracts. They hold nothing of a customer's. */
export class FixedParts {
  readonly #collection: Collection<{ _id: string; tenant: string; text: string }>;
  readonly #log: Logger;
  /** By the config that they were met under, so a tenant that is deleted and made again stores them again. */
  readonly #met = new WeakMap<object, { byText: Map<string, FixedPart>; byValue: WeakMap<object, FixedPart> }>();

  constructor(collections: Collections, log: Logger) {
    this.#collection = collections.db.collection('prompt_parts');
    this.#log = log;
  }

  /** Stores `value`, as `toJson` writes it, at a process's first sight of it. Nothing waits for that. */
  keep(tenant: string, config: object, value: string | object, toJson: () => string): FixedPart {
    const met = this.#met.get(config) ?? { byText: new Map(), byValue: new WeakMap() };
    this.#met.set(config, met);
    const key = typeof value === 'string' ? value : (met.byValue.get(value)?.text ?? toJson());
    let part: FixedPart | undefined = met.byText.get(key);
    if (!part) {
      const text = toJson();
      const added = { id: pieceId(text), text, isStored: false };
      part = added;
      met.byText.set(key, added);
      this.#collection
        .updateOne({ _id: `${tenant}/${added.id}` }, { $setOnInsert: { tenant, text } }, { upsert: true })
        .then(
          () => Object.assign(added, { isStored: true }),
          (error: unknown) => {
            met.byText.delete(key);
            this.#log.warn({ err: error, tenant }, 'A part of a prompt could not be stored; its turn keeps a copy');
          },
        );
    }
    if (typeof value !== 'string') met.byValue.set(value, part);
    return part;
  }

  async find(tenant: string, ids: string[]): Promise<[id: string, text: string][]> {
    const found = await this.#collection.find({ _id: { $in: ids.map((id) => `${tenant}/${id}`) } }).toArray();
    return found.map(({ _id, text }) => [_id.slice(tenant.length + 1), text]);
  }

  async eraseTenant(tenant: string): Promise<void> {
    // "0" is the character after "/".
    await this.#collection.deleteMany({ _id: { $gt: `${tenant}/`, $lt: `${tenant}0` }, tenant });
  }
}
