import { isRecord, type JsonSchema } from '../../../shared/json.js';
import { isLongNumber } from '../../../shared/long-numbers.js';
import { mapSubschemas, someSchema } from './subschemas.js';

export type Dialect = 'draft-07' | '2019-09' | '2020-12';

/** The declared dialect, or else 2020-12. A tuple written as an `items` array needs the dialect before that. */
export function dialectOf(schema: JsonSchema): Dialect {
  const declared = String(schema.$schema);
  if (/draft-0\d/.test(declared)) return 'draft-07';
  if (declared.includes('2019-09') || someSchema(schema, ({ items }) => Array.isArray(items))) return '2019-09';
  return '2020-12';
}

/** A copy in which the spellings of other dialects are enforced, where Ajv would ignore them or throw. */
export function inDialect(schema: JsonSchema, dialect: Dialect): JsonSchema {
  // With `$async`, Ajv would answer with a promise, which reads as "valid".
  const { $schema, $async, id, ...copy } = mapSubschemas(schema, (subschema) => inDialect(subschema, dialect));
  if (dialect !== '2020-12' && Array.isArray(copy.prefixItems)) {
    if (copy.items !== undefined && !Array.isArray(copy.items)) copy.additionalItems = copy.items;
    copy.items = copy.prefixItems;
  }
  return modernise(withNumbers(copy));
}

/** A schema's own long numbers arrive as strings of digits, and are compared as a value's are: rounded. */
function withNumbers(schema: JsonSchema): JsonSchema {
  const types = [schema.type].flat();
  if (types.includes('string') || !(types.includes('integer') || types.includes('number'))) return schema;
  const read = (value: unknown): unknown => (typeof value === 'string' && isLongNumber(value) ? Number(value) : value);
  return Object.fromEntries(
    Object.entries(schema).map(([keyword, value]) => [
      keyword,
      /^(min|max|exclusiveM|multipleOf|const|enum)/.test(keyword)
        ? Array.isArray(value)
          ? value.map(read)
          : read(value)
        : value,
    ]),
  );
}

/** Rewrites the keywords of draft-04 and OpenAPI 3.0 in one schema, but not in its subschemas. */
export function modernise(schema: JsonSchema): JsonSchema {
  const { nullable, ...copy } = schema;
  for (const [exclusive, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (typeof copy[exclusive] !== 'boolean') continue;
    if (copy[exclusive] && copy[bound] !== undefined) {
      copy[exclusive] = copy[bound];
      delete copy[bound];
    } else delete copy[exclusive];
  }
  if (typeof copy.required === 'boolean') delete copy.required;
  return nullable === true ? orNull(copy) : copy;
}

function orNull(schema: JsonSchema): JsonSchema {
  if (schema.$ref || schema.allOf || schema.anyOf || schema.oneOf) {
    const { title, description, $defs, definitions, ...rest } = schema;
    const outer = Object.entries({ title, description, $defs, definitions }).filter(([, value]) => value !== undefined);
    return { ...Object.fromEntries(outer), anyOf: [rest, { type: 'null' }] };
  }
  const copy = { ...schema };
  if (copy.type !== undefined && !isRecord(copy.type)) copy.type = [...new Set([copy.type, 'null'].flat())];
  if (Array.isArray(copy.enum) && !copy.enum.includes(null)) copy.enum = [...copy.enum, null];
  return copy;
}
