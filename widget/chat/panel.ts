import { html, nothing, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { fieldForWords } from '../../shared/cards.js';
import { cardsOf } from '../../shared/messages.js';
import type { Chat } from '../client/chat.js';
import { Backfill } from './backfill.js';
import type { Composer } from './composer.js';
import { handoffText } from './handoff.js';
import { icon, iconButton } from './icons.js';
import { explain } from './language.js';
import type { MenuItem } from './menu.js';
import { staffTyping, typing } from './message.js';
import { blank, skeleton, waits } from './parts.js';
import { rehearse } from './rehearsal.js';
import { Piece } from './view.js';
import { avatar, welcome } from './welcome.js';

type Page = 'chat' | 'conversations' | 'agents';

/** What the panel shows beside the chat itself, and what it can ask of the element around it. */
export interface Frame {
  avatar?: string;
  greeting?: string;
  starters: string[];
  draft: string;
  warning: string;
  /** There can be no earlier conversation, so the greeting need not wait for the server. */
  isNewcomer: boolean;
  /** Replies in other conversations. */
  unread: number;
  /** Something that the customer asked for is still to be done. */
  waiting: boolean;
  /** The window's own buttons, which an inline chat does not have. */
  controls: unknown;
  saveDraft(draft: string): void;
  reconnect(): void;
}

/** The header and the page under it. It is given a new `frame` whenever the chat has changed. */
export class Panel extends Piece {
  static override properties = {
    chat: {},
    frame: {},
    page: { state: true },
    pages: { state: true },
    hasApps: { state: true },
  };
  chat: Chat | undefined;
  declare frame: Frame;
  private page: Page = 'chat';
  private pages: 'loading' | 'loaded' | 'failed' = 'loading';
  private hasApps = false;
  /** Changes with the conversation, so that its scroll position stays behind. */
  #visit = 0;
  #conversationId = '';
  readonly #backfill = new Backfill(() => this.requestUpdate());

  /**
   * On a touch screen the composer is left alone, since its keyboard would cover what there is to read. A customer who was
   * typing already goes on, with the caret this far `fromEnd` of the text.
   */
  async show(page: Page, focus = true, fromEnd?: number): Promise<void> {
    this.page = page;
    if (page !== 'chat') void this.#loadPages();
    if (!focus) return;
    await this.updateComplete;
    const composer = this.querySelector<Composer>('foyer-composer');
    await composer?.updateComplete;
    const box = composer?.querySelector('textarea');
    if (box && fromEnd) box.selectionEnd -= fromEnd;
    const typed = fromEnd !== undefined || matchMedia('(hover: hover)').matches ? 'textarea' : '.scroller';
    await this.focusOn(page === 'chat' && box ? typed : '.header button');
  }

  /** A browser may remember a failed import, so the server must answer first. A connection can look alive long after it has died. */
  async #extras(): Promise<typeof import('./extras.js')> {
    if (!customElements.get('foyer-agents')) await (await this.view.chat()).agents();
    return import('./extras.js');
  }

  async #loadPages(): Promise<void> {
    if (this.pages === 'loaded') return;
    this.pages = 'loading';
    try {
      await this.#extras();
      this.pages = 'loaded';
    } catch {
      this.pages = 'failed';
    }
  }

  protected override willUpdate(): void {
    const id = this.chat?.conversationId ?? '';
    if (this.#conversationId && id !== this.#conversationId) this.#visit++;
    this.#conversationId = id;
    if (this.chat?.session?.handoff || this.chat?.handoff) import('./handoff-notice.js').catch(() => {});
    this.classList.toggle('offline', this.chat?.connection === 'offline');
  }

  protected override firstUpdated(): void {
    void rehearse(this);
  }

  /** These buttons go away once pressed, which would drop the focus onto the page. */
  #keepFocus({ target }: Event): void {
    if ((target as Element).closest('.starters, .chip, .note button, .state button')) void this.show(this.page);
  }

  #menu(): MenuItem[] {
    const { chat, view } = this;
    const { t, attempt } = view;
    const start = (): void => {
      view.open();
      void this.show('chat');
    };
    const items: MenuItem[] = [
      ['plus', t('newConversation'), start],
      ['history', t('conversations'), () => this.show('conversations')],
    ];
    if (chat?.messages.length)
      items.push([
        'download',
        t('download'),
        () => attempt(async (chat) => (await this.#extras()).downloadTranscript(chat, view)),
      ]);
    if (chat?.session?.handoff && (chat.handoff?.status ?? 'missed') === 'missed') {
      items.push(['person', t('askPerson'), () => attempt((chat) => chat.requestHandoff())]);
    }
    if (this.hasApps) items.push(['apps', t('agents'), () => this.show('agents')]);
    return items;
  }

  /** Most customers have no apps, and are not offered an empty page of them. */
  async #countApps(): Promise<void> {
    this.hasApps = !!(await this.chat?.agents().catch(() => {}))?.length;
  }

  #header(): TemplateResult {
    const { chat, view, frame, page } = this;
    const { t } = view;
    const handoff = chat?.handoff;
    const subtitle = handoff?.status === 'active' ? handoffText(handoff, view) : t('subtitle');
    return html`<div class="header" part="header">
      ${
        page === 'chat'
          ? html`${avatar(frame.avatar)}
              <div class="lines"><h2 part="title"><bdi>${view.name}</bdi></h2><small ?hidden=${subtitle === view.name}>${subtitle}</small></div>
              ${chat?.connection === 'closed' ? nothing : html`<foyer-menu .view=${view} .items=${this.#menu()} .unread=${frame.unread} @opened=${this.#countApps}></foyer-menu>`}`
          : html`${iconButton('back', t('back'), () => this.show('chat'))}<h2 class="lines" part="title">${t(page)}</h2>`
      }
      ${frame.controls}
    </div>`;
  }

  #refusal(): TemplateResult {
    const { t } = this.view;
    const code = this.chat?.error?.code;
    const theirs = code === 'sign_in_required' || code === 'token_expired';
    const retry = html`<button class="button" @click=${this.frame.reconnect}>${t('retry')}</button>`;
    return blank(theirs ? 'lock' : 'alert', theirs ? explain(t, code) : t('unavailable'), retry);
  }

  #conversation(): TemplateResult {
    const { chat, view, frame } = this;
    const messages = this.#backfill.take(chat?.messages ?? []);
    const handoff = chat?.handoff;
    const place = chat?.place?.conversationId ?? '';
    const offline = chat?.connection === 'offline';
    const withPerson = handoff !== undefined && handoff.status !== 'missed';
    const busy = !!chat?.busy && !offline && !withPerson;
    const awaited = busy && messages.at(-1)?.role === 'user' && !messages.some(({ status }) => status === 'working');
    const empty = messages.length === 0 && !handoff;
    // An empty conversation needs no server to be drawn, and offline a customer with no known conversation begins one.
    const loading = !chat?.conversationId && !chat?.place?.fresh && (!!place || !(offline || frame.isNewcomer));
    const opening = loading && (empty || offline) ? skeleton(view) : empty ? welcome(frame, view) : nothing;
    const ending = html`${chat?.staffTyping ? staffTyping(chat.staffTyping, view) : awaited ? typing(view) : nothing}${handoff ? html`<foyer-handoff data-text=${handoff.status === 'active' ? '' : handoffText(handoff, view)} .view=${view} .handoff=${handoff}></foyer-handoff>` : nothing}`;
    const cardWaiting = messages
      .slice(-3)
      .some((message) =>
        cardsOf(message).some(
          (card) => card.status === 'pending' && !/approval|page/.test(card.kind) && !fieldForWords(card),
        ),
      );
    return html`${keyed(
      this.#visit,
      html`<foyer-transcript class=${empty ? 'empty' : withPerson ? 'handed' : ''} .view=${view} .messages=${messages} .hasOlder=${chat?.hasOlder}
          .offline=${offline} .opening=${opening} .ending=${ending}></foyer-transcript>`,
    )}
      ${this.page === 'chat' ? this.#warning() : nothing}
      <foyer-composer .view=${view} .draft=${frame.draft} .session=${chat?.session} .busy=${busy} .cardWaiting=${cardWaiting}
        .conversation=${place} .fileCount=${view.desk()?.filesIn(place).length} @draft=${({ detail }: CustomEvent<string>) => frame.saveDraft(detail)}></foyer-composer>`;
  }

  #warning(): unknown {
    const { t, warn } = this.view;
    const { warning, waiting } = this.frame;
    if (!warning) return waiting ? waits(this.view) : nothing;
    return html`<div class="note danger toast" role="alert">
      ${icon('alert')}<p>${warning}</p>${iconButton('close', t('dismiss'), () => warn(''))}
    </div>`;
  }

  #page(): TemplateResult {
    const { chat, view, page } = this;
    if (chat?.connection === 'closed') return this.#refusal();
    if (this.pages === 'loading') return html`<div class="page">${skeleton(view)}</div>`;
    if (this.pages === 'failed') {
      const retry = html`<button class="button small" @click=${() => this.show(page)}>${view.t('retry')}</button>`;
      return blank('alert', view.t('error.internal'), retry);
    }
    if (page === 'agents') return html`<foyer-agents .view=${view}></foyer-agents>${this.#warning()}`;
    return html`<foyer-conversations .view=${view} .current=${chat?.conversationId} @leave=${() => this.show('chat')}>
      </foyer-conversations>${this.#warning()}`;
  }

  protected override render(): TemplateResult {
    const offline = this.chat?.connection === 'offline';
    const away = this.page !== 'chat' || this.chat?.connection === 'closed';
    // Under another page the conversation is only hidden, so attachments and half-filled cards are there on return.
    return html`${this.#header()}
      <div role="status">
        ${offline ? html`<p class="banner warning" part="notice">${icon('spinner')}${this.view.t('reconnecting')}</p>` : nothing}
      </div>
      ${away ? html`<div class="body" @click=${this.#keepFocus}>${this.#page()}</div>` : nothing}
      <div class="body" ?hidden=${away} @click=${this.#keepFocus}>${this.chat?.connection === 'closed' ? nothing : this.#conversation()}</div>`;
  }
}
