import type { Collection, CollectionOptions, Db, Document, IndexDescription } from 'mongodb';

/** Hands each store its collections, and makes all their indexes in one step of the start. */
export class Collections {
  readonly db: Db;
  readonly #prefix: string;
  readonly #wanted: [name: string, indexes: IndexDescription[]][] = [];

  /** With a `prefix`, stores keep their data apart from that of their usual selves. */
  constructor(db: Db, prefix = '') {
    this.db = db;
    this.#prefix = prefix;
  }

  get<Stored extends Document>(
    name: string,
    indexes: IndexDescription[],
    options?: CollectionOptions,
  ): Collection<Stored> {
    if (Object.isFrozen(this.#wanted))
      throw new Error(`"${name}" would have no indexes. Make its store before createIndexes.`);
    this.#wanted.push([this.#prefix + name, indexes]);
    return this.db.collection(this.#prefix + name, options);
  }

  /** Nothing may be written before this has ended, since stores rely on their unique indexes. */
  async createIndexes(): Promise<void> {
    Object.freeze(this.#wanted);
    await Promise.all(this.#wanted.map(([name, indexes]) => this.db.collection(name).createIndexes(indexes)));
  }
}
