import type { Json } from '../../../shared/json.js';
import { digitsOf, mapLeaves } from '../../../shared/long-numbers.js';

const CHOICES: unknown[] = ['enum', 'const', 'default'];

/**
 * A description of tools with its marks taken off. A long number that a schema offers as a value keeps its digits, as
 * a string, since it may be sent. Any other, such as a `maximum`, becomes the nearest number.
 */
export function withExactChoices<Value extends Json>(marked: Value): Value {
  return mapLeaves(marked, (leaf, path) => {
    const digits = typeof leaf === 'string' ? digitsOf(leaf) : leaf;
    if (digits === leaf) return leaf;
    return CHOICES.includes(path.findLast((step) => typeof step === 'string')) ? digits : Number(digits);
  });
}
