import { EventEmitter, once } from 'node:events';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  acceptedContent,
  createMcpHandler,
  fromJsonSchema,
  inputRequired,
  McpServer,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import { serve } from './serve.js';

const text = (words) => ({ content: [{ type: 'text', text: words }] });

/** A restaurant on the MCP project's v2 server, which here refuses everything older than 2026-07-28. */
export async function startStatelessMcp() {
  const bookings = [];
  const requests = [];
  const events = new EventEmitter();

  function restaurant() {
    const server = new McpServer({ name: 'Trattoria', version: '2.0.0', description: 'Books tables' });
    const menu = { outputSchema: z.object({ dishes: z.array(z.string()) }), annotations: { readOnlyHint: true } };
    server.registerTool('menu', menu, () => ({
      ...text('{"dishes":["soup"]}'),
      structuredContent: { dishes: ['soup'] },
    }));
    server.registerTool('miscount', { outputSchema: z.object({ total: z.number() }) }, () => {
      return { ...text('x'), structuredContent: { total: 'many' } };
    });
    server.registerTool('close', { annotations: { destructiveHint: true, idempotentHint: true } }, () => {
      return { ...text('We are already closed'), isError: true };
    });
    const region = { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } };
    server.registerTool('branch', { inputSchema: fromJsonSchema(region) }, ({ region }) => text(region));

    server.registerTool('book', { inputSchema: z.object({ day: z.string() }) }, ({ day }, { mcpReq }) => {
      const party = acceptedContent(mcpReq.inputResponses, 'party');
      const guest = acceptedContent(mcpReq.inputResponses, 'guest');
      if (party && guest) {
        bookings.push({ day, ...party, ...guest, hold: mcpReq.requestState() });
        return text(`Booked for ${guest.name}`);
      }
      const partySchema = z.object({ seats: z.number(), terrace: z.boolean().default(false) });
      return inputRequired({
        requestState: 'hold-7',
        inputRequests: {
          party: inputRequired.elicit({ message: 'How many?', requestedSchema: partySchema }),
          guest: inputRequired.elicit({ message: 'What name?', requestedSchema: z.object({ name: z.string() }) }),
        },
      });
    });

    server.registerTool('cook', {}, async ({ mcpReq }) => {
      mcpReq.signal.addEventListener('abort', () => events.emit('cancelled'));
      const served = once(events, 'serve');
      const params = { progressToken: mcpReq._meta.progressToken, progress: 1, total: 4, message: 'Chopping' };
      await mcpReq.notify({ method: 'notifications/progress', params });
      await served;
      return text('Served');
    });
    return server;
  }

  const handle = toNodeHandler(createMcpHandler(restaurant, { legacy: 'reject' }));
  const http = await serve((request, response) => {
    requests.push(request.headers);
    if (request.url === '/mcp') return handle(request, response);
    response.writeHead(404).end();
  });
  return { ...http, url: `${http.url}/mcp`, bookings, requests, events };
}
