import type { FoyerError } from '../../shared/errors.js';
import type { FilePart, Message } from '../../shared/messages.js';
import type { PageOffer, Request } from '../../shared/requests.js';
import type { Follower, Place } from './follower.js';
import type { Link } from './link.js';
import { randomId } from './random-id.js';

/** A message that the server has not stored yet, and the conversation that it was written in. */
export interface Letter extends Place, Pick<Request<'message:send'>, 'id' | 'text' | 'context' | 'action'> {
  files: FilePart[];
  /** In epoch milliseconds. */
  writtenAt: number;
  refused?: boolean;
}

/** Keeps letters beyond the life of a chat. Several chats may share one, and any of them may send a letter. */
export interface LetterStore {
  values(): Iterable<Letter>;
  set(id: string, letter: Letter): void;
  delete(id: string): void;
}

export interface OutboxHost {
  ready(): Promise<void>;
  page(): Promise<PageOffer | undefined>;
  /** Resolves when the transcript shows this change, if its conversation is open. */
  reach(conversationId: string, seq: number): Promise<void>;
  changed(): void;
}

interface Posted {
  letter: Letter;
  /** It was written offline, so its writer may not be there to try again. */
  queued: boolean;
  sent: Promise<void>;
  settle(error?: FoyerError): void;
}

const RETRY_MS = 5000;
/** How long the chat in which a letter was written has to learn which conversation that was. */
const PLACING_MS = 10_000;

/** Sends letters in order, each to its own conversation. The server stores an id once, so a repeat is harmless. */
export class Outbox {
  readonly #link: Link;
  readonly #follower: Follower;
  readonly #host: OutboxHost;
  readonly #store: LetterStore;
  readonly #lasting: boolean;
  /** The letters that a caller of this chat waits for. */
  readonly #posted = new Map<string, Posted>();
  #letters: Letter[] = [];
  #wasPlaced: boolean;
  #delivering = false;
  #pause: ReturnType<typeof setTimeout> | undefined;
  #review: ReturnType<typeof setTimeout> | undefined;

  constructor(link: Link, follower: Follower, host: OutboxHost, store?: LetterStore) {
    this.#link = link;
    this.#follower = follower;
    this.#host = host;
    this.#store = store ?? new Map();
    this.#lasting = !!store;
    this.#wasPlaced = !!follower.place.conversationId;
    this.reload();
  }

