import { FoyerError } from '../../../shared/errors.js';

const MAX_VALUES = 400_000;
const MAX_DEPTH = 200;

/** Throws `too_large` for a description of tools that would take too long to store, compare and load. */
export function checkExtent(root: unknown, what: string, maxValues: number = MAX_VALUES): void {
  let count = 0;
  const visit = (value: unknown, depth: number): void => {
    if (++count > maxValues) {
      throw new FoyerError('too_large', `${what} expands to more than ${maxValues.toLocaleString('en')} values.`);
    }
    if (depth > MAX_DEPTH) {
      throw new FoyerError('invalid_contract', `${what} nests over ${MAX_DEPTH} levels deep. Use $ref for recursion.`);
    }
    if (typeof value === 'object' && value !== null) for (const child of Object.values(value)) visit(child, depth + 1);
  };
  visit(root, 0);
}
