import { LRUCache } from 'lru-cache';
import { batches, type Collections, type DocumentRecord, type ShelfState } from '../../store/records.js';
import type { ShelfInScope } from '../knowledge-index.js';

type Pointer = Pick<DocumentRecord, 'id' | 'shelf' | 'version' | 'expiresAt'>;

interface Override {
  version: string;
  /** When the document that takes its place expires. */
  until: Date | undefined;
}

/** The versions that OpenSearch may hold and a search may not see: expired, or overridden by a nearer shelf. */
export class HiddenVersions {
  readonly #documents: Collections['documents'];
  readonly #overrides = new LRUCache<string, Override[]>({
    maxSize: 200_000,
    sizeCalculation: ({ length }) => length + 10,
  });

  constructor({ documents }: Collections) {
    this.#documents = documents;
  }

  async of({ state, overriding }: ShelfInScope): Promise<string[]> {
    const now = new Date();
    const [expired, overrides] = await Promise.all([
      // The sweep keeps the expired few, while the shelf may be large.
      this.#documents
        .find({ expiresAt: { $lte: now }, shelf: state._id }, { hint: { expiresAt: 1 }, projection: { version: 1 } })
        .toArray(),
      Promise.all(overriding.map((nearer) => this.#overridden(state, nearer))),
    ]);
    const overridden = overrides.flat().filter(({ until }) => !until || until > now);
    return [...expired, ...overridden].map(({ version }) => version).sort();
  }

  async #overridden(farther: ShelfState, nearer: ShelfState): Promise<Override[]> {
    const key = JSON.stringify([farther.epoch, farther.revision, nearer.epoch, nearer.revision]);
    const known = this.#overrides.get(key);
    if (known) return known;

    // The shelf with fewer revisions is likely to have fewer documents.
    const { _id: smaller } = farther.revision < nearer.revision ? farther : nearer;
    const ids = await this.#documents.find({ shelf: smaller }, { projection: { _id: 0, id: 1 } }).toArray();
    const overrides: Override[] = [];
    for (const batch of batches(ids, 1000)) {
      const filter = { shelf: { $in: [farther._id, nearer._id] }, id: { $in: batch.map(({ id }) => id) } };
      const both = await this.#documents
        .find<Pointer>(filter, { projection: { id: 1, shelf: 1, version: 1, expiresAt: 1 } })
        .toArray();
      const near = new Map(
        both.filter(({ shelf }) => shelf === nearer._id).map(({ id, expiresAt }) => [id, expiresAt]),
      );
      for (const { id, shelf, version } of both) {
        if (shelf === farther._id && near.has(id)) overrides.push({ version, until: near.get(id) });
      }
    }
    this.#overrides.set(key, overrides);
    return overrides;
  }
}
