import type { ConversationDetail, FilePart } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { MAX_FILES_PER_MESSAGE, MAX_NOTE_CHARS } from '../../../shared/limits.js';
import { staffName } from '../shell/staff-name.js';
import { TenantView } from '../shell/tenant-view.js';
import { Kept } from '../ui/drafts.js';
import { segments, submitted, typed } from '../ui/fields.js';
import { button, iconButton } from '../ui/pieces.js';
import { failure } from '../ui/states.js';
import { attach, attachmentList } from './attachments.js';
import { isHeldByMe } from './me.js';
import { ReplyPicker } from './reply-picker.js';
import { useShortcuts } from './shortcuts.js';
import { TypingSignal } from './typing.js';

const MODES = [
  ['reply', 'Reply'],
  ['note', 'Note'],
] as const;
export type Mode = (typeof MODES)[number][0];

export interface Draft {
  /** Makes it harmless to send the same draft again. */
  id: string;
  text: string;
  files: FilePart[];
}

/** A reply and a note each have their own, so that words for colleagues never end up in the customer's box. */
const drafts = new Kept<Draft>('inbox');

/** The box for a reply or a private note. */
export class Composer extends TenantView {
  static override properties = {
    detail: { attribute: false },
    deliver: { attribute: false },
    invitation: { attribute: false },
    busy: { attribute: false },
    hint: { attribute: false },
  };
  declare detail: ConversationDetail;
  /** Resolves to whether it was stored. */
  declare deliver: (mode: Mode, draft: Draft) => Promise<boolean>;
  /** Stands in the reply's place for someone who has not taken over. */
  declare invitation: unknown;
  declare busy: boolean;
  declare hint: string;
  #mode: Mode = 'reply';
  #uploading: File[] = [];
  #problem: unknown;
  readonly #typing = new TypingSignal((options) => this.tenant.inbox.typing(this.detail.id, options));
  readonly #picker = new ReplyPicker(this, {
    read: () => this.tenant.savedReplies.list(),
    values: () => ({ customer: this.detail.user?.name, me: staffName() }),
    address: () => this.link(['inbox'], { page: 'replies' }),
  });

  constructor() {
    super();
    useShortcuts(this, {
      reply: () => this.enter('reply'),
      note: () => this.enter('note'),
      switch: () => this.enter(this.#mode === 'note' ? 'reply' : 'note'),
      saved: () => this.#offerReplies(),
      attach: () => this.#browse(),
    });
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (this.#draft('note').text && !this.#draft('reply').text) this.#mode = 'note';
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#typing.stopped();
  }

  async enter(mode: Mode): Promise<void> {
    this.#switchTo(mode);
    await this.updateComplete;
    this.querySelector<HTMLElement>('textarea, .invitation .button')?.focus();
  }

  get #maySend(): boolean {
    return this.#mode === 'note' || isHeldByMe(this.detail, this.workspace.principal);
  }

  #key(mode: Mode): string {
    return `${this.tenant.id}/${this.detail.id}/${mode}`;
  }

  #draft(mode = this.#mode): Draft {
    return drafts.get(this.#key(mode)) ?? { id: '', text: '', files: [] };
  }

  #write(mode: Mode, change: Partial<Draft>): void {
    // `randomUUID` needs HTTPS.
    const draft = { ...this.#draft(mode), ...change, id: `op-${crypto.getRandomValues(new Uint32Array(3)).join('-')}` };
    if (draft.text || draft.files.length > 0) drafts.set(this.#key(mode), draft);
    else drafts.delete(this.#key(mode));
    this.requestUpdate();
  }

  #switchTo(mode: Mode): void {
    this.#typing.stopped();
    this.#mode = mode;
    this.#picker.close();
  }

  #input(event: Event): void {
    const text = typed(event);
    this.#write(this.#mode, { text });
    if (event.target instanceof HTMLTextAreaElement) this.#picker.look(event.target);
    if (text && this.#maySend) this.#typing.typed(this.#mode === 'note');
    else this.#typing.stopped();
  }

  #keydown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    // A phone's keyboard has no Shift+Enter, so there Enter makes the new line.
    const sends = event.key === 'Enter' && !event.shiftKey && !matchMedia('(pointer: coarse)').matches;
    if (this.#picker.takes(event)) event.preventDefault();
    else if (sends) {
      event.preventDefault();
      void this.#send();
    }
  }

  #offerReplies(): void {
    const box = this.querySelector('textarea');
    if (!box) return;
    box.focus();
    const start = box.selectionStart;
    box.setRangeText(/\S$/.test(box.value.slice(0, start)) ? ' /' : '/', start, start, 'end');
    box.dispatchEvent(new Event('input'));
  }

  #browse(): void {
    this.querySelector<HTMLElement>('[type=file]')?.click();
  }

  async #attach(files: File[]): Promise<void> {
    this.#problem = undefined;
    if (this.#mode === 'note') this.#problem = new Error('A note cannot have files. Attach them to a reply.');
    else if (this.#draft().files.length + this.#uploading.length + files.length > MAX_FILES_PER_MESSAGE)
      this.#problem = new Error(`A reply can have ${MAX_FILES_PER_MESSAGE} files.`);
    this.requestUpdate();
    if (this.#problem) return;
    this.#uploading.push(...files);
    for (const file of files) {
      try {
        const part = await attach(this.tenant.inbox, this.detail.id, file);
        this.#write('reply', { files: [...this.#draft('reply').files, part] });
      } catch (error) {
        this.#problem = error;
      }
      this.#uploading = this.#uploading.filter((other) => other !== file);
      this.requestUpdate();
    }
  }

  #chosen({ target }: Event): void {
    if (!(target instanceof HTMLInputElement)) return;
    void this.#attach([...(target.files ?? [])]);
    target.value = '';
  }

  /** Word and Excel put a picture of the copied text beside it, so text wins a paste. */
  #dropped(event: Event, data: DataTransfer | null): void {
    if (!data?.files.length || (event.type === 'paste' && data.types.includes('text/plain'))) return;
    event.preventDefault();
    void this.#attach([...data.files]);
  }

  get #isReady(): boolean {
    const { text, files } = this.#draft();
    return this.#maySend && this.#uploading.length === 0 && (text.trim() !== '' || files.length > 0);
  }

  async #send(): Promise<void> {
    const mode = this.#mode;
    const draft = this.#draft();
    if (!this.#isReady) return;
    this.#problem = undefined;
    this.#typing.stopped();
    if (!(await this.deliver(mode, draft))) return;
    // What was added while it was on its way stays.
    const { text, files } = this.#draft(mode);
    this.#write(mode, {
      text: text.startsWith(draft.text) ? text.slice(draft.text.length) : text,
      files: files.filter((file) => !draft.files.includes(file)),
    });
  }

  #box(): TemplateResult {
    const { text, files } = this.#draft();
    const isNote = this.#mode === 'note';
    const { activeId } = this.#picker;
    const usual = isNote ? 'Only your team sees this, unless the customer’s data is exported.' : this.hint;
    return html`${this.#picker.render()}
      <div class="growing" data-text=${text}><textarea aria-label=${isNote ? 'Private note' : 'Your reply'} dir="auto" .value=${live(text)}
        placeholder=${isNote ? 'A note for your team…' : `Reply as ${staffName()}, or type / for a saved reply`}
        maxlength=${isNote ? MAX_NOTE_CHARS : nothing} aria-autocomplete="list"
        aria-controls=${activeId ? 'saved-replies' : nothing} aria-activedescendant=${activeId ?? nothing}
        @input=${this.#input} @keydown=${this.#keydown} @blur=${() => this.#picker.close()}
        @paste=${(event: ClipboardEvent) => this.#dropped(event, event.clipboardData)}></textarea></div>
      ${attachmentList(files, this.#uploading, (file) => this.#write('reply', { files: files.filter((other) => other !== file) }))}
      <div class="row composer-tools">
        ${isNote ? nothing : html`${iconButton('paperclip', 'Attach a file', () => this.#browse())}<input type="file" multiple hidden @change=${this.#chosen}>`}
        ${iconButton('book', 'Insert a saved reply', () => this.#offerReplies())}
        <small class="grow">${this.#maySend ? usual : 'Not sent. Take over to send it.'}</small>
        ${button(isNote ? 'Add note' : 'Send', 'submit', {
          look: 'primary small',
          icon: isNote ? 'lock' : 'send',
          busy: this.busy,
          disabled: !this.#isReady,
        })}</div>`;
  }

  /** Someone who has lost the conversation still sees what they were writing. */
  protected override render(): TemplateResult {
    const { text, files } = this.#draft();
    return html`${failure(this.#problem)}
      <form class="composer ${this.#mode}" @submit=${submitted(() => this.#send())}
        @dragover=${(event: DragEvent) => event.dataTransfer?.types.includes('Files') && event.preventDefault()}
        @drop=${(event: DragEvent) => this.#dropped(event, event.dataTransfer)}>
        ${segments('Write', MODES, this.#mode, (mode) => this.#switchTo(mode))}
        ${this.#maySend ? nothing : this.invitation}
        ${this.#maySend || text || files.length > 0 ? this.#box() : nothing}
      </form>`;
  }
}
