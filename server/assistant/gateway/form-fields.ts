import type { FormField } from '../../../shared/cards.js';
import { isRecord, type JsonObject, type JsonSchema } from '../../../shared/json.js';
import { humanise } from '../../../shared/words.js';

const MAX_REF_HOPS = 8;

/** An object schema's own properties, with local references, `allOf` and nullable unions looked through. */
export function propertiesOf(schema: JsonSchema): { name: string; schema: JsonSchema; required: boolean }[] {
  const root = resolve(schema, schema);
  const parts = [root, ...list(root.allOf).map((part) => resolve(part, schema))];
  const required = parts.flatMap((part) => list(part.required));
  const properties = new Map(
    parts.flatMap((part) => (isRecord(part.properties) ? Object.entries(part.properties) : [])),
  );
  const resolved = [...properties].map(([name, property]) => ({ name, schema: resolve(property, schema) }));
  const titles = resolved.map(({ schema: { title } }) => title);
  return resolved.map(({ name, schema: { title, ...rest } }) => ({
    name,
    // A title that several share, as from and to share their type's, would hide which is which.
    schema: titles.indexOf(title) === titles.lastIndexOf(title) ? { title, ...rest } : rest,
    required: required.includes(name),
  }));
}

export function labelOf(name: string, schema: JsonSchema | undefined): string {
  return typeof schema?.title === 'string' ? schema.title : humanise(name);
}

export function defaultsOf(schema: JsonSchema): JsonObject {
  const given = propertiesOf(schema).filter((property) => (property.schema.default ?? null) !== null);
  // A schema's default is JSON, as the schema is.
  return Object.fromEntries(given.map(({ name, schema: property }) => [name, property.default as JsonObject[string]]));
}

/** The controls for an object schema, filled with `values`. */
export function formFields(schema: JsonSchema, values: JsonObject = {}): FormField[] {
  return propertiesOf(schema).map(({ name, schema: property, required }) => ({
    name,
    label: labelOf(name, property),
    description: typeof property.description === 'string' ? property.description : undefined,
    ...control(property, schema),
    format: typeof property.format === 'string' ? property.format : undefined,
    writeOnly: property.writeOnly === true || undefined,
    required,
    minimum: typeof property.minimum === 'number' ? property.minimum : undefined,
    maximum: typeof property.maximum === 'number' ? property.maximum : undefined,
    maxLength: typeof property.maxLength === 'number' ? property.maxLength : undefined,
    // A schema's default is JSON, as the schema is.
    value: Object.hasOwn(values, name) ? values[name] : ((property.default ?? property.const) as FormField['value']),
  }));
}

/** The same controls, holding what the customer answered. */
export function filledIn(fields: FormField[], values: JsonObject = {}): FormField[] {
  return fields.map((field) => ({
    ...field,
    value: Object.hasOwn(values, field.name) ? values[field.name] : undefined,
  }));
}

/** The schema of a list's entries. */
export function itemsOf(list: JsonSchema, root: JsonSchema): JsonSchema {
  return resolve(list.items, root);
}

function control(schema: JsonSchema, root: JsonSchema): Pick<FormField, 'type' | 'options'> {
  const options = optionsOf(schema);
  if (options) return { type: 'select', options };
  const type = [schema.type].flat().find((name) => name !== 'null');
  if (type === 'number' || type === 'integer' || type === 'boolean') return { type };
  if (type === 'string' || (type === undefined && !schema.properties)) return { type: 'text' };
  if (type !== 'array') return { type: 'json' };
  const items = itemsOf(schema, root);
  const choices = optionsOf(items);
  if (choices) return { type: 'multiselect', options: choices };
  return { type: items.type === 'string' ? 'list' : 'json' };
}

function optionsOf(schema: JsonSchema): FormField['options'] {
  const titled = list(schema.oneOf ?? schema.anyOf).filter(isRecord);
  const entries = schema.enum
    ? list(schema.enum).map((value, index) => ({ value, label: list(schema.enumNames)[index] }))
    : titled.map((option) => ({ value: option.const, label: option.title }));
  const options = entries.flatMap(({ value, label }) => {
    if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'boolean') return [];
    const readable = /^[a-z]+(_[a-z]+)*$/.test(String(value)) ? humanise(String(value)) : String(value);
    return [{ value, label: typeof label === 'string' ? label : readable }];
  });
  return options.length > 0 ? options : undefined;
}

function resolve(node: unknown, root: JsonSchema): JsonSchema {
  let schema: JsonSchema = isRecord(node) ? node : {};
  for (let hop = 0; hop < MAX_REF_HOPS; hop++) {
    const { $ref, ...own } = schema;
    const choices = list(schema.anyOf ?? schema.oneOf).filter((choice) => !isRecord(choice) || choice.type !== 'null');
    const target = typeof $ref === 'string' ? follow($ref, root) : choices.length === 1 ? choices[0] : undefined;
    if (!isRecord(target)) break;
    schema = {
      ...target,
      ...Object.fromEntries(Object.entries(own).filter(([key]) => key !== 'anyOf' && key !== 'oneOf')),
    };
  }
  return schema;
}

function follow(pointer: string, root: JsonSchema): unknown {
  const keys = pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  return keys.reduce<unknown>((node, key) => (isRecord(node) ? node[key] : undefined), root);
}

function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
