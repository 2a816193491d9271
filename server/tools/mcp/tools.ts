import { z } from 'zod';
import type { Risk } from '../../../shared/cards.js';
import { type AgentContractTool, defaultConfirmation, type Finding } from '../../../shared/contract.js';
import { messageOf } from '../../../shared/errors.js';
import { isRecord, type JsonSchema } from '../../../shared/json.js';
import { compileSchema } from '../../platform/schemas/validator.js';
import { clip, titleOf } from '../remote/text.js';

const optionalText = z.string().optional().catch(undefined);
const hint = z.boolean().optional().catch(undefined);
const schemaObject = z.record(z.string(), z.unknown());

const toolSchema = z.object({
  name: z.string().regex(/^\P{C}{1,128}$/u, 'must be 1 to 128 visible characters'),
  title: optionalText,
  description: optionalText,
  inputSchema: schemaObject.refine(({ type }) => type === undefined || type === 'object', 'must describe an object'),
  outputSchema: schemaObject.optional().catch(undefined),
  annotations: z.object({ title: optionalText, readOnlyHint: hint, destructiveHint: hint }).catch({}),
  execution: z.object({ taskSupport: optionalText }).catch({}),
  _meta: z
    .object({ ui: z.object({ visibility: z.array(z.unknown()) }) })
    .optional()
    .catch(undefined),
});

type ListedTool = z.infer<typeof toolSchema>;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_TYPES = ['string', 'integer', 'boolean'];

/** Turns the entries of `tools/list` into contract tools. One that cannot be used becomes a finding. */
export function readTools(
  listed: unknown[],
  options: { mirrorsHeaders: boolean },
): { tools: AgentContractTool[]; findings: Finding[] } {
  const tools = new Map<string, AgentContractTool>();
  const findings: Finding[] = [];
  for (const [index, entry] of listed.entries()) {
    try {
      const tool = usableTool(entry, options.mirrorsHeaders);
      if (tool._meta?.ui.visibility.includes('model') === false) {
        const message = `Tool ${JSON.stringify(tool.name)} is left out: the server keeps it for its own app, hidden from models.`;
        findings.push({ severity: 'info', code: 'app_only_tool', message, tool: tool.name });
        continue;
      }
      if (tools.has(tool.name)) throw new Error('an earlier tool has the same name');
      tools.set(tool.name, contractTool(tool));
    } catch (error) {
      const tool = isRecord(entry) && typeof entry.name === 'string' ? clip(entry.name, 128) : undefined;
      const message = `Tool ${tool ? JSON.stringify(tool) : index + 1} is left out: ${messageOf(error)}`;
      findings.push({ severity: 'error', code: 'unusable_tool', message, ...(tool && { tool }) });
    }
  }
  return { tools: [...tools.values()], findings };
}

function usableTool(entry: unknown, mirrorsHeaders: boolean): ListedTool {
  const parsed = toolSchema.safeParse(entry);
  if (!parsed.success) {
    throw new Error(parsed.error.issues.map(({ path, message }) => `${path.join('.')} ${message}`.trim()).join('; '));
  }
  const tool = parsed.data;
  if (tool.execution.taskSupport === 'required')
    throw new Error('it runs only as an MCP task, which Foyer cannot start');
  compileSchema(tool.inputSchema);
  if (mirrorsHeaders) checkHeaderMarks(tool.inputSchema, { reachable: true, taken: new Set() });
  return tool;
}

/** `x-mcp-header` may mark only a primitive that is reached through `properties` alone, under a name of its own. */
function checkHeaderMarks(node: unknown, { reachable, taken }: { reachable: boolean; taken: Set<string> }): void {
  if (typeof node !== 'object' || node === null) return;
  const schema: JsonSchema = { ...node };
  const header = schema['x-mcp-header'];
  if (header !== undefined) {
    const named = typeof header === 'string' && HEADER_NAME.test(header) && !taken.has(header.toLowerCase());
    if (!named || !reachable || !HEADER_TYPES.includes(String(schema.type))) {
      throw new Error(`its x-mcp-header ${JSON.stringify(header)} cannot be sent as a header`);
    }
    taken.add(header.toLowerCase());
  }
  for (const [keyword, value] of Object.entries(schema)) {
    if (keyword === 'properties' && isRecord(value)) {
      for (const property of Object.values(value)) checkHeaderMarks(property, { reachable, taken });
    } else checkHeaderMarks(value, { reachable: false, taken });
  }
}

function contractTool(tool: ListedTool): AgentContractTool {
  const risk = proposedRisk(tool.annotations);
  const title = tool.title || tool.annotations.title || titleOf(tool.name);
  return {
    name: tool.name,
    title,
    description: tool.description || title,
    input_schema: { ...tool.inputSchema, type: 'object' },
    ...(tool.outputSchema && { output_schema: tool.outputSchema }),
    risk,
    confirmation: defaultConfirmation(risk),
    scopes: [],
    // It lets Foyer send a call twice, so only a reviewer may set it, whatever `idempotentHint` says.
    idempotent: false,
  };
}

function proposedRisk({ readOnlyHint, destructiveHint }: ListedTool['annotations']): Risk {
  if (readOnlyHint) return 'read';
  return destructiveHint ? 'side_effect' : 'write';
}
