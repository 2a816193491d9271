import { isUtf8 } from 'node:buffer';
import { analyse } from 'chardet';
import iconv from 'iconv-lite';
import { unreadable } from './reading.js';

const SAMPLE_BYTES = 64 * 1024;
const MARKS: [encoding: string, mark: number[]][] = [
  ['utf-8', [0xef, 0xbb, 0xbf]],
  ['utf-32le', [0xff, 0xfe, 0, 0]],
  ['utf-32be', [0, 0, 0xfe, 0xff]],
  ['utf-16le', [0xff, 0xfe]],
  ['utf-16be', [0xfe, 0xff]],
];
/** As in a log that was saved from a terminal. */
const COLOUR_CODE = /[^\P{Cc}\s]\[[\d;]{1,20}m/gu;
const OTHER_LATIN = /^(windows-125[04]|ISO-8859-[29])$/i;

export function markedEncoding(bytes: Uint8Array): string | undefined {
  return MARKS.find(([, mark]) => mark.every((byte, at) => bytes[at] === byte))?.[0];
}

/** Text in whatever encoding it was saved, composed, with `\n` for every line end. */
export function decodeText(bytes: Uint8Array, declared?: string): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const text = iconv.decode(buffer, encodingOf(buffer, declared)).replace(COLOUR_CODE, '');
  const sample = text.slice(0, SAMPLE_BYTES);
  if (count(sample, /[^\P{Cc}\s]|\ufffd/gu) > 2 + sample.length / 50)
    throw unreadable('It holds binary data, not text.');
  return text
    .replace(/\r\n?|[\f\v\u0085\u2028\u2029]/g, '\n')
    .replace(/[^\P{Cc}\n\t]|\ufeff/gu, '')
    .replace(/[\u00a0\u202f]/g, ' ')
    .replace(/(?<![ \t])[ \t]+$/gm, '')
    .normalize('NFC');
}

function encodingOf(bytes: Buffer, declared: string | undefined): string {
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const certain = markedEncoding(bytes) ?? unmarkedUtf16(sample);
  if (certain) return certain;
  // Valid UTF-8 is too unlikely an accident for a label to overrule it.
  if (isUtf8(bytes) || isDamagedUtf8(bytes)) return 'utf-8';

  const label =
    declared ?? /<meta[^>]{0,200}charset\s*=\s*["']?([\w-]+)/i.exec(sample.toString('latin1', 0, 4096))?.[1];
  if (label && /^(iso-?8859-1|latin-?1|(us-)?ascii)$/i.test(label)) return 'windows-1252';
  return label && !/^utf/i.test(label) && iconv.encodingExists(label) ? label : guessLegacy(sample);
}

/** Spaces, digits and line ends put a zero in every other byte. */
function unmarkedUtf16(sample: Buffer): string | undefined {
  const zerosAt = (parity: number): number => sample.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.max(even, odd) < Math.max(2, sample.length / 40)) return undefined;
  return odd > even * 4 ? 'utf-16le' : even > odd * 4 ? 'utf-16be' : undefined;
}

function isDamagedUtf8(bytes: Buffer): boolean {
  const text = bytes.toString('utf8', 0, 16 * SAMPLE_BYTES);
  return count(text, /[\u0080-\ufffc]/g) > 2 * count(text, /\ufffd/g);
}

/** Windows-1252, unless the evidence for another is strong: a detector's guess at a short Latin text is poor. */
function guessLegacy(sample: Buffer): string {
  const guesses = analyse(sample).filter(({ name }) => !/^(UTF|ASCII)/i.test(name) && iconv.encodingExists(name));
  const [best] = guesses;
  if (!best) return 'windows-1252';
  const latin1 = sample.toString('latin1');
  const isOtherScript = count(latin1, /[\x80-\xff]{3}/g) > count(latin1, /[a-z][\x80-\xff][a-z]/gi) + 2;
  const western = guesses.find(({ name }) => /^(windows-1252|ISO-8859-1)$/i.test(name))?.confidence ?? 0;
  const isOtherLatin = OTHER_LATIN.test(best.name) && sample.length > 200 && best.confidence > western * 1.5;
  return isOtherScript || isOtherLatin ? best.name : 'windows-1252';
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}
