import type { Collection, IndexDescription } from 'mongodb';
import type { TurnStats } from '../../shared/admin/events.js';
import { type Message, textOf } from '../../shared/messages.js';
import { batched } from '../platform/database/batched.js';
import type { Collections } from '../platform/database/collections.js';
import { isDuplicateKey, refusalsOf } from '../platform/database/errors.js';
import type { AgentCall, Conversation, TurnRecord } from './conversation.js';
import { turnStats } from './turn-stats.js';

const MAX_KEYS_IN_PATTERN = 500;
const INDEXES: IndexDescription[] = [
  { key: { conversationId: 1, position: 1 } },
  { key: { conversationId: 1, seq: 1 } },
  { key: { tenant: 1, createdAt: -1 } },
  { key: { tenant: 1, createdAt: -1, _id: -1 }, partialFilterExpression: { 'stats.unknownOutcomes': { $gt: 0 } } },
];

/** Messages, calls and turns are JSON text: their keys come from tools, and BSON gives some keys a meaning. */
export interface ArchivedMessage {
  _id: string;
  tenant: string;
  conversationId: string;
  position: number;
  seq: number;
  role: Message['role'];
  createdAt: Date;
  text: string;
  rating: 'up' | 'down' | null;
  message: string;
  /** On a reply: its turn's agents and calls, and the whole turn with its journal. */
  agents?: string[];
  calls?: string;
  turn?: string;
  stats?: TurnStats;
}

export interface HistoryEntry {
  message: Message;
  agents: string[];
  calls: AgentCall[];
  /** Its size as JSON. */
  chars: number;
}

/** Settled messages. It only ever takes in states that their conversation has committed, and keeps the latest. */
export class Archive {
  readonly collection: Collection<ArchivedMessage>;
  readonly #putAll = batched((records: ArchivedMessage[][]) => this.#write(records.flat()));
  readonly #findAll = batched((keys: string[]) =>
    this.collection.find({ _id: { $in: keys } }, { projection: { message: 1 } }).toArray(),
  );

  constructor(collections: Collections) {
    // All that is here was committed in its conversation first. A majority read could miss some of it after a failover.
    this.collection = collections.get('messages', INDEXES, { readConcern: 'local' });
  }

  async put(conversation: Conversation, messages: Message[]): Promise<void> {
    const records = messages.map((message): ArchivedMessage => {
      const turn = conversation.turns.find(({ id }) => id === message.id);
      const { position, seq, role } = message;
      return {
        _id: keyOf(conversation.id, message.id),
        tenant: conversation.tenant,
        conversationId: conversation.id,
        position,
        seq,
        role,
        createdAt: new Date(message.createdAt),
        text: textOf(message),
        rating: message.feedback?.rating ?? null,
        message: JSON.stringify(message),
        ...(turn && {
          agents: turn.agents,
          calls: JSON.stringify(turn.calls),
          turn: JSON.stringify(turn),
          stats: turnStats(turn, message.status),
        }),
      };
    });
    await this.#putAll(records);
  }

  async find(conversationId: string, messageId: string): Promise<Message | undefined> {
    const key = keyOf(conversationId, messageId);
    const found = (await this.#findAll(key)).find(({ _id }) => _id === key);
    return found ? JSON.parse(found.message) : undefined;
  }

  async turn(conversationId: string, turnId: string): Promise<TurnRecord | undefined> {
    const found = await this.collection.findOne({ _id: keyOf(conversationId, turnId) }, { projection: { turn: 1 } });
    return found?.turn ? JSON.parse(found.turn) : undefined;
  }

  /** The turns whose JSON has one of these keys, the latest first. A key is letters, digits, `-` and `_`. */
  async *turnsWithKey(conversationId: string, keys: string[]): AsyncGenerator<TurnRecord> {
    // MongoDB limits a pattern's length, and without one every turn is read.
    const $regex = keys.length <= MAX_KEYS_IN_PATTERN ? `"(?:${keys.join('|')})":` : '^';
    const found = this.collection.find(
      { conversationId, turn: { $regex } },
      { projection: { turn: 1 }, batchSize: 20 },
    );
    for await (const { turn } of found.sort({ position: -1 })) if (turn) yield JSON.parse(turn);
  }

  /** The last `limit` messages before a position, the newest first. */
  async before(conversationId: string, position: number, limit: number): Promise<Message[]> {
    const query = this.collection.find({ conversationId, position: { $lt: position } }, { projection: { message: 1 } });
    return (await query.sort({ position: -1 }).limit(limit).toArray()).map(({ message }) => JSON.parse(message));
  }

  async changedSince(conversationId: string, seq: number, limit: number): Promise<Message[]> {
    const query = this.collection.find({ conversationId, seq: { $gt: seq } }, { projection: { message: 1 }, limit });
    return (await query.toArray()).map(({ message }) => JSON.parse(message));
  }

  async between(conversationId: string, from: number, before: number): Promise<HistoryEntry[]> {
    const filter = { conversationId, position: { $gte: from, $lt: before } };
    const found = await this.collection.find(filter, { projection: { message: 1, agents: 1, calls: 1 } }).toArray();
    return found.map(({ message, agents = [], calls = '[]' }) => ({
      message: JSON.parse(message),
      agents,
      calls: JSON.parse(calls),
      chars: message.length + calls.length,
    }));
  }

  async whole(conversationId: string): Promise<{ message: Message; turn?: TurnRecord }[]> {
    const found = await this.collection.find({ conversationId }, { projection: { message: 1, turn: 1 } }).toArray();
    return found.map(({ message, turn }) => ({ message: JSON.parse(message), turn: turn && JSON.parse(turn) }));
  }

  /** The turns with an unknown outcome, each with its reply. */
  async uncertainTurns(conversationId: string): Promise<{ turn: TurnRecord; reply: Message }[]> {
    const filter = { conversationId, 'stats.unknownOutcomes': { $gt: 0 } };
    const found = await this.collection.find(filter, { projection: { turn: 1, message: 1 } }).toArray();
    return found.flatMap(({ turn, message }) => (turn ? [{ turn: JSON.parse(turn), reply: JSON.parse(message) }] : []));
  }

  async withForms(conversationId: string): Promise<Message[]> {
    const filter = { conversationId, message: { $regex: '"kind":"form"' } };
    const found = await this.collection.find(filter, { projection: { message: 1 } }).toArray();
    return found.map(({ message }) => JSON.parse(message));
  }

  async erase(conversationId: string): Promise<void> {
    await this.collection.deleteMany({ conversationId });
  }

  /** Most messages are archived once, and an insert costs MongoDB half of what an upsert does. */
  async #write(records: ArchivedMessage[]): Promise<void> {
    const refusals = await refusalsOf(this.collection.insertMany(records, { ordered: false }));
    for (const refusal of refusals.values()) if (!isDuplicateKey(refusal)) throw refusal;
    const updates = records
      .filter((_, place) => refusals.has(place))
      .map(({ _id, ...$set }) => ({ updateOne: { filter: { _id, seq: { $lt: $set.seq } }, update: { $set } } }));
    if (updates.length > 0) await this.collection.bulkWrite(updates, { ordered: false });
  }
}

function keyOf(conversationId: string, messageId: string): string {
  return `${conversationId}/${messageId}`;
}
