import { messageOf } from '../../../shared/errors.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import type { AdapterOptions, CallOutcome, ProtocolAdapter, ToolCall } from '../contracts/adapter.js';
import { readerOf } from '../remote/messages.js';
import { discover } from './discovery.js';
import { outcomeOf, outcomeOfFailure } from './outcome.js';
import { Reader } from './reader.js';
import { requestFor } from './request.js';

/** A backstop. The call's own signal carries the tenant's time limit. */
const CALL_TIMEOUT_MS = 600_000;

/** The `sdk_api` protocol: a manifest with OpenAPI, or a bare OpenAPI document. */
export function createAdapter({ outbound, log }: AdapterOptions): ProtocolAdapter {
  const reader = new Reader();
  return {
    discover: (request) => discover(outbound, reader, request),
    async call(call): Promise<CallOutcome> {
      const outcome = await send(outbound, call);
      log.debug(
        { agent: call.contract.agent_id, tool: call.tool.name, outcome: outcome.status },
        'Called an operation',
      );
      return outcome;
    },
    close: async () => reader.close(),
  };
}

async function send(outbound: Outbound, call: ToolCall): Promise<CallOutcome> {
  let request: ReturnType<typeof requestFor>;
  try {
    call.signal.throwIfAborted();
    request = requestFor(call);
  } catch (error) {
    const reason = error instanceof URIError ? 'An argument is not valid Unicode text.' : messageOf(error);
    return { status: 'refused', reason };
  }
  try {
    const init = { ...request.init, signal: call.signal, timeoutMs: CALL_TIMEOUT_MS };
    const response = await outbound.fetch(request.url, init);
    const outcome = await outcomeOf(response, readerOf(call));
    const { origin } = new URL(response.url);
    if (outcome.status !== 'unauthorized' || origin === request.url.origin) return outcome;
    // The credential was not sent there, so it is not at fault.
    return { status: 'refused', reason: `The service redirected to ${origin}, which wants a sign-in of its own.` };
  } catch (error) {
    return outcomeOfFailure(error);
  }
}
