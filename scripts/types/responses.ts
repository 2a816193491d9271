import { type Type, TypeFlags } from 'typescript/sync';
import { adminRoutes } from '../../shared/admin/operations.js';
import type { Schema } from '../reference/schema.js';
import { Types } from './types.js';

const ENTRY = 'widget/admin/index.ts';

/**
 * JSON Schemas made from the return types of the admin client's methods: `results` by operation, for those that have
 * one, and the `shapes` that they refer to.
 */
export function responseSchemas(): Record<'results' | 'shapes', Record<string, Schema>> {
  return Types.of([ENTRY], (types) => {
    const exported = types.exportsOf(ENTRY);
    const writer = new SchemaWriter(types, exported);
    const results: Record<string, Schema> = {};
    for (const { name } of adminRoutes()) {
      let method = exported.get('Admin');
      for (const key of name.split('.')) {
        method = method && types.fieldsOf(resultOf(types, method) ?? method).find((field) => field.name === key)?.type;
      }
      const result = method && resultOf(types, method);
      if (!result) throw new Error(`The admin client has no method ${name}.`);
      if (types.choicesOf(result).length > 0) results[name] = writer.schemaOf(result);
    }
    return { results, shapes: writer.shapes };
  });
}

function resultOf({ checker }: Types, method: Type): Type | undefined {
  const [signature] = method.getCallSignatures();
  return signature && checker.getAwaitedType(checker.getReturnTypeOfSignature(signature));
}

class SchemaWriter {
  readonly shapes: Record<string, Schema> = {};
  readonly #types: Types;
  /** The exported objects and unions of objects, the widest first. */
  readonly #named: { name: string; choices: Type[] }[];

  constructor(types: Types, exported: Map<string, Type>) {
    this.#types = types;
    this.#named = [...exported]
      .map(([name, type]) => ({ name, choices: types.choicesOf(type) }))
      .filter(({ choices }) => choices.every((choice) => choice.isObjectType() || choice.isIntersectionType()))
      .sort((one, other) => other.choices.length - one.choices.length);
  }

  schemaOf(type: Type): Schema {
    return this.#types.isJson(type) ? {} : this.#anyOf(this.#types.choicesOf(type));
  }

  /** Choices that make up a named type are a reference to it, unless that is the one being written. */
  #anyOf(all: Type[], writing?: string): Schema {
    let rest = all;
    const schemas: Schema[] = [];
    for (const { name, choices } of this.#named) {
      const isItself = writing !== undefined && choices.length === all.length;
      if (isItself || !choices.every((choice) => rest.includes(choice))) continue;
      rest = rest.filter((choice) => !choices.includes(choice));
      this.shapes[name] ??= this.#anyOf(choices, name);
      schemas.push({ $ref: `#/components/schemas/${name}` });
    }
    let literals = rest.flatMap((choice) => (choice.isLiteralType() ? [choice.value] : []));
    if (literals.includes(true) && literals.includes(false)) {
      literals = literals.filter((value) => typeof value !== 'boolean');
      schemas.push({ type: 'boolean' });
    }
    if (literals.length > 0) schemas.push({ enum: literals });
    schemas.push(...rest.filter((choice) => !choice.isLiteralType()).map((choice) => this.#single(choice)));
    return schemas.length === 1 && schemas[0] ? schemas[0] : { anyOf: schemas };
  }

  #single(type: Type): Schema {
    if (type.flags & TypeFlags.Unknown) return {};
    if (type.flags & (TypeFlags.String | TypeFlags.Number | TypeFlags.Null))
      return { type: this.#types.checker.typeToString(type) };
    if (type.getSymbol()?.name === 'File') return { type: 'string', format: 'binary' };
    const item = this.#types.itemOf(type);
    if (item) return { type: 'array', items: this.schemaOf(item) };
    if ((!type.isObjectType() && !type.isIntersectionType()) || type.getCallSignatures().length > 0)
      throw new Error(`A response cannot hold ${this.#types.checker.typeToString(type)}.`);
    const values = type.getStringIndexType();
    if (values) return { type: 'object', additionalProperties: this.schemaOf(values) };
    const fields = this.#types.fieldsOf(type);
    const properties = fields.map(({ name, comment, type }) => [
      name,
      { ...this.schemaOf(type), ...(comment && { description: comment }) },
    ]);
    const required = fields.filter(({ optional }) => !optional).map(({ name }) => name);
    return { type: 'object', properties: Object.fromEntries(properties), required };
  }
}
