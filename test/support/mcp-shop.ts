import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

/** A real MCP server that notes its calls. `stock` always fails, and `book` is a write. */
export async function startMcpShop() {
  const received: { tool: string; args: object }[] = [];
  const inputs = {
    price: { item: z.string() },
    stock: { item: z.string() },
    advise: { previous_results: z.record(z.string(), z.unknown()).optional() },
    book: { item: z.string() },
  };
  const build = () => {
    const server = new McpServer({ name: 'shop', version: '1' });
    for (const [tool, shape] of Object.entries(inputs)) {
      server.registerTool(
        tool,
        { description: tool, inputSchema: z.object(shape), annotations: { readOnlyHint: tool !== 'book' } },
        (args) => {
          received.push({ tool, args });
          return { content: [{ type: 'text', text: `${tool} result` }], isError: tool === 'stock' };
        },
      );
    }
    return server;
  };
  const http = createServer(toNodeHandler(createMcpHandler(build)));
  await new Promise<void>((resolve) => http.listen(0, '127.0.0.1', resolve));
  return {
    received,
    url: `http://127.0.0.1:${http.address().port}/mcp`,
    close: () => http.close().closeAllConnections(),
  };
}
