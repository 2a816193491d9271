import { Optional } from '@marcbachmann/cel-js';
import { Duration } from '@marcbachmann/cel-js/evaluator';
import { isRecord } from '../../../../shared/json.js';
import { type Meter, NoValue } from './meter.js';
import { toTimestamp } from './times.js';

/** JSON has one kind of number, and so have rules. */
export type Kind = 'null' | 'bool' | 'number' | 'string' | 'list' | 'map' | 'timestamp' | 'duration' | 'optional';

export const KIND_WORDS: Record<Kind, string> = {
  null: 'null',
  bool: 'true or false',
  number: 'a number',
  string: 'text',
  list: 'a list',
  map: 'a map',
  timestamp: 'a timestamp',
  duration: 'a duration',
  optional: 'an optional value',
};

/** CEL's names for types, as in `type(x) == string`. */
export const TYPE_NAMES = new Map<string, Kind>([
  ['int', 'number'],
  ['double', 'number'],
  ['string', 'string'],
  ['bool', 'bool'],
  ['list', 'list'],
  ['map', 'map'],
  ['null_type', 'null'],
]);

/** The `tool` of an earlier call. It equals both `'refund'` and `'shop.refund'`, so no spelling counts nothing. */
export class ToolName {
  readonly name: string;
  readonly qualified: string;

  constructor(source: string, name: string) {
    this.name = name;
    this.qualified = `${source}.${name}`;
  }
}

export function plain(value: unknown): unknown {
  return value instanceof ToolName ? value.name : value;
}

export function kindOf(value: unknown): Kind {
  if (typeof value === 'string' || value instanceof ToolName) return 'string';
  if (typeof value === 'number') return 'number';
  if (typeof value === 'boolean') return 'bool';
  if (value === null || value === undefined) return 'null';
  if (Array.isArray(value)) return 'list';
  if (value instanceof Date) return 'timestamp';
  if (value instanceof Duration) return 'duration';
  return value instanceof Optional ? 'optional' : 'map';
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && kindOf(value) === 'map';
}

export function unexpected(value: unknown, wanted: string): NoValue {
  return new NoValue(`needs ${wanted}, and got ${KIND_WORDS[kindOf(value)]}`);
}

/** Why two kinds cannot be compared, if they cannot. CEL would call them unequal, and then `!=` lets anything through. */
export function mismatch(left: Kind, right: Kind): string | undefined {
  const either = (kind: Kind): boolean => left === kind || right === kind;
  if (left === right || (either('string') && either('timestamp'))) return undefined;
  const fix = either('string') && either('number') ? '. Convert one side with string() or double()' : '';
  const unwrap = either('optional') ? '. Add .orValue(…)' : '';
  return `compares ${KIND_WORDS[left]} with ${KIND_WORDS[right]}${fix}${unwrap}`;
}

/** Drops the noise of binary fractions, so that a total of 0.30000000000000004 is 0.3. */
export function denoised(number: number): number {
  return Number.isInteger(number) ? number : Number(number.toPrecision(15));
}

export function equal(left: unknown, right: unknown, meter: Meter): boolean {
  meter.spend(1);
  if (left instanceof ToolName && right instanceof ToolName) return left.qualified === right.qualified;
  if (left instanceof ToolName && typeof right === 'string') return right === left.name || right === left.qualified;
  if (right instanceof ToolName && typeof left === 'string') return equal(right, left, meter);
  if (typeof left === 'string' && typeof right === 'string') {
    if (left.length === right.length) meter.spendOnText(left.length);
    return left === right;
  }
  if ((left === null || right === null) && kindOf(left ?? right) !== 'optional') return left === right;
  if (Array.isArray(left) && Array.isArray(right))
    return left.length === right.length && left.every((item, index) => equal(item, right[index], meter));
  if (isMap(left) && isMap(right)) {
    const keys = keysOf(left, meter);
    const isSame = (key: string): boolean => Object.hasOwn(right, key) && equal(left[key], right[key], meter);
    return keys.length === keysOf(right, meter).length && keys.every(isSame);
  }
  return compare(left, right, meter) === 0;
}

/** Negative if `left` comes first. Text beside a timestamp is read as one. */
export function compare(first: unknown, second: unknown, meter: Meter): number {
  const [left, right] = [plain(first), plain(second)];
  if (typeof left === 'number' && typeof right === 'number') {
    if (Math.abs(left - right) > Math.abs(left) * 1e-13 || left === right) return left - right;
    meter.spend(20);
    return denoised(left) - denoised(right);
  }
  if (typeof left === 'string' && typeof right === 'string') return compareTexts(left, right, meter);
  const kind = kindOf(left);
  const problem = mismatch(kind, kindOf(right));
  if (problem) throw new NoValue(problem);
  if (kind === 'bool' || kind === 'duration') return Number(left) - Number(right);
  if (kind === 'timestamp' || kind === 'string') return +toTimestamp(left, meter) - +toTimestamp(right, meter);
  throw new NoValue(`cannot put ${KIND_WORDS[kind]} in order`);
}

/** CEL orders text by its letters, which puts "1000.00" before "120.50". Here it is ordered by what it says, or not at all. */
function compareTexts(left: string, right: string, meter: Meter): number {
  meter.spend(10);
  const both = (form: RegExp): boolean => form.test(left) && form.test(right);
  if (both(/^-?\d{1,40}$/)) return Math.sign(Number(BigInt(left) - BigInt(right)));
  if (both(/^-?\d{1,15}(\.\d{1,15})?$/)) return Number(left) - Number(right);
  if (both(/^\d{4}-\d\d-\d\d/)) return +toTimestamp(left, meter) - +toTimestamp(right, meter);
  if (both(/^\d\d:\d\d(:\d\d)?$/)) return compareTexts(`2000-01-01T${left}`, `2000-01-01T${right}`, meter);
  if (both(/^\d{4}-\d\d$/)) return compareTexts(`${left}-01`, `${right}-01`, meter);
  throw new NoValue('can order two texts only if both are numbers, ISO 8601 dates or times such as 09:30');
}

export function keysOf(map: object, meter: Meter): string[] {
  const keys = Object.keys(map);
  meter.spend(keys.length * 2);
  return keys;
}

/** What a list has at an index or a map under a key, if anything. JSON's keys are text, so `prices[7]` reads `"7"`. */
export function member(owner: unknown, given: unknown, meter: Meter): unknown {
  const key = plain(given);
  if (Array.isArray(owner)) {
    if (typeof key !== 'number' || !Number.isInteger(key)) throw unexpected(key, 'a whole number as its index');
    return owner[key];
  }
  if (!isMap(owner)) throw unexpected(owner, 'a map or a list');
  if (given instanceof ToolName && Object.hasOwn(owner, given.qualified)) return owner[given.qualified];
  const name = keyText(key, meter);
  return Object.hasOwn(owner, name) ? owner[name] : undefined;
}

export function keyText(key: unknown, meter: Meter): string {
  if (typeof key === 'object') throw unexpected(key, 'text or a number as its key');
  const text = String(key);
  meter.spendOnText(text.length);
  return text;
}
