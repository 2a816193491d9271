import { html, type TemplateResult } from 'lit';
import type { FilePart } from '../../shared/messages.js';
import { formatBytes } from './format-bytes.js';
import { icon } from './icons.js';
import { LatePiece } from './late-piece.js';
import { save } from './save.js';
import { fileStyles } from './styles/files.js';

/** A file in a message. Its address is short-lived, so each download asks for a new one. */
export class Attachment extends LatePiece {
  protected readonly ownStyles = fileStyles;
  static override properties = { file: {}, thumbnail: { state: true } };
  declare file: FilePart;
  private thumbnail = '';

  protected override async firstUpdated(): Promise<void> {
    if (!this.file.mediaType.startsWith('image/')) return;
    this.thumbnail = await (await this.view.chat()).fileUrl(this.file.id).catch(() => '');
  }

  protected override render(): TemplateResult {
    const { file, view, thumbnail } = this;
    const download = (): unknown =>
      view.attempt(async (chat) => save(await chat.fileUrl(file.id), file.name, '_blank'));
    const hide = (): void => {
      this.thumbnail = '';
    };
    return html`<button class="file box ${file.mediaType.startsWith('image/') ? 'picture' : ''}" part="file" @click=${download}>
      <span class="tile">${thumbnail ? html`<img alt="" src=${thumbnail} @error=${hide} />` : icon('file')}</span>
      <span class="lines"><b dir="auto">${file.name}</b><small>${formatBytes(file.size, view.locale)}</small></span>
    </button>`;
  }
}