  /** Resolves once the server has stored it. */
  post(content: Omit<Letter, keyof Place | 'writtenAt'>): Promise<void> {
    const writtenAt = Math.max(Date.now(), (this.#letters.at(-1)?.writtenAt ?? 0) + 1);
    return this.#post({ ...content, ...this.#place, writtenAt });
  }

  async resend(id: string): Promise<void> {
    const letter = this.#letters.find((each) => each.id === id && each.refused);
    if (letter) await this.#post({ ...letter, refused: false });
  }

  discard(id: string): void {
    if (this.#letters.some((each) => each.id === id && each.refused)) this.#store.delete(id);
    this.reload();
  }

  /** Reads the store again, as after another chat has changed it. */
  reload(): void {
    const own = [...this.#posted.values()].map(({ letter }) => letter);
    const all = new Map([...this.#store.values(), ...own].map((letter) => [letter.id, letter]));
    this.#letters = [...all.values()].sort((a, b) => a.writtenAt - b.writtenAt);
    this.update();
  }

  /** Call it when the connection or the open conversation may have changed. */
  update(): void {
    if (this.#link.connection === 'closed') this.#stop();
    else this.#placeLoose();
    const { place, transcript } = this.#follower;
    transcript.hold(this.#letters.filter(({ conversationId }) => conversationId === place.conversationId).map(shown));
    void this.#deliver();
  }

  /** The chat is about to open another conversation, which is no place for what was written before. */
  leave(): void {
    if (!this.#wasPlaced) this.#placeApart(this.#loose);
  }

  /** Someone else has the chat now. */
  abandon(error: FoyerError): void {
    for (const posted of this.#posted.values()) posted.settle(error);
    if (!this.#lasting) for (const { id } of this.#letters) this.#store.delete(id);
    this.#letters = [];
  }

  get #place(): Place {
    const { place, conversationId, transcript } = this.#follower;
    // The server lets an empty conversation lapse after a day, and a kept letter may wait for longer.
    return this.#lasting && conversationId && transcript.seq === 0 ? { conversationId, fresh: true } : place;
  }

  /** Letters that were written while "the latest conversation" was still loading. */
  get #loose(): Letter[] {
    return this.#letters.filter(({ conversationId }) => !conversationId);
  }

  #post(letter: Letter): Promise<void> {
    const earlier = this.#posted.get(letter.id);
    if (earlier) return earlier.sent;
    let settle: Posted['settle'] = () => {};
    const sent = new Promise<void>((resolve, reject) => {
      settle = (error) => {
        this.#posted.delete(letter.id);
        if (error) reject(error);
        else resolve();
      };
    });
    this.#posted.set(letter.id, { letter, queued: this.#link.connection !== 'online', sent, settle });
    this.#store.set(letter.id, letter);
    this.reload();
    this.#host.changed();
    return sent;
  }

  #amend(letters: Letter[], change: Partial<Letter>): void {
    for (const letter of letters) this.#store.set(letter.id, Object.assign(letter, change));
  }

  #placeLoose(): void {
    const [place, loose, wasPlaced] = [this.#place, this.#loose, this.#wasPlaced];
    this.#wasPlaced = !!place.conversationId;
    if (loose.length === 0) return;
    if (!place.conversationId) {
      // Offline, the customer sees an empty conversation, so that is where they wrote.
      if (this.#link.connection === 'offline') this.#follower.follow(this.#placeApart(loose));
    } else if (!wasPlaced) this.#amend(loose, place);
    else if (loose.some(({ writtenAt }) => writtenAt < Date.now() - PLACING_MS)) this.#placeApart(loose);
    else {
      clearTimeout(this.#review);
      this.#review = setTimeout(() => this.reload(), PLACING_MS);
    }
  }

  /** Chats that share a store name the new conversation after its first letter, and so agree on it. */
  #placeApart(letters: Letter[]): Place {
    const place = { conversationId: (this.#lasting && letters[0]?.id) || randomId(), fresh: true };
    this.#amend(letters, place);
    return place;
  }

  get #next(): Letter | undefined {
    if (this.#link.connection !== 'online' || this.#follower.syncing || this.#pause) return undefined;
    return this.#letters.find(({ conversationId, refused }) => conversationId && !refused);
  }

  async #deliver(): Promise<void> {
    const letter = this.#next;
    if (!letter || this.#delivering) return;
    this.#delivering = true;
    const { id, text, context, action, conversationId, fresh } = letter;
    const files = letter.files.map((file) => file.id);
    try {
      // A letter that was written in another tab, or before a reload, does not act on this page.
      const page = this.#posted.has(id) ? await this.#host.page() : undefined;
      const request = { id, text, context, page, action, files, conversationId, fresh };
      const { seq } = await this.#link.request('message:send', request);
      await this.#host.reach(conversationId, seq);
      this.#store.delete(id);
      this.#posted.get(id)?.settle();
    } catch (error) {
      await this.#refused(id, error as FoyerError);
    }
    this.#delivering = false;
    this.reload();
    this.#host.changed();
  }

  async #refused(id: string, error: FoyerError): Promise<void> {
    // If its conversation has gone, it waits in the one that takes its place.
    if (error.code === 'not_found') {
      this.#follower.sync();
      await this.#host.ready().catch(() => {});
    }
    const letter = this.#letters.find((each) => each.id === id);
    if (!letter || this.#link.connection === 'closed') return;
    const posted = this.#posted.get(id);
    if ((posted?.queued ?? true) && /^(rate_limited|database_unavailable|closed)$/.test(error.code)) {
      this.#pause = setTimeout(() => {
        this.#pause = undefined;
        this.reload();
      }, RETRY_MS);
      return;
    }
    // A conversation with no stored message is in no list, so nobody would find the letter there.
    const unreachable = error.code === 'not_found' || letter.fresh;
    this.#amend([letter], { refused: true, ...(unreachable && this.#place) });
    posted?.settle(error);
  }

  /** A lasting store keeps its letters for the next chat to send. */
  #stop(): void {
    clearTimeout(this.#pause);
    clearTimeout(this.#review);
    this.#pause = undefined;
    if (!this.#lasting) this.#amend(this.#letters, { refused: true });
    for (const posted of this.#posted.values()) posted.settle(this.#link.error);
  }
}

function shown({ id, text, files, refused, writtenAt }: Letter): Message {
  return {
    id,
    role: 'user',
    parts: text ? [{ type: 'text', id: 'text', text }, ...files] : files,
    status: refused ? 'unsent' : 'sending',
    position: Number.MAX_SAFE_INTEGER,
    seq: 0,
    createdAt: new Date(writtenAt).toISOString(),
  };
}
