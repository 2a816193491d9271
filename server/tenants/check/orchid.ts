import type { ParameterConfig } from '../../../shared/config/config.js';
import { isRecord, type JsonObject } from '../../../shared/json.js';
import { type Findings, members, type Path, valueAt } from './findings.js';
import { guardrailsIn } from './guardrails.js';

const JSON_TYPES: Record<string, string> = {
  str: 'string',
  int: 'integer',
  float: 'number',
  bool: 'boolean',
  list: 'array',
  dict: 'object',
};

/** Rewrites, in place, the forms in which Orchid's agents.yaml says what Foyer says otherwise. */
export function translateOrchid(document: unknown, findings: Findings): void {
  const settings = members(valueAt(document, ['defaults'])).map(([, value]) => value);

  for (const [name, tool] of members(valueAt(document, ['tools']))) {
    settings.push(tool);
    if (tool.class !== undefined && tool.handler === undefined) {
      tool.handler = tool.class;
      delete tool.class;
    }
    translateParameters(tool, ['tools', name], findings);
  }
  for (const [name, tool] of members(valueAt(document, ['page_tools'])))
    translateParameters(tool, ['page_tools', name], findings);

  for (const [, agent] of members(valueAt(document, ['agents']))) {
    if (isRecord(agent.rag)) settings.push(agent.rag);
    for (const [, server] of members(agent.mcp_servers)) {
      if (Array.isArray(server.tools) && server.tools.length === 1 && server.tools[0] === '*') server.tools = '*';
      settings.push(...members(server.tools).map(([, tool]) => tool));
    }
  }

  for (const [, rule] of guardrailsIn(document)) if (rule.fail_action === 'log') rule.fail_action = 'warn';
  // Orchid writes 0 for "not set".
  for (const entry of settings) if (entry.rag_ttl === 0 || entry.rag_ttl === '0') delete entry.rag_ttl;
}

function translateParameters(tool: Record<string, unknown>, at: Path, findings: Findings): void {
  if (!isRecord(tool.parameters)) return;
  if (tool.input_schema) {
    findings.error([...at, 'parameters'], '"parameters" and "input_schema" say the same thing. Keep one.');
  } else if (tool.parameters.type === 'object' && isRecord(tool.parameters.properties)) {
    tool.input_schema = tool.parameters;
    delete tool.parameters;
  } else {
    const spelledOut = Object.entries(tool.parameters).map(([key, value]) => [
      key,
      typeof value === 'string' ? { type: value } : value,
    ]);
    tool.parameters = Object.fromEntries(spelledOut);
  }
}

export function schemaFromParameters(parameters: Record<string, ParameterConfig>): JsonObject {
  const entries = Object.entries(parameters);
  const properties = entries.map(([name, { type, required: _, ...rest }]) => [
    name,
    { type: JSON_TYPES[type] ?? type, ...rest },
  ]);
  const required = entries.filter(([, entry]) => entry.required ?? entry.default === undefined).map(([name]) => name);
  return { type: 'object', properties: Object.fromEntries(properties), required };
}

/** The names that a dotted Python path may be registered under, the likeliest first. None for any other text. */
export function pythonNames(path: string): string[] {
  const last = /^[\w-]+(?:\.[\w-]+)*[.:](\w+)$/.exec(path)?.[1];
  if (!last) return [];
  const snakeCase = last.replace(/Tool$/, '').replace(/([a-z\d])([A-Z])/g, '$1_$2');
  return [last, snakeCase.toLowerCase()];
}
