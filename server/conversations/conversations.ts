import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Collection, FindOptions } from 'mongodb';
import type { Logger } from 'pino';
import { FoyerError } from '../../shared/errors.js';
import type { Message } from '../../shared/messages.js';
import type { Caller } from '../../shared/user.js';
import { batched } from '../platform/database/batched.js';
import type { Collections } from '../platform/database/collections.js';
import type { Events } from '../platform/events/events.js';
import { Lines } from '../platform/lines.js';
import { Archive } from './archive.js';
import { type Conversation, isBusy, settledMessages } from './conversation.js';
import { type ConversationDocument, fromDocument, toDocument } from './conversation-document.js';
import { DIGEST_INDEXES } from './digest.js';
import { LooseEnds } from './loose-ends.js';
import { FixedParts } from './prompts/fixed-parts.js';
import { Prompts } from './prompts/prompts.js';
import { RecentHistory } from './recent-history.js';
import { withoutSecrets } from './secrets.js';
import { type Swap, swapsIn } from './swaps.js';

export interface Commit {
  conversation: Conversation;
  /** The messages of the change, when clients can see one. */
  changed?: Message[];
}

interface ConversationsOptions {
  collections: Collections;
  log: Logger;
  events: Pick<Events, 'tell' | 'keep'>;
  /** Its primary can change. */
  replicaSet: boolean;
  /** They soon end, so each keeps all of its prompts and leaves no part behind. */
  areTrials?: boolean;
}

const CACHE_CHARS = 16_000_000;
/** An idle conversation's document is tiny, so size alone would keep some 20,000 that nobody is using. A miss costs one read. */
const CACHED_CONVERSATIONS = 2000;
const ERASING_MS = 5 * 60_000;

export function newId(): string {
  return randomBytes(12).toString('hex');
}

export function noSuchConversation(): FoyerError {
  return new FoyerError('not_found', 'There is no such conversation.');
}

function isGone(error: unknown): boolean {
  return error instanceof FoyerError && error.code === 'not_found';
}

/** For `catch`, where a conversation that has been deleted needs nothing done. */
export function unlessGone(error: unknown): undefined {
  if (!isGone(error)) throw error;
}

/** Someone else's conversation is reported exactly as one that does not exist. */
export function assertOwner(conversation: Conversation, { tenant, user }: Caller): void {
  if (conversation.tenant !== tenant || conversation.userId !== user.id) throw noSuchConversation();
}

/**
 * The store of conversations. Every write is a compare-and-swap of one document, which is what numbers changes
 * without gaps, keeps a card's first answer, and fences a process that has lost its lease.
 */
