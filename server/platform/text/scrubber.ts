import { isRecord } from '../../../shared/json.js';
import { digitsOf } from '../../../shared/long-numbers.js';

export const HIDDEN = '[hidden]';
/** Hiding anything shorter would only show what it is. */
const SHORTEST_SECRET = 4;
/** A shorter secret may occur inside an id or a word by chance, so it is hidden only where it stands alone. */
const UNMISTAKABLE_CHARS = 12;
/** A text that was cut in the middle of a secret keeps fewer of its characters than this. */
const SHORTEST_STUMP = 8;
const STARTS_WORD = '(?:(?<![A-Za-z\\d][-_]?)|(?<=%[\\dA-Fa-f]{2}|\\\\[nrt]))';
const ENDS_WORD = '(?![-_]?[A-Za-z\\d])';

/** Gives a JSON value back without its secrets, and otherwise whole. */
export type Scrub = <Value>(value: Value) => Value;

/** Text to hide everywhere, or only in an answer that matches `where`. */
export type Secret = string | { text: string; where: RegExp };

/** A service may quote what it was sent, and what it says goes on to models, browsers, logs and the database. */
export function scrubber(secrets: Secret[], shortest = SHORTEST_SECRET): Scrub {
  return <Value>(value: Value): Value => {
    if (secrets.length === 0 || value === undefined) return value;
    const json = JSON.stringify(value);
    const forms = secrets
      .flatMap((secret) => (typeof secret === 'string' ? secret : secret.where.test(json) ? secret.text : []))
      .filter(({ length }) => length >= shortest)
      .flatMap((secret) => (secret.length < SHORTEST_STUMP ? [secret] : [secret, ...inBase64(secret)]))
      .sort((a, b) => b.length - a.length);
    const hiders = forms.filter((form) => json.includes(clueTo(form))).map(hider);
    if (hiders.length === 0) return value;
    const hide = (text: string): string => hiders.reduce((rest, next) => next(rest), text);
    const visit = (inner: unknown): unknown => {
      if (Array.isArray(inner)) return inner.map(visit);
      if (isRecord(inner))
        return Object.fromEntries(Object.entries(inner).map(([key, held]) => [hide(key), visit(held)]));
      if (typeof inner !== 'string' && typeof inner !== 'number') return inner;
      const text = digitsOf(String(inner));
      if (typeof inner === 'number') return forms.includes(text) ? HIDDEN : inner;
      const hidden = hide(text);
      return hidden === text ? inner : hidden;
    };
    // Only the contents of strings differ, and a number that is itself a secret.
    return visit(value) as Value;
  };
}

/** A secret in base64 and base64url: by itself, and at each of the three places where it can start in a longer text. */
function inBase64(secret: string): string[] {
  const encoded = (['base64', 'base64url'] as const).flatMap((encoding) =>
    [0, 1, 2].flatMap((before) => {
      const bytes = Buffer.from(' '.repeat(before) + secret);
      const whole = bytes.toString(encoding).replace(/=+$/, '');
      const own = whole.slice(Math.ceil((before * 4) / 3), Math.floor((bytes.length * 4) / 3));
      return before === 0 ? [whole, own] : [own];
    }),
  );
  return [...new Set(encoded)];
}

/** Letters and digits near the start of a secret, which every spelling of it keeps. Most answers lack them. */
function clueTo(secret: string): string {
  const runs = secret.slice(0, SHORTEST_STUMP).match(/[A-Za-z\d]+/g) ?? [];
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest), '');
}

function hider(secret: string): (text: string) => string {
  const spelled = secret.replace(/[^A-Za-z\d]/gu, spellings);
  const whole = new RegExp(secret.length < UNMISTAKABLE_CHARS ? STARTS_WORD + spelled + ENDS_WORD : spelled, 'g');
  const withoutStump = (piece: string): string => {
    const at = piece.indexOf(secret.slice(0, SHORTEST_STUMP), piece.length - secret.length);
    return at >= 0 && secret.startsWith(piece.slice(at)) ? piece.slice(0, at) + HIDDEN : piece;
  };
  return (text) => {
    const pieces = text.replace(whole, HIDDEN).split('…');
    return pieces.map((piece, index) => (index < pieces.length - 1 ? withoutStump(piece) : piece)).join('…');
  };
}

/** A pattern for a character as itself, or as a URL, JSON or HTML escapes it. */
function spellings(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const anyCase = (hex: string): string => hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const bytes = Buffer.from(character).toString('hex');
  const options = [
    bytes.replace(/../g, (byte) => `%(?:25)?${anyCase(byte)}`),
    `\\\\{1,2}u${anyCase(code.toString(16).padStart(4, '0'))}`,
    `&#0*${code};|&#x${anyCase(code.toString(16))};|&[a-z]{2,6};`,
    ...(character === ' ' ? ['\\+'] : []),
    `\\\\{0,3}${character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&')}`,
  ];
  return `(?:${options.join('|')})`;
}
