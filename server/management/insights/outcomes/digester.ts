import type { Document } from 'mongodb';
import type { Logger } from 'pino';
import type { TenantConfig } from '../../../../shared/config/config.js';
import type { ConversationDocument } from '../../../conversations/conversation-document.js';
import type { Conversations } from '../../../conversations/conversations.js';
import { Pacer } from '../../../knowledge/pacer.js';
import type { QuestionStore } from '../gaps/question-store.js';
import type { DaySums } from './day-sums.js';
import { type Reading, type Stored, Teller } from './teller.js';

/** Raise it when outcomes, gaps or search entries are told differently, and every conversation is read again. */
const DIGEST_VERSION = 2;
const BATCH = 200;

/** Listed, since MongoDB can then count them from the index alone. */
export const UNDIGESTED: Document = { digestedBy: { $in: [null, ...Array(DIGEST_VERSION).keys()] } };

interface DigesterOptions {
  conversations: Pick<Conversations, 'collection' | 'archive'>;
  questions: QuestionStore;
  sums: DaySums;
  log: Logger;
}

/** Works out the digests, search entries and gap questions of conversations that have changed. Any process may, and twice does no harm. */
export class Digester {
  readonly #options: DigesterOptions;

  constructor(options: DigesterOptions) {
    this.#options = options;
  }

  /** Takes each conversation that has changed once, so a busy one cannot keep it going. */
  async digest(tenant: string, config: TenantConfig, isStopped: () => boolean): Promise<void> {
    const { collection } = this.#options.conversations;
    const cursor = collection.find(
      { ...UNDIGESTED, tenant },
      { batchSize: BATCH, readConcern: 'local', projection: { search: 0 } },
    );
    try {
      let batches = 0;
      for (; !isStopped() && (await cursor.hasNext()); batches++)
        await this.#store(tenant, await this.#read(cursor.readBufferedDocuments(), config));
      if (batches > 1 && !isStopped()) await this.#options.sums.prepare(tenant);
    } finally {
      await cursor.close();
    }
  }

  /** The documents were read before the archive is, so a message that moves meanwhile is seen at least once. */
  async #read(documents: ConversationDocument[], { agents }: TenantConfig): Promise<Reading[]> {
    const archived = this.#options.conversations.archive.collection.find<Stored>(
      { conversationId: { $in: documents.map(({ _id }) => _id) } },
      {
        projection: { conversationId: 1, message: 1, turn: 1 },
        sort: { conversationId: 1, position: 1 },
        batchSize: 500,
      },
    );
    const tellers = new Map(documents.map((one) => [one._id, new Teller(one, (name) => agents[name]?.prompt ?? '')]));
    const pacer = new Pacer();
    for await (const stored of archived) {
      tellers.get(stored.conversationId)?.take(stored);
      if (pacer.due) await pacer.pause();
    }
    const readings: Reading[] = [];
    for (const teller of tellers.values()) {
      readings.push(teller.finish(this.#options.log));
      if (pacer.due) await pacer.pause();
    }
    return readings;
  }

  /** The questions go first, since the mark says that all is done. A mark holds only for the version that was read. */
  async #store(tenant: string, readings: Reading[]): Promise<void> {
    const { conversations, questions, sums } = this.#options;
    const days = readings.flatMap(({ document, digest }) => [document.digest?.day ?? [], digest?.day ?? []].flat());
    // Before as well as after, in case the process dies between.
    await sums.forget(tenant, days);
    await questions.replace(tenant, new Map(readings.map(({ document, questions }) => [document._id, questions])));
    const marks = readings.map(({ document: { _id, version }, digest, search }) => ({
      updateOne: {
        filter: { _id, version },
        update: digest
          ? { $set: { digestedBy: DIGEST_VERSION, digest, search } }
          : { $set: { digestedBy: DIGEST_VERSION, search }, $unset: { digest: '' as const } },
      },
    }));
    const { matchedCount } = await conversations.collection.bulkWrite(marks, { ordered: false });
    if (matchedCount < marks.length) await this.#mendOvertaken(tenant, readings);
    await sums.forget(tenant, days);
  }

  /**
   * A conversation that changed meanwhile counts as it was read, until it is read again.
   * One that was erased meanwhile must not leave behind the questions that were just written.
   */
  async #mendOvertaken(tenant: string, readings: Reading[]): Promise<void> {
    const { collection } = this.#options.conversations;
    const ids = readings.map(({ document }) => document._id);
    // The change that a mark missed may not have reached a majority yet.
    const newest = { projection: { version: 1 }, readConcern: 'local' } as const;
    const present = await collection.find({ _id: { $in: ids } }, newest).toArray();
    const versions = new Map(present.map(({ _id, version }) => [_id, version]));
    for (const { document, digest, search } of readings) {
      const { _id, version } = document;
      const unmarked = { $unset: { digestedBy: '' as const }, $set: { search, ...(digest && { digest }) } };
      if (!versions.has(_id)) await this.#options.questions.eraseConversation(tenant, _id);
      else if (versions.get(_id) !== version) await collection.updateOne({ _id }, unmarked);
    }
  }
}
