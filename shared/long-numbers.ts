import { isJsonObject, type Json } from './json.js';

/*
 * A long number is one that JavaScript would round: a 64-bit id, or a decimal of 17 digits. Cards, the journal and
 * models hold it as a string of its digits. On its way from or to JSON text the string is marked, which tells it from
 * a string that was written in quotes.
 */

/** Noncharacters, which Unicode keeps for a program's own use. Others' text may hold any one of them, but not this run. */
export const NUMBER_MARK = '\ufdd0\ufdeb\ufdd7\ufde2';
const MARKED_IN_JSON = /* @__PURE__ */ new RegExp(
  `(?<=^|[:,[])"${NUMBER_MARK}(-?\\d[\\d.eE+-]*)"(?!:)|${NUMBER_MARK}`,
  'g',
);

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const MAY_HOLD_ONE = /(?:^|[\s:,[])-?\d(?:[\d.]{15}|[\d.]{0,15}[eE][+-]?\d{3})/;

/** Whether `text` is a JSON number that JavaScript cannot be trusted with. */
export function isLongNumber(text: string): boolean {
  if (!NUMBER.test(text)) return false;
  const number = Number(text);
  return /^-?\d+$/.test(text) ? !Number.isSafeInteger(number) : significant(text) !== significant(`${number}`);
}

function significant(number: string): string {
  return /[1-9](?:\d*[1-9])?/.exec(number.replace(/[eE].*|\./g, ''))?.[0] ?? '';
}

export function mayHoldLongNumber(json: string): boolean {
  return MAY_HOLD_ONE.test(json);
}

/** `JSON.parse`, but a long number becomes a string of its digits, after `mark`. */
export function parseExact(json: string, mark: string = NUMBER_MARK): Json {
  const rounded: Json = JSON.parse(json);
  if (!mayHoldLongNumber(json)) return rounded;
  let isInString = false;
  const quoted = json.replace(/\\.|"|-?\d[\d.eE+-]{3,}/g, (token) => {
    if (token === '"') isInString = !isInString;
    return !isInString && isLongNumber(token) ? `"${mark}${token}"` : token;
  });
  return quoted === json ? rounded : JSON.parse(quoted);
}

/** As `parseExact`, but undefined for text that is not JSON. */
export function parseJsonExact(text: string): Json | undefined {
  try {
    return parseExact(text);
  } catch {
    return undefined;
  }
}

/** JSON text in which marked strings are numbers again, and no mark is left. */
export function withBareNumbers(json: string): string {
  if (!json.includes(NUMBER_MARK)) return json;
  return json.replace(MARKED_IN_JSON, (found, digits = '') => (isLongNumber(digits) ? digits : digitsOf(found)));
}

export function stringifyExact(value: unknown): string {
  return withBareNumbers(JSON.stringify(value));
}

/** The digits of a marked string, also where it was cut short or quoted in other text. Any other text is itself. */
export function digitsOf(text: string): string {
  return text.replaceAll(NUMBER_MARK, '');
}

/**
 * Takes the marks off, and lists the digits that were numbers. Digits that the value also holds as a string, as `id`
 * and `id_str` do, are listed with their field: `id:9007199254740993`.
 */
export function unmarked<Value extends Json>(marked: Value): { value: Value; numbers: string[] } {
  if (!JSON.stringify(marked).includes(NUMBER_MARK)) return { value: marked, numbers: [] };
  const strings = new Set<string>();
  const found: [field: string, digits: string][] = [];
  const value = mapLeaves(marked, (leaf, path) => {
    if (typeof leaf !== 'string') return leaf;
    const digits = digitsOf(leaf);
    if (digits === leaf) strings.add(leaf);
    else if (isLongNumber(digits)) found.push([fieldOf(path), digits]);
    return digits;
  });
  const numbers = found.map(([field, digits]) => (strings.has(digits) ? `${field}:${digits}` : digits));
  return { value, numbers: [...new Set(numbers)] };
}

/** Whether a list from `unmarked` says that these digits, at this place, are a number. */
export function wasNumber(numbers: ReadonlySet<string>, digits: string, path: Path): boolean {
  return numbers.has(digits) || numbers.has(`${fieldOf(path)}:${digits}`);
}

function fieldOf(path: Path): string {
  return path.findLast((step) => typeof step === 'string') ?? '';
}

export type Path = readonly (string | number)[];

/** A copy of `root` with `change` applied to all but its objects and arrays. `path` is good only during the call. */
export function mapLeaves<Value extends Json>(root: Value, change: (leaf: Json, path: Path) => unknown): Value {
  const path: (string | number)[] = [];
  const inside = (step: string | number, value: Json): unknown => {
    path.push(step);
    const copy = visit(value);
    path.pop();
    return copy;
  };
  const visit = (value: Json): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => inside(index, item));
    if (!isJsonObject(value)) return change(value, path);
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, inside(key, inner)]));
  };
  // Objects stay objects and arrays stay arrays, which is all that `Value` tells apart.
  return visit(root) as Value;
}
