import { isRecord, type JsonSchema } from '../../../shared/json.js';

const HOLDS_SCHEMAS = new Set([
  'additionalItems',
  'additionalProperties',
  'allOf',
  'anyOf',
  'contains',
  'contentSchema',
  'else',
  'if',
  'items',
  'not',
  'oneOf',
  'prefixItems',
  'propertyNames',
  'then',
  'unevaluatedItems',
  'unevaluatedProperties',
]);

const NAMES_SCHEMAS = new Set([
  '$defs',
  'definitions',
  'dependencies',
  'dependentSchemas',
  'patternProperties',
  'properties',
]);

/** A copy of `schema` with `change` applied to each direct subschema. Data, such as an `enum`, is left alone. */
export function mapSubschemas(
  schema: JsonSchema,
  change: (subschema: JsonSchema, keyword: string) => unknown,
): JsonSchema {
  return Object.fromEntries(
    Object.entries(schema).map(([keyword, value]) => {
      const one = (entry: unknown): unknown => (isRecord(entry) ? change(entry, keyword) : entry);
      if (HOLDS_SCHEMAS.has(keyword)) return [keyword, Array.isArray(value) ? value.map(one) : one(value)];
      if (!NAMES_SCHEMAS.has(keyword) || !isRecord(value)) return [keyword, value];
      return [keyword, Object.fromEntries(Object.entries(value).map(([name, entry]) => [name, one(entry)]))];
    }),
  );
}

export function someSchema(schema: JsonSchema, test: (schema: JsonSchema) => boolean): boolean {
  let found = test(schema);
  mapSubschemas(schema, (subschema) => {
    found ||= someSchema(subschema, test);
  });
  return found;
}
