import type { FilePart, InboxApi } from 'foyer-chat/admin';
import { html, nothing } from 'lit';
import { MAX_UPLOAD_BYTES } from '../../../shared/limits.js';
import { icon } from '../ui/icons.js';
import { iconButton } from '../ui/pieces.js';

export async function attach(inbox: InboxApi, conversationId: string, file: File): Promise<FilePart> {
  const { name, size } = file;
  if (size > MAX_UPLOAD_BYTES) throw new Error(`"${name}" is over the limit of ${MAX_UPLOAD_BYTES / 2 ** 20} MB.`);
  const address = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error(`"${name}" could not be read. Is it a folder?`));
    reader.readAsDataURL(file);
  });
  return inbox.attach(conversationId, { name, base64: address.split(';base64,')[1] ?? '' });
}

/** The files of a reply that has yet to be sent, and the names of those that are on their way. */
export function attachmentList(files: FilePart[], uploading: File[], remove: (file: FilePart) => void): unknown {
  if (files.length + uploading.length === 0) return nothing;
  return html`<ul class="row wrap attached" aria-label="Attachments">
    ${files.map(
      (file) =>
        html`<li class="row">${icon('file')}<bdi class="clip">${file.name}</bdi>${iconButton('close', `Remove ${file.name}`, () => remove(file))}</li>`,
    )}
    ${uploading.map(({ name }) => html`<li class="row muted">${icon('clock')}<bdi class="clip">${name}</bdi><small>Uploading…</small></li>`)}
  </ul>`;
}
