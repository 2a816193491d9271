import type { CardPart } from '../shared/cards.js';
import type { ErrorCode } from '../shared/errors.js';
import type { JsonObject } from '../shared/json.js';
import type { Message } from '../shared/messages.js';
import type { ResultView } from '../shared/results.js';
import type { TokenSource } from '../shared/session.js';
import type { PageTool } from './client/page-tool.js';

export type * from '../shared/message-types.js';
export type { PageTool, TokenSource };

/** How the widget looks. Each option falls back to the tenant's `widget` config. */
export interface WidgetOptions {
  name?: string;
  /** The address of an image. */
  avatar?: string;
  greeting?: string;
  starters?: string[];
  /** Any CSS colour. Text on it is black or white, whichever is easier to read. */
  accent?: string;
  side?: 'left' | 'right';
  colorScheme?: 'auto' | 'light' | 'dark';
  /** Default: the page's `lang`, then the browser's language. */
  locale?: string;
  /** Locale (or `*`), then a string's key, or a text that the server sends. */
  strings?: Record<string, Record<string, string>>;
  /** Tool name, then the tag of the site's own element that draws its result. */
  results?: Record<string, string>;
}

export interface LauncherOptions extends WidgetOptions {
  /** `none` is for a site that opens the chat from a button of its own. Default: `visible`. */
  launcher?: 'visible' | 'none';
  /** A few words to show above the launcher now. An empty text shows none. Default: that of the tenant's `widget.pages`. */
  prompt?: string;
}

export interface BootOptions extends LauncherOptions {
  /** Default: the script tag's `data-tenant`. */
  tenant?: string;
  /** Default: where the script came from. */
  server?: string;
}

/** The properties that an element named in `results` is given. */
export interface ResultElement extends HTMLElement {
  tool: string;
  view: ResultView;
}

export interface WidgetEvents {
  ready: undefined;
  open: undefined;
  close: undefined;
  /** A customer's message was stored, or a reply has ended. History is silent. */
  message: Message;
  unread: { count: number };
  /** A card appeared, or its status changed. */
  card: CardPart;
  connection: { status: 'connecting' | 'online' | 'offline' | 'closed' };
  error: { code: ErrorCode; message: string };
}

export interface FoyerCommands {
  (command: 'open' | 'close' | 'toggle' | 'logout' | 'newConversation' | 'destroy'): void;
  (command: 'send' | 'prefill', text: string): void;
  (command: 'identify', token: TokenSource): void;
  (command: 'setContext', data: JsonObject | undefined): void;
  /** Supplies the function of one of the tenant's `page_tools`. Returns a function that takes it away again. */
  <Arguments = JsonObject>(command: 'tool', tool: PageTool<Arguments>): () => void;
  <Arguments>(command: 'off', name: 'tool', tool: PageTool<Arguments>): void;
  (command: 'update', options: LauncherOptions): void;
  <Name extends keyof WidgetEvents>(
    command: 'on' | 'off',
    name: Name,
    listener: (detail: WidgetEvents[Name]) => void,
  ): void;
}

/** The global `Foyer`. Commands go to the page's first widget. */
export interface FoyerGlobal extends FoyerCommands {
  (command: 'boot', options?: BootOptions): void;
  /** The commands of one tenant's widget, on a page that has several. There once the script has loaded. */
  tenant?(id: string): FoyerCommands;
  /** Calls made before the script had loaded. */
  q?: ArrayLike<unknown>[];
}

/** `<foyer-chat>`. It dispatches each of `WidgetEvents` as a `CustomEvent` named `foyer-<name>`. */
export interface FoyerChatElement extends HTMLElement, WidgetOptions {
  server?: string;
  tenant?: string;
  /** Setting it signs in, and clearing it signs out. */
  token?: TokenSource;
  send(text: string): void;
  prefill(text: string): void;
  identify(token: TokenSource): void;
  logout(): void;
  setContext(data: JsonObject | undefined): void;
  newConversation(): void;
  tool<Arguments = JsonObject>(tool: PageTool<Arguments>): () => void;
}

type ElementEvents = { [Name in keyof WidgetEvents as `foyer-${Name}`]: CustomEvent<WidgetEvents[Name]> };

declare global {
  var Foyer: FoyerGlobal;
  interface HTMLElementTagNameMap {
    'foyer-chat': FoyerChatElement;
  }
  interface HTMLElementEventMap extends ElementEvents {}
}
