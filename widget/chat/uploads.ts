import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import type { FoyerError } from '../../shared/errors.js';
import { MAX_FILES_PER_MESSAGE } from '../../shared/limits.js';
import type { FilePart } from '../../shared/messages.js';
import type { Session } from '../../shared/session.js';
import { formatBytes } from './format-bytes.js';
import { icon, iconButton } from './icons.js';
import { LatePiece } from './late-piece.js';
import { waits } from './parts.js';
import { fileStyles } from './styles/files.js';

interface Upload {
  name: string;
  /** A file belongs to the conversation that it was uploaded to. Empty until that has loaded. */
  conversation: string;
}

/** The composer's files, whether picked, pasted or dropped. It reports each change as a `files` event. */
export class Uploads extends LatePiece {
  protected readonly ownStyles = fileStyles;
  static override properties = { session: {}, conversation: {}, files: {}, dropping: { state: true } };
  session: Session | undefined;
  conversation = '';
  /** Those that the server has. */
  files: FilePart[] = [];
  private dropping = false;
  #uploads: Upload[] = [];
  #life = new AbortController();

  /** A file of this conversation is on its way. */
  get busy(): boolean {
    return this.#here.length > 0;
  }

  get #here(): Upload[] {
    return this.#uploads.filter(({ conversation }) => !conversation || conversation === this.conversation);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#life = new AbortController();
    this.closest('form')?.addEventListener('paste', (event) => this.#paste(event), this.#life);
    const body = this.closest<HTMLElement>('.body');
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      body?.addEventListener(type, (event) => this.#drag(event), this.#life);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#life.abort();
  }

  #attach(files: Iterable<File>): void {
    const { t, warn, locale } = this.view;
    const maxBytes = this.session?.attachments?.maxBytes;
    if (!maxBytes) return;
    for (const file of files) {
      const isFull = this.files.length + this.#here.length >= MAX_FILES_PER_MESSAGE;
      if (isFull) warn(t('tooManyFiles', { max: MAX_FILES_PER_MESSAGE }));
      else if (file.size > maxBytes) warn(t('fileTooLarge', { name: file.name, max: formatBytes(maxBytes, locale) }));
      else void this.#upload(file);
    }
  }

  async #upload(file: File): Promise<void> {
    const { t, warn } = this.view;
    const upload: Upload = { name: file.name, conversation: this.conversation };
    this.#uploads.push(upload);
    this.view.desk()?.uploads.set(file.name, true);
    this.#report();
    try {
      const part = await (await this.view.chat()).upload(file, file.name);
      const [desk, conversation] = [this.view.desk(), upload.conversation || this.conversation];
      if (this.#uploads.includes(upload)) desk?.keepFiles(conversation, [...desk.filesIn(conversation), part]);
    } catch (error) {
      const unreadable = /^invalid_(document|request)$/.test((error as FoyerError).code);
      if (this.isConnected) warn(t(unreadable ? 'fileUnreadable' : 'fileFailed', { name: file.name }));
    }
    this.#end(upload);
  }

  #end(upload: Upload): void {
    this.view.desk()?.uploads.delete(upload.name);
    this.#uploads = this.#uploads.filter((other) => other !== upload);
    this.#report();
  }

  #remove(file: FilePart): void {
    const others = this.files.filter(({ id }) => id !== file.id);
    this.view.desk()?.keepFiles(this.conversation, others);
    this.#report();
  }

  #report(): void {
    this.dispatchEvent(new Event('files'));
  }

  #paste(event: ClipboardEvent): void {
    const data = event.clipboardData;
    // Office programs put a picture of the copied text beside the text.
    if (!this.session?.attachments || !data?.files.length || data.types.includes('text/rtf')) return;
    event.preventDefault();
    this.#attach(data.files);
  }

  #drag(event: DragEvent): void {
    if (!this.session?.attachments || !event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    event.stopPropagation();
    this.dropping = event.type === 'dragover';
    if (event.type === 'drop') this.#attach(event.dataTransfer.files);
  }

  #pick({ target }: { target: HTMLInputElement }): void {
    this.#attach([...(target.files ?? [])]);
    target.value = '';
  }

  /** Says which files an earlier page did not get to upload. */
  protected override updated(changed: PropertyValues): void {
    if (!changed.has('session') || this.#uploads.length > 0) return;
    const { t, warn, desk } = this.view;
    const uploads = desk()?.uploads;
    const lost = uploads?.names() ?? [];
    for (const name of lost) uploads?.delete(name);
    if (lost.length > 0) warn(t('fileFailed', { name: lost.join(', ') }));
  }

  protected override render(): TemplateResult {
    const { t } = this.view;
    const chip = (state: 'file' | 'spinner', name: string, remove: () => void): TemplateResult =>
      html`<li>${icon(state)}<bdi>${name}</bdi>${iconButton('close', t('remove', { name }), remove)}</li>`;
    const chips = [
      ...this.files.map((file) => chip('file', file.name, () => this.#remove(file))),
      ...this.#here.map((upload) => chip('spinner', upload.name, () => this.#end(upload))),
    ];
    return html`${chips.length > 0 ? html`<ul class="uploads">${chips}</ul>` : nothing}
      ${this.busy ? waits(this.view) : nothing}
      ${
        this.session?.attachments
          ? html`${iconButton('clip', t('attach'), () => this.querySelector('input')?.click())}
              <input type="file" multiple hidden accept="image/*,text/*,.pdf,.docx,.xlsx,.md,.csv,.json" @change=${this.#pick} />`
          : nothing
      }
      ${this.dropping ? html`<div class="drop">${icon('clip')}${t('drop')}</div>` : nothing}`;
  }
}
