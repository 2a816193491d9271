import type { Optional } from '@marcbachmann/cel-js';
import type { Duration } from '@marcbachmann/cel-js/evaluator';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { decimal } from './arithmetic.js';
import { type Meter, NoValue } from './meter.js';
import { cel } from './syntax.js';
import { clockIn, toDuration, toTimestamp, yearsBetween } from './times.js';
import { compare, denoised, equal, KIND_WORDS, type Kind, keysOf, kindOf, plain, unexpected } from './values.js';

interface Values {
  null: null;
  bool: boolean;
  number: number;
  string: string;
  list: unknown[];
  map: Record<string, unknown>;
  timestamp: Date;
  duration: Duration;
  optional: Optional;
  any: unknown;
}

/** One way to call a function. `gives` is absent where it depends on the operands. */
export interface Overload {
  takes: readonly (Kind | 'any')[];
  gives?: Kind;
  run(meter: Meter, operands: unknown[]): unknown;
}

function overload<const Takes extends readonly (Kind | 'any')[]>(
  takes: Takes,
  gives: Kind | undefined,
  run: (meter: Meter, ...operands: { -readonly [Index in keyof Takes]: Values[Takes[Index]] }) => unknown,
): Overload {
  // `callFunction` has matched the operands to `takes`.
  return { takes, gives, run: (meter, operands) => run(meter, ...(operands as never)) };
}

/** CEL's own method of this name, which takes and gives its integers as bigints. */
function standard(name: string, takes: Kind[], gives: Kind): Overload {
  const [receiver, ...rest] = takes.map((_kind, index) => `v${index}`);
  const method = cel.parse(`${receiver}.${name}(${rest.join()})`);
  const run = (meter: Meter, operands: unknown[]): unknown => {
    meter.spend(15);
    const integer = (value: unknown): unknown => (Number.isInteger(value) ? BigInt(Number(value)) : value);
    try {
      const result = method(Object.fromEntries(operands.map((value, index) => [`v${index}`, integer(value)])));
      if (Array.isArray(result)) meter.spend(result.length);
      return typeof result === 'bigint' ? Number(result) : result;
    } catch {
      meter.spend(200);
      throw new NoValue('is out of range');
    }
  };
  return { takes, gives, run };
}

const patterns = new LRUCache<string, RE2JS>({ max: 500, memoMethod: (source) => RE2JS.compile(source) });

/** RE2, which takes time in proportion to the text. Throws for a pattern that it cannot read. */
export function patternOf(source: string): RE2JS {
  return patterns.memo(source);
}

function matches(meter: Meter, text: string, source: string): boolean {
  const pattern = patternOf(source);
  meter.spend(20 + text.length * pattern.programSize());
  return pattern.test(text);
}

function toNumber(text: string): number {
  const number = text.length <= 40 && /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : Number.NaN;
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER) return number;
  throw new NoValue(Number.isNaN(number) ? 'needs text such as 12 or 12.50' : 'is too large to be exact');
}

/** A half goes away from zero, as on a receipt. */
function round(meter: Meter, number: number, places = 0): number {
  const scaled = decimal(Math.abs(number), '*', 10 ** places, meter);
  return Math.sign(number) * decimal(Math.round(scaled), '/', 10 ** places, meter);
}

function sum(meter: Meter, items: unknown[]): number {
  return items.reduce((total: number, item) => {
    if (typeof item !== 'number') throw unexpected(item, 'numbers');
    return decimal(total, '+', item, meter);
  }, 0);
}

function extreme(sign: 1 | -1): Overload[] {
  const among = (meter: Meter, items: unknown[]): unknown => {
    if (items.length === 0) throw new NoValue('needs a list that is not empty');
    return items.reduce((best, item) => (sign * compare(item, best, meter) > 0 ? item : best));
  };
  return [
    overload(['list'], undefined, among),
    overload(['any', 'any'], undefined, (meter, ...two) => among(meter, two)),
  ];
}

