import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  type ClientCapabilities,
  ElicitRequestSchema,
  McpError,
  ResultSchema,
} from '@modelcontextprotocol/sdk/types.js';
import type { Line } from './line.js';
import { CLIENT_INFO, RpcFailure, type Session, type SessionCall } from './session.js';

const GOODBYE_MS = 3000;
const RESUMING = {
  initialReconnectionDelay: 100,
  reconnectionDelayGrowFactor: 2,
  maxReconnectionDelay: 1000,
  maxRetries: 1,
};

/** Revisions up to 2025-11-25, which begin with `initialize`, over Streamable HTTP or legacy SSE. */
export async function openHandshakeSession(
  line: Line,
  capabilities: ClientCapabilities,
  signal: AbortSignal,
): Promise<Session> {
  const client = new Client(CLIENT_INFO, { capabilities });
  const transport = line.singleStream
    ? new SSEClientTransport(line.url, { fetch: line.fetch })
    : new StreamableHTTPClientTransport(line.url, { fetch: line.fetch, reconnectionOptions: RESUMING });
  let current: SessionCall | undefined;
  client.setRequestHandler(ElicitRequestSchema, async ({ params }) => {
    return (await current?.onQuestion(params)) ?? { action: 'cancel' };
  });

  try {
    // A client may not cancel `initialize`, so the library is not given the signal.
    await line.exchange(signal, ({ timeout, onresumptiontoken }) => {
      return client.connect(transport, { timeout, onresumptiontoken }).catch(rethrow);
    });
  } catch (error) {
    await client.close();
    throw error;
  }
  await line.listening();

  async function sayGoodbye(): Promise<void> {
    await line.drained();
    if (transport instanceof StreamableHTTPClientTransport) await transport.terminateSession().catch(() => undefined);
  }

  return {
    era: 'handshake',
    line,
    server: { ...client.getServerVersion(), instructions: client.getInstructions() },
    offersTools: client.getServerCapabilities()?.tools !== undefined,

    listTools: (cursor, listing) =>
      line.exchange(listing, (options) => {
        return client.request({ method: 'tools/list', params: { cursor } }, ResultSchema, options).catch(rethrow);
      }),

    async callTool(call) {
      current = call;
      const params = { name: call.name, arguments: call.arguments, _meta: call.meta };
      const request = { method: 'tools/call', params } as const;
      try {
        return await line.exchange(call.signal, (options) => {
          return client.request(request, ResultSchema, { ...options, onprogress: call.onProgress }).catch(rethrow);
        });
      } finally {
        current = undefined;
      }
    },

    async close() {
      await Promise.race([sayGoodbye(), sleep(GOODBYE_MS, undefined, { ref: false })]);
      await client.close();
    },
  };
}

function rethrow(error: unknown): never {
  throw error instanceof McpError ? new RpcFailure(error) : error;
}
