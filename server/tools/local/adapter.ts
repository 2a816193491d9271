import type { Logger } from 'pino';
import type { AgentContractTool } from '../../../shared/contract.js';
import type { Json } from '../../../shared/json.js';
import { digitsOf, mapLeaves } from '../../../shared/long-numbers.js';
import type { Caller } from '../../../shared/user.js';
import { forCode } from '../../platform/schemas/number-readings.js';
import { abridge } from '../contracts/abridge.js';
import type { CallOutcome, ProtocolAdapter, ToolCall } from '../contracts/adapter.js';
import { isToolError, type Tool } from './define-tool.js';

/** Code in this process is told who is calling, where a remote agent is sent a credential. */
export interface LocalSetting {
  caller: Caller;
  conversationId: string;
  log: Logger;
}

export function createLocalAdapter(
  handlers: ReadonlyMap<string, Tool>,
  { caller, conversationId, log }: LocalSetting,
): Pick<ProtocolAdapter, 'call'> {
  async function call({ tool, arguments: marked, preview, idempotencyKey, signal }: ToolCall): Promise<CallOutcome> {
    const handler = handlers.get(String(tool.binding?.handler));
    if (!handler) return { status: 'refused', reason: 'This tool is no longer available.' };
    // All copies, so that what the tool does to them reaches neither a card nor the journal.
    const args = mapLeaves(marked, numberForCode);
    const context = { ...structuredClone(caller), conversationId, signal };
    try {
      const value = await (tool.binding?.preview_only
        ? handler.preview?.(args, context)
        : handler.run(args, { ...context, preview: structuredClone(preview), idempotencyKey }));
      return { status: 'done', result: resultOf(value, tool) };
    } catch (error) {
      if (isToolError(error)) return { status: 'refused', reason: error.message };
      // The cause may hold anything that the tool's own systems said, so it goes to the log and not to the model.
      log.error({ err: error, tool: tool.name }, 'A tool threw');
      return { status: 'unknown', reason: 'The tool failed.' };
    }
  }
  return { call };
}

function numberForCode(leaf: Json): unknown {
  return typeof leaf === 'string' && digitsOf(leaf) !== leaf ? forCode(digitsOf(leaf)) : leaf;
}

/** The tool has run by now, so as much of its return value is kept as can be, and nothing is a failure. */
function resultOf(value: unknown, { output_hints }: AgentContractTool): Json {
  try {
    return abridge(value, JSON.stringify(output_hints));
  } catch {
    return 'The tool ran, but its result cannot be written as JSON.';
  }
}