export class Conversations {
  readonly archive: Archive;
  readonly recent: RecentHistory;
  readonly prompts: Prompts;
  readonly looseEnds: LooseEnds;
  readonly collection: Collection<ConversationDocument>;
  readonly #log: Logger;
  readonly #certain: FindOptions;
  readonly #events: Pick<Events, 'tell' | 'keep'>;
  /** Events that the sinks have, and that the next write takes out of their outbox. */
  readonly #kept = new LRUCache<string, true>({ max: 20_000 });
  readonly #cache = new LRUCache<string, ConversationDocument>({
    max: CACHED_CONVERSATIONS,
    maxSize: CACHE_CHARS,
    sizeCalculation: ({ state }) => state.length + 500,
  });
  readonly #lines = new Lines();
  readonly #store: Swap;
  readonly #existing = batched((ids: string[]) => this.collection.distinct('_id', { _id: { $in: ids } }));
  readonly #listeners: ((commit: Commit) => void)[] = [];
  #onUncounted: ((tenant: string, day: number) => Promise<void>) | undefined;

  constructor({ collections, log, events, replicaSet, areTrials }: ConversationsOptions) {
    this.looseEnds = new LooseEnds(collections, events, (id) => this.exists(id));
    this.#events = events;
    this.#certain = replicaSet ? { readConcern: 'linearizable' } : {};
    this.collection = collections.get('conversations', [
      { key: { tenant: 1, userId: 1, updatedAt: -1, _id: -1 } },
      { key: { dueAt: 1 }, sparse: true },
      { key: { 'lease.until': 1 }, sparse: true },
      { key: { emptyUntil: 1 }, sparse: true, expireAfterSeconds: 0 },
      // For the lists that staff read. The partial ones cost an ordinary turn nothing.
      { key: { tenant: 1, updatedAt: -1, _id: -1 } },
      { key: { tenant: 1, handoff: 1 }, partialFilterExpression: { handoff: { $exists: true } } },
      { key: { tenant: 1, approvals: 1 }, partialFilterExpression: { approvals: { $exists: true } } },
      ...DIGEST_INDEXES,
    ]);
    this.#store = swapsIn(this.collection);
    this.archive = new Archive(collections);
    this.prompts = new Prompts(this.archive, areTrials ? undefined : new FixedParts(collections, log));
    this.recent = new RecentHistory(this.archive);
    this.#log = log;
  }

  /** Hears of every write that this process makes, in order. */
  onCommit(listener: (commit: Commit) => void): void {
    this.#listeners.push(listener);
  }

  /** Hears that a conversation which counted on this day of the overview is gone. Its deletion waits for the listener. */
  onUncounted(listener: (tenant: string, day: number) => Promise<void>): void {
    this.#onUncounted = listener;
  }

  async create({ tenant, user }: Caller, id = newId()): Promise<Conversation> {
    const now = new Date().toISOString();
    const conversation: Conversation = {
      id,
      tenant,
      userId: user.id,
      title: '',
      createdAt: now,
      updatedAt: now,
      seq: 0,
      nextPosition: 0,
      messages: [],
      turns: [],
      outbox: [],
      notes: { memory: [], uncertain: [] },
    };
    const document = toDocument(conversation, 1);
    await this.collection.insertOne(document);
    this.#cache.set(conversation.id, document);
    return conversation;
  }

  read(id: string): Promise<Conversation> {
    return this.#lines.join(id, async () => fromDocument(await this.#load(id)));
  }

  /** Applies `change` to a copy and stores the result. It may be run again on a newer copy; if it throws, nothing is stored. */
  update(id: string, change: (conversation: Conversation) => void | Promise<void>): Promise<Conversation> {
    return this.#lines.join(id, async () => {
      const conversation = await this.#swap(id, change);
      if (settledMessages(conversation).length + conversation.outbox.length > 0)
        void this.#lines.join(id, () => this.#settle(conversation));
      return conversation;
    });
  }

  /** Extends leases that are still their owners'. */
  async renew(leases: { id: string; owner: string }[], until: number): Promise<void> {
    const filter = {
      _id: { $in: leases.map(({ id }) => id) },
      'lease.owner': { $in: leases.map(({ owner }) => owner) },
    };
    await this.collection.updateMany(filter, { $set: { 'lease.until': until } });
  }

  /** For a process that knows itself to be alone: ends every lease now. */
  async expireLeases(): Promise<void> {
    await this.collection.updateMany({ 'lease.until': { $gt: 0 } }, { $set: { 'lease.until': 1 } });
  }

  /** Conversations with something to do and nobody doing it. */
  async due(limit: number, except: string[]): Promise<string[]> {
    const isDue = [{ dueAt: { $lte: new Date() } }, { 'lease.until': { $lte: Date.now() } }];
    const filter = { $or: isDue, _id: { $nin: except } };
    return (await this.collection.find(filter, { projection: { _id: 1 }, limit }).toArray()).map(({ _id }) => _id);
  }

  /** Closes a conversation to new messages while it is erased, unless it has had one since `cutoff`. Says whether it did. */
  async closeIfIdleSince(id: string, cutoff: Date): Promise<boolean> {
    const isIdle = ({ updatedAt }: Conversation): boolean => new Date(updatedAt) < cutoff;
    const close = (conversation: Conversation): void => {
      if (isIdle(conversation)) conversation.erasingUntil = Date.now() + ERASING_MS;
    };
    return this.#lines
      .join(id, () => this.#swap(id, close))
      .then(isIdle, (error: unknown) => {
        if (isGone(error)) return false;
        throw error;
      });
  }

  async exists(id: string): Promise<boolean> {
    return (await this.#existing(id)).includes(id);
  }

  /** The messages go first, so that a delete which fails midway can be asked for again, and last, to catch a late archiving. */
  delete(id: string): Promise<void> {
    return this.#lines.join(id, async () => {
      let isDeleted = false;
      while (!isDeleted) isDeleted = await this.#deleteIfUnchanged(id);
      this.#cache.delete(id);
      this.recent.forget(id);
      await this.archive.erase(id);
    });
  }

  /** Waits for the writes asked for so far, then for their archiving. Not for later ones: under load those never end. */
  async flush(): Promise<void> {
    await this.#lines.passed();
    await this.#lines.passed();
  }

  /** The audit log and the loose ends outlive the conversation, so they get their part of exactly the version that goes. */
  async #deleteIfUnchanged(id: string): Promise<boolean> {
    const document = await this.#load(id).catch(unlessGone);
    if (!document) return true;
    await this.#events.keep(fromDocument(document).outbox);
    const underWay = await this.looseEnds.rescue(document, this.archive);
    this.recent.forget(id);
    await this.archive.erase(id);
    const deleted = await this.collection.findOneAndDelete(
      { _id: id, version: document.version },
      { projection: { digest: 1 } },
    );
    if (deleted?.digest) await this.#onUncounted?.(document.tenant, deleted.digest.day);
    if (deleted || !(await this.exists(id))) return true;
    await this.looseEnds.orphans.giveBack(underWay);
    return false;
  }

  async #swap(id: string, change: (conversation: Conversation) => void | Promise<void>): Promise<Conversation> {
    // A swap that succeeds proves that its copy was current. Any other conclusion needs a read that is certain,
    // since the cache may be old, and so may a majority read just after a failover.
    for (let cached = this.#cache.get(id), isCertain = false; ; cached = undefined) {
      const before = cached ?? (await this.#load(id, isCertain ? this.#certain : {}));
      const conversation = fromDocument(before);
      const visible = (): string =>
        JSON.stringify([isBusy(conversation), conversation.handoff, conversation.handoffs?.seq]);
      const wasVisible = visible();
      conversation.outbox = conversation.outbox.filter((event) => !this.#kept.has(event.id));
      const earlierEvents = conversation.outbox.length;
      try {
        const { nextPosition, erasingUntil = 0 } = conversation;
        await change(conversation);
        if (conversation.nextPosition !== nextPosition && erasingUntil > Date.now()) throw noSuchConversation();
      } catch (error) {
        if (isCertain) throw error;
        isCertain = true;
        continue;
      }
      // Only now, since a message is noted before it is taken as a form's answer.
      conversation.outbox.push(...withoutSecrets(conversation.outbox.splice(earlierEvents), conversation.messages));
      const changed = conversation.messages.filter(({ seq }) => seq > conversation.seq);
      const isChange = changed.length > 0 || visible() !== wasVisible;
      if (isChange) conversation.seq++;
      const after = toDocument(conversation, before.version + 1);
      if (after.state === before.state && after.lease?.owner === before.lease?.owner) {
        if (isCertain) return conversation;
        isCertain = true;
        continue;
      }
      this.#cache.delete(id);
      if (!(await this.#store(before, after))) continue;
      this.#cache.set(id, after);
      if (isChange) this.recent.changed(conversation);
      for (const event of conversation.outbox.slice(earlierEvents)) this.#events.tell(event);
      for (const listener of this.#listeners) listener({ conversation, changed: isChange ? changed : undefined });
      return conversation;
    }
  }

  /** Hands committed events to the sinks and settled messages to the archive, and only then takes them out of the document. */
  async #settle(committed: Conversation): Promise<void> {
    const settled = settledMessages(committed);
    const copied = (message: Message): boolean =>
      settled.some(({ id, seq }) => id === message.id && seq === message.seq);
    try {
      const events = committed.outbox.filter(({ id }) => !this.#kept.has(id));
      await Promise.all([
        events.length > 0 && this.#events.keep(events),
        settled.length > 0 && this.archive.put(committed, settled),
      ]);
      for (const { id } of events) this.#kept.set(id, true);
      // A running turn will write again, and that write can empty the outbox.
      if (settled.length === 0 && committed.lease) return;
      await this.#swap(committed.id, (conversation) => {
        const moved = new Set(
          settledMessages(conversation)
            .filter(copied)
            .map(({ id }) => id),
        );
        conversation.messages = conversation.messages.filter(({ id }) => !moved.has(id));
        conversation.turns = conversation.turns.filter(({ id }) => !moved.has(id));
      });
    } catch (error) {
      if (isGone(error)) await this.archive.erase(committed.id).catch(() => {});
      else this.#log.warn({ err: error, conversation: committed.id }, 'Archiving failed; a sweep will try again');
    }
  }

  async #load(id: string, options: FindOptions = {}): Promise<ConversationDocument> {
    const document = await this.collection.findOne({ _id: id }, { ...options, projection: { search: 0 } });
    if (document) this.#cache.set(id, document);
    else this.#cache.delete(id);
    if (!document && options !== this.#certain) return this.#load(id, this.#certain);
    if (!document) throw noSuchConversation();
    return document;
  }
}
