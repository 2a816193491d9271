import type { Credential } from '../adapter.js';
import type { AgentContractLocator } from '../contract.js';
import { neverSent, type Outbound } from '../outbound/outbound.js';
import { HttpFailure } from '../remote/failure.js';
import { withinTime } from '../remote/within-time.js';
import { openHandshakeSession } from './handshake-session.js';
import { Line } from './line.js';
import type { Session } from './session.js';
import { openStatelessSession } from './stateless-session.js';

export type McpLocator = Extract<AgentContractLocator, { type: 'mcp' }>;

const OPEN_TIMEOUT_MS = 15_000;

export interface SessionRequest {
  outbound: Outbound;
  locator: McpLocator;
  credential?: Credential;
  signal: AbortSignal;
}

/** The era is found anew for each session, so an approved contract outlives its server's upgrade. */
export async function openSession({ outbound, locator, credential, signal }: SessionRequest): Promise<Session> {
  const line = new Line(outbound, locator.url, credential);
  line.singleStream = locator.transport === 'sse';
  if (!line.singleStream) {
    try {
      return await withinTime(signal, OPEN_TIMEOUT_MS, (limited) => openStatelessSession(line, limited));
    } catch (error) {
      if (signal.aborted || neverSent(error) || (error instanceof HttpFailure && error.wantsCredential)) throw error;
    }
  }
  return withinTime(signal, OPEN_TIMEOUT_MS, (limited) => openHandshakeSession(line, limited));
}
