import type { Element } from 'domhandler';

/** Holds the label of an item of a Word list, such as "3.2(a)". */
export const OWN_MARKER = 'data-foyer-marker';
const TYPES: Readonly<Record<string, string>> = {
  a: 'lower-alpha',
  A: 'upper-alpha',
  i: 'lower-roman',
  I: 'upper-roman',
};
const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

/** What a browser puts before each of a list's items, so that "see step 4" finds its step. */
export function markersOf({ name, attribs }: Element, items: Element[], listStyle = ''): string[] {
  if (name !== 'ol') return items.map((item) => item.attribs[OWN_MARKER] ?? '-');
  const step = 'reversed' in attribs ? -1 : 1;
  let next = integer(attribs.start) ?? (step < 0 ? items.length : 1);
  return items.map((item) => {
    const number = integer(item.attribs.value) ?? next;
    next = number + step;
    return `${spelled(number, listStyle || (TYPES[item.attribs.type ?? attribs.type ?? ''] ?? ''))}.`;
  });
}

export function integer(attribute = ''): number | undefined {
  const number = Number.parseInt(attribute, 10);
  return Number.isNaN(number) ? undefined : number;
}

export function spelled(number: number, style: string): string {
  const [, letterCase, system] = /(lower|upper)-(alpha|latin|roman)/.exec(style) ?? [];
  if (!system || number < 1 || number > 3999) return String(number);
  const letters = system === 'roman' ? roman(number) : alphabetic(number);
  return letterCase === 'upper' ? letters.toUpperCase() : letters;
}

function roman(number: number): string {
  const [letters, value] = ROMAN.find(([, worth]) => worth <= number) ?? [];
  return value ? letters + roman(number - value) : '';
}

function alphabetic(number: number): string {
  return number === 0 ? '' : alphabetic(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26));
}
