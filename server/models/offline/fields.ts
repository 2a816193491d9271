import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import type { Json, JsonSchema } from '../../../shared/json.js';
import { isLongNumber } from '../../../shared/long-numbers.js';
import { asObject, flatten, type PlainSchema } from '../wire/plain-schema.js';
import { keyTerms, wordsOf } from './vocabulary.js';

export type FieldKind =
  'enum' | 'boolean' | 'date' | 'time' | 'date-time' | 'email' | 'url' | 'id' | 'number' | 'text' | 'other';

/** One value that a tool takes, at any depth of its input. */
export interface Field {
  path: string[];
  name: string;
  /** The words of its name: `order id`. */
  label: string;
  /** The terms of its name and title, by which a customer may point at it. */
  terms: string[];
  kind: FieldKind;
  schema: PlainSchema;
  required: boolean;
  /** It takes a list of such values. */
  many: boolean;
  /** Absent when it has none, or one that admits ordinary words and so picks nothing out. */
  pattern?: RE2JS;
}

const ID_NAME = /\b(?:id|ids|uuid|guid|ref|reference|sku|code|number|no)$/;
/** Memos of pure functions. */
const fieldLists = new WeakMap<JsonSchema, Field[]>();
const patterns = new LRUCache<string, { compiled?: RE2JS }>({ max: 1000 });

export function fieldsOf(input: JsonSchema): Field[] {
  const fields = fieldLists.get(input) ?? childrenOf(asObject(flatten(input).schema), [], true);
  fieldLists.set(input, fields);
  return fields;
}

/** `value` as the field's type, or undefined when the field's own rules refuse it. */
export function admitted({ schema }: Field, value: Json): Json | undefined {
  const { minimum, maximum, minLength, maxLength, pattern } = schema.constraints ?? {};
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  if (schema.enum) return schema.enum.find((known) => String(known).toLowerCase() === String(value).toLowerCase());
  if (schema.type === 'number' || schema.type === 'integer') {
    if (typeof value === 'string' && isLongNumber(value)) return value;
    const number = value === '' ? Number.NaN : Number(value);
    const whole = schema.type === 'number' ? Number.isFinite(number) : Number.isSafeInteger(number);
    return whole && !(number < Number(minimum)) && !(number > Number(maximum)) ? number : undefined;
  }
  const text = String(value);
  if (text.length < Number(minLength) || text.length > Number(maxLength)) return undefined;
  const compiled = compile(pattern);
  return compiled ? [text, text.toUpperCase(), text.toLowerCase()].find((form) => compiled.test(form)) : text;
}

function childrenOf(parent: PlainSchema, path: string[], needed: boolean): Field[] {
  return Object.entries(parent.properties ?? {}).flatMap(([name, declared]): Field | Field[] => {
    const required = needed && (parent.required ?? []).includes(name);
    const outer = single(declared);
    if (name === '__proto__') return [];
    if (outer.properties) return required && path.length < 2 ? childrenOf(outer, [...path, name], true) : [];
    const many = outer.type === 'array';
    const schema = many ? single(outer.items ?? {}) : outer;
    const label = wordsOf(name).join(' ');
    const compiled = compile(schema.constraints?.pattern);
    const pattern = compiled && !compiled.test('words') && !compiled.test('Some words') ? compiled : undefined;
    const kind = kindOf(label, schema, pattern !== undefined);
    return { path: [...path, name], name, label, terms: keyTerms(name), kind, schema, required, many, pattern };
  });
}

/** Of a value with several shapes, the first that is not null. */
function single(schema: PlainSchema): PlainSchema {
  const branch = schema.type ? undefined : schema.anyOf?.find(({ type }) => type !== 'null');
  return branch ? { ...branch, description: schema.description ?? branch.description } : schema;
}

function kindOf(label: string, { type, enum: values, constraints }: PlainSchema, patterned: boolean): FieldKind {
  const format = constraints?.format;
  if (values) return 'enum';
  if (type === 'boolean') return 'boolean';
  if (type === 'number' || type === 'integer') return /\bids?$/.test(label) ? 'id' : 'number';
  if (type !== undefined && type !== 'string') return 'other';
  if (format === 'date' || format === 'time' || format === 'date-time' || format === 'email') return format;
  if (format === 'uri' || format === 'url' || /\b(?:url|link|website)$/.test(label)) return 'url';
  if (/\bemail(?: address)?$/.test(label)) return 'email';
  if (/\b(?:date|day)$/.test(label)) return 'date';
  if (label === 'time') return 'time';
  return patterned || format === 'uuid' || ID_NAME.test(label) ? 'id' : 'text';
}

/** RE2 runs in linear time. It refuses look-around and back-references, and such a pattern is left to the gateway. */
function compile(pattern: Json | undefined): RE2JS | undefined {
  if (typeof pattern !== 'string') return undefined;
  const entry = patterns.get(pattern) ?? {};
  if (!patterns.has(pattern)) {
    try {
      entry.compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    } catch {
      entry.compiled = undefined;
    }
    patterns.set(pattern, entry);
  }
  return entry.compiled;
}
