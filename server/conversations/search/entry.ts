import type { Message } from '../../../shared/messages.js';
import { ANONYMOUS_PREFIX, type User } from '../../../shared/user.js';
import { isUnspaced } from '../../platform/text/words.js';
import type { Conversation, TurnRecord } from '../conversation.js';
import { secretsOf, textsOf } from './message-texts.js';
import { sieveOf } from './sieve.js';
import { spelled, wordList, writings } from './spelling.js';

/** It must fit in the conversation's document. Past this, the words that came first are left out. */
const MAX_WORDS_CHARS = 1_000_000;
const RANDOM_ID = /[0-9a-f-]{20,}/i;

/**
 * What a conversation is found by. It is worked out with its digest, never by a turn, and kept on its document. So one
 * query serves a search with any filters, and the entry goes wherever its conversation does.
 */
export interface SearchEntry {
  sieve: Uint8Array;
  /**
   * These two are word lists: of all that was said and of the customer, and of the customer alone. Each has a second line,
   * for random ids, which hold many short words and numbers by chance.
   */
  words: string;
  who: string;
  name?: string;
  /** From their token, and as they left it for staff. */
  email?: string;
  leftEmail?: string;
  /** Its ratings, and whether an action has an unknown outcome. */
  marks: Mark[];
}

export type Mark = 'up' | 'down' | 'unknown';

/** Makes a conversation's entry from its messages, which it is given one at a time. */
export class EntryWriter {
  readonly #conversation: Conversation;
  readonly #texts: string[] = [];
  readonly #secrets = new Set<string>();
  readonly #marks = new Set<Mark>();
  #lastUser: User | undefined;

  constructor(conversation: Conversation) {
    this.#conversation = conversation;
  }

  add(message: Message, turn?: TurnRecord): void {
    this.#texts.push(textsOf(message).join(' '));
    for (const secret of secretsOf(message).flatMap(writings)) this.#secrets.add(spelled(secret).join(' '));
    if (message.feedback) this.#marks.add(message.feedback.rating);
    if (turn?.calls.some(({ outcome }) => outcome === 'unknown')) this.#marks.add('unknown');
    this.#lastUser = turn?.user ?? this.#lastUser;
  }

  finish(): SearchEntry {
    const { id, userId, user, email: left, handoff, turns } = this.#conversation;
    // Format 1 kept a user's name only in their turns.
    const { name, email } = user ?? turns.at(-1)?.user ?? this.#lastUser ?? {};
    const leftEmail = left ?? handoff?.email;
    const isVisitor = userId.startsWith(ANONYMOUS_PREFIX);
    const isRandom = isVisitor || RANDOM_ID.test(userId);
    const who = [...spellingsOf(name ?? ''), email ?? '', leftEmail ?? '', isRandom ? '' : userId];
    const words = wordList([this.#said(), ...who]).slice(-MAX_WORDS_CHARS);
    // The console calls a visitor by the end of their id.
    const ids = wordList([id, isRandom ? userId : '', isVisitor ? `visitor-${userId.slice(-4)}` : '']);
    const marks = [...this.#marks];
    return {
      sieve: sieveOf(words + ids),
      marks,
      who: `${wordList(who)}\n${ids}`,
      words: `${words}\n${ids}`,
      name,
      email,
      leftEmail,
    };
  }

  /** A secret is left out wherever it stands: a message may have filled its field, and a later card may repeat it. */
  #said(): string {
    let said = this.#texts.join(' ');
    this.#secrets.delete('');
    if (this.#secrets.size > 0) said = writings(said).flatMap(spelled).join(' ');
    for (const secret of [...this.#secrets].sort((a, b) => b.length - a.length)) said = without(said, secret);
    return said;
  }
}

/** A site keeps `山田 太郎` with a space, which people do not type. */
function spellingsOf(name: string): string[] {
  return isUnspaced(name) ? [name, spelled(name).join('').replaceAll('-', '')] : [name];
}

/** The PIN 123 takes nothing from the order 41234. */
function without(text: string, secret: string): string {
  const [first = '', ...rest] = text.split(secret);
  const joins = (pair: string): boolean => /^(?:\d\d|[a-z]{2})$/.test(pair);
  let kept = first;
  let before = first;
  for (const after of rest) {
    const isInsideWord = joins(before.slice(-1) + secret[0]) || joins(secret.slice(-1) + after.slice(0, 1));
    kept += (isInsideWord ? secret : ' ') + after;
    before = after;
  }
  return kept;
}
