import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { Binary, type Collection, type Db, type Filter } from 'mongodb';
import type { Logger } from 'pino';
import type { Example } from '../../models/meaning/readings.js';
import { MAX_SAMPLE_CHARS } from '../../models/meaning/sense.js';
import { spellingOf } from '../../models/meaning/spelling.js';
import { batched } from '../../platform/database/batched.js';

const MAX_PER_TENANT = 1000;
/** So that one customer does not teach the whole tenant. */
const MAX_PER_CONVERSATION = 3;
/** A process may pass the tenant's limit by this many before its next reading trims them. */
const SLACK = 100;
/** About 50 MB. */
const MAX_IN_MEMORY = 20_000;
const FRESH_MS = 60_000;
const KEPT_SECONDS = 90 * 86_400;

/** Whose lessons. `version` names all that routing was told and the model that made the vectors, so a change to either starts anew. */
export interface Course {
  tenant: string;
  version: string;
}

/** A message, and the agent that routing gave it to: `''` if there was not just one. */
export interface Lesson extends Example<string> {
  id: string;
  conversationId: string;
}

interface LessonRecord extends Course {
  _id: string;
  conversationId: string;
  agent: string;
  text: string;
  vector?: Binary;
  at: Date;
}

interface Shelf {
  tenant: string;
  lessons: Lesson[];
  readAt: number;
}

interface LessonsOptions {
  db: Db;
  log: Logger;
  conversationExists(id: string): Promise<boolean>;
}

/**
 * What routing has decided for each tenant, for the guess to learn from. Lessons decide nothing that a customer sees.
 * Each is a copy of a message, so it is erased with its conversation, and an export of that holds its words already.
 */
export class Lessons {
  readonly #records: Collection<LessonRecord>;
  readonly #options: LessonsOptions;
  readonly #shelves = new LRUCache<string, Shelf>({
    maxSize: MAX_IN_MEMORY,
    sizeCalculation: ({ lessons }) => lessons.length + 1,
    // What another process has erased leaves this one's memory too, even if the tenant falls silent.
    ttl: 10 * FRESH_MS,
    ttlAutopurge: true,
  });
  readonly #insert = batched((records: LessonRecord[]) => this.#records.insertMany(records));
  readonly #pending = new Set<Promise<void>>();

  private constructor(options: LessonsOptions) {
    this.#records = options.db.collection('routing_lessons');
    this.#options = options;
  }

  static async open(options: LessonsOptions): Promise<Lessons> {
    const lessons = new Lessons(options);
    await lessons.#records.createIndexes([
      { key: { tenant: 1, at: -1 } },
      { key: { conversationId: 1 } },
      { key: { at: 1 }, expireAfterSeconds: KEPT_SECONDS },
    ]);
    return lessons;
  }

  /** What this process knows now. It never waits: MongoDB is read in the background, once a minute. */
  of(course: Course): Lesson[] {
    const shelf = this.#shelves.get(keyOf(course)) ?? { tenant: course.tenant, lessons: [], readAt: 0 };
    if (Date.now() - shelf.readAt > FRESH_MS) {
      shelf.readAt = Date.now();
      this.#shelves.set(keyOf(course), shelf);
      this.#inBackground(this.#read(course, shelf));
    }
    return shelf.lessons;
  }

  learn(course: Course, taught: { conversationId: string; agent: string; text: string; vector?: Float32Array }): void {
    const { conversationId, agent, vector } = taught;
    const known = this.of(course);
    const isFull = known.length >= MAX_PER_TENANT + SLACK;
    if (isFull || known.filter((lesson) => lesson.conversationId === conversationId).length >= MAX_PER_CONVERSATION)
      return;
    const record: LessonRecord = {
      _id: randomUUID(),
      ...course,
      conversationId,
      agent,
      text: taught.text.slice(0, MAX_SAMPLE_CHARS),
      ...(vector && { vector: Binary.fromFloat32Array(vector) }),
      at: new Date(),
    };
    this.#change(course, (lessons) => [lessonOf(record), ...lessons]);
    this.#inBackground(this.#store(record));
  }

  eraseConversation(tenant: string, conversationId: string): Promise<void> {
    return this.#erase({ tenant, conversationId }, (lesson) => lesson.conversationId === conversationId);
  }

  eraseBefore(tenant: string, cutoff: Date): Promise<void> {
    return this.#erase({ tenant, at: { $lt: cutoff } });
  }

  eraseTenant(tenant: string): Promise<void> {
    return this.#erase({ tenant });
  }

  async close(): Promise<void> {
    await Promise.all(this.#pending);
  }

  async #store(record: LessonRecord): Promise<void> {
    const { tenant, conversationId } = record;
    await this.#insert(record);
    // An erasure that ran meanwhile has missed it.
    if (!(await this.#options.conversationExists(conversationId))) await this.eraseConversation(tenant, conversationId);
  }

  /** Takes in what other processes have learnt and erased, and trims the oldest. */
  async #read(course: Course, { lessons: before }: Shelf): Promise<void> {
    const known = new Map(before.map((lesson) => [lesson.id, lesson]));
    const options = { projection: { version: 1 }, sort: { at: -1 } } as const;
    const heads = await this.#records.find({ tenant: course.tenant }, options).toArray();
    const surplus = heads.splice(MAX_PER_TENANT).map(({ _id }) => _id);
    if (surplus.length > 0) await this.#records.deleteMany({ _id: { $in: surplus } });
    const ids = heads.filter(({ version }) => version === course.version).map(({ _id }) => _id);
    const missing = ids.filter((id) => !known.has(id));
    const found = missing.length > 0 ? this.#records.find({ _id: { $in: missing } }, { batchSize: 200 }) : [];
    for await (const record of found) known.set(record._id, lessonOf(record));
    const [stored, old] = [new Set(ids), new Set(before)];
    this.#change(course, (now) => [
      ...now.filter((lesson) => !old.has(lesson) && !stored.has(lesson.id)),
      ...ids.flatMap((id) => known.get(id) ?? []),
    ]);
  }

  /** With no `isErased`, this process reads the tenant's lessons again. */
  async #erase(
    filter: Filter<LessonRecord> & { tenant: string },
    isErased?: (lesson: Lesson) => boolean,
  ): Promise<void> {
    const { deletedCount } = await this.#records.deleteMany(filter);
    if (deletedCount === 0) return;
    for (const [key, shelf] of [...this.#shelves.entries()]) {
      if (shelf.tenant !== filter.tenant) continue;
      if (isErased) shelf.lessons = shelf.lessons.filter((lesson) => !isErased(lesson));
      else this.#shelves.delete(key);
    }
  }

  #change(course: Course, change: (lessons: Lesson[]) => Lesson[]): void {
    const shelf = this.#shelves.get(keyOf(course));
    if (shelf) this.#shelves.set(keyOf(course), { ...shelf, lessons: change(shelf.lessons) });
  }

  #inBackground(work: Promise<void>): void {
    const { log } = this.#options;
    const pending = work
      .catch((err: unknown) => log.warn({ err }, 'What routing has decided could not be stored or read'))
      .finally(() => this.#pending.delete(pending));
    this.#pending.add(pending);
  }
}

function keyOf({ tenant, version }: Course): string {
  return `${tenant}\n${version}`;
}

function lessonOf({ _id, conversationId, agent, text, vector }: LessonRecord): Lesson {
  return { id: _id, conversationId, item: agent, spelling: spellingOf(text), vector: vector?.toFloat32Array() };
}
