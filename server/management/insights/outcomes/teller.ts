import type { Logger } from 'pino';
import type { Message } from '../../../../shared/messages.js';
import type { ArchivedMessage } from '../../../conversations/archive.js';
import type { TurnRecord } from '../../../conversations/conversation.js';
import { type ConversationDocument, fromDocument } from '../../../conversations/conversation-document.js';
import type { Digest } from '../../../conversations/digest.js';
import { EntryWriter, type SearchEntry } from '../../../conversations/search/entry.js';
import { type FoundQuestion, questionsIn } from '../gaps/questions-in.js';
import { digestOf } from './digest-of.js';
import { Story } from './story.js';

export type Stored = Pick<ArchivedMessage, 'conversationId' | 'message' | 'turn'>;

export interface Reading {
  document: ConversationDocument;
  digest?: Digest;
  search: SearchEntry;
  questions: FoundQuestion[];
}

/** Tells one conversation's story, from its archived messages and the later versions that its document still holds. */
export class Teller {
  readonly #document: ConversationDocument;
  readonly #story: Story;
  readonly #entry: EntryWriter;
  readonly #unsettled: Message[];
  readonly #archivedTurns = new Map<string, string | undefined>();
  #failure: unknown;

  constructor(document: ConversationDocument, promptOf: (agent: string) => string) {
    const conversation = fromDocument(document);
    this.#document = document;
    this.#story = new Story(conversation, promptOf);
    this.#entry = new EntryWriter(conversation);
    this.#unsettled = conversation.messages.toSorted((a, b) => a.position - b.position);
  }

  take(stored: Stored): void {
    try {
      const message: Message = JSON.parse(stored.message);
      if (this.#story.conversation.messages.some(({ id }) => id === message.id)) {
        this.#archivedTurns.set(message.id, stored.turn);
        return;
      }
      this.#addUnsettledBefore(message.position);
      this.#add(message, stored.turn && JSON.parse(stored.turn));
    } catch (error) {
      this.#failure ??= error;
    }
  }

  /** One conversation that cannot be read must not hold up the rest. */
  finish(log: Logger): Reading {
    const document = this.#document;
    try {
      this.#addUnsettledBefore(Number.POSITIVE_INFINITY);
      if (this.#failure) throw this.#failure;
      return {
        document,
        digest: digestOf(this.#story),
        questions: questionsIn(this.#story),
        search: this.#entry.finish(),
      };
    } catch (err) {
      log.error({ err, conversation: document._id }, 'A conversation could not be given an outcome');
      return { document, questions: [], search: this.#entry.finish() };
    }
  }

  #addUnsettledBefore(position: number): void {
    const due = this.#unsettled.filter((message) => message.position < position);
    for (const message of this.#unsettled.splice(0, due.length)) this.#add(message, this.#turnOf(message.id));
  }

  #add(message: Message, turn: TurnRecord | undefined): void {
    this.#entry.add(message, turn);
    this.#story.add(message, turn);
  }

  #turnOf(id: string): TurnRecord | undefined {
    const archived = this.#archivedTurns.get(id);
    return this.#story.conversation.turns.find((turn) => turn.id === id) ?? (archived && JSON.parse(archived));
  }
}
