import type { FoyerError } from '../../shared/errors.js';
import type { TokenSource } from '../api.js';
import { Chat } from '../client/chat.js';
import { storageKey } from '../loader/shell.js';
import { type Desk, Memory } from './memory.js';

/** How long a page whose user was signed in gets to say so again, before the chat goes on as a visitor. */
const IDENTIFY_GRACE_MS = 1500;
const FRESH_TOKEN_MS = 5000;
/** The site has named someone, but their token could not be fetched or read. */
const UNKNOWN = '?';

export interface VisitListener {
  changed(): void;
  /** Someone else has the chat now, or after a logout nobody. */
  switched(isLogout: boolean): void;
  failed(error: FoyerError): void;
}

/** Who is chatting in this tab. Each person gets a `Chat` of their own, so nothing carries over to the next. */
export class Visit {
  chat: Chat | undefined;
  readonly memory: Memory;
  #token: TokenSource | undefined;
  #user = '';
  #wanted = false;
  #ended = false;
  /** Settles when the latest `identify` knows its user. */
  #identified: Promise<unknown> = Promise.resolve();
  #identifications = 0;
  #endGrace: (() => void) | undefined;
  #unlisten: (() => void)[] = [];
  readonly #tabs: BroadcastChannel;

  constructor(
    readonly server: string,
    readonly tenant: string,
    private readonly listener: VisitListener,
  ) {
    const key = storageKey(server, tenant);
    this.memory = new Memory(key);
    this.#tabs = new BroadcastChannel(key);
    this.#tabs.onmessage = ({ data }) => {
      if (data ? this.#known && data !== this.#known : this.#user) this.#become('', undefined);
    };
    if (this.memory.tab.read().user) {
      this.#identified = new Promise<void>((resolve) => {
        this.#endGrace = resolve;
        setTimeout(resolve, IDENTIFY_GRACE_MS);
      });
    }
  }

  /** Until the server names an unknown user, what they type is kept as a visitor's, and the last user's desk is left alone. */
  get #known(): string {
    return this.#user === UNKNOWN ? '' : this.#user;
  }

  get desk(): Desk {
    return this.#known ? this.memory.userDesk : this.memory.visitorDesk;
  }

  /** A reply may be waiting for this person, so it is worth connecting while closed. */
  get expectsReply(): boolean {
    const { listenUntil, user } = this.memory.browser.read();
    return listenUntil > Date.now() && user === this.#user;
  }

  saveDraft(draft: string): void {
    this.desk.write({ draft });
    if (this.#known && draft) this.memory.tab.write({ user: this.#user });
  }

  /** Nothing is connected before the first call. */
  async connect(): Promise<Chat> {
    this.#wanted = true;
    for (let awaited: unknown; awaited !== this.#identified; ) {
      awaited = this.#identified;
      await awaited;
    }
    if (this.#ended) return new Promise(() => {});
    return this.chat ?? this.#open();
  }

  /** Starts again after the server refused this client. */
  reconnect(): void {
    this.#close();
    void this.connect();
  }

  identify(token: TokenSource): void {
    const identification = ++this.#identifications;
    const adopt = (first: string, source: TokenSource): void => {
      if (identification !== this.#identifications || this.#ended) return;
      const user = subjectOf(first);
      if (user) this.#tabs.postMessage(user);
      // A token that cannot be read still goes to the server, which says what is wrong with it.
      this.#become(user ?? UNKNOWN, source);
    };
    if (typeof token === 'string') adopt(token, token);
    else {
      this.#identified = (async () => token())().then(
        (first) => adopt(first, startingWith(first, token)),
        () => adopt('', token),
      );
    }
    this.#endGrace?.();
  }

  /** Does nothing to a visitor who never signed in, so a site may call it on every signed-out page. */
  logout(): void {
    this.#identifications++;
    this.#identified = Promise.resolve();
    this.#endGrace?.();
    this.#tabs.postMessage('');
    if (this.#user || this.memory.browser.read().user) this.memory.browser.clear();
    this.memory.forgetUser();
    if (this.#user) this.#become('', undefined);
  }

  end(): void {
    this.#ended = true;
    this.#close();
    this.#tabs.close();
  }

  #become(user: string, token: TokenSource | undefined): void {
    const renewed = token !== this.#token;
    this.#token = token;
    if (user === this.#user) {
      if (token && renewed) this.chat?.identify(token).catch(() => {});
      return;
    }
    const leaves = this.#known || !user;
    this.#close();
    this.#user = user;
    if (leaves && user !== UNKNOWN) this.memory.forgetUser();
    if (this.#known) this.memory.signIn(user);
    if (this.#wanted) void this.connect();
    if (leaves) this.listener.switched(!user);
    this.listener.changed();
  }

  #open(): Chat {
    const { memory, desk } = this;
    memory.reclaim(desk);
    const { conversationId, outbox } = desk.read();
    const chat = new Chat({
      url: this.server,
      tenant: this.tenant,
      token: this.#token,
      anonymousToken: memory.browser.read().anonymousToken || undefined,
      conversationId: conversationId || undefined,
    });
    this.chat = chat;
    memory.resend(chat, outbox);
    let session = chat.session;
    let recorded = '';
    const changed = (): void => {
      if (chat.session && chat.session !== session) {
        session = chat.session;
        // The site's token function may come back with someone else.
        const user = session.user.signedIn ? (subjectOf(chat.token ?? '') ?? '') : '';
        if (user && user !== this.#user) {
          this.#become(user, this.#token);
          return;
        }
        memory.browser.write({ anonymousToken: session.token ?? '', user });
      }
      // Streamed text changes none of this, and so costs no storage.
      const mark = [
        chat.conversationId,
        chat.messages.length,
        chat.messages.at(-1)?.status,
        chat.handoff?.status,
      ].join();
      if (mark !== recorded) memory.record(chat, desk, this.#known);
      recorded = mark;
      this.listener.changed();
    };
    this.#unlisten = [chat.on('change', changed), chat.on('error', (error) => this.listener.failed(error))];
    changed();
    return chat;
  }

  #close(): void {
    for (const unlisten of this.#unlisten.splice(0)) unlisten();
    this.chat?.close();
    this.chat = undefined;
  }
}

/** Only tells one user's leftovers from another's. The server is what verifies a token. */
function subjectOf(token: string): string | undefined {
  try {
    const { sub } = JSON.parse(atob((token.split('.')[1] ?? '').replace(/-/g, '+').replace(/_/g, '/')));
    return sub ? String(sub) : undefined;
  } catch {
    return undefined;
  }
}

/** Spares the site a second call for the token that it has only just given. */
function startingWith(first: string, next: () => string | Promise<string>): TokenSource {
  let freshUntil = Date.now() + FRESH_TOKEN_MS;
  return () => {
    const fresh = Date.now() < freshUntil;
    freshUntil = 0;
    return fresh ? first : next();
  };
}
