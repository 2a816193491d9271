import { isRecord, type JsonSchema } from '../../../../shared/json.js';
import type { Kind } from './values.js';

const MAX_ALTERNATIVES = 200;
const KINDS: Record<string, Kind> = {
  string: 'string',
  number: 'number',
  integer: 'number',
  boolean: 'bool',
  array: 'list',
  object: 'map',
};

/** What is known of a value before a call is made. `{}` is a value of which nothing is. Parts are read on demand, since a schema may hold itself. */
export interface Shape {
  kind?: Kind;
  fields?: Map<string, () => Shape>;
  /** It may have other fields too. */
  isOpen?: boolean;
  /** A list's items, or the values of a map with any keys. */
  item?: () => Shape;
  /** All the text that it can be. */
  choices?: string[];
  /** Whether other text may yet become one of `choices`. */
  mayCome?: (text: string) => boolean;
}

const shapes = new WeakMap<JsonSchema, Shape>();

export function shapeOf(schema: JsonSchema | undefined): Shape {
  if (!schema) return {};
  const shape = shapes.get(schema) ?? shapeIn([schema], schema);
  shapes.set(schema, shape);
  return shape;
}

export function record(fields: Record<string, Shape>): Shape {
  return { kind: 'map', fields: new Map(Object.entries(fields).map(([name, shape]) => [name, () => shape])) };
}

export function listOf(item: Shape): Shape {
  return { kind: 'list', item: () => item };
}

/** What holds for a value that has one of these shapes. It has the fields of them all. */
export function either(all: Shape[]): Shape {
  const [first] = all;
  if (!first || all.length === 1) return first ?? {};
  if (all.some(({ kind }) => !kind || kind !== first.kind)) return {};
  const names = new Set(all.flatMap(({ fields }) => [...(fields?.keys() ?? [])]));
  const field = (name: string): (() => Shape) =>
    once(() => either(all.flatMap(({ fields }) => fields?.get(name)?.() ?? [])));
  return {
    kind: first.kind,
    fields: names.size > 0 ? new Map([...names].map((name) => [name, field(name)])) : undefined,
    isOpen: all.some(({ fields, isOpen }) => isOpen || !fields),
    item: all.every(({ item }) => item) ? once(() => either(all.map(({ item }) => item?.() ?? {}))) : undefined,
    choices: all.every(({ choices, mayCome }) => choices && !mayCome)
      ? [...new Set(all.flatMap(({ choices = [] }) => choices))]
      : undefined,
  };
}

/** A shape can hold another many times over, and reading it afresh each time would double the work at each level. */
export function once(read: () => Shape): () => Shape {
  let shape: Shape | undefined;
  return () => {
    shape ??= read();
    return shape;
  };
}

/** A schema that lists properties and is silent on others is taken to list them all, or no slip could be found. */
function shapeIn(schemas: unknown[], root: JsonSchema): Shape {
  const parts = partsOf(schemas, root);
  const types = new Set(parts.flatMap(({ type, properties }) => type ?? (properties ? 'object' : [])));
  types.delete('null');
  const kinds = new Set([...types].map((type) => KINDS[String(type)]));
  const [kind] = kinds.size === 1 ? kinds : [];
  const listed = parts.flatMap(({ properties }) => (isRecord(properties) ? Object.entries(properties) : []));
  const named = (name: string): unknown[] => listed.filter(([other]) => other === name).map(([, schema]) => schema);
  const others = parts.flatMap(({ additionalProperties, patternProperties }) => [
    ...(additionalProperties ? [additionalProperties] : []),
    ...Object.values(isRecord(patternProperties) ? patternProperties : {}),
  ]);
  const items = kind === 'list' ? parts.flatMap((part) => (part.prefixItems ? true : (part.items ?? []))) : others;
  const texts = parts.filter((part) => part.enum || part.const || [part.type].flat().includes('string'));
  const choices = texts.flatMap((part) => part.enum ?? part.const).filter((choice) => choice !== null);
  const isChoice = choices.length > 0 && choices.every((choice) => typeof choice === 'string');
  return {
    kind,
    fields: listed.length > 0 ? new Map(listed.map(([name]) => [name, () => shapeIn(named(name), root)])) : undefined,
    isOpen: others.length > 0,
    item: items.length > 0 ? () => shapeIn(items, root) : undefined,
    choices: isChoice ? choices : undefined,
  };
}

/** The schemas that speak of one value, through references and combinations. None, if any of them cannot be read. */
function partsOf(schemas: unknown[], root: JsonSchema): JsonSchema[] {
  const parts = new Set(schemas);
  for (const part of parts) {
    if (!isRecord(part) || parts.size > MAX_ALTERNATIVES) return [];
    if (typeof part.$ref === 'string') parts.add(pointedAt(part.$ref, root));
    for (const inner of [part.allOf, part.anyOf, part.oneOf, part.then, part.else].flat()) if (inner) parts.add(inner);
  }
  return [...parts].filter(isRecord);
}

function pointedAt(reference: string, root: JsonSchema): unknown {
  const [start, ...path] = reference.split('/');
  const step = (value: unknown, key: string): unknown =>
    isRecord(value) ? value[key.replaceAll('~1', '/').replaceAll('~0', '~')] : undefined;
  return start === '#' ? path.reduce(step, root) : undefined;
}
