import { isUtf8 } from 'node:buffer';
import { decodeText, undecodedLine } from '../../platform/text/decode.js';
import { withoutTrailingSpaces } from './markup.js';
import { type FileToRead, formatOf, type Reading, unreadable } from './reading.js';

const FORMAT_NAMES = { markdown: 'Markdown', html: 'HTML', text: 'text', csv: 'CSV', pdf: 'a PDF' };
const PAGE_START = /^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)[\s>]/i;
/** As in a log that was saved from a terminal. */
const COLOUR_CODE = /[^\P{Cc}\s]\[[\d;]{1,20}m/gu;
const CONTROL = /[^\P{Cc}\s]/gu;
const SAMPLE_CHARS = 64 * 1024;

/** Reads a file in this process, however long that takes. Only the reader's own process calls it. */
export async function readFile(file: FileToRead): Promise<Reading> {
  const { bytes, format, name = '', charset } = file;
  if (bytes.length === 0) throw unreadable('It is empty.');
  const misnamed = (actual: string): Error =>
    unreadable(format ? `It is ${actual}, not ${FORMAT_NAMES[format]} as its name says.` : `It is ${actual}.`);

  const head = Buffer.from(bytes.subarray(0, 1024)).toString('latin1');
  // The format allows a little rubbish before its header.
  if (format === 'pdf' ? head.includes('%PDF-') : /^\s*%PDF-\d/.test(head)) {
    if (format && format !== 'pdf') throw misnamed('a PDF');
    return (await import('./pdf/document.js')).readPdf(bytes);
  }
  const opening = decodeText(bytes.subarray(0, 1024));
  const kind = await kindOf(bytes, opening);
  if (kind) throw misnamed(kind);
  if (format === 'pdf') throw misnamed(PAGE_START.test(opening) ? 'a web page' : 'text or unknown data');

  const textFormat = PAGE_START.test(opening) ? 'html' : (format ?? formatOf(name));
  const type = `text/${textFormat === 'html' ? 'html' : 'plain'}; charset=${charset ?? ''}`;
  const text = plainText(decodeText(bytes, type));
  const badLine = isUtf8(bytes) ? undefined : undecodedLine(text);
  if (textFormat === 'html') {
    const page = (await import('./html/page.js')).readHtml(text, { ...file, badLine });
    // Someone who attaches a page that shows nothing wants its source read.
    return page.blank && !format && !badLine ? readText(text, 'text') : page;
  }
  if (badLine) {
    throw unreadable(
      `Line ${badLine} is not valid UTF-8; the file may be in Windows-1252 or the like. Save it as UTF-8.`,
    );
  }
  const reading = await readText(text, textFormat);
  return reading.text === '' ? { ...reading, blank: 'It has no text.' } : reading;
}

async function readText(text: string, format: FileToRead['format']): Promise<Reading> {
  if (format === 'markdown') return (await import('./markdown.js')).readMarkdown(text);
  if (format === 'csv') return (await import('./csv.js')).readCsv(text);
  return { format: 'text', text: withoutTrailingSpaces(text).trim() };
}

async function kindOf(bytes: Uint8Array, opening: string): Promise<string | undefined> {
  if (opening.startsWith('{\\rtf')) return 'an RTF file';
  // Some signatures are also how a sentence can start: "BM" is that of a bitmap. That of MPEG audio fits UTF-32.
  if (opening.search(CONTROL) < 0) return undefined;
  const { fileTypeFromBuffer } = await import('file-type');
  const type = await fileTypeFromBuffer(bytes).catch(() => undefined);
  return type && !/^(xml|mp[12])$/.test(type.ext) ? `a .${type.ext} file` : undefined;
}

/** Composed, with `\n` for every line end, and nothing that a screen would not show. */
function plainText(decoded: string): string {
  const text = decoded.replace(COLOUR_CODE, '');
  const sample = text.slice(0, SAMPLE_CHARS);
  if ((sample.match(CONTROL)?.length ?? 0) > 2 + sample.length / 50) {
    throw unreadable('It holds binary data, or UTF-32, or UTF-16 with no byte order mark. Save it as text in UTF-8.');
  }
  return text
    .replace(/\r{1,2}\n|[\r\f\v\u0085\u2028\u2029]/g, '\n')
    .replace(/[^\P{Cc}\n\t]|\ufeff/gu, '')
    .replace(/[\u00a0\u202f]/g, ' ')
    .normalize('NFC');
}
