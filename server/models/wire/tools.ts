import { isJsonObject, type JsonObject, type JsonSchema } from '../../../shared/json.js';
import { unmarked } from '../../../shared/long-numbers.js';
import type { ModelCall, ModelTool } from '../model.js';
import { ARGUMENTS_TOO_LARGE, MAX_ARGUMENT_CHARS } from '../replies/limits.js';
import { readExact } from './json.js';
import { safeNames, TOOL_NAME } from './names.js';
import { asObject, flatten, type PlainSchema, sentences } from './plain-schema.js';
import { restoreEnumCase, writeSchema } from './write-schema.js';

export interface WireTool {
  name: string;
  description: string;
  schema: JsonSchema;
}

interface Converted {
  plain: PlainSchema;
  schema: JsonSchema;
  safeKeys: Map<string, string>;
  realKeys: Map<string, string>;
}

const UNREADABLE = 'The arguments are not one JSON object, or are too many or nested too deeply.';
const PROPERTY_KEY = { full: /^[a-zA-Z0-9_.-]{1,64}$/, basic: /^[a-zA-Z_][a-zA-Z0-9_]{0,63}$/ };

/** Converts each input schema once, for as long as its caller keeps the object. */
export class InputSchemas {
  readonly #converted = new WeakMap<JsonSchema, Converted>();

  constructor(readonly flavour: 'full' | 'basic') {}

  of(real: JsonSchema): Converted {
    const known = this.#converted.get(real);
    if (known) return known;
    const plain = asObject(flatten(real).schema);
    const given = new Map(Object.entries(plain.properties ?? {}));
    for (const name of plain.required ?? []) if (!given.has(name)) given.set(name, {});
    const safeKeys = safeNames([...given.keys()], PROPERTY_KEY[this.flavour]);
    const properties = [...given].map(([name, child]): [string, PlainSchema] => {
      const safe = safeKeys.get(name) ?? name;
      return [safe, safe === name ? child : { ...child, description: sentences(`"${name}".`, child.description) }];
    });
    const required = plain.required?.map((name) => safeKeys.get(name) ?? name);
    const schema = writeSchema({ ...plain, properties: Object.fromEntries(properties), required }, this.flavour);
    const converted = { plain, schema, safeKeys, realKeys: reversed(safeKeys) };
    this.#converted.set(real, converted);
    return converted;
  }
}

/** One request's tools as a provider may see them, and the way back to their real names and keys. */
export class WireTools {
  readonly list: WireTool[];
  readonly #inputs: Map<string, Converted>;
  readonly #safeNames: Map<string, string>;
  readonly #realNames: Map<string, string>;
  #room = MAX_ARGUMENT_CHARS;

  constructor(tools: ModelTool[], schemas: InputSchemas) {
    const distinct = [...new Map(tools.map((tool) => [tool.name, tool])).values()];
    this.#inputs = new Map(distinct.map((tool) => [tool.name, schemas.of(tool.input_schema)]));
    this.#safeNames = safeNames([...this.#inputs.keys()], TOOL_NAME);
    this.#realNames = reversed(this.#safeNames);
    this.list = distinct.map((tool) => ({
      name: this.#safeName(tool.name),
      description: (tool.description.trim() || tool.title || tool.name).toWellFormed(),
      schema: schemas.of(tool.input_schema).schema,
    }));
  }

  toWire(call: ModelCall): { name: string; input: JsonObject } {
    return { name: this.#safeName(call.name), input: rekey(call.arguments, this.#inputs.get(call.name)?.safeKeys) };
  }

  /** A name that is no tool's passes through, so that the gateway can tell the model so. */
  fromWire(id: string, wireName: string, json: string): ModelCall {
    const name = this.#realNames.get(wireName) ?? wireName;
    if (json.length > this.#room) return { id, name, arguments: {}, malformed: ARGUMENTS_TOO_LARGE };
    this.#room -= json.length;
    const input = readExact(json.trim() || '{}');
    if (!isJsonObject(input)) return { id, name, arguments: {}, malformed: UNREADABLE };
    const converted = this.#inputs.get(name);
    const { value, numbers } = unmarked(rekey(input, converted?.realKeys));
    const real = restoreEnumCase(value, converted?.plain);
    return { id, name, arguments: isJsonObject(real) ? real : {}, ...(numbers.length > 0 && { numbers }) };
  }

  #safeName(name: string): string {
    return this.#safeNames.get(name) ?? safeNames([name], TOOL_NAME).get(name) ?? name;
  }
}

function rekey(input: JsonObject, keys: Map<string, string> | undefined): JsonObject {
  return Object.fromEntries(Object.entries(input).map(([key, value]) => [keys?.get(key) ?? key, value]));
}

function reversed(map: Map<string, string>): Map<string, string> {
  return new Map([...map].map(([from, to]) => [to, from]));
}
