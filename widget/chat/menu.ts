import { html, nothing, type TemplateResult } from 'lit';
import { type IconName, icon } from './icons.js';
import { Piece } from './view.js';

export type MenuItem = [icon: IconName, label: string, act: () => unknown];

/** The header's menu button, with the usual keys: arrows, Home, End and Escape. It sends `opened`. */
export class Menu extends Piece {
  static override properties = { items: {}, unread: {}, open: { state: true } };
  items: MenuItem[] = [];
  /** Replies in other conversations, which the item for those shows. */
  unread = 0;
  private open = false;

  #show(open: boolean): void {
    this.open = open;
    if (open) this.dispatchEvent(new Event('opened'));
    if (open) void this.focusOn('[role=menuitem]');
    else this.querySelector('button')?.focus();
  }

  #key(event: KeyboardEvent): void {
    const items = [...this.querySelectorAll<HTMLElement>('[role=menuitem]')];
    const at = items.indexOf(event.target as HTMLElement);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (to !== undefined) items.at(to % items.length)?.focus();
    else if (event.key === 'Escape') this.#show(false);
    else return;
    event.preventDefault();
  }

  #blur({ relatedTarget }: FocusEvent): void {
    if (!this.contains(relatedTarget as Node | null)) this.open = false;
  }

  #count(): unknown {
    const count = this.unread;
    return count
      ? html`<span class="unread" role="img" aria-label=${this.view.t('unread', { count })}>${count}</span>`
      : nothing;
  }

  #item([name, label, act]: MenuItem): TemplateResult {
    const choose = (): void => {
      this.#show(false);
      act();
    };
    return html`<button role="menuitem" tabindex="-1" @click=${choose}>${icon(name)}${label}${name === 'history' ? this.#count() : nothing}</button>`;
  }

  protected override render(): TemplateResult {
    const label = this.view.t('menu');
    // Safari does not focus a clicked button, so without this a press would close the menu before its click.
    const holdFocus = (event: Event): unknown => this.open && event.preventDefault();
    return html`<button class="tool" title=${label} aria-label=${label} aria-haspopup="menu" aria-expanded=${this.open}
        @mousedown=${holdFocus} @click=${() => this.#show(!this.open)}>${icon('more')}${this.#count()}</button>
      ${
        this.open
          ? html`<div class="menu" part="menu" role="menu" aria-label=${label} @keydown=${this.#key}
              @mousedown=${holdFocus} @focusout=${this.#blur}>${this.items.map((item) => this.#item(item))}</div>`
          : nothing
      }`;
  }
}
