import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';
import { valueAt } from '../../../shared/paths.js';
import type { ModelCall, ModelTool } from '../../models/model.js';
import type { CallResult } from '../gateway/call-request.js';
import { propertiesOf } from '../gateway/form-fields.js';
import type { AgentTurn } from './agent-turn.js';
import { callsNote } from './prompts.js';

const REFERENCE = /\{\{\s*([^{}\s]+)\s*\}\}/g;
const WHOLE_REFERENCE = /^\{\{\s*([^{}\s]+)\s*\}\}$/;

/** Replaces `{{path}}` references. One that is a whole value keeps its type, and is left out if it finds nothing. */
export function resolveReferences(template: JsonObject, known: JsonObject): JsonObject {
  const resolve = (value: Json): Json | undefined => {
    if (Array.isArray(value)) return value.map((item) => resolve(item) ?? null);
    if (isJsonObject(value)) return resolveReferences(value, known);
    if (typeof value !== 'string') return value;
    const whole = WHOLE_REFERENCE.exec(value)?.[1];
    return whole ? valueAt(known, whole) : fillText(value, known);
  };
  const entries = Object.entries(template).map(([name, value]) => [name, resolve(value)] as const);
  return Object.fromEntries(entries.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
}

export function fillText(text: string, known: JsonObject): string {
  return text.replace(REFERENCE, (_match, path: string) => {
    const value = valueAt(known, path) ?? '';
    return typeof value === 'string' ? value : JSON.stringify(value);
  });
}

/** Asks the model for calls of `tools`, which are not made here. */
export async function plan(
  turn: AgentTurn,
  tools: ModelTool[],
  results: CallResult[],
  instruction: string,
): Promise<ModelCall[]> {
  const text = results.length > 0 ? `${callsNote('results_so_far', results)}\n${instruction}` : instruction;
  const { calls } = await turn.model({
    purpose: { kind: 'plan', query: turn.query, results, timeZone: turn.context?.timeZone, page: turn.context },
    messages: [...turn.messages(), { role: 'user', text }],
    tools,
  });
  return calls;
}

/** `given`, with the required arguments that it lacks filled by the model where it can. What is given always wins. */
export async function completeArguments(
  turn: AgentTurn,
  tool: ModelTool,
  given: JsonObject,
  results: CallResult[],
): Promise<JsonObject> {
  const missing = propertiesOf(tool.input_schema).filter(
    ({ name, required }) => required && !Object.hasOwn(given, name),
  );
  if (missing.length === 0) return given;
  const instruction = `Call ${tool.name} once for this request. Already fixed: ${JSON.stringify(given)}. Leave out any value that you would have to invent.`;
  const calls = await plan(turn, [tool], results, instruction);
  return { ...calls.find(({ name, malformed }) => name === tool.name && !malformed)?.arguments, ...given };
}
