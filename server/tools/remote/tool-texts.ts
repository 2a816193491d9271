import type { AgentContractTool, Finding } from '../../../shared/contract.js';
import { pacer } from '../../platform/offload/pace.js';

/** Each tool is reviewed, hashed and loaded in one piece. */
const MAX_TOOL_CHARS = 256 * 1024;

/** Tools as JSON texts, to be handed to the server's thread. One that is too large is added to `findings` instead. */
export function toolTexts(tools: AgentContractTool[], findings: Finding[]): string[] {
  return tools.flatMap((tool) => {
    const text = JSON.stringify(tool);
    if (text.length <= MAX_TOOL_CHARS) return [text];
    const message = `Tool ${JSON.stringify(tool.name)} is left out: it is larger than 256 KB.`;
    findings.push({ severity: 'error', code: 'unusable_tool', message, tool: tool.name });
    return [];
  });
}

/** Takes them in a few at a time. */
export async function toolsFrom(texts: string[], tenant?: string): Promise<AgentContractTool[]> {
  const pace = pacer(tenant);
  const tools: AgentContractTool[] = [];
  for (const text of texts) {
    await pace();
    tools.push(JSON.parse(text));
  }
  return tools;
}
