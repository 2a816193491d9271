import type { z } from 'zod';
import { isRecord } from '../../../shared/json.js';
import type { Findings, Path } from './findings.js';
import { judgeForeignKey } from './foreign-keys.js';

type Schema = z.core.JSONSchema.JSONSchema;

export interface TidyContext {
  findings: Findings;
  /** How a file spelled the value at a path, so that `007` can be read as text. */
  spelling?(at: Path): string | undefined;
}

/**
 * Copies a document in the schema's terms: quoted numbers and booleans are read, an empty key counts as absent,
 * and keys that the schema lacks are reported and left out. What is still wrong is left for the schema to refuse.
 */
export function tidy(value: unknown, given: Schema, at: Path, context: TidyContext): unknown {
  const schema = branchFor(value, given);
  if (schema.type === 'object' && isRecord(value)) return tidyObject(value, schema, at, context);
  if (schema.type === 'array' && Array.isArray(value)) {
    return value.map((item, index) => tidy(item, asSchema(schema.items), [...at, index], context));
  }
  if (typeof value === 'string') return readQuoted(value, schema);
  // YAML reads 1.000 as one, where a thousand may be meant. Left as text, it is refused.
  const spelled = schema.type === 'integer' ? context.spelling?.(at) : undefined;
  if (spelled && /\.\d{3}$/.test(spelled)) return spelled;
  if (schema.type === 'string' && (typeof value === 'number' || typeof value === 'boolean')) {
    return context.spelling?.(at) ?? value;
  }
  return value;
}

function tidyObject(value: Record<string, unknown>, schema: Schema, at: Path, context: TidyContext): object {
  const { properties } = schema;
  const entries: [string, unknown][] = [];
  for (const [key, child] of Object.entries(value)) {
    const here = [...at, key];
    if (child === undefined) continue;
    if (key === '__proto__') {
      context.findings.error(here, '"__proto__" cannot be used as a name. Choose another.');
    } else if (!properties) {
      const entry = asSchema(schema.additionalProperties);
      entries.push([key, tidy(child === null && entry.type === 'object' ? {} : child, entry, here, context)]);
    } else if (!Object.hasOwn(properties, key)) {
      const surroundings = { known: Object.keys(properties), deeper: deeperKeys(schema, 2) };
      context.findings.ignored.push(here);
      judgeForeignKey(here, child, surroundings, context.findings);
    } else if (child !== null) {
      entries.push([key, tidy(child, asSchema(properties[key]), here, context)]);
    }
  }
  return Object.fromEntries(entries);
}

function readQuoted(text: string, { type }: Schema): unknown {
  const word = text.trim();
  // "1.000" and "1,000" mean different numbers in different countries, so neither is read as a whole number.
  if (type === 'integer' && /^[+-]?\d+(_\d{3})*$/.test(word)) return Number(word.replaceAll('_', ''));
  if (type === 'number' && /^[+-]?(\d+(_\d{3})*(\.\d*)?|\.\d+)$/.test(word)) return Number(word.replaceAll('_', ''));
  if (type === 'boolean' && /^(true|yes|on)$/i.test(word)) return true;
  if (type === 'boolean' && /^(false|no|off)$/i.test(word)) return false;
  return text;
}

/** The member of a union that the value was meant to be. Among objects, the one that has most of its keys. */
function branchFor(value: unknown, schema: Schema): Schema {
  const branches = schema.anyOf ?? schema.oneOf;
  if (!branches) return schema;
  const type = Array.isArray(value) ? 'array' : typeof value;
  const keys = isRecord(value) ? Object.keys(value) : [];
  const shared = (branch: Schema): number => keys.filter((key) => Object.hasOwn(branch.properties ?? {}, key)).length;
  const best = branches.filter((branch) => branch.type === type).sort((a, b) => shared(b) - shared(a))[0];
  return best ?? {};
}

function deeperKeys(schema: Schema, levels: number): Map<string, string> {
  const found = new Map<string, string>();
  if (levels === 0) return found;
  for (const [name, child] of Object.entries(schema.properties ?? {})) {
    const own = Object.keys(asSchema(child).properties ?? {}).map((key) => [key, key] as const);
    for (const [key, path] of [...own, ...deeperKeys(asSchema(child), levels - 1)]) {
      if (!found.has(key)) found.set(key, `${name}.${path}`);
    }
  }
  return found;
}

function asSchema(schema: Schema | boolean | unknown[] | undefined): Schema {
  return isRecord(schema) ? schema : {};
}
