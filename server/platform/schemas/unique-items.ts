import type { Ajv } from 'ajv';
import { canonicalJson, type Json } from '../../../shared/json.js';
import { atPointer } from './pointer.js';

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
      const items = atPointer(this.exact, place?.instancePath ?? '');
      return !wanted || !Array.isArray(items) || new Set(items.map(canonicalJson)).size === items.length;
    },
  });
}
