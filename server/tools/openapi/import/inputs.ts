import type { AgentContractAuth } from '../../../../shared/contract.js';
import type { JsonSchema } from '../../../../shared/json.js';
import type { Binding, BodyBinding, ParameterBinding } from '../binding.js';
import { type BodyInput, serialisationOf } from './body-input.js';
import { fieldsOf, isTrue, textOf, textsOf, Unusable } from './document.js';
import { argumentName } from './names.js';
import type { Fields } from './parse.js';
import type { SchemaConverter } from './schemas.js';

const PLACES = ['path', 'query', 'header', 'cookie'] as const;
const STYLES = /^(simple|label|matrix|form|spaceDelimited|pipeDelimited|tabDelimited|deepObject)$/;
/** Set by Foyer or by HTTP itself, so never an argument. */
const RESERVED_HEADERS =
  /^(accept|accept-encoding|authorization|connection|content-(type|length|encoding)|cookie|expect|forwarded|foyer-.*|host|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|x-forwarded-.*|x-(http-)?method(-override)?|x-(original|rewrite)-url)$/i;
const IDEMPOTENCY_HEADER = /^(x-)?idempotency[-_]key$/i;
/** Rules about an object as a whole. They cannot be told apart from the parameters beside them. */
const WHOLE_OBJECT =
  /^(anyOf|oneOf|not|if|then|else|dependen.*|patternProperties|propertyNames|m..Properties|unevaluatedProperties|enum|const)$/;

/** Gathers an operation's parameters and body into one object schema, and records where each argument goes. */
export class Inputs {
  readonly binding: Pick<Binding, 'parameters' | 'body' | 'idempotency_header'> = {};
  private readonly properties = new Map<string, unknown>();
  private readonly required: string[] = [];
  private rules: JsonSchema = { additionalProperties: false };

  constructor(
    private readonly converter: SchemaConverter,
    private readonly auth: AgentContractAuth,
  ) {}

  get schema(): JsonSchema {
    const { properties, required, rules } = this;
    return {
      type: 'object',
      properties: Object.fromEntries(properties),
      ...(required.length > 0 && { required }),
      ...rules,
    };
  }

  addParameters(path: string, declared: Fields[]): void {
    const stray = declared.find((parameter) => !PLACES.some((place) => place === parameter.in));
    if (stray) throw new Unusable(`its parameter "${stray.name}" is not in the path, query, header or cookie`);
    const inPath = new Set([...path.matchAll(/\{([^{}]+)\}/g)].map(([, name]) => name));
    for (const name of inPath) {
      if (!declared.some((parameter) => parameter.in === 'path' && parameter.name === name)) {
        throw new Unusable(`its path has {${name}}, but no path parameter has that name`);
      }
    }
    const names = declared.map(({ name }) => String(name));
    for (const place of PLACES) {
      for (const parameter of declared.filter((candidate) => candidate.in === place)) {
        const name = String(parameter.name);
        if (place === 'header' && IDEMPOTENCY_HEADER.test(name)) this.binding.idempotency_header = name;
        else if (place === 'path' ? inPath.has(name) : !this.isReserved(place, name)) {
          this.addParameter(name, place, parameter, names);
        }
      }
    }
  }

  addBody(body: BodyInput, method: string): void {
    const { mediaType, encoding = {} } = body;
    const binding: BodyBinding = { media_type: mediaType, ...(Object.keys(encoding).length > 0 && { encoding }) };
    this.binding.body = binding;
    const { nullable, 'x-nullable': swaggerNullable, ...source } = body.object ?? {};
    const object = this.converter.convert(source);
    const fields = new Map(Object.entries(fieldsOf(object.properties)));
    const rules = Object.entries(object).filter(([keyword]) => WHOLE_OBJECT.test(keyword));
    const alone = this.properties.size === 0;
    const freeForm = object.properties === undefined && object.additionalProperties !== false;

    if (!body.object || (!alone && (rules.length > 0 || freeForm))) {
      binding.argument = this.add('body', 'request', [], { description: body.description }, body.schema);
      if (body.required) this.required.push(binding.argument);
      return;
    }

    const required = textsOf(object.required);
    for (const name of required) if (!fields.has(name)) fields.set(name, {});
    const argumentOf = new Map<string, string>();
    for (const [name, schema] of fields) {
      const argument = rules.length > 0 ? name : this.freeName(name, 'body', [...fields.keys()]);
      this.properties.set(argument, titled(schema, argument, name));
      argumentOf.set(name, argument);
    }
    binding.fields = Object.fromEntries([...argumentOf].map(([name, argument]) => [argument, name]));
    // A discriminator names a subtype, which has fields of its own.
    if (rules.length > 0 || freeForm || object.additionalProperties || source.discriminator) {
      binding.open = true;
      const { additionalProperties } = object;
      this.rules = {
        ...Object.fromEntries(rules),
        ...(additionalProperties !== undefined && { additionalProperties }),
      };
    }

    const needed = required.map((name) => argumentOf.get(name) ?? name);
    if (body.required || rules.length > 0) this.required.push(...needed);
    else if (needed.length > 0) {
      // The body may be left out, but not sent in part.
      this.rules.dependentRequired = Object.fromEntries([...argumentOf.values()].map((argument) => [argument, needed]));
    }
    if (!body.required && (needed.length > 0 || method === 'DELETE')) binding.optional = true;
  }

  private addParameter(name: string, place: ParameterBinding['in'], parameter: Fields, names: string[]): void {
    if (place === 'header' && !/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new Unusable(`"${name}" cannot name a header`);
    if (parameter.style !== undefined && !STYLES.test(String(parameter.style))) {
      throw new Unusable(`its parameter "${name}" has the unknown style "${parameter.style}"`);
    }
    const [mediaType, media] = Object.entries(fieldsOf(parameter.content))[0] ?? [];
    const source = fieldsOf(media).schema ?? parameter.schema ?? { type: parameter.type };
    const argument = this.add(name, place, names, parameter, source);
    if (place === 'path' || isTrue(parameter.required)) this.required.push(argument);
    const how = mediaType ? { media_type: mediaType } : serialisationOf(parameter);
    this.binding.parameters = [...(this.binding.parameters ?? []), { argument, name, in: place, ...how }];
  }

  private add(name: string, place: string, names: string[], about: Fields, source: unknown): string {
    const argument = this.freeName(name, place, names);
    const description = textOf(about.description, 1000);
    const schema = { ...this.converter.convert(source), ...(description && { description }) };
    this.properties.set(argument, titled(schema, argument, name));
    return argument;
  }

  /** A name that was changed to be safe never takes the place of one that was safe already. */
  private freeName(name: string, place: string, others: string[]): string {
    return argumentName(name, place, (free) => !this.properties.has(free) && (free === name || !others.includes(free)));
  }

  private isReserved(place: string, name: string): boolean {
    const { auth } = this;
    if (auth.type === 'api_key' && auth.in === place && auth.name.toLowerCase() === name.toLowerCase()) return true;
    return place === 'header' && RESERVED_HEADERS.test(name);
  }
}

/** A name in another script leaves nothing in its safe form, so the title keeps it. */
function titled(schema: unknown, argument: string, name: string): unknown {
  return argument !== name && /[^ -~]/.test(name) ? { title: name, ...fieldsOf(schema) } : schema;
}
