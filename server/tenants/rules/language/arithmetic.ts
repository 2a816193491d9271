import { type Meter, NoValue } from './meter.js';
import { durationOf, timestampAt, toTimestamp } from './times.js';
import { denoised, KIND_WORDS, type Kind, kindOf, plain } from './values.js';

export type Operator = '+' | '-' | '*' | '/' | '%';

/** What each operation gives. Text that meets a time is read as a timestamp. */
const RESULTS: Record<string, Kind> = {
  'string + string': 'string',
  'list + list': 'list',
  'timestamp + duration': 'timestamp',
  'string + duration': 'timestamp',
  'duration + timestamp': 'timestamp',
  'duration + duration': 'duration',
  'timestamp - duration': 'timestamp',
  'string - duration': 'timestamp',
  'timestamp - timestamp': 'duration',
  'timestamp - string': 'duration',
  'string - timestamp': 'duration',
  'string - string': 'duration',
  'duration - duration': 'duration',
  'duration * number': 'duration',
  'number * duration': 'duration',
  'duration / number': 'duration',
  'duration / duration': 'number',
};

/** Throws if the operator does not take these kinds. */
export function resultKind(left: Kind, operator: Operator, right: Kind): Kind {
  const kind = left === 'number' && right === 'number' ? 'number' : RESULTS[`${left} ${operator} ${right}`];
  if (!kind) throw new NoValue(`"${operator}" does not work on ${KIND_WORDS[left]} and ${KIND_WORDS[right]}`);
  return kind;
}

export function calculate(first: unknown, operator: Operator, second: unknown, meter: Meter): unknown {
  const [left, right] = [plain(first), plain(second)];
  const kind = resultKind(kindOf(left), operator, kindOf(right));
  if (Array.isArray(left) && Array.isArray(right)) {
    meter.spend(left.length + right.length);
    return [...left, ...right];
  }
  if (kind === 'string') {
    const joined = `${left}${right}`;
    meter.spendOnText(joined.length);
    return joined;
  }
  const amountOf = (value: unknown): number => Number(typeof value === 'string' ? toTimestamp(value, meter) : value);
  const result = decimal(amountOf(left), operator, amountOf(right), meter);
  if (kind === 'timestamp') return timestampAt(result);
  return kind === 'duration' ? durationOf(result) : result;
}

/** Arithmetic as on paper, to 15 digits: `0.1 + 0.2` is 0.3, and `7 / 2` is 3.5. */
export function decimal(left: number, operator: Operator, right: number, meter: Meter): number {
  if (right === 0 && (operator === '/' || operator === '%')) throw new NoValue('divides by zero');
  const raw = binary(left, operator, right);
  if (!(Math.abs(raw) <= Number.MAX_SAFE_INTEGER)) throw new NoValue('is too large to be exact');
  if (Number.isInteger(raw)) return raw;
  meter.spend(10);
  if (operator === '*' || operator === '/') return denoised(raw);
  // A difference is only as exact as what it was taken from.
  const wholeDigits = Math.ceil(Math.log10(Math.max(Math.abs(left), Math.abs(right), Math.abs(raw))));
  return Number(raw.toFixed(Math.max(0, Math.min(100, 15 - wholeDigits))));
}

function binary(left: number, operator: Operator, right: number): number {
  if (operator === '+') return left + right;
  if (operator === '-') return left - right;
  if (operator === '*') return left * right;
  if (operator === '/') return left / right;
  // With `%` itself, 0.3 % 0.1 would be almost 0.1.
  return left - right * Math.trunc(denoised(left / right));
}
