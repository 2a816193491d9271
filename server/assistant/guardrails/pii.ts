import { countrySpecs } from 'ibantools';
import type { PII_ENTITIES } from '../../../shared/config/config.js';

export type PiiEntity = (typeof PII_ENTITIES)[number];

interface Detector {
  entity: PiiEntity;
  /** Every repeat is bounded. */
  pattern: RegExp;
  /** How much of a match is real, since it may have taken in a neighbour. Default: all of it. */
  realLength?(match: string): number;
  /** With no more digits than this, it is taken for what its label says, as in "order 0301234567". */
  labelledDigits?: number;
}

export interface Finding {
  entity: PiiEntity;
  start: number;
  end: number;
}

/** What people put between the groups of a number, or where a line wraps. */
const GAP = '[ ._/\\r\\n-]{1,3}';
/** The first digits and the lengths that the card networks use. */
const ISSUED =
  /^(?:4\d{12}(?:\d{3}){0,2}|(?:5\d|2[2-7]|8[126]|9[78])\d{14}|3[0689]\d{12}(?:\d\d)?|3[47]\d{13}|(?:35|5[06-8]|6\d)\d{14,17})$/;
const REFERENCE_LABEL =
  /\b(?:order|invoice|tracking|parcel|booking|ticket|ref|reference|sku|ean|isbn|barcode)[ _-]?(?:number|no|nr|id|code)?(?: is| was)?[ .:#="']{0,4}$/i;

/** Letters of the scripts in which a word may touch an address, with no space between them. */
const UNSPACED =
  '[\\p{scx=Hani}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Hang}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}]';
const LETTER = '[\\p{L}\\p{M}]';
const SPACED = `[${LETTER}--${UNSPACED}]`;
const IN_MAILBOX = `[${SPACED}\\d._%+\\-]`;
const MAILBOX = `(?<!${IN_MAILBOX})${IN_MAILBOX}{1,64}|[${LETTER}&&${UNSPACED}]{1,16}`;
const LABEL = `[${LETTER}\\d\\-]{1,63}`;

const digitsOf = (text: string): string => text.replace(/\D/g, '');

/** In the order that they are tried, so that a card number is not taken for a phone number. */
const DETECTORS: Detector[] = [
  {
    entity: 'email',
    pattern: new RegExp(`(?:${MAILBOX})@${LABEL}(?:\\.${LABEL}){0,8}\\.(?:${SPACED}{2,24}|${LETTER}{2,24})`, 'gv'),
  },
  {
    entity: 'iban',
    pattern: new RegExp(`(?:\\b|(?<=iban))[a-z]{2}(?:${GAP})?\\d\\d(?:(?:${GAP})?[a-z\\d]){11,30}`, 'gi'),
    realLength: ibanLength,
  },
  {
    entity: 'credit_card',
    pattern: new RegExp(`(?<!\\d)\\d(?:(?:${GAP})?\\d){12,18}(?!\\d)`, 'g'),
    realLength: cardLength,
    labelledDigits: 13,
  },
  {
    entity: 'ssn',
    pattern: /\b(?<!\w-(?<!ssn-))(?!000|666|9)\d{3}(?:[-. ]| - )(?!00)\d\d(?:[-. ]| - )(?!0000)\d{4}\b(?!-\d)/gi,
    labelledDigits: 9,
  },
  {
    entity: 'ip_address',
    pattern:
      /(?<![\d.])(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)(?!\.?\d)|\b(?:[\da-f]{1,4}:){7}[\da-f]{1,4}\b|\b[23][\da-f]{3}(?::[\da-f]{1,4}){1,5}:(?::[\da-f]{1,4}){1,5}\b/gi,
  },
  {
    entity: 'phone',
    pattern:
      /(?<![\w.+-])(?:\+\d[\d ()./-]{6,20}\d|00[1-9]\d{0,2}(?:[ .-]\d{1,8}){2,5}|00[1-9]\d{9,12}|(?:1[ .-])?\(?\d{3}\)?[ .-]?\d{3}[ .-]\d{4}|0\d(?:[ .-]\d\d){4}|(?:0[1-9]\d{0,3}|\(0\d{1,4}\))(?:[ /-]| [/-] )?\d{3,4}[ -]?\d{3,5})(?![\w-])/g,
    realLength: (match) => (digitsOf(match).length >= 9 && digitsOf(match).length <= 15 ? match.length : 0),
    labelledDigits: 15,
  },
];

/** Between them, these match at every place that a detector could read across. A new pattern must be covered here. */
const OPEN_ENDS = [
  /(?<=[\p{L}\p{M}\d._%+@:(-]|\d[ ()._/\r\n-]{1,20})/uy,
  new RegExp(`(?<=(?:\\b|iban)[a-z]{2}(?:${GAP})?(?:\\d\\d(?:(?:${GAP})?[a-z\\d]){0,30}(?:${GAP})?)?)`, 'iy'),
];
/** More than `OPEN_ENDS` read. */
const OPEN_END_CHARS = 150;

/** The length of a start of `text` in which `findPii` finds the same whatever follows. 0 if there is none near its end. */
export function settledLength(text: string): number {
  const offset = Math.max(0, text.length - 3 * OPEN_END_CHARS);
  const tail = plainForm(text.slice(offset));
  for (let place = tail.length; place > (offset > 0 ? OPEN_END_CHARS : 0); place--) {
    for (const pattern of OPEN_ENDS) pattern.lastIndex = place;
    const splitsCharacter = (tail.codePointAt(place - 1) ?? 0) > 0xffff;
    if (!splitsCharacter && !OPEN_ENDS.some((pattern) => pattern.test(tail))) return offset + place;
  }
  return 0;
}

/** Where `text` holds these kinds of personal data, or any of them, in order. */
export function findPii(text: string, entities?: string[]): Finding[] {
  const findings: Finding[] = [];
  let rest = plainForm(text);
  for (const { entity, pattern, realLength, labelledDigits = -1 } of DETECTORS) {
    if ((entities && !entities.includes(entity)) || (entity === 'email' && !rest.includes('@'))) continue;
    const search = new RegExp(pattern);
    let masked = '';
    for (let found = search.exec(rest); found; found = search.exec(rest)) {
      const length = realLength ? realLength(found[0]) : found[0].length;
      search.lastIndex = found.index + (length || 1);
      if (length === 0) continue;
      const before = rest.slice(Math.max(0, found.index - 30), found.index);
      if (digitsOf(found[0].slice(0, length)).length <= labelledDigits && REFERENCE_LABEL.test(before)) continue;
      findings.push({ entity, start: found.index, end: search.lastIndex });
      masked += rest.slice(masked.length, found.index) + '#'.repeat(length);
    }
    rest = masked + rest.slice(masked.length);
  }
  return findings.sort((one, other) => one.start - other.start);
}

/** The same text, place for place, with ASCII for any keyboard's digits, spaces, dashes and full-width signs. */
function plainForm(text: string): string {
  return text.replace(/[\t\p{Zs}\p{Cf}\p{Pd}\p{Nd}\u2212\u30fc\uff01-\uff5e](?<![ \d-])/gu, (character) => {
    const code = character.charCodeAt(0);
    if (character.length > 1) return character;
    if (code >= 0xff01 && code <= 0xff5e) return character.normalize('NFKC');
    // Each script's digits run from a code that ends in 0 or in 6.
    if (/\p{Nd}/u.test(character)) return String((code % 16) - (isDigit(code - (code % 16)) ? 0 : 6));
    return /[\t\p{Zs}\p{Cf}]/u.test(character) ? ' ' : '-';
  });
}

function isDigit(code: number): boolean {
  return /\p{Nd}/u.test(String.fromCharCode(code));
}

function cardLength(match: string): number {
  const ends = [...match.matchAll(/\d+/g)].map((group) => group.index + group[0].length);
  return ends.findLast((end) => isCard(match.slice(0, end))) ?? 0;
}

/** One number in ten passes the check digit, so any but four groups of four must also begin as a card does, and be regular. */
function isCard(typed: string): boolean {
  const digits = digitsOf(typed);
  if (digits.length < 13) return false;
  const breaks = typed.split('\n').length - 1;
  const isInFours = /^\d{4}(?:\D+\d{4}){3}$/.test(typed);
  const isUsual = isInFours || /^(?:\d+|\d{4}\D+\d{6}\D+\d{4,5})$/.test(typed);
  // A line may wrap once. More often, and these are the rows of a table.
  if (breaks > (isUsual ? 1 : 0)) return false;
  const separators = new Set(typed.match(/\D+/g)?.map((gap) => gap.trim()));
  const isRegular = separators.size === 1 && /^(?:\d{1,4}|\d{8}|\d{12})\D/.test(typed);
  if (!(isInFours && breaks === 0) && !((isUsual || isRegular) && ISSUED.test(digits))) return false;
  const weighted = [...digits].reverse().map((digit, index) => Number(digit) * (index % 2 === 1 ? 2 : 1));
  return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

function ibanLength(match: string): number {
  const { chars: length, bban_regexp = '' } = countrySpecs[match.slice(0, 2).toUpperCase()] ?? {};
  if (!length) return 0;
  const characters = [...match.matchAll(/[a-z\d]/gi)].slice(0, length);
  const last = characters[length - 1];
  const iban = characters.join('').toUpperCase();
  // Words such as "at 10 tomorrow morning" pass the check digits one time in 97, but not the country's format.
  const isInFormat = new RegExp(bban_regexp).test(iban.slice(4));
  const numeric = [...iban.slice(4), ...iban.slice(0, 4)].map((one) => Number.parseInt(one, 36));
  return last && isInFormat && BigInt(numeric.join('')) % 97n === 1n ? last.index + 1 : 0;
}
