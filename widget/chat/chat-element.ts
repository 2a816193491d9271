import { LitElement, type PropertyDeclarations, type PropertyValues } from 'lit';
import type { FoyerError } from '../../shared/errors.js';
import type { JsonObject } from '../../shared/json.js';
import type { PageTool, TokenSource, WidgetEvents } from '../api.js';
import type { Chat } from '../client/chat.js';
import { addTool } from '../client/page-tool.js';
import { carried } from '../loader/carried.js';
import { storageKey } from '../loader/tenure.js';
import { NewsReader } from './news.js';
import { contextData } from './page-context.js';
import { isTokenSource, type Presence, presenceOf } from './presence.js';
import { shells } from './tag-options.js';
import { countUnread } from './unread.js';
import { Visit } from './visit.js';

/** The half of `<foyer-chat>` that has no looks: who is chatting, the connection, and the events that report on it. */
export abstract class ChatElement extends LitElement {
  static override properties: PropertyDeclarations = { server: {}, tenant: {}, token: { attribute: false } };
  server: string | undefined;
  tenant: string | undefined;
  token: TokenSource | undefined;
  /** Where the script came from. */
  protected defaultServer: string | undefined;
  visit: Visit | undefined;
  protected unread = 0;
  /** Goes up when one user gives way to another. */
  protected person = 0;
  /** That of the last visit. */
  #presence: Presence | undefined;
  #news = new NewsReader();
  readonly #tools = new Set<PageTool>();
  #connection = '';
  #complaint = '';
  /** What this element was given, and at which turn of the presence. With no turn, a visit has yet to start. */
  #identity: { token: TokenSource | null; turn?: number } | undefined;
  #context: { data: JsonObject | undefined; turn?: number } | undefined;

  /** The customer can see the conversation. */
  protected abstract get showing(): boolean;
  protected abstract announce(news: ReturnType<NewsReader['read']>, chat: Chat): void;

  /** The assistant is about to open a page, which the customer should see. */
  protected makeRoom(): void {}

  identify(token: TokenSource): void {
    if (!isTokenSource(token)) throw new TypeError('identify takes a token, or a function that gives one.');
    this.#introduce(token);
  }

  logout(): void {
    this.#context = undefined;
    this.#introduce(null);
  }

  setContext(data: JsonObject | undefined): void {
    this.#context = { data: contextData(data), turn: this.#presence?.turn };
  }

  tool<Arguments>(tool: PageTool<Arguments>): () => void {
    return addTool(this.#tools, tool);
  }

  readonly #pageTools = (): PageTool[] => [
    ...[...shells].flatMap(({ tenant = this.tenant, listeners }) =>
      tenant === this.tenant ? [...(listeners?.tool ?? [])] : [],
    ),
    ...this.#tools,
  ];

  /** The page's context, unless it was set for someone who has left. */
  protected get data(): JsonObject | undefined {
    return this.#holds(this.#context) ? this.#context?.data : undefined;
  }

  #holds(given: { turn?: number } | undefined): boolean {
    return !!given && (given.turn ?? Number.POSITIVE_INFINITY) >= (this.#presence?.since ?? 0);
  }

