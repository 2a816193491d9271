import { createHash } from 'node:crypto';
import type { AdapterOptions, CallOutcome, ProtocolAdapter, ToolCall } from '../contracts/adapter.js';
import { RunningCalls } from '../remote/running-calls.js';
import { callTool } from './call.js';
import { discoverMcp } from './discover.js';
import { openSession } from './open-session.js';
import { SessionPool } from './session-pool.js';

export interface McpAdapterOptions extends AdapterOptions {
  /** How many idle sessions this process keeps open. Default: 200. */
  maxIdleSessions?: number;
}

export function createAdapter({ outbound, log, maxIdleSessions = 200 }: McpAdapterOptions): ProtocolAdapter {
  const pool = new SessionPool(maxIdleSessions);
  const calls = new RunningCalls(log);

  async function attempt(call: ToolCall): Promise<CallOutcome> {
    const { contract, credential, signal, tenant } = call;
    const { locator } = contract;
    if (locator.type !== 'mcp') return { status: 'refused', reason: 'The contract does not name an MCP server.' };
    const key = poolKey(call);
    const ask: ToolCall['ask'] = (request) =>
      call.ask(request).catch((error: unknown) => {
        log.warn({ err: error, agent_id: contract.agent_id }, "A server's question got no answer, and is cancelled");
        throw error;
      });
    return callTool(
      { ...call, ask },
      {
        reuse: () => pool.take(key),
        open: () => openSession({ outbound, locator, credential, signal, tenant }),
        keep: (session) => pool.give(key, session),
        discard: (session) => pool.discard(session),
      },
    );
  }

  return {
    discover: (request) => discoverMcp(outbound, request),
    call: (call) => calls.run(call, attempt),
    async close() {
      await calls.close();
      await pool.close();
    },
  };
}

/** Another credential may be another account, so it gets another session. A user JWT is new on every call, and is not. */
function poolKey({ sessionKey, contract, credential }: ToolCall): string {
  const account = contract.auth.type === 'user_jwt' ? undefined : credential;
  return createHash('sha256')
    .update(JSON.stringify([sessionKey, contract.locator, account]))
    .digest('base64');
}
