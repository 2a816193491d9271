import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { repeat } from 'lit/directives/repeat.js';
import type { Message } from '../../shared/messages.js';
import { formatMoment } from './formats.js';
import { iconButton } from './icons.js';
import { Piece } from './view.js';

const NEAR_END_PX = 12;
const AT_END_PX = 2;
const NEAR_TOP_PX = 240;
/** A longer silence than this gets a line with the time. */
const PAUSE_MS = 30 * 60_000;

/** The scrolling list. It follows the newest text until the customer scrolls up, and never scrolls the page. */
export class TranscriptView extends Piece {
  static override properties = {
    messages: {},
    hasOlder: {},
    offline: {},
    opening: {},
    ending: {},
    following: { state: true },
  };
  messages: Message[] = [];
  hasOlder = false;
  offline = false;
  /** Drawn above the first message, and below the last. */
  opening: unknown;
  ending: unknown;
  private following = true;
  #top = 0;
  #loading = false;
  #anchor: { element: HTMLElement; top: number } | undefined;
  readonly #sizes = new ResizeObserver(() => this.#settle());

  get #scroller(): HTMLElement {
    return this.firstElementChild as HTMLElement;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    // An element that is put back on the page has lost its scroll position.
    this.#top = 0;
    void this.updateComplete.then(() => {
      for (const box of [this.#scroller, this.#scroller.children[0]]) if (box) this.#sizes.observe(box);
    });
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#sizes.disconnect();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    // If the last change shrank the list and this one grows it, the move up would later pass for the customer's.
    if (this.following && this.#top > 0) this.#track();
    const last = this.messages.at(-1);
    const before = changed.get('messages');
    if (before && last?.status === 'sending' && last.id !== before.at(-1)?.id) this.following = true;
  }

  /** A growing reply is laid out here, not in the frame that paints it. That halves the longest task, and saves the scroll a frame. */
  protected override async updated(changed: PropertyValues<this>): Promise<void> {
    if (!changed.get('messages')?.length || this.messages.at(-1)?.status !== 'working') return;
    await this.updateComplete;
    this.#settle();
  }

  #track(): void {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    if (!clientHeight) return;
    const end = scrollHeight - clientHeight;
    const wentDown = scrollTop > this.#top;
    // However small a move up is, it counts. Content that shrinks moves it up too, but leaves it at the end.
    // A key's scroll starts slowly, so still being at the end is no reason to follow again.
    if (end - scrollTop < (wentDown ? NEAR_END_PX : AT_END_PX))
      this.following ||= wentDown || !end || end < this.#top - AT_END_PX;
    else if (scrollTop < this.#top) this.following = false;
    this.#top = scrollTop;
    if (!this.following && scrollTop < NEAR_TOP_PX) void this.#loadOlder();
  }

  /** A key's scroll begins a frame later, and text that arrives meanwhile would cancel it. */
  #key({ key, target }: KeyboardEvent): void {
    if (target === this.#scroller && this.#top > 0 && /^(Home|PageUp|ArrowUp)$/.test(key)) this.following = false;
  }

  /** After any change of size: stay at the end, or keep what is being read in place under an earlier page. */
  #settle(): void {
    const scroller = this.#scroller;
    const anchor = this.#anchor;
    if (!scroller.clientHeight) return;
    if (anchor?.element.isConnected && !this.following && anchor.element.offsetTop !== anchor.top) {
      scroller.scrollTop += anchor.element.offsetTop - anchor.top;
    }
    this.#track();
    if (this.following && this.messages.length > 0) scroller.scrollTop = scroller.scrollHeight;
    this.#top = scroller.scrollTop;
    const element = this.querySelector<HTMLElement>('foyer-message');
    this.#anchor = element ? { element, top: element.offsetTop } : undefined;
  }

  async #loadOlder(): Promise<void> {
    if (!this.hasOlder || this.#loading) return;
    this.#loading = true;
    await this.view.attempt((chat) => chat.loadOlder());
    this.#loading = false;
  }

  #follow(): void {
    this.following = true;
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
    this.#scroller.focus({ preventScroll: true });
  }

  #entry(message: Message, index: number): unknown {
    const { view, messages } = this;
    const previous = messages[index - 1];
    const last = index === messages.findLastIndex(({ status }) => status !== 'unsent');
    const offline = this.offline && message.status === 'sending';
    return guard([message, view, last, offline, previous?.id], () => {
      const silence = previous && Date.parse(message.createdAt) - Date.parse(previous.createdAt);
      const paused = silence === undefined ? !this.hasOlder : silence > PAUSE_MS;
      return html`${paused ? html`<time>${formatMoment(message.createdAt, view.locale)}</time>` : nothing}
        <foyer-message .view=${view} .message=${message} .last=${last} .offline=${offline}></foyer-message>`;
    });
  }

  protected override render(): TemplateResult {
    const { t } = this.view;
    const older = html`<button class="button small older" @click=${() => this.#loadOlder()}>${t('older')}</button>`;
    // The log is silent: the panel announces each finished reply once, and history never.
    return html`<div class="scroller" part="transcript" role="log" aria-live="off" aria-label=${t('messages')} tabindex="0"
        @scroll=${() => this.#track()} @keydown=${this.#key}>
        <div class="thread">
          ${this.hasOlder ? older : this.opening}
          ${repeat(
            this.messages,
            ({ id }) => id,
            (message, index) => this.#entry(message, index),
          )}
          ${this.ending}
        </div>
      </div>
      ${this.following || this.messages.length === 0 ? nothing : iconButton('down', t('latest'), () => this.#follow())}`;
  }
}
