import type { RuleConfig } from '../../../shared/config/rules.js';
import type { Json, JsonObject } from '../../../shared/json.js';
import type { User } from '../../../shared/user.js';
import { isNamed, type SourcedTool } from './coverage.js';
import { evaluateJson } from './json-value.js';
import { type Shape, shapeOf } from './language/shapes.js';

/** The `user` of a rule. What the token does not say is absent, so a rule that needs it refuses. */
export function userVariable({ id, signedIn, name, email, attributes }: User): JsonObject {
  return { id, signed_in: signedIn, attributes, ...(name && { name }), ...(email && { email }) };
}

/** What a rule binds for one tool. Under `shop.*` that is only what the tool takes. */
export function bindingsOf(rule: RuleConfig, found: SourcedTool): [string, RuleConfig['bind'][string]][] {
  const isListed = rule.tools.some((reference) => isNamed(reference, found));
  return Object.entries(rule.bind).filter(([name]) => isListed || takes(found, name));
}

/** Throws if a value cannot be had, or if the tool no longer takes it and so could be told some other way. */
export function boundValues(rule: RuleConfig, found: SourcedTool, user: User): [string, Json][] {
  return bindingsOf(rule, found).map(([name, source]) => {
    if (!takes(found, name)) throw new Error(`${found.tool.name} has no argument "${name}" to bind`);
    return [name, evaluateJson(source, new Map([['user', userVariable(user)]]))];
  });
}

/** A tool whose schema lists no properties takes none, unless it says that it takes any. */
export function argumentsOf({ tool }: SourcedTool): Shape {
  const shape = shapeOf(tool.input_schema);
  const listsNone = !shape.fields && tool.input_schema.properties !== undefined;
  return { ...shape, kind: 'map', fields: listsNone ? new Map() : shape.fields };
}

export function takes(found: SourcedTool, name: string): boolean {
  const { fields, isOpen } = argumentsOf(found);
  return !fields || isOpen === true || fields.has(name);
}
