import { isUtf8 } from 'node:buffer';
import { decodeText, undecodedLine } from '../../platform/text/decode.js';
import { withoutTrailingSpaces } from './markup.js';
import { type FileToRead, formatOf, MEDIA_TYPES, type Reading, unreadable } from './reading.js';

const FORMAT_NAMES = {
  markdown: 'Markdown',
  html: 'HTML',
  text: 'text',
  csv: 'CSV',
  pdf: 'a PDF',
  docx: 'a Word file',
  xlsx: 'an Excel file',
};
const PAGE_START = /^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)[\s>]/i;
/** As in a log that was saved from a terminal. */
const COLOUR_CODE = /[^\P{Cc}\s]\[[\d;]{1,20}m/gu;
const CONTROL = /[^\P{Cc}\s]/gu;
const ZIP = 'PK\x03\x04';
/** Office used this container until 2007, and still does for a file with a password. */
const COMPOUND_FILE = '\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1';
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
  if (head.startsWith(COMPOUND_FILE)) throw unreadable(compoundCause(Buffer.from(bytes)));
  if (head.startsWith(ZIP)) {
    const { readOfficeFile } = await import('./office/office-file.js');
    const reading = await readOfficeFile(bytes, (actual) => {
      if (format && format !== actual) throw misnamed(FORMAT_NAMES[actual]);
    });
    if (reading) return unlessBlank({ ...reading, text: visible(reading.text) });
  }
  const opening = decodeText(bytes.subarray(0, 1024));
  const kind = await kindOf(bytes, opening);
  if (kind) throw misnamed(kind);
  if (format && MEDIA_TYPES[format]) throw misnamed(PAGE_START.test(opening) ? 'a web page' : 'text or unknown data');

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
  return unlessBlank(await readText(text, textFormat));
}

function unlessBlank(reading: Reading): Reading {
  return reading.text === ''
    ? { ...reading, blank: ['It has no text.', ...(reading.warnings ?? [])].join(' ') }
    : reading;
}

function compoundCause(bytes: Buffer): string {
  const holds = (stream: string): boolean => bytes.includes(`${stream}\0`, 0, 'utf16le');
  if (holds('EncryptedPackage')) return 'It is encrypted.';
  if (holds('WordDocument')) return 'It is in the old .doc format. Save it as .docx.';
  if (holds('Workbook') || holds('Book')) return 'It is in the old .xls format. Save it as .xlsx.';
  return 'It is in an old Office format. Export it as PDF.';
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

function plainText(decoded: string): string {
  const text = decoded.replace(COLOUR_CODE, '');
  const sample = text.slice(0, SAMPLE_CHARS);
  if ((sample.match(CONTROL)?.length ?? 0) > 2 + sample.length / 50) {
    throw unreadable('It holds binary data, or UTF-32, or UTF-16 with no byte order mark. Save it as text in UTF-8.');
  }
  return visible(text);
}

/** Composed, with `\n` for every line end, and nothing that a screen would not show. */
function visible(text: string): string {
  return text
    .replace(/\r{1,2}\n|[\r\f\v\u0085\u2028\u2029]/g, '\n')
    .replace(/[^\P{Cc}\n\t]|\ufeff/gu, '')
    .replace(/[\u00a0\u202f]/g, ' ')
    .normalize('NFC');
}
