import type { PII_ENTITIES } from '../tenants/config.js';

export type PiiEntity = (typeof PII_ENTITIES)[number];

const digitsOf = (text: string): string => text.replace(/\D/g, '');

/** In the order that they are tried, so that a card number is not taken for a phone number. Every repeat is bounded. */
const DETECTORS: [PiiEntity, RegExp, ((match: string) => boolean)?][] = [
  ['email', /(?<![\p{L}\d._%+-])[\p{L}\d._%+-]{1,64}@[\p{L}\d-]{1,63}(?:\.[\p{L}\d-]{1,63}){0,8}\.\p{L}{2,24}/gu],
  ['iban', /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b/g, passesMod97],
  ['credit_card', /(?<!\d)(?:\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5}|\d{13,19})(?!\d)/g, passesLuhn],
  ['ssn', /\b(?!000|666|9)\d{3}[- ](?!00)\d\d[- ](?!0000)\d{4}\b/g],
  [
    'ip_address',
    /(?<![\d.])(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)(?!\.?\d)|\b(?:[\da-f]{1,4}:){7}[\da-f]{1,4}\b/gi,
  ],
  [
    'phone',
    /(?<![\w.+-])(?:\+\d[\d ().-]{6,18}\d|(?:1[ .-])?\(?\d{3}\)?[ .-]?\d{3}[ .-]\d{4}|0\d{1,4}[ /-]?\d{3,4}[ -]?\d{3,5})(?![\w-])/g,
    (match) => digitsOf(match).length >= 9 && digitsOf(match).length <= 15,
  ],
];

/** `text` with each of these kinds of personal data, or with all of them, replaced by its name. */
export function redactPii(text: string, entities?: string[]): string {
  return DETECTORS.reduce((redacted, [entity, pattern, isReal]) => {
    if (entities && !entities.includes(entity)) return redacted;
    const name = `[${entity.toUpperCase()}]`;
    return isReal ? replaceReal(redacted, pattern, isReal, name) : redacted.replace(pattern, name);
  }, text);
}

/** A match that is not real may have taken in a neighbour, so a shorter one and a later one are tried. */
function replaceReal(text: string, pattern: RegExp, isReal: (match: string) => boolean, name: string): string {
  const search = new RegExp(pattern);
  const whole = new RegExp(`^(?:${pattern.source})$`);
  let redacted = '';
  let from = 0;
  for (let found = search.exec(text); found; found = search.exec(text)) {
    const words = found[0].split(' ');
    const shorter = words.map((_, cut) => words.slice(0, words.length - cut).join(' '));
    const real = shorter.find((match) => whole.test(match) && isReal(match));
    search.lastIndex = found.index + (real?.length ?? 1);
    if (!real) continue;
    redacted += text.slice(from, found.index) + name;
    from = search.lastIndex;
  }
  return redacted + text.slice(from);
}

function passesLuhn(match: string): boolean {
  const weighted = [...digitsOf(match)].reverse().map((digit, index) => Number(digit) * (index % 2 === 1 ? 2 : 1));
  return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

function passesMod97(match: string): boolean {
  const compact = match.replaceAll(' ', '');
  const numeric = [...(compact.slice(4) + compact.slice(0, 4))]
    .map((character) => Number.parseInt(character, 36))
    .join('');
  return BigInt(numeric) % 97n === 1n;
}