function range(meter: Meter, length: number): number[] {
  if (!Number.isInteger(length) || length < 0) throw new NoValue('needs a whole number, 0 or more');
  meter.spend(length);
  return Array.from({ length }, (_item, index) => index);
}

function flatten(meter: Meter, items: unknown[]): unknown[] {
  for (const item of items) meter.spend(Array.isArray(item) ? item.length : 1);
  return items.flat();
}

function join(meter: Meter, items: unknown[], separator = ''): string {
  const texts = items.map(plain);
  for (const text of texts) {
    if (typeof text !== 'string') throw unexpected(text, 'a list of text');
    meter.spendOnText(text.length + separator.length);
  }
  return texts.join(separator);
}

/** A search can compare most of the needle at each place in the text. */
function search(name: string, takes: Kind[], gives: Kind): Overload {
  const { run } = standard(name, takes, gives);
  return overload(takes, gives, (meter, ...operands) => {
    meter.spendOnText((String(operands[0]).length * String(operands[1]).length) / 8);
    return run(meter, operands);
  });
}

/** A field of the calendar or the clock: in UTC, or in the zone that is given. */
function clockField(name: string): Overload[] {
  const inUtc = standard(name, ['timestamp'], 'number');
  const inZone = (meter: Meter, at: unknown, zone = 'UTC'): unknown =>
    inUtc.run(meter, [clockIn(zone, toTimestamp(at, meter, zone), meter)]);
  const ofDuration = /Hours|Minutes|econds/.test(name) ? [standard(name, ['duration'], 'number')] : [];
  return [...ofDuration, ...ofTime('number', inZone)];
}

function ofTime(gives: Kind, run: (meter: Meter, at: unknown, zone?: string) => unknown): Overload[] {
  return (['timestamp', 'string'] as const).flatMap((kind) => [
    overload([kind], gives, run),
    overload([kind, 'string'], gives, run),
  ]);
}

const CLOCK_FIELDS = 'FullYear Month Date DayOfMonth DayOfWeek DayOfYear Hours Minutes Seconds Milliseconds'.split(' ');
const TEXTS: Kind[] = ['string', 'string'];