  #introduce(token: TokenSource | null): void {
    // A logout counts even when the element has just left the page.
    const presence = token ? this.visit?.presence : this.presence;
    if (token) presence?.identify(token, this);
    else presence?.logout();
    this.#identity = token || !presence ? { token, turn: presence?.turn } : undefined;
  }

  get #server(): string | undefined {
    const address = this.server ?? this.defaultServer;
    return address && new URL(address, document.baseURI).href.replace(/\/+$/, '');
  }

  /** Who is chatting with this element's tenant. */
  get presence(): Presence | undefined {
    const [server, tenant] = [this.#server, this.tenant];
    return server && tenant ? presenceOf(storageKey(server, tenant)) : undefined;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    // An element that is only being moved is back within the task, and keeps its socket.
    setTimeout(() => this.isConnected || this.end());
  }

  end(): void {
    this.visit?.end();
    this.visit = undefined;
    this.#presence?.withdraw(this);
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has('token')) {
      if (this.token) this.identify(this.token);
      else if (changed.get('token')) this.logout();
    }
    const visit = this.start();
    if (visit && !visit.chat && (this.showing || visit.hasBusiness)) visit.wake();
    const count = visit ? countUnread(visit, this.showing && !document.hidden) : 0;
    if (count !== this.unread) this.emit('unread', { count });
    this.unread = count;
  }

  /** The visit for the present `server` and `tenant`. It connects nothing by itself. */
  protected start(): Visit | undefined {
    const { tenant } = this;
    const server = this.#server;
    if (!this.isConnected) return this.visit;
    if (!server || !tenant) {
      this.#complain('<foyer-chat> needs the attributes "server" and "tenant".');
      return undefined;
    }
    if (this.visit?.server === server && this.visit.tenant === tenant) return this.visit;
    this.end();
    const beginAnew = (): void => {
      this.person++;
      this.#news = new NewsReader();
    };
    beginAnew();
    this.#presence?.check();
    const identity = this.#holds(this.#identity) ? this.#identity : undefined;
    const { data } = this;
    this.visit = new Visit(server, tenant, this.#seat(), {
      switched: beginAnew,
      changed: () => this.#changed(),
      failed: (error) => this.#failed(error),
    });
    this.#presence = this.visit.presence;
    this.#identity = undefined;
    if (identity) this.#introduce(identity.token);
    this.#context = { data, turn: this.#presence.turn };
    const { visit } = this;
    if (carried())
      import('../page/page.js').then(
        (page) => page.welcome(visit, () => this.makeRoom()),
        () => {},
      );
    return visit;
  }

  /** Tells this chat from the others on the page, in the same way after a reload. */
  #seat(): string {
    if (this.hasAttribute('floating')) return 'floating';
    const inline = [...document.querySelectorAll<Element>('foyer-chat:not([floating])')];
    return `inline${Math.max(0, inline.indexOf(this))}`;
  }

  protected emit<Name extends keyof WidgetEvents>(name: Name, detail?: WidgetEvents[Name]): void {
    this.dispatchEvent(new CustomEvent(`foyer-${name}`, { detail, bubbles: true, composed: true }));
  }

  #changed(): void {
    this.requestUpdate();
    const { visit } = this;
    const chat = visit?.chat;
    if (!chat) return;
    if (chat.session && (chat.session.pageTools || this.#pageTools()[0]))
      chat.runner ??= import('../page/page.js').then(
        (page) => page.runnerFor(chat, this.#pageTools, visit, () => this.makeRoom()),
        () => (chat.runner = undefined),
      );
    const status = chat.connection;
    if (status !== this.#connection) {
      this.#connection = status;
      this.emit('connection', { status });
      if (status === 'online') this.#complaint = '';
      // A connection that was never made is the developer's to fix; one that drops is not.
      else if (status === 'offline' && !chat.session && chat.error) this.#failed(chat.error);
    }
    const news = this.#news.read(chat);
    for (const card of news.cards) this.emit('card', card);
    for (const message of news.messages) this.emit('message', message);
    this.announce(news, chat);
  }

  #failed({ code, message }: FoyerError): void {
    // A remembered conversation that has gone gives way to the latest one.
    if (/^(not_found|invalid_request)$/.test(code) && this.visit?.chat?.connection === 'online') return;
    const advice =
      code === 'token_expired' ? ' Give "identify" a function, and the widget asks it for a fresh token.' : '';
    if (this.#complain(`${message}${advice} (${code})`)) this.emit('error', { code, message });
  }

  /** False for a repeat, which is not printed. */
  #complain(text: string): boolean {
    if (text === this.#complaint) return false;
    this.#complaint = text;
    console.error('[Foyer]', text);
    return true;
  }
}
