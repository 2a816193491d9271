import type { BinaryOperator } from '@marcbachmann/cel-js';
import { calculate } from './arithmetic.js';
import { type Meter, NoValue, STEPS_PER_ERROR } from './meter.js';
import { compare, equal, member } from './values.js';

export function operate(left: unknown, operator: BinaryOperator, right: unknown, meter: Meter): unknown {
  switch (operator) {
    case '==':
      return equal(left, right, meter);
    case '!=':
      return !equal(left, right, meter);
    case '<':
      return compare(left, right, meter) < 0;
    case '<=':
      return compare(left, right, meter) <= 0;
    case '>':
      return compare(left, right, meter) > 0;
    case '>=':
      return compare(left, right, meter) >= 0;
    case 'in':
      return Array.isArray(right) ? includes(right, left, meter) : member(right, left, meter) !== undefined;
    default:
      return calculate(left, operator, right, meter);
  }
}

/** As `exists` does, it passes over an item that cannot be compared only if another is equal. */
function includes(items: unknown[], value: unknown, meter: Meter): boolean {
  let failure: NoValue | undefined;
  for (const item of items) {
    try {
      if (equal(value, item, meter)) return true;
    } catch (error) {
      if (!(error instanceof NoValue)) throw error;
      meter.spend(STEPS_PER_ERROR);
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return false;
}
