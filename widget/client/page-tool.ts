import type { JsonObject } from '../../shared/json.js';

/** The function behind an entry of the tenant's `page_tools`. The config alone says what the tool is and may do. */
export interface PageTool<Arguments = JsonObject> {
  name: string;
  /**
   * Gets arguments that fit the config's schema, and returns anything that JSON can hold. To refuse, throw an error
   * whose `name` is `ToolError`. `signal` aborts when nobody waits for the result any more.
   */
  execute(args: Arguments, context: { signal: AbortSignal }): unknown;
}

/** @internal */
export const TOOL_SHAPE = 'tool takes a name and an execute function.';

/** @internal */
export function isTool(tool: Partial<PageTool<never>> | undefined): tool is PageTool {
  return typeof tool?.name === 'string' && typeof tool.execute === 'function';
}

/** Returns what takes the tool out again. @internal */
export function addTool(tools: Set<PageTool>, tool: PageTool<never>): () => void {
  if (!isTool(tool)) throw new TypeError(TOOL_SHAPE);
  tools.add(tool);
  return () => void tools.delete(tool);
}
