import type { RuleConfig } from '../../../shared/config/rules.js';
import { isRecord, type JsonObject, type JsonSchema } from '../../../shared/json.js';
import { bindingsOf, boundValues } from '../../tenants/rules/bindings.js';
import { rulesFor } from '../../tenants/rules/coverage.js';
import type { Call } from './call.js';
import type { GrantedTool } from './call-request.js';
import { propertiesOf } from './form-fields.js';

/** Marks the arguments that rules fill in. */
export function withBound(granted: GrantedTool, rules: RuleConfig[]): GrantedTool {
  const bound = enforced(rules, granted).flatMap((rule) => bindingsOf(rule, granted).map(([name]) => name));
  return bound.length > 0 ? { ...granted, bound } : granted;
}

/** The tool's schema as a model or a form has it: without what is bound. */
export function openSchemaOf({ tool: { input_schema: schema }, bound }: GrantedTool): JsonSchema {
  if (!bound) return schema;
  const { $ref: _reference, allOf: _parts, dependentRequired, ...root } = schema;
  const open = propertiesOf(schema).filter(({ name }) => !bound.includes(name));
  // A bound argument is always there, so what must come with it always must.
  const needed = bound.flatMap((name) => Object(dependentRequired)[name] ?? []);
  return {
    ...root,
    ...(isRecord(dependentRequired) && { dependentRequired: withoutBound(dependentRequired, bound) }),
    type: 'object',
    properties: Object.fromEntries(open.map(({ name, schema: property }) => [name, property])),
    required: open.filter(({ name, required }) => required || needed.includes(name)).map(({ name }) => name),
  };
}

/** Undefined if a value cannot be had. The rules stage then denies the call, and records why. */
export function boundArguments({ granted, setting }: Call): JsonObject | undefined {
  if (!granted.bound) return {};
  try {
    const rules = enforced(setting.rules.pinned, granted);
    return Object.fromEntries(rules.flatMap((rule) => boundValues(rule, granted, setting.caller.user)));
  } catch {
    return undefined;
  }
}

function enforced(rules: RuleConfig[], granted: GrantedTool): RuleConfig[] {
  return rulesFor(rules, granted).filter(({ mode }) => mode === 'enforce');
}

function withoutBound(dependencies: Record<string, unknown>, bound: string[]): Record<string, unknown> {
  const isOpen = (name: unknown): boolean => !bound.includes(String(name));
  const open = Object.entries(dependencies).filter(([name]) => isOpen(name));
  return Object.fromEntries(open.map(([name, needed]) => [name, [needed].flat().filter(isOpen)]));
}