export const FUNCTIONS = new Map<string, Overload[]>(
  Object.entries({
    size: [
      overload(['list'], 'number', (_meter, items) => items.length),
      overload(['map'], 'number', (meter, map) => keysOf(map, meter).length),
      standard('size', ['string'], 'number'),
    ],
    type: [overload(['any'], 'string', (_meter, value) => kindOf(value))],
    dyn: [overload(['any'], undefined, (_meter, value) => value)],

    int: [
      overload(['number'], 'number', (_meter, number) => Math.trunc(denoised(number))),
      overload(['string'], 'number', (_meter, text) => Math.trunc(toNumber(text))),
      overload(['timestamp'], 'number', (_meter, at) => Math.floor(+at / 1000)),
    ],
    double: [
      overload(['number'], 'number', (_meter, number) => number),
      overload(['string'], 'number', (_meter, text) => toNumber(text)),
    ],
    string: [
      ...(['string', 'number', 'bool', 'duration'] as const).map((kind) =>
        overload([kind], 'string', (_meter, value) => String(value)),
      ),
      overload(['timestamp'], 'string', (_meter, at) => at.toISOString().replace('.000', '')),
    ],
    abs: [overload(['number'], 'number', (_meter, number) => Math.abs(number))],
    floor: [overload(['number'], 'number', (_meter, number) => Math.floor(denoised(number)))],
    ceil: [overload(['number'], 'number', (_meter, number) => Math.ceil(denoised(number)))],
    round: [overload(['number'], 'number', round), overload(['number', 'number'], 'number', round)],

    sum: [overload(['list'], 'number', sum)],
    min: extreme(-1),
    least: extreme(-1),
    max: extreme(1),
    greatest: extreme(1),
    range: [overload(['number'], 'list', range)],
    flatten: [overload(['list'], 'list', flatten)],
    distinct: [
      overload(['list'], 'list', (meter, items) =>
        items.filter((item, index) => items.findIndex((other) => equal(item, other, meter)) === index),
      ),
    ],
    keys: [overload(['map'], 'list', (meter, map) => keysOf(map, meter))],
    values: [overload(['map'], 'list', (meter, map) => keysOf(map, meter).map((key) => map[key]))],

    startsWith: [standard('startsWith', TEXTS, 'bool')],
    endsWith: [standard('endsWith', TEXTS, 'bool')],
    contains: [search('contains', TEXTS, 'bool')],
    indexOf: [search('indexOf', TEXTS, 'number'), search('indexOf', [...TEXTS, 'number'], 'number')],
    lastIndexOf: [search('lastIndexOf', TEXTS, 'number')],
    split: [search('split', TEXTS, 'list'), search('split', [...TEXTS, 'number'], 'list')],
    substring: [
      standard('substring', ['string', 'number'], 'string'),
      standard('substring', ['string', 'number', 'number'], 'string'),
    ],
    lowerAscii: [standard('lowerAscii', ['string'], 'string')],
    upperAscii: [standard('upperAscii', ['string'], 'string')],
    trim: [standard('trim', ['string'], 'string')],
    join: [overload(['list'], 'string', join), overload(['list', 'string'], 'string', join)],
    matches: [overload(['string', 'string'], 'bool', matches)],

    timestamp: [
      ...ofTime('timestamp', (meter, at, zone) => toTimestamp(at, meter, zone)),
      overload(['number'], 'timestamp', (meter, seconds) => toTimestamp(seconds, meter)),
    ],
    date: ofTime('string', (meter, at, zone = 'UTC') =>
      clockIn(zone, toTimestamp(at, meter, zone), meter)
        .toISOString()
        .slice(0, 10),
    ),
    years: [
      overload(['any', 'any'], 'number', (meter, from, to) =>
        yearsBetween(toTimestamp(from, meter), toTimestamp(to, meter)),
      ),
    ],
    duration: [overload(['string'], 'duration', (meter, text) => toDuration(text, meter))],
    ...Object.fromEntries(CLOCK_FIELDS.map((field) => [`get${field}`, clockField(`get${field}`)])),

    hasValue: [overload(['optional'], 'bool', (_meter, optional) => optional.hasValue())],
    orValue: [overload(['optional', 'any'], undefined, (_meter, optional, other) => optional.orValue(other))],
    or: [overload(['optional', 'optional'], 'optional', (_meter, first, other) => (first.hasValue() ? first : other))],
    value: [
      overload(['optional'], undefined, (_meter, optional) => {
        if (!optional.hasValue()) throw new NoValue('has no value');
        return optional.value();
      }),
    ],
  }),
);

/** The ways to call `name` on operands of these kinds, of which some may not be known. Throws if there is none. */
export function overloadsFor(name: string, kinds: (Kind | undefined)[]): Overload[] {
  const all = FUNCTIONS.get(name) ?? [];
  const fits = ({ takes }: Overload): boolean =>
    takes.length === kinds.length && takes.every((kind, index) => kind === 'any' || (kinds[index] ?? kind) === kind);
  const fitting = all.filter(fits);
  if (fitting.length > 0) return fitting;
  const words = (list: readonly (Kind | 'any' | undefined)[]): string =>
    `(${list.map((kind) => (kind && kind !== 'any' ? KIND_WORDS[kind] : 'a value')).join(', ')})`;
  throw new NoValue(`${name} takes ${all.map(({ takes }) => words(takes)).join(' or ')}, and got ${words(kinds)}`);
}

export function callFunction(name: string, given: unknown[], meter: Meter): unknown {
  const operands = given.map(plain);
  meter.spend(5);
  for (const operand of operands) {
    if (typeof operand === 'string') meter.spendOnText(operand.length * 2);
    else if (Array.isArray(operand) && name !== 'size') meter.spend(operand.length);
  }
  return overloadsFor(name, operands.map(kindOf))[0]?.run(meter, operands);
}
