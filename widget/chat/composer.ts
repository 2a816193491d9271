import { html, nothing, type TemplateResult } from 'lit';
import type { FilePart } from '../../shared/messages.js';
import type { Session } from '../../shared/session.js';
import { icon } from './icons.js';
import { onTouchScreen, sends } from './keys.js';
import type { Uploads } from './uploads.js';
import { onSubmit, Piece } from './view.js';

/** Where the customer writes. It reports each edit as a `draft` event, and is given the text back. */
export class Composer extends Piece {
  static override properties = {
    draft: {},
    fileCount: {},
    session: {},
    busy: {},
    cardWaiting: {},
    conversation: {},
  };
  draft = '';
  /** Of the files on the desk, which others may add to. */
  fileCount = 0;
  session: Session | undefined;
  busy = false;
  cardWaiting = false;
  conversation = '';

  /** Those that the server has. They wait on the customer's desk. */
  get #files(): FilePart[] {
    return this.view.desk()?.filesIn(this.conversation) ?? [];
  }

  get #uploading(): boolean {
    return !!this.querySelector<Uploads>('foyer-uploads')?.busy;
  }

  get #tooLong(): boolean {
    return this.draft.length > (this.session?.maxMessageChars ?? Number.POSITIVE_INFINITY);
  }

  get #hasContent(): boolean {
    return this.draft.trim() !== '' || this.#files.length > 0 || this.#uploading;
  }

  get #sendable(): boolean {
    return this.#hasContent && !this.#tooLong && !this.#uploading;
  }

  #edit(draft: string): void {
    this.draft = draft;
    this.dispatchEvent(new CustomEvent('draft', { detail: draft }));
  }

  #send(): void {
    if (!this.#sendable) return;
    const text = this.draft.trim();
    const files = this.#files;
    this.view.desk()?.keepFiles(this.conversation, []);
    this.requestUpdate();
    this.#edit('');
    this.view.send(text, files);
    void this.focusOn('textarea');
  }

  #key(event: KeyboardEvent): void {
    if (!sends(event)) return;
    event.preventDefault();
    this.#send();
  }

  /** The draft is compared with what the box holds now, which typing changes between two renders. */
  protected override updated(): void {
    const box = this.querySelector('textarea');
    if (box && box.value !== this.draft) box.value = this.draft;
  }

  protected override render(): TemplateResult {
    const { t, attempt } = this.view;
    const { draft, session } = this;
    const files = this.#files;
    const hasFiles = session?.attachments || files.length > 0;
    if (hasFiles) import('./files.js').catch(() => {});
    const tooLong = this.#tooLong;
    const hint = tooLong
      ? t('tooLong', { max: session?.maxMessageChars ?? 0 })
      : this.cardWaiting
        ? t('cardWaiting')
        : '';
    const stops = this.busy && !this.#hasContent;
    const label = t(stops ? 'stop' : 'send');
    // The second click of a double click on Send would land on Stop.
    const press = (event: MouseEvent): unknown =>
      stops ? event.detail < 2 && attempt((chat) => chat.stop()) : this.#send();
    // A phone's keyboard would close and open again if the button took the focus.
    const keepKeyboard = (event: Event): void => event.preventDefault();
    return html`<p id="hint" class="hint ${tooLong ? 'problem' : ''}">${hint}</p>
      <form class="composer" part="composer" @submit=${onSubmit(() => this.#send())}>
        ${hasFiles ? html`<foyer-uploads .view=${this.view} .session=${session} .conversation=${this.conversation} .files=${files} @files=${() => this.requestUpdate()}></foyer-uploads>` : nothing}
        <div class="grow" data-text=${draft}>
          <textarea part="input" rows="1" dir=${draft ? 'auto' : nothing} enterkeyhint=${onTouchScreen() ? 'enter' : 'send'} aria-label=${t('message')}
            aria-describedby="hint" aria-invalid=${tooLong} placeholder=${t('placeholder')}
            @input=${({ target }: { target: HTMLTextAreaElement }) => this.#edit(target.value)}
            @keydown=${this.#key}></textarea>
        </div>
        <button type="button" class="send" part="send" title=${label} aria-label=${label}
          aria-disabled=${!stops && !this.#sendable} @mousedown=${keepKeyboard} @click=${press}>${icon(stops ? 'stop' : 'up')}</button>
      </form>`;
  }
}
