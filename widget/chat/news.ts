import type { CardPart } from '../../shared/cards.js';
import type { Message, Part } from '../../shared/messages.js';
import type { Chat } from '../client/chat.js';

export interface News {
  messages: Message[];
  cards: CardPart[];
  /** Finished parts of replies that nobody has been told about. */
  parts: Part[];
}

/** Tells what has just happened in a conversation from what was already there. Each thing is news once. */
export class NewsReader {
  #conversationId = '';
  #history = -1;
  readonly #read = new WeakSet<Message>();
  readonly #told = new Set<string>();

  read({ conversationId, messages }: Pick<Chat, 'conversationId' | 'messages'>): News {
    const news: News = { messages: [], cards: [], parts: [] };
    if (!conversationId) return news;
    const opening = conversationId !== this.#conversationId;
    if (opening) {
      this.#conversationId = conversationId;
      this.#told.clear();
      this.#history = messages[0]?.seq ? messages[0].position : -1;
    }
    for (const message of messages) {
      if (this.#read.has(message)) continue;
      this.#read.add(message);
      const { id, status, role, parts, position } = message;
      if (status === 'sending' || status === 'unsent') continue;
      const earlierPage = position < this.#history && !this.#told.has(id);
      const isNews = (key: string): boolean =>
        !this.#told.has(key) && !!this.#told.add(key) && !opening && !earlierPage;
      this.#told.add(id);
      for (const part of parts) {
        if (part.type === 'card' && part.kind !== 'page' && isNews(`${id} ${part.id} ${part.status}`))
          news.cards.push(part);
        if (role !== 'user' && status !== 'working' && isNews(`${id} ${part.id}`)) news.parts.push(part);
      }
      if (status !== 'working' && status !== 'waiting' && isNews(`${id} is ${status}`)) news.messages.push(message);
    }
    return news;
  }
}
