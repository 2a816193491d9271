import type { Logger } from 'pino';
import type { OutputHints } from '../../../shared/config/output-hints.js';
import type { AgentContractTool } from '../../../shared/contract.js';
import { isJsonObject, type Json } from '../../../shared/json.js';

const MAX_FIELDS = 12;
const reported = new WeakSet<AgentContractTool>();

/** With no language model, only hints can show a result. This gives the developer some to start from, once for each tool. */
export function reportMissingHints(tool: AgentContractTool, result: Json | undefined, log: Logger): void {
  const hints = tool.output_hints || reported.has(tool) ? undefined : hintsFor(result);
  if (!hints) return;
  reported.add(tool);
  log.warn(
    `The customer saw nothing of the result of "${tool.name}": offline/keywords shows only what output hints name. ` +
      `Give the tool these, less any field that is private. output_hints: ${JSON.stringify(hints)}`,
  );
}

function hintsFor(result: Json | undefined): OutputHints | undefined {
  if (typeof result === 'string' && result) return { kind: 'record', subtitle: '{.}' };
  if (Array.isArray(result))
    return isJsonObject(result[0]) ? { kind: 'table', fields: fieldsOf(result[0]) } : undefined;
  if (!isJsonObject(result)) return undefined;
  const [path, rows] = Object.entries(result).find(([, value]) => Array.isArray(value) && isJsonObject(value[0])) ?? [];
  const fields = fieldsOf(result);
  if (Array.isArray(rows) && fields.length <= 2) return { kind: 'table', path, fields: fieldsOf(rows[0]) };
  return fields.length > 0 ? { kind: 'record', fields } : undefined;
}

function fieldsOf(record: Json | undefined): string[] {
  return Object.entries(isJsonObject(record) ? record : {})
    .flatMap(([name, value]) => (typeof value === 'object' ? [] : name))
    .slice(0, MAX_FIELDS);
}
