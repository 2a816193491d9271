import { createHash } from 'node:crypto';
import { Binary, type Collection, type Filter } from 'mongodb';
import { quantize } from '../../../knowledge/indexes/quantize.js';
import { Pacer } from '../../../knowledge/pacer.js';
import type { LocalModel } from '../../../models/local/local-model.js';
import { MAX_SAMPLE_CHARS } from '../../../models/meaning/sense.js';
import { Groups, JOINS, unit, wordVector } from './grouping.js';
import type { QuestionRecord } from './question-store.js';

const BY_WORDS = 'words';
/** A new question is compared with the gaps of this many before it, which bounds the time and the memory. */
const COMPARED = 10_000;
const BATCH = 25;

type Placed = Pick<QuestionRecord, '_id' | 'at' | 'status' | 'vector'> & { gap: string };

export function vectorOf({ vector, text }: Pick<QuestionRecord, 'vector' | 'text'>): Float32Array {
  return vector ? unit(vector.toInt8Array()) : wordVector(text);
}

/** A model that is new, or newly ready, takes all the questions again. Without one, those that it has grouped stay. */
export function ungrouped(tenant: string, model: LocalModel | undefined): Filter<QuestionRecord> {
  return { tenant, groupedBy: model ? { $ne: model.id } : { $exists: false } };
}

/** One pass that gives each of a tenant's new questions its gap: by meaning where the model reads it, and else by its words. */
export class Grouper {
  readonly #records: Collection<QuestionRecord>;
  readonly #tenant: string;
  readonly #model: LocalModel | undefined;
  readonly #by: string;
  readonly #groups = { meaning: new Groups(JOINS.meaning), words: new Groups(JOINS.words) };
  readonly #pacer = new Pacer();

  constructor(records: Collection<QuestionRecord>, tenant: string, model: LocalModel | undefined) {
    this.#records = records;
    this.#tenant = tenant;
    this.#model = model;
    this.#by = model?.id ?? BY_WORDS;
  }

  /** In a fixed order, so that two processes at it at once make the same gaps. */
  async run(isStopped: () => boolean): Promise<void> {
    const waiting = this.#records.find(ungrouped(this.#tenant, this.#model), {
      projection: { _id: 1 },
      sort: { at: 1, _id: 1 },
    });
    const ids = (await waiting.toArray()).map(({ _id }) => _id);
    if (ids.length > 0) await this.#recall();
    while (ids.length > 0 && !isStopped()) {
      const placed: Placed[] = [];
      const batch = this.#records.find({ _id: { $in: ids.splice(0, BATCH) } }, { sort: { at: 1, _id: 1 } });
      for (const record of await batch.toArray()) placed.push(await this.#place(record));
      if (placed.length > 0) await this.#store(placed);
    }
  }

  async #recall(): Promise<void> {
    const options = { projection: { gap: 1, text: 1, vector: 1 }, sort: { at: -1 }, limit: COMPARED } as const;
    for await (const record of this.#records.find({ tenant: this.#tenant, groupedBy: this.#by }, options)) {
      if (record.gap) this.#groups[record.vector ? 'meaning' : 'words'].add(record.gap, vectorOf(record));
      if (this.#pacer.due) await this.#pacer.pause();
    }
  }

  async #place({ _id, text, at, status, gap: earlier }: QuestionRecord): Promise<Placed> {
    const vector = await this.#embed(text);
    const groups = this.#groups[vector ? 'meaning' : 'words'];
    const point = vectorOf({ vector, text });
    // What staff have answered or dismissed stays together.
    const gap =
      (status === 'open' ? undefined : earlier) ??
      groups.nearest(point) ??
      createHash('sha256').update(_id).digest('hex').slice(0, 16);
    groups.add(gap, point);
    if (this.#pacer.due) await this.#pacer.pause();
    return { _id, at, status, gap, vector };
  }

  async #embed(text: string): Promise<Binary | undefined> {
    if (!this.#model?.reads(text)) return undefined;
    const [vector = []] = await this.#model.ofTexts([text.slice(0, MAX_SAMPLE_CHARS)], this.#tenant);
    const bytes = new Int8Array(vector.length);
    quantize(vector, bytes);
    return Binary.fromInt8Array(bytes);
  }

  /** A question is dismissed with its gap, and is answered if it was asked before the gap's answer was written. */
  async #store(placed: Placed[]): Promise<void> {
    const settled = await this.#records
      .aggregate<{ _id: string; statuses: string[]; answeredAt: string | null }>([
        { $match: { tenant: this.#tenant, gap: { $in: placed.map(({ gap }) => gap) }, status: { $ne: 'open' } } },
        { $group: { _id: '$gap', statuses: { $addToSet: '$status' }, answeredAt: { $max: '$answer.at' } } },
      ])
      .toArray();
    const writes = placed.map(({ _id, at, status: had, gap, vector }) => {
      const { statuses = [], answeredAt } = settled.find((other) => other._id === gap) ?? {};
      const isAnswered = answeredAt && at < new Date(answeredAt);
      const status =
        had !== 'open' ? had : statuses.includes('dismissed') ? 'dismissed' : isAnswered ? 'answered' : had;
      const $set = { gap, status, groupedBy: this.#by, ...(vector && { vector }) };
      return {
        updateOne: {
          filter: { _id, status: had },
          update: { $set, ...(!vector && { $unset: { vector: '' as const } }) },
        },
      };
    });
    await this.#records.bulkWrite(writes, { ordered: false });
  }
}
