import type { Document } from 'domhandler';
import { parseDocument } from 'htmlparser2';
import JSZip from 'jszip';
import { decodeText } from '../../../platform/text/decode.js';
import { unreadable } from '../reading.js';

const MAX_XML_BYTES = 100 * 1024 * 1024;
const MAX_PARTS = 10_000;
const XML_PART = /\.(xml|rels|vml)$/i;

/** The parts of a Word or Excel file by their paths. Pictures and other parts that are not XML are left empty. */
export type Parts = Map<string, string>;

/** Counts the bytes as they come out, since the sizes that an archive states may be false. */
export async function unpack(bytes: Uint8Array): Promise<Parts> {
  const zip = await JSZip.loadAsync(bytes).catch((error: unknown) => {
    throw /encrypted/i.test(String(error)) ? unreadable('It is encrypted.') : error;
  });
  const entries = Object.values(zip.files).filter(({ dir }) => !dir);
  if (entries.length > MAX_PARTS) throw unreadable('It is an archive of over 10,000 parts.');
  const parts: Parts = new Map();
  let room = MAX_XML_BYTES;
  for (const entry of entries) {
    const content = XML_PART.test(entry.name) ? await inflate(entry, room) : Buffer.alloc(0);
    room -= content.length;
    // Some Windows programs write their own kind of slash.
    parts.set(entry.name.replaceAll('\\', '/'), decodeText(content));
  }
  return parts;
}

/** An archive with nothing compressed, so that a library is handed only what was counted. */
export function repack(parts: Parts): Promise<Buffer> {
  const zip = new JSZip();
  for (const [path, content] of parts) zip.file(path, Buffer.from(content), { createFolders: false });
  return zip.generateAsync({ type: 'nodebuffer' });
}

export function parseXml(source = ''): Document {
  return parseDocument(source, { xmlMode: true });
}

function inflate(entry: JSZip.JSZipObject, room: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const pieces: Buffer[] = [];
    let size = 0;
    const stream = entry.nodeStream();
    stream.on('data', (piece: Buffer) => {
      size += piece.length;
      if (size <= room) return void pieces.push(piece);
      stream.pause();
      reject(unreadable('It unpacks to over 100 MB. Split it into several.'));
    });
    stream.on('error', reject).on('end', () => resolve(Buffer.concat(pieces)));
  });
}
