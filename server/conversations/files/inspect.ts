import { FoyerError } from '../../../shared/errors.js';
import type { ReaderPool } from '../../knowledge/reading/reader-pool.js';
import { MEDIA_TYPES } from '../../knowledge/reading/reading.js';

/** The kinds that every provider's models take. SVG can carry scripts, and counts as text. */
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const SIGNATURE_BYTES = 4100;
const MAX_NAME_CHARS = 200;

export interface Inspection {
  mediaType: string;
  /** Absent for an image. */
  text?: string;
}

async function imageTypeOf(bytes: Buffer): Promise<string | undefined> {
  const { fileTypeFromBuffer } = await import('file-type');
  // Only the signatures of images are looked into here: an archive's would have it unpacked in the server's process.
  const mayBeImage = /^(.PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP)/s.test(bytes.toString('latin1', 0, 12));
  const type = mayBeImage ? await fileTypeFromBuffer(bytes.subarray(0, SIGNATURE_BYTES)).catch(() => {}) : undefined;
  const mediaType = type?.mime.replace('apng', 'png');
  return IMAGE_TYPES.find((known) => known === mediaType);
}

/** For a file that is passed on unread. Only an image or a PDF gets a type of its own, so none opens as a page. */
export async function passingTypeOf(bytes: Buffer): Promise<string> {
  if (bytes.toString('latin1', 0, 5) === '%PDF-') return 'application/pdf';
  return (await imageTypeOf(bytes)) ?? 'application/octet-stream';
}

/** Judges an upload by its content alone. */
export async function inspect(bytes: Buffer, name: string, readers: ReaderPool): Promise<Inspection> {
  const mediaType = await imageTypeOf(bytes);
  if (mediaType) return { mediaType };

  const refusal = (cause: string): FoyerError =>
    new FoyerError('invalid_document', `"${name}" cannot be attached. ${cause}`);
  const {
    format,
    text,
    blank,
    warnings = [],
  } = await readers.read({ bytes, name }).catch((error: unknown) => {
    throw error instanceof FoyerError && error.code === 'invalid_document' ? refusal(error.message) : error;
  });
  if (!MEDIA_TYPES[format] && /\.(pdf|docx|xlsx|png|jpe?g|gif|webp)$/i.test(name)) {
    throw refusal('It is text, not what its name says.');
  }
  if (blank) throw refusal(format === 'pdf' ? 'It is scanned and has no text. Attach a picture of the page.' : blank);
  // First, so that the model sees them however long the text is.
  const notes = warnings.map((warning) => `(${warning})\n\n`).join('');
  return { mediaType: MEDIA_TYPES[format] ?? 'text/plain', text: notes + text };
}

/** A name that is safe to show and to save: no folders, and nothing that hides or reorders characters. */
export function plainName(name: string): string {
  const last = name.split(/[\\/]/).at(-1) ?? '';
  const visible = last.replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu, '').trim();
  return [...visible].slice(-MAX_NAME_CHARS).join('') || 'file';
}
