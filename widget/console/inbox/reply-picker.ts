import type { SavedReply } from 'foyer-chat/admin';
import { html, nothing, type ReactiveControllerHost } from 'lit';

const SHOWN = 6;
const TRIGGER = /(?<=^|\s)\/([^\s/]*)$/;

interface PickerOptions {
  read(): Promise<SavedReply[]>;
  /** What each `{{name}}` stands for. One that is not known is left out, with the space before it. */
  values(): Record<'customer' | 'me', string | undefined>;
  /** Where saved replies are added. */
  address(): string;
}

/** Offers saved replies for a `/word` that is being typed, and puts the chosen one in its place. */
export class ReplyPicker {
  #replies: SavedReply[] | undefined;
  #typed: { box: HTMLTextAreaElement; word: string } | undefined;
  #index = 0;

  constructor(
    private readonly host: ReactiveControllerHost,
    private readonly options: PickerOptions,
  ) {}

  /** Those whose shortcut begins with the word come first. */
  get #matches(): SavedReply[] {
    const word = this.#typed?.word.toLowerCase();
    if (word === undefined || !this.#replies) return [];
    const named = this.#replies.filter(({ shortcut }) => shortcut.startsWith(word));
    const others = this.#replies.filter(({ shortcut, text }) => `${shortcut} ${text}`.toLowerCase().includes(word));
    return [...new Set([...named, ...others])].slice(0, SHOWN);
  }

  /** For the box's `aria-activedescendant`. */
  get activeId(): string | undefined {
    return this.#matches[this.#index] && `saved-reply-${this.#index}`;
  }

  look(box: HTMLTextAreaElement): void {
    const word = TRIGGER.exec(box.value.slice(0, box.selectionStart))?.[1];
    if (word !== undefined && !this.#typed) void this.#read();
    this.#typed = word === undefined ? undefined : { box, word };
    this.#index = 0;
  }

  close(): void {
    this.#typed = undefined;
    this.host.requestUpdate();
  }

  /** Whether the key was meant for the list. */
  takes({ key }: KeyboardEvent): boolean {
    const matches = this.#matches;
    const chosen = matches[this.#index];
    // A shortcut that is typed faster than the list loads must not go to the customer as it stands.
    if (!chosen) return key === 'Enter' && this.#typed !== undefined && (!this.#replies || !this.#typed.word);
    if (key === 'Enter' || key === 'Tab') this.#insert(chosen);
    else if (key === 'Escape') this.close();
    else if (key === 'ArrowDown' || key === 'ArrowUp')
      this.#index = (this.#index + (key === 'ArrowDown' ? 1 : matches.length - 1)) % matches.length;
    else return false;
    this.host.requestUpdate();
    return true;
  }

  render(): unknown {
    // The box keeps the focus, or the list would close before the click.
    const keepFocus = (event: Event): void => event.preventDefault();
    if (this.#typed?.word === '' && this.#replies?.length === 0)
      return html`<p class="reply-picker more" @mousedown=${keepFocus}>No saved replies yet. <a href=${this.options.address()}>Add one</a></p>`;
    const matches = this.#matches;
    if (matches.length === 0) return nothing;
    return html`<ul class="reply-picker" id="saved-replies" role="listbox" aria-label="Saved replies" @mousedown=${keepFocus}>${matches.map(
      (
        reply,
        index,
      ) => html`<li id="saved-reply-${index}" class="row" role="option" aria-selected=${index === this.#index}
        @click=${() => this.#insert(reply)}><b><bdi>/${reply.shortcut}</bdi></b><bdi class="grow clip muted">${this.#filled(reply)}</bdi></li>`,
    )}</ul>`;
  }

  async #read(): Promise<void> {
    this.#replies = await this.options.read().catch(() => this.#replies ?? []);
    this.host.requestUpdate();
  }

  #filled({ text }: SavedReply): string {
    const values = this.options.values();
    return text.replace(/( ?)\{\{\s*(customer|me)\s*\}\}/g, (_all, space: string, name: 'customer' | 'me') =>
      values[name] ? space + values[name] : '',
    );
  }

  #insert(reply: SavedReply): void {
    if (!this.#typed) return;
    const { box } = this.#typed;
    const end = box.selectionStart;
    box.setRangeText(this.#filled(reply), TRIGGER.exec(box.value.slice(0, end))?.index ?? end, end, 'end');
    box.dispatchEvent(new Event('input'));
    this.close();
  }
}
