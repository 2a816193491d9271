import { isRecord, type Json, type JsonSchema } from '../../../shared/json.js';
import { atPointer } from '../../platform/schemas/pointer.js';

/** A schema with no references, no `allOf` or `oneOf`, and only keywords that tell a model what to write. */
export interface PlainSchema {
  type?: string;
  description?: string;
  enum?: Json[];
  properties?: Record<string, PlainSchema>;
  required?: string[];
  additionalProperties?: boolean | PlainSchema;
  items?: PlainSchema;
  anyOf?: PlainSchema[];
  /** Bounds, `pattern`, `format` and `default`, which not every provider takes. */
  constraints?: Record<string, Json>;
}

export interface Flattened {
  schema: PlainSchema;
  /** References that lead nowhere. */
  broken: string[];
  /** Recursion or size made it stop short somewhere. */
  cut: boolean;
}

const MAX_NODES = 1500;
const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'];
const COUNTS = ['minLength', 'maxLength', 'minItems', 'maxItems'];

/** The result only guides a model. It may admit more than the real schema, which the gateway checks. */
export function flatten(root: JsonSchema): Flattened {
  // References can multiply a small schema beyond any size, so a shallower copy is made until one fits.
  for (const depth of [24, 10, 6, 4, 3, 2]) {
    const walk = new Walk(root, depth, MAX_NODES);
    const schema = walk.visit(root, 0, []);
    if (walk.nodes <= MAX_NODES) return { schema, broken: [...walk.broken], cut: walk.cut };
  }
  const walk = new Walk(root, 1, 20 * MAX_NODES);
  return { schema: walk.visit(root, 0, []), broken: [...walk.broken], cut: true };
}

/** The same schema as one object with no `anyOf`, which is all that providers take at the root. */
export function asObject(schema: PlainSchema): PlainSchema {
  const { anyOf = [], enum: _values, constraints: _constraints, ...own } = schema;
  const branches = anyOf.filter((branch) => branch.type === undefined || branch.type === 'object').map(asObject);
  const properties = new Map(Object.entries(own.properties ?? {}));
  for (const name of new Set(branches.flatMap((branch) => Object.keys(branch.properties ?? {})))) {
    const offered = branches.flatMap((branch) => ownValue(branch.properties, name) ?? []);
    properties.set(name, both(properties.get(name) ?? {}, either(offered)));
  }
  const lists = branches.map((branch) => branch.required ?? []);
  const always = (lists[0] ?? []).filter((name) => lists.every((list) => list.includes(name)));
  const required = [...new Set([...(own.required ?? []), ...always])];
  const choices = lists.map((list) => list.filter((name) => !required.includes(name)).join(' and '));
  const note = choices.length > 1 && choices.every(Boolean) ? `Give ${choices.join(', or ')}.` : undefined;
  return {
    ...own,
    type: 'object',
    description: sentences(own.description, note),
    properties: Object.fromEntries(properties),
    required,
  };
}

export function sentences(...parts: (string | undefined)[]): string | undefined {
  return parts.filter(Boolean).join(' ') || undefined;
}

export function ownValue<T>(record: Record<string, T> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

class Walk {
  readonly broken = new Set<string>();
  nodes = 0;
  cut = false;

  constructor(
    readonly root: JsonSchema,
    readonly maxDepth: number,
    readonly maxNodes: number,
  ) {}

  visit(node: unknown, depth: number, open: unknown[]): PlainSchema {
    if (!isRecord(node) || ++this.nodes > this.maxNodes) return {};
    const here = [...open, node];
    if (open.length > 60 || open.filter((other) => other === node).length > 1) {
      this.cut = true;
      return { type: typeOf(node), description: 'The same shape as the level above.' };
    }
    let plain = this.#own(node, depth, here);
    if (typeof node.$ref === 'string') {
      const target = resolve(this.root, node.$ref);
      if (target === undefined) this.broken.add(node.$ref);
      plain = both(plain, this.visit(target, depth, here));
    }
    for (const part of listOf(node.allOf)) plain = both(plain, this.visit(part, depth, here));
    const branches = [...listOf(node.anyOf), ...listOf(node.oneOf)].map((branch) => this.visit(branch, depth, here));
    const types = listOf(node.type).filter(isType);
    if (branches.length > 0) return both(plain, either(branches));
    if (types.length < 2) return plain;
    const { description, ...rest } = plain;
    return { description, anyOf: types.map((type) => ofType(rest, type)) };
  }

  #own(node: JsonSchema, depth: number, open: unknown[]): PlainSchema {
    const plain: PlainSchema = { type: typeOf(node) };
    const description = [node.description, node.title].find((text) => typeof text === 'string');
    if (description) plain.description = description.toWellFormed();
    const values = 'const' in node ? [node.const] : listOf(node.enum);
    // Schemas are parsed JSON, so their values are too.
    if (values.length > 0) plain.enum = values as Json[];
    plain.required = listOf(node.required).filter((name) => typeof name === 'string');
    plain.constraints = constraintsOf(node);
    if (node.additionalProperties === false) plain.additionalProperties = false;
    if (depth >= this.maxDepth) {
      this.cut ||= Boolean(node.properties ?? node.items);
      return { ...plain, additionalProperties: undefined, required: [] };
    }
    const child = (schema: unknown): PlainSchema => this.visit(schema, depth + 1, open);
    if (isRecord(node.properties)) {
      const entries = Object.entries(node.properties).filter(([, schema]) => schema !== false);
      plain.properties = Object.fromEntries(entries.map(([name, schema]) => [name, child(schema)]));
    }
    if (isRecord(node.additionalProperties)) plain.additionalProperties = child(node.additionalProperties);
    if (node.patternProperties) plain.additionalProperties = true;
    const tuple = [...listOf(node.prefixItems), ...listOf(node.items)].map(child);
    const items = [...tuple, ...(isRecord(node.items) ? [child(node.items)] : [])];
    if (items.length > 0) plain.items = either(items);
    if (tuple.length > 1) {
      const order = tuple.map((item) => item.description ?? item.type ?? 'any').join(', ');
      plain.description = sentences(plain.description, `In order: ${order}.`);
    }
    return plain;
  }
}

