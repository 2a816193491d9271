import type { PageTool } from '../client/page-tool.js';

/** The part of WebMCP's draft that a script in the page can use. */
interface ModelContext {
  getTools?(): Promise<{ name: string; window?: Window }[]>;
  executeTool(tool: object, input: unknown, options: { signal: AbortSignal }): Promise<unknown>;
}

/** The functions that this document has registered with WebMCP. What it says of them, such as a hint, is not read. */
export async function webMcpTools(): Promise<PageTool[]> {
  const { modelContext } = document as { modelContext?: ModelContext };
  try {
    const listed = (await modelContext?.getTools?.()) ?? [];
    // The list holds the tools of frames too, which may be other sites'.
    return listed
      .filter((tool) => (tool.window ?? window) === window)
      .map((tool) => ({
        name: tool.name,
        execute: async (args, { signal }) => parsed(await modelContext?.executeTool(tool, args, { signal })),
      }));
  } catch {
    // The page's permissions policy forbids it.
    return [];
  }
}

/** The browser gives every result as text. */
function parsed(result: unknown): unknown {
  if (result === 'undefined') return undefined;
  try {
    return typeof result === 'string' ? JSON.parse(result) : result;
  } catch {
    return result;
  }
}
