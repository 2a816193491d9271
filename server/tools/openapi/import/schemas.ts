import { isRecord, type JsonSchema } from '../../../../shared/json.js';
import { modernise } from '../../../platform/schemas/dialects.js';
import { compilePattern } from '../../../platform/schemas/patterns.js';
import { mapSubschemas } from '../../../platform/schemas/subschemas.js';
import { type ApiDocument, fieldsOf, isTrue, listOf, textOf, textsOf } from './document.js';

const KEPT = new Set(
  `type format title description default deprecated enum const nullable $ref allOf anyOf oneOf not if then else
  minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern contentEncoding
  contentMediaType items prefixItems additionalItems contains minContains maxContains minItems maxItems uniqueItems
  unevaluatedItems properties patternProperties additionalProperties unevaluatedProperties propertyNames required
  minProperties maxProperties dependencies dependentRequired dependentSchemas`.split(/\s+/),
);
const NUMERIC = /^(min|max|exclusiveM|multipleOf)/;
const MAX_DESCRIPTION = 1000;
const DEFINITIONS = '#/$defs/';
/** After a reference: that schema without its union. A subtype extends this, or it and its parent would refer to each other for ever. */
const BASE = ' base';

interface Definition {
  schema: JsonSchema;
  size: number;
  uses: string[];
}

/** Turns a document's schemas into JSON Schema 2020-12 for one direction. References stay references. */
export class SchemaConverter {
  private readonly names = new Map<string, string>();
  private readonly refs = new Map<string, string>();
  private readonly definitions = new Map<string, Definition>();

  constructor(
    private readonly document: ApiDocument,
    private readonly direction: 'request' | 'response',
    private readonly droppedPattern: (pattern: string) => void = () => {},
  ) {}

  convert(source: unknown): JsonSchema {
    if (!isRecord(source)) return source === false ? { not: {} } : {};
    const kept = Object.entries(source).filter(
      ([keyword, value]) => KEPT.has(keyword) && value !== undefined && (value !== null || keyword === 'const'),
    );
    const own = this.withoutFields(Object.fromEntries(kept), this.hiddenFields(source, new Set()));
    const schema = mapSubschemas(own, (subschema) => this.convert(subschema));

    if (typeof schema.$ref === 'string') schema.$ref = DEFINITIONS + this.nameOf(schema.$ref);
    if (Array.isArray(schema.allOf)) {
      schema.allOf = schema.allOf.map((part, index) => {
        const { $ref } = fieldsOf(listOf(source.allOf)[index]);
        const isParent = typeof $ref === 'string' && this.branchesOf($ref).includes(source);
        return isParent ? { $ref: DEFINITIONS + this.nameOf($ref + BASE) } : part;
      });
    }
    if (isTrue(source.nullable ?? source['x-nullable'])) schema.nullable = true;
    for (const [keyword, value] of Object.entries(schema)) {
      if (typeof value === 'string' && NUMERIC.test(keyword) && /^-?[\d.]+(e[+-]?\d+)?$/i.test(value))
        schema[keyword] = Number(value);
    }
    if (schema.type === 'file') Object.assign(schema, { type: 'string', format: 'binary' });
    // The discriminator picks the branch, so the branches themselves are often written to overlap.
    if (source.discriminator && schema.oneOf && !schema.anyOf) {
      schema.anyOf = schema.oneOf;
      delete schema.oneOf;
    }
    if (Array.isArray(schema.items)) {
      schema.prefixItems = schema.items;
      if (schema.additionalItems === undefined) delete schema.items;
      else schema.items = schema.additionalItems;
    }
    delete schema.additionalItems;
    // YAML reads an unquoted 1 or true as a number or a boolean, which no string could equal.
    if (schema.type === 'string' && Array.isArray(schema.enum)) {
      schema.enum = schema.enum.map((value) => (typeof value === 'object' ? value : String(value)));
    }
    if (Array.isArray(schema.required)) schema.required = [...new Set(schema.required.map(String))];
    if (schema.pattern !== undefined) this.checkPattern(schema);
    this.annotate(schema, source);
    return modernise(schema);
  }

