import { isRecord } from '../../../../shared/json.js';
import type { Path } from './paths.js';

/** As much of JSON Schema as the forms read. */
export interface Schema {
  type?: string;
  enum?: unknown[];
  default?: unknown;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
}

export function schemaAt(root: Schema, path: Path): Schema {
  return path.reduce<Schema>((schema, key) => {
    if (typeof key === 'number') return schema.items ?? {};
    const inner = schema.properties ? schema.properties[key] : schema.additionalProperties;
    return isRecord(inner) ? inner : {};
  }, root);
}
