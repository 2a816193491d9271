import { LitElement, type PropertyDeclarations, type PropertyValues } from 'lit';
import type { FoyerError } from '../../shared/errors.js';
import type { JsonObject } from '../../shared/json.js';
import type { TokenSource, WidgetEvents } from '../api.js';
import type { Chat } from '../client/chat.js';
import { NewsReader } from './news.js';
import { contextData } from './page-context.js';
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
  protected data: JsonObject | undefined;
  protected unread = 0;
  /** Goes up when one user gives way to another. */
  protected person = 0;
  #news = new NewsReader();
  #connection = '';
  #complaint = '';
  /** The last of `identify` and `logout`, for a visit that has yet to start. */
  #identity: TokenSource | null | undefined;
  /** The context as it was at the last `identify`. If that names another user, it is the last one's. */
  #earlierData: JsonObject | undefined;

  /** The customer can see the conversation. */
  protected abstract get showing(): boolean;
  protected abstract announce(news: ReturnType<NewsReader['read']>, chat: Chat): void;

  identify(token: TokenSource): void {
    if (!token || !/string|function/.test(typeof token))
      throw new TypeError('identify takes a token, or a function that gives one.');
    this.#identity = token;
    this.#earlierData = this.data;
    this.visit?.identify(token);
  }

  logout(): void {
    this.#identity = null;
    this.data = undefined;
    this.visit?.logout();
  }

  setContext(data: JsonObject | undefined): void {
    this.data = contextData(data);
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
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has('token')) {
      if (this.token) this.identify(this.token);
      else if (changed.get('token')) this.logout();
    }
    const visit = this.start();
    if (visit && !visit.chat && (this.showing || visit.expectsReply)) void visit.connect();
    const count = visit?.chat ? visit.memory.unread(visit.chat, this.showing) : 0;
    if (count !== this.unread) this.emit('unread', { count });
    this.unread = count;
  }

  /** The visit for the present `server` and `tenant`. It connects nothing by itself. */
  protected start(): Visit | undefined {
    const { tenant } = this;
    const address = this.server ?? this.defaultServer;
    if (!this.isConnected) return this.visit;
    if (!address || !tenant) {
      this.#complain('<foyer-chat> needs the attributes "server" and "tenant".');
      return undefined;
    }
    const server = new URL(address, document.baseURI).href.replace(/\/+$/, '');
    if (this.visit?.server === server && this.visit.tenant === tenant) return this.visit;
    this.end();
    const beginAnew = (): void => {
      this.person++;
      this.#news = new NewsReader();
    };
    beginAnew();
    this.visit = new Visit(server, tenant, {
      switched: (isLogout) => {
        if (isLogout) this.#identity = undefined;
        if (isLogout || this.data === this.#earlierData) this.data = undefined;
        beginAnew();
      },
      changed: () => this.#changed(),
      failed: (error) => this.#failed(error),
    });
    if (this.#identity) this.visit.identify(this.#identity);
    else if (this.#identity === null) this.visit.logout();
    return this.visit;
  }

  protected emit<Name extends keyof WidgetEvents>(name: Name, detail?: WidgetEvents[Name]): void {
    this.dispatchEvent(new CustomEvent(`foyer-${name}`, { detail, bubbles: true, composed: true }));
  }

  #changed(): void {
    this.requestUpdate();
    const chat = this.visit?.chat;
    if (!chat) return;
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