  /**
   * Adds the `$defs` that a converted schema needs, nearest first. Those past `maxChars` become "any value" and are
   * named in `cut`, since in some APIs every schema leads to every other.
   */
  complete(schema: JsonSchema, maxChars: number): { schema: JsonSchema; cut: string[] } {
    const $defs = new Map<string, JsonSchema>();
    const cut: string[] = [];
    const needed = new Set(usesOf(schema));
    let size = 0;
    for (const name of needed) {
      const definition = this.definition(name);
      const fits = size + definition.size <= maxChars;
      $defs.set(name, fits ? definition.schema : { description: `A ${name}.` });
      if (!fits) cut.push(name);
      else size += definition.size;
      if (fits) for (const used of definition.uses) needed.add(used);
    }
    return { schema: $defs.size > 0 ? { ...schema, $defs: Object.fromEntries($defs) } : schema, cut };
  }

  private definition(name: string): Definition {
    let definition = this.definitions.get(name);
    if (!definition) {
      const named = this.refs.get(name) ?? '';
      const ref = named.endsWith(BASE) ? named.slice(0, -BASE.length) : named;
      this.document.resolve({ $ref: ref });
      const source = this.document.at(ref);
      const schema = this.convert(ref === named ? source : { ...fieldsOf(source), oneOf: undefined, anyOf: undefined });
      definition = { schema, size: JSON.stringify(schema).length, uses: usesOf(schema) };
      this.definitions.set(name, definition);
    }
    return definition;
  }

  private branchesOf(ref: string): unknown[] {
    const { oneOf, anyOf } = fieldsOf(this.document.at(ref));
    return listOf(oneOf ?? anyOf).map((branch) => this.targetOf(branch));
  }

  private targetOf(schema: unknown): unknown {
    const { $ref } = fieldsOf(schema);
    return typeof $ref === 'string' ? this.document.at($ref) : schema;
  }

  private nameOf(ref: string): string {
    const known = this.names.get(ref);
    if (known) return known;
    const last = (ref.split('/').at(-1) ?? '').replace(/[^\w.-]+|^__proto__$/g, '_') || 'schema';
    let name = last;
    for (let count = 2; this.refs.has(name); count++) name = `${last}_${count}`;
    this.names.set(ref, name);
    this.refs.set(name, ref);
    return name;
  }

  /** A `readOnly` field is no part of a request, nor a `writeOnly` one of a response, even when it is `required`. */
  private hiddenFields(source: unknown, seen: Set<unknown>): string[] {
    if (!isRecord(source) || seen.has(source) || !(source.properties || source.allOf || source.required)) return [];
    seen.add(source);
    const flag = this.direction === 'request' ? 'readOnly' : 'writeOnly';
    const flagged = (schema: unknown): boolean =>
      (fieldsOf(schema)[flag] ?? fieldsOf(this.targetOf(schema))[flag]) === true;
    return [
      ...Object.entries(fieldsOf(source.properties)).flatMap(([name, schema]) => (flagged(schema) ? [name] : [])),
      ...listOf(source.allOf).flatMap((part) => this.hiddenFields(this.targetOf(part), seen)),
    ];
  }

  private withoutFields(schema: JsonSchema, hidden: string[]): JsonSchema {
    if (hidden.length === 0) return schema;
    const copy = { ...schema };
    const { properties, required, allOf } = schema;
    if (isRecord(properties)) {
      copy.properties = Object.fromEntries(Object.entries(properties).filter(([name]) => !hidden.includes(name)));
    }
    if (Array.isArray(required)) copy.required = textsOf(required).filter((name) => !hidden.includes(name));
    if (Array.isArray(allOf)) copy.allOf = allOf.map((part) => this.withoutFields(fieldsOf(part), hidden));
    return copy;
  }

  private checkPattern(schema: JsonSchema): void {
    schema.pattern = String(schema.pattern);
    try {
      compilePattern(String(schema.pattern));
    } catch {
      this.droppedPattern(String(schema.pattern));
      delete schema.pattern;
    }
  }

  private annotate(schema: JsonSchema, source: JsonSchema): void {
    for (const keyword of ['title', 'description']) {
      const text = this.direction === 'request' ? textOf(schema[keyword], MAX_DESCRIPTION) : undefined;
      if (text) schema[keyword] = text;
      else delete schema[keyword];
    }
    const example = source.example ?? listOf(source.examples)[0];
    const helps = this.direction === 'request' && typeof example === 'string' && example.length <= 80 && !schema.enum;
    if (helps) schema.examples = [example];
  }
}

function usesOf(schema: JsonSchema): string[] {
  const uses = typeof schema.$ref === 'string' ? [schema.$ref.slice(DEFINITIONS.length)] : [];
  mapSubschemas(schema, (subschema) => uses.push(...usesOf(subschema)));
  return uses;
}
