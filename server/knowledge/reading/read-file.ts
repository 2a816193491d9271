import { decodeText, markedEncoding } from './decode.js';
import { type FileToRead, type Reading, unreadable } from './reading.js';

const FORMAT_NAMES = { markdown: 'Markdown', html: 'HTML', text: 'text', pdf: 'a PDF' };
const PAGE_START = /^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)[\s>]/i;

/** Reads a file in this process, however long that takes. Only the reader's own process calls it. */
export async function readFile({ bytes, format, charset }: FileToRead): Promise<Reading> {
  if (bytes.length === 0) throw unreadable('It is empty.');
  const misnamed = (actual: string): Error =>
    unreadable(format ? `It is ${actual}, not ${FORMAT_NAMES[format]} as its name says.` : `It is ${actual}.`);

  const head = Buffer.from(bytes.subarray(0, 1024)).toString('latin1');
  // The format allows a little rubbish before its header.
  if (format === 'pdf' ? head.includes('%PDF-') : /^\s*%PDF-\d/.test(head)) {
    if (format && format !== 'pdf') throw misnamed('a PDF');
    return (await import('./pdf.js')).readPdf(bytes);
  }
  const kind = await kindOf(bytes, head);
  if (kind) throw misnamed(kind);
  if (format === 'pdf') throw misnamed(PAGE_START.test(head) ? 'a web page' : 'text or unknown data');

  const text = decodeText(bytes, charset);
  const reading = await readText(text, format && PAGE_START.test(text.slice(0, 1024)) ? 'html' : format);
  return reading.text === '' ? { ...reading, blank: reading.blank ?? 'It has no text.' } : reading;
}

async function readText(text: string, format: FileToRead['format']): Promise<Reading> {
  if (format === 'html') return (await import('./html.js')).readHtml(text);
  if (format === 'markdown') return (await import('./markdown.js')).readMarkdown(text);
  return { format: 'text', text: text.trim() };
}

async function kindOf(bytes: Uint8Array, head: string): Promise<string | undefined> {
  if (head.startsWith('{\\rtf')) return 'an RTF file';
  // Some signatures are also how a sentence can start: "BM" is that of a bitmap.
  if (markedEncoding(bytes) || !/[^\P{Cc}\s\x80-\x9f]/u.test(head)) return undefined;
  const { fileTypeFromBuffer } = await import('file-type');
  const type = await fileTypeFromBuffer(bytes).catch(() => undefined);
  return type && type.ext !== 'xml' ? `a .${type.ext} file` : undefined;
}
