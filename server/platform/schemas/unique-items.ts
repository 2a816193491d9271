import type { Ajv } from 'ajv';
import { isRecord, type Json } from '../../../shared/json.js';

/**
 * Ajv compares every pair of items, and sees long numbers rounded. This takes one pass, over the items as they stand in
 * `exact`, which a validation is given as its context.
 */
export function addUniqueItems(ajv: Pick<Ajv, 'removeKeyword' | 'addKeyword'>): void {
  ajv.removeKeyword('uniqueItems');
  ajv.addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    errors: false,
    validate(
      this: { exact: Json },
      wanted: unknown,
      _items: unknown,
      _schema: unknown,
      place?: { instancePath: string },
    ) {
      const steps = (place?.instancePath ?? '').split('/').slice(1);
      const items = steps.reduce<unknown>(
        (value, step) => Reflect.get(Object(value), step.replaceAll('~1', '/').replaceAll('~0', '~')),
        this.exact,
      );
      return !wanted || !Array.isArray(items) || new Set(items.map(spelling)).size === items.length;
    },
  });
}

/** The same for two values that differ only in the order of their keys. */
function spelling(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spelling)}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => JSON.stringify(key) + spelling(value[key]))}}`;
}
