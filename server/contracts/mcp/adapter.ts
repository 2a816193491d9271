import { createHash } from 'node:crypto';
import type { Logger } from 'pino';
import type { CallOutcome, ProtocolAdapter, ToolCall } from '../adapter.js';
import type { Outbound } from '../outbound/outbound.js';
import { withSafeReason } from '../remote/failure.js';
import { callTool } from './call.js';
import { discoverMcp } from './discover.js';
import { openSession } from './open-session.js';
import { SessionPool } from './session-pool.js';

export interface McpAdapterOptions {
  outbound: Outbound;
  log: Logger;
  /** How many idle sessions this process keeps open. Default: 200. */
  maxIdleSessions?: number;
}

export function createMcpAdapter({ outbound, log, maxIdleSessions = 200 }: McpAdapterOptions): ProtocolAdapter {
  const pool = new SessionPool(maxIdleSessions);
  const closing = new AbortController();

  async function call(original: ToolCall): Promise<CallOutcome> {
    const { contract, credential } = original;
    const { locator } = contract;
    if (locator.type !== 'mcp') return { status: 'refused', reason: 'The contract does not name an MCP server.' };
    const signal = AbortSignal.any([original.signal, closing.signal]);
    const key = poolKey(original);
    try {
      const outcome = await callTool(
        { ...original, signal },
        {
          reuse: () => pool.take(key),
          open: () => openSession({ outbound, locator, credential, signal }),
          keep: (session) => pool.give(key, session),
          discard: (session) => pool.discard(session),
        },
      );
      return withSafeReason(outcome, credential);
    } catch (error) {
      log.error({ err: error, agent: contract.agent_id, tool: original.tool.name }, 'An MCP call failed inside Foyer');
      return { status: 'unknown', reason: 'The call could not be completed.' };
    }
  }

  return {
    discover: (request) => discoverMcp(outbound, request),
    call,
    async close() {
      closing.abort(new Error('Foyer is shutting down'));
      await new Promise(setImmediate);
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
