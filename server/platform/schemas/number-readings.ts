import type { ErrorObject } from 'ajv';
import type { Problem } from '../../../shared/errors.js';
import type { Json } from '../../../shared/json.js';
import { isLongNumber, mapLeaves, NUMBER_MARK, type Path, wasNumber } from '../../../shared/long-numbers.js';

/** One flip settles a plain schema. A union may need its first flip taken back. */
const MAX_READINGS = 3;
const ABOUT_TYPE = new Set(['type', 'enum', 'const']);

export function pointerTo(path: Path): string {
  return path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

/**
 * A string of a long number's digits may stand for that number or for itself. This finds the reading of all such strings
 * in `value` with the fewest errors, starting from how they were last seen, and names those that it read as numbers.
 */
export function readNumbers(
  value: Json,
  seenAsNumbers: string[],
  errorsOf: (reading: Json) => ErrorObject[],
): { errors: ErrorObject[]; numbers: string[]; rounded: Problem[] } {
  const seen = new Set(seenAsNumbers);
  const isNumber = new Map<string, boolean>();
  const rounded: Problem[] = [];
  mapLeaves(value, (leaf, path) => {
    if (typeof leaf === 'string' && isLongNumber(leaf)) isNumber.set(pointerTo(path), wasNumber(seen, leaf, path));
    if (typeof leaf === 'string' && leaf.includes(NUMBER_MARK))
      rounded.push({ path: path.join('.'), message: 'is not valid text' });
    // JavaScript has rounded such a number by now, perhaps to another record's id.
    if (typeof leaf === 'number' && Math.abs(leaf) > Number.MAX_SAFE_INTEGER && Math.abs(leaf) <= 2 ** 64)
      rounded.push({ path: path.join('.'), message: 'is too long for a number; give its exact digits as a string' });
  });
  if (isNumber.size === 0) return { errors: errorsOf(value), numbers: [], rounded };

  let best: { errors: ErrorObject[]; numbers: string[] } | undefined;
  for (let count = 0; count < MAX_READINGS; count++) {
    const errors = errorsOf(mapLeaves(value, (leaf, path) => (isNumber.get(pointerTo(path)) ? Number(leaf) : leaf)));
    if (!best || errors.length <= best.errors.length)
      best = { errors, numbers: [...isNumber.keys()].filter((at) => isNumber.get(at)) };
    const wrong = errors.filter(({ keyword, instancePath }) => ABOUT_TYPE.has(keyword) && isNumber.has(instancePath));
    if (wrong.length === 0) break;
    for (const at of new Set(wrong.map(({ instancePath }) => instancePath))) isNumber.set(at, !isNumber.get(at));
  }
  return { errors: [], numbers: [], ...best, rounded };
}

/** `value` with `write` applied to the strings at these JSON Pointers. */
export function withNumbersAt<Value extends Json>(
  value: Value,
  pointers: string[],
  write: (digits: string) => unknown,
): Value {
  if (pointers.length === 0) return value;
  const places = new Set(pointers);
  return mapLeaves(value, (leaf, path) => (places.has(pointerTo(path)) ? write(String(leaf)) : leaf));
}

/** How code in this process is given a long number. JavaScript has no type for a long decimal. */
export function forCode(digits: string): bigint | number {
  return /^-?\d+$/.test(digits) ? BigInt(digits) : Number(digits);
}
