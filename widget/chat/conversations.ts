import { html, nothing, type TemplateResult } from 'lit';
import type { ListedConversation } from '../../shared/events.js';
import { formatMoment } from './formats.js';
import { icon, iconButton } from './icons.js';
import { LatePiece } from './late-piece.js';
import { blank, skeleton } from './parts.js';
import { pageStyles } from './styles/pages.js';

/** The customer's conversations. It sends `leave` once one has been chosen. */
export class Conversations extends LatePiece {
  protected readonly ownStyles = pageStyles;
  static override properties = {
    current: {},
    items: { state: true },
    failed: { state: true },
    doomed: { state: true },
  };
  current = '';
  private items: ListedConversation[] | undefined;
  private failed = false;
  /** The one whose deletion is being asked about. */
  private doomed = '';
  #next: string | undefined;

  protected override firstUpdated(): void {
    void this.#load();
  }

  async #load(): Promise<void> {
    const known = this.items ?? [];
    try {
      const page = await (await this.view.chat()).conversations(this.#next);
      this.#next = page.next;
      this.items = [...known, ...page.conversations];
      this.failed = false;
    } catch {
      this.failed = true;
    }
  }

  #open(id?: string): void {
    if (id !== this.current) this.view.open(id);
    this.dispatchEvent(new Event('leave'));
  }

  #ask(id: string): void {
    this.doomed = id;
    void this.focusOn(id ? '.doomed .button' : '.entry');
  }

  async #delete(id: string): Promise<void> {
    if (!(await this.view.erase(id))) return;
    this.items = this.items?.filter((item) => item.id !== id);
    await this.focusOn('.primary');
  }

  #row({ id, title, updatedAt, unread }: ListedConversation): TemplateResult {
    const { t, locale } = this.view;
    const name = title || t('newConversation');
    if (id === this.doomed) {
      return html`<li class="doomed">
        <span class="lines"><b>${t('deleteQuestion')}</b><small dir="auto">${name}</small></span>
        <button class="button small" @click=${() => this.#ask('')}>${t('cancel')}</button>
        <button class="button small destructive" @click=${() => this.#delete(id)}>${t('delete')}</button>
      </li>`;
    }
    return html`<li>
      <button class="entry" aria-current=${id === this.current} @click=${() => this.#open(id)}>
        <span class="tile">${icon('chat')}</span>
        <span class="lines"><b><bdi>${name}</bdi></b><small>${formatMoment(updatedAt, locale)}</small></span>
        ${unread ? html`<span class="unread" role="img" aria-label=${t('unread', { count: unread })}>${unread}</span>` : nothing}
      </button>
      ${iconButton('trash', t('deleteNamed', { name }), () => this.#ask(id))}
    </li>`;
  }

  #list(): TemplateResult {
    const { t } = this.view;
    const again = (label: string): TemplateResult =>
      html`<button class="button small older" @click=${() => this.#load()}>${label}</button>`;
    if (this.failed) return blank('alert', t('error.internal'), again(t('retry')));
    if (!this.items) return skeleton(this.view);
    if (this.items.length === 0) return blank('chat', t('noConversations'), html`<p>${t('noConversationsHint')}</p>`);
    return html`<ul class="entries">${this.items.map((item) => this.#row(item))}</ul>
      ${this.#next ? again(t('showMore')) : nothing}`;
  }

  protected override render(): TemplateResult {
    return html`<div class="page">${this.#list()}</div>
      <button class="button primary" part="button primary" @click=${() => this.#open()}>
        ${icon('plus')}${this.view.t('newConversation')}</button>`;
  }
}