function constraintsOf(node: JsonSchema): Record<string, Json> {
  const kept: Record<string, Json> = {};
  for (const key of [...BOUNDS, ...COUNTS]) if (typeof node[key] === 'number') kept[key] = node[key];
  for (const key of ['pattern', 'format']) if (typeof node[key] === 'string') kept[key] = node[key];
  if (node.default !== undefined && node.default !== null) kept.default = node.default as Json;
  return kept;
}

function typeOf(node: JsonSchema): string | undefined {
  const declared = [node.type].flat().find(isType);
  if (declared) return declared;
  if (node.properties) return 'object';
  if (node.items ?? node.prefixItems) return 'array';
  const values = 'const' in node ? [node.const] : listOf(node.enum);
  return ['string', 'number', 'boolean'].find(
    (type) => values.length > 0 && values.every((value) => typeof value === type),
  );
}

function ofType(schema: PlainSchema, type: string): PlainSchema {
  if (type === 'null') return { type };
  const { properties, required, additionalProperties, items, constraints } = schema;
  if (type === 'object') return { type, properties, required, additionalProperties };
  if (type === 'array') return { type, items, constraints };
  const values = schema.enum?.filter((value) => typeof value === (type === 'integer' ? 'number' : type));
  return { type, constraints, enum: values?.length ? values : undefined };
}

function either(branches: PlainSchema[]): PlainSchema {
  const distinct = [...new Map(branches.map((branch) => [JSON.stringify(branch), branch])).values()];
  const [first = {}] = distinct;
  if (distinct.length < 2) return first;
  if (distinct.every((branch) => branch.enum && branch.type === first.type)) {
    const labels = distinct.flatMap(({ enum: values, description }) =>
      description ? `${values}: ${description}` : [],
    );
    const values = [...new Set(distinct.flatMap((branch) => branch.enum ?? []))];
    return { type: first.type, enum: values, description: labels.join('; ') || undefined };
  }
  return { anyOf: distinct };
}

function both(first: PlainSchema, second: PlainSchema): PlainSchema {
  const properties = new Map(Object.entries(first.properties ?? {}));
  for (const [name, schema] of Object.entries(second.properties ?? {})) {
    const known = properties.get(name);
    properties.set(name, known ? both(known, schema) : schema);
  }
  const anyOf = [...(first.anyOf ?? []), ...(second.anyOf ?? [])];
  return {
    type: first.type ?? second.type,
    description: first.description ?? second.description,
    enum: first.enum ?? second.enum,
    properties: (first.properties ?? second.properties) && Object.fromEntries(properties),
    required: [...new Set([...(first.required ?? []), ...(second.required ?? [])])],
    additionalProperties: first.additionalProperties ?? second.additionalProperties,
    items: first.items ?? second.items,
    anyOf: anyOf.length > 0 ? anyOf : undefined,
    constraints: { ...second.constraints, ...first.constraints },
  };
}

function resolve(root: JsonSchema, reference: string): unknown {
  if (reference === '#' || reference.startsWith('#/')) return atPointer(root, reference);
  const definitions = [root.$defs, root.definitions].filter(isRecord).flatMap(Object.values);
  return [root, ...definitions].find(
    (schema) => isRecord(schema) && (schema.$id === reference || `#${schema.$anchor}` === reference),
  );
}

function isType(value: unknown): value is string {
  return typeof value === 'string' && TYPES.includes(value);
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
