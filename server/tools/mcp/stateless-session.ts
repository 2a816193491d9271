import {
  Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import type { Line } from './line.js';
import { CLIENT_CAPABILITIES, CLIENT_INFO, RpcFailure, type Session } from './session.js';

/** Revision 2026-07-28, in which every request stands alone. Rejects when the server does not speak it. */
export async function openStatelessSession(line: Line, signal: AbortSignal): Promise<Session> {
  const client = new Client(CLIENT_INFO, {
    capabilities: CLIENT_CAPABILITIES,
    versionNegotiation: { mode: { pin: '2026-07-28' } },
    inputRequired: { autoFulfill: false },
  });
  const transport = new StreamableHTTPClientTransport(line.url, { fetch: line.fetch, onInsufficientScope: 'throw' });
  try {
    await line.exchange(signal, ({ timeout }) => client.connect(transport, { timeout }));
  } catch (error) {
    await transport.close();
    throw error;
  }

  // The library rejects a whole page of tools for one that is malformed, so the page is also kept as it arrived.
  let keepResult: ((result: unknown) => void) | undefined;
  const deliver = transport.onmessage;
  transport.onmessage = (message) => {
    if ('result' in message) keepResult?.(message.result);
    deliver?.(message);
  };

  return {
    era: 'stateless',
    line,
    server: { ...client.getServerVersion(), instructions: client.getInstructions() },
    offersTools: client.getServerCapabilities()?.tools !== undefined,

    async listTools(cursor, listing) {
      let page: unknown;
      keepResult = (result) => {
        page = result;
      };
      try {
        await line.exchange(listing, ({ signal, timeout }) => {
          return client.request({ method: 'tools/list', params: { cursor } }, { signal, timeout });
        });
      } catch (error) {
        if (!(error instanceof SdkError && error.code === SdkErrorCode.InvalidResult)) rethrow(error);
      } finally {
        keepResult = undefined;
      }
      return page;
    },

    callTool: ({ name, arguments: input, inputSchema, meta, continuation, signal: calling, onProgress }) =>
      line.exchange(calling, ({ signal, timeout }) =>
        client
          .callTool(
            { name, arguments: input, _meta: meta, ...continuation },
            {
              signal,
              timeout,
              onprogress: onProgress,
              allowInputRequired: true,
              // The approved definition decides which arguments become headers, and turns the library's resend off.
              // It has no output schema: a result that breaks one is still the result of a tool that ran.
              toolDefinition: { name, inputSchema: { ...inputSchema, type: 'object' } },
            },
          )
          .catch(rethrow),
      ),

    close: () => client.close(),
  };
}

function rethrow(error: unknown): never {
  throw error instanceof ProtocolError ? new RpcFailure(error) : error;
}
