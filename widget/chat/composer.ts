import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import type { FoyerError } from '../../shared/errors.js';
import { MAX_FILES_PER_MESSAGE } from '../../shared/limits.js';
import type { FilePart } from '../../shared/messages.js';
import type { Session } from '../../shared/session.js';
import { formatBytes } from './formats.js';
import { icon, iconButton } from './icons.js';
import { waits } from './parts.js';
import { onSubmit, Piece } from './view.js';

/** Safari ends a composition before the Enter that ended it, and marks that key only with this code. */
const IME_KEY_CODE = 229;

/** An on-screen keyboard has no Shift+Enter, so there Enter makes a new line. */
const onTouchScreen = (): boolean => matchMedia('(pointer: coarse)').matches;

interface Upload {
  name: string;
  /** A file belongs to the conversation that it was uploaded to. Empty until that has loaded. */
  conversation: string;
  /** Set once the server has the file. */
  part?: FilePart;
}

/** Where the customer writes. It reports each edit as a `draft` event, and is given the text back. */
export class Composer extends Piece {
  static override properties = {
    draft: {},
    fileCount: {},
    session: {},
    busy: {},
    cardWaiting: {},
    conversation: {},
    uploading: { state: true },
  };
  draft = '';
  /** Of the files on the desk, which others may add to. */
  fileCount = 0;
  session: Session | undefined;
  busy = false;
  cardWaiting = false;
  conversation = '';
  /** On their way. Once the server has a file, it waits on the customer's desk. */
  private uploading: Upload[] = [];

  get #attached(): Upload[] {
    const { conversation } = this;
    const kept = this.view.desk()?.filesIn(conversation) ?? [];
    return [
      ...kept.map((part) => ({ name: part.name, conversation, part })),
      ...this.uploading.filter((upload) => !upload.conversation || upload.conversation === conversation),
    ];
  }

  get #tooLong(): boolean {
    return this.draft.length > (this.session?.maxMessageChars ?? Number.POSITIVE_INFINITY);
  }

  get #hasContent(): boolean {
    return this.draft.trim() !== '' || this.#attached.length > 0;
  }

  get #sendable(): boolean {
    return this.#hasContent && !this.#tooLong && this.#attached.every(({ part }) => part);
  }

  attach(files: Iterable<File>): void {
    const { t, warn, locale } = this.view;
    const maxBytes = this.session?.attachments?.maxBytes;
    if (!maxBytes) return;
    for (const file of files) {
      if (this.#attached.length >= MAX_FILES_PER_MESSAGE) warn(t('tooManyFiles', { max: MAX_FILES_PER_MESSAGE }));
      else if (file.size > maxBytes) warn(t('fileTooLarge', { name: file.name, max: formatBytes(maxBytes, locale) }));
      else void this.#upload(file);
    }
  }

  async #upload(file: File): Promise<void> {
    const { t, warn } = this.view;
    const upload: Upload = { name: file.name, conversation: this.conversation };
    this.uploading = [...this.uploading, upload];
    this.view.desk()?.uploads.set(file.name, true);
    try {
      const part = await (await this.view.chat()).upload(file, file.name);
      const [desk, conversation] = [this.view.desk(), upload.conversation || this.conversation];
      if (this.uploading.includes(upload)) desk?.keepFiles(conversation, [...desk.filesIn(conversation), part]);
      this.#remove(upload);
    } catch (error) {
      this.#remove(upload);
      const unreadable = /^invalid_(document|request)$/.test((error as FoyerError).code);
      if (this.isConnected) warn(t(unreadable ? 'fileUnreadable' : 'fileFailed', { name: file.name }));
    }
  }

  #remove(upload: Upload): void {
    const { conversation, part } = upload;
    const desk = this.view.desk();
    desk?.uploads.delete(upload.name);
    if (part)
      desk?.keepFiles(
        conversation,
        desk.filesIn(conversation).filter(({ id }) => id !== part.id),
      );
    this.uploading = this.uploading.filter((other) => other !== upload);
  }

  #edit(draft: string): void {
    this.draft = draft;
    this.dispatchEvent(new CustomEvent('draft', { detail: draft }));
  }

  #send(): void {
    if (!this.#sendable) return;
    const text = this.draft.trim();
    const files = this.#attached.flatMap(({ part }) => part ?? []);
    for (const upload of this.#attached) this.#remove(upload);
    this.#edit('');
    this.view.send(text, files);
    void this.focusOn('textarea');
  }

  #key(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing || event.keyCode === IME_KEY_CODE) return;
    if (onTouchScreen() && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.#send();
  }

  #paste(event: ClipboardEvent): void {
    const data = event.clipboardData;
    // Office programs put a picture of the copied text beside the text.
    if (!this.session?.attachments || !data?.files.length || data.types.includes('text/rtf')) return;
    event.preventDefault();
    this.attach(data.files);
  }

  #pick({ target }: { target: HTMLInputElement }): void {
    this.attach([...(target.files ?? [])]);
    target.value = '';
  }

  #chip(upload: Upload): TemplateResult {
    return html`<li>
      ${icon(upload.part ? 'file' : 'spinner')}<bdi>${upload.name}</bdi>
      ${iconButton('close', this.view.t('remove', { name: upload.name }), () => this.#remove(upload))}
    </li>`;
  }

  /** Says which files an earlier page did not get to upload. */
  #reportLost(): void {
    const { t, warn, desk } = this.view;
    const uploads = desk()?.uploads;
    const lost = this.uploading.length > 0 ? [] : (uploads?.names() ?? []);
    for (const name of lost) uploads?.delete(name);
    if (lost.length > 0) warn(t('fileFailed', { name: lost.join(', ') }));
  }

  /** The draft is compared with what the box holds now, which typing changes between two renders. */
  protected override updated(changed: PropertyValues): void {
    if (changed.has('session')) this.#reportLost();
    const box = this.querySelector('textarea');
    if (box && box.value !== this.draft) box.value = this.draft;
  }

  protected override render(): TemplateResult {
    const { t, attempt } = this.view;
    const { draft, session } = this;
    const uploads = this.#attached;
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
        ${uploads.length > 0 ? html`<ul class="uploads">${uploads.map((upload) => this.#chip(upload))}</ul>` : nothing}
        ${uploads.some(({ part }) => !part) ? waits(this.view) : nothing}
        ${
          session?.attachments
            ? html`${iconButton('clip', t('attach'), () => this.querySelector('input')?.click())}
                <input type="file" multiple hidden accept="image/*,text/*,.pdf,.docx,.xlsx,.md,.csv,.json" @change=${this.#pick} />`
            : nothing
        }
        <div class="grow" data-text=${draft}>
          <textarea part="input" rows="1" dir=${draft ? 'auto' : nothing} enterkeyhint=${onTouchScreen() ? 'enter' : 'send'} aria-label=${t('message')}
            aria-describedby="hint" aria-invalid=${tooLong} placeholder=${t('placeholder')}
            @input=${({ target }: { target: HTMLTextAreaElement }) => this.#edit(target.value)}
            @keydown=${this.#key} @paste=${this.#paste}></textarea>
        </div>
        <button type="button" class="send" part="send" title=${label} aria-label=${label}
          aria-disabled=${!stops && !this.#sendable} @mousedown=${keepKeyboard} @click=${press}>${icon(stops ? 'stop' : 'up')}</button>
      </form>`;
  }
}
