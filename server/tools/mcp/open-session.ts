import type { ClientCapabilities } from '@modelcontextprotocol/sdk/types.js';
import type { AgentContractLocator } from '../../../shared/contract.js';
import { pace } from '../../platform/offload/pace.js';
import { neverSent, type Outbound } from '../../platform/outbound/outbound.js';
import { withinTime } from '../../platform/within-time.js';
import type { Credential } from '../contracts/adapter.js';
import { HttpFailure } from '../remote/failure.js';
import { Line } from './line.js';
import { CLIENT_CAPABILITIES, OLDER_CAPABILITIES, RpcFailure, type Session } from './session.js';

export type McpLocator = Extract<AgentContractLocator, { type: 'mcp' }>;

const OPEN_TIMEOUT_MS = 15_000;

export interface SessionRequest {
  outbound: Outbound;
  locator: McpLocator;
  credential?: Credential;
  signal: AbortSignal;
  tenant?: string;
}

/** The era is found anew for each session, so an approved contract outlives its server's upgrade. */
export async function openSession(request: SessionRequest): Promise<Session> {
  const { outbound, locator, credential, signal, tenant } = request;
  const newLine = (): Line =>
    Object.assign(new Line(outbound, locator.url, credential, tenant), { singleStream: locator.transport === 'sse' });
  // Each era has a large library, and loading both at once would hold the event loop.
  const shakeHands = async (capabilities: ClientCapabilities): Promise<Session> => {
    const { openHandshakeSession } = await import('./handshake-session.js');
    await pace(tenant);
    return withinTime(signal, OPEN_TIMEOUT_MS, (limited) => openHandshakeSession(newLine(), capabilities, limited));
  };

  if (locator.transport !== 'sse') {
    const { openStatelessSession } = await import('./stateless-session.js');
    // A library's client takes milliseconds to build.
    await pace(tenant);
    try {
      return await withinTime(signal, OPEN_TIMEOUT_MS, (limited) => openStatelessSession(newLine(), limited));
    } catch (error) {
      if (signal.aborted || neverSent(error) || (error instanceof HttpFailure && error.wantsCredential)) throw error;
    }
  }
  return shakeHands(CLIENT_CAPABILITIES).catch((error: unknown) => {
    if (!mayDislikeCapabilities(error)) throw error;
    return shakeHands(OLDER_CAPABILITIES);
  });
}

/**
 * The Java SDK before 0.17.1 cannot parse the modes of `elicitation`. By its transport, it says so with a JSON-RPC
 * error, a 400 or a 500.
 */
function mayDislikeCapabilities(error: unknown): boolean {
  return error instanceof RpcFailure || (error instanceof HttpFailure && [400, 500].includes(error.status));
}
