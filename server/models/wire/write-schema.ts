import { isJsonObject, type Json, type JsonSchema } from '../../../shared/json.js';
import { ownValue, type PlainSchema, sentences } from './plain-schema.js';

/**
 * `full` is JSON Schema 2020-12. `basic` is the few keywords that Ollama keeps and Gemini takes. `strict` is the
 * subset for structured output. What a flavour has no keyword for goes into the description.
 */
export type Flavour = 'full' | 'basic' | 'strict';

export function writeSchema(schema: PlainSchema, flavour: Flavour): JsonSchema {
  const { type, description, properties, additionalProperties, items, constraints = {} } = schema;
  const anyOf = schema.anyOf?.filter((branch) => flavour !== 'basic' || branch.type !== 'null');
  if (anyOf?.length && flavour !== 'full') {
    // These two flavours take nothing beside `anyOf`, so what the branches share moves into each.
    const branches = anyOf.map((branch) => inherit(branch, schema));
    const [only] = branches;
    if (only && branches.length === 1) {
      return writeSchema({ ...only, description: description ?? only.description }, flavour);
    }
    return defined({ description, anyOf: branches.map((branch) => writeSchema(branch, flavour)) });
  }

  const keywords: JsonSchema = {};
  const notes: string[] = [];
  for (const [key, value] of Object.entries(constraints)) {
    if (flavour === 'full' && (key !== 'pattern' || isPortable(String(value)))) keywords[key] = value;
    else notes.push(`${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  }
  let values = schema.enum;
  if (flavour === 'basic' && values?.some((value) => typeof value !== 'string' || value === '')) {
    notes.push(`one of: ${values.map((value) => JSON.stringify(value)).join(', ')}`);
    values = undefined;
  }
  const entries = Object.entries(properties ?? {}).map(([name, child]) => [name, writeSchema(child, flavour)]);
  const required = schema.required?.filter((name) => flavour === 'full' || ownValue(properties, name));
  const extra =
    typeof additionalProperties === 'object' ? writeSchema(additionalProperties, flavour) : additionalProperties;
  return defined({
    type,
    description: sentences(description, notes.length > 0 ? `(${notes.join('; ')})` : undefined),
    enum: values,
    properties: properties && Object.fromEntries(entries),
    required: required?.length ? required : undefined,
    additionalProperties: { full: extra, basic: undefined, strict: type === 'object' ? false : undefined }[flavour],
    items: items || type === 'array' ? writeSchema(items ?? {}, flavour) : undefined,
    anyOf: anyOf?.length ? anyOf.map((branch) => writeSchema(branch, flavour)) : undefined,
    ...keywords,
  });
}

/** Whether `test` holds for the schema and all that it contains. */
export function everyPart(schema: PlainSchema, test: (part: PlainSchema) => boolean): boolean {
  const parts = [...Object.values(schema.properties ?? {}), ...(schema.anyOf ?? []), schema.items ?? []].flat();
  return test(schema) && parts.every((part) => everyPart(part, test));
}

/** Some models answer an enum in another letter case. */
export function restoreEnumCase(value: Json, schema: PlainSchema | undefined): Json {
  if (!schema) return value;
  const shapes = [schema, ...(schema.anyOf ?? [])];
  if (typeof value === 'string') {
    if (schema.anyOf?.some((branch) => branch.type === 'string' && !branch.enum)) return value;
    const values = shapes.flatMap((shape) => shape.enum ?? []);
    const alike = values.filter((known) => typeof known === 'string' && known.toLowerCase() === value.toLowerCase());
    return alike.length === 1 ? (alike[0] ?? value) : value;
  }
  if (Array.isArray(value)) {
    const items = shapes.find((shape) => shape.items)?.items;
    return value.map((item) => restoreEnumCase(item, items));
  }
  if (!isJsonObject(value)) return value;
  const properties = shapes.find((shape) => shape.properties)?.properties;
  return Object.fromEntries(
    Object.entries(value).map(([name, child]) => [name, restoreEnumCase(child, ownValue(properties, name))]),
  );
}

function inherit(branch: PlainSchema, parent: PlainSchema): PlainSchema {
  if (branch.type && branch.type !== parent.type) return branch;
  return {
    ...branch,
    type: parent.type,
    enum: branch.enum ?? parent.enum,
    items: branch.items ?? parent.items,
    properties: (parent.properties ?? branch.properties) && { ...parent.properties, ...branch.properties },
    required: [...new Set([...(parent.required ?? []), ...(branch.required ?? [])])],
    constraints: { ...parent.constraints, ...branch.constraints },
  };
}

/** Providers check patterns with their own engines, and one that they refuse fails the whole request. */
function isPortable(pattern: string): boolean {
  if (/\\[pPku]|\(\?[<=!]/.test(pattern)) return false;
  try {
    return Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}

function defined(schema: JsonSchema): JsonSchema {
  return Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));
}
