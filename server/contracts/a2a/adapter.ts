import type { Logger } from 'pino';
import { isJsonObject } from '../../../shared/json.js';
import type { CallOutcome, ProtocolAdapter, ToolCall } from '../adapter.js';
import type { Outbound } from '../outbound/outbound.js';
import { withSafeReason } from '../remote/failure.js';
import { callPeer } from './call.js';
import { discoverA2a } from './discover.js';
import { connectPeer, TASK_TIMEOUT_MS } from './peer.js';

export function createA2aAdapter({ outbound, log }: { outbound: Outbound; log: Logger }): ProtocolAdapter {
  const running = new Map<AbortController, Promise<CallOutcome>>();

  async function attempt(call: ToolCall): Promise<CallOutcome> {
    const { contract, credential } = call;
    const { locator } = contract;
    if (locator.type !== 'a2a') return { status: 'refused', reason: 'The contract does not name an A2A agent.' };
    const { capabilities } = locator.card;
    const streaming = isJsonObject(capabilities) && capabilities.streaming === true;
    try {
      const client = await connectPeer(outbound, locator, credential);
      return withSafeReason(await callPeer(client, call, streaming), credential);
    } catch (error) {
      log.error({ err: error, agent: contract.agent_id, tool: call.tool.name }, 'An A2A call failed inside Foyer');
      return { status: 'unknown', reason: 'The call could not be completed.' };
    }
  }

  return {
    discover: (request) => discoverA2a(outbound, request),

    async call(call) {
      const stop = new AbortController();
      const timer = setTimeout(() => stop.abort(), TASK_TIMEOUT_MS);
      const outcome = attempt({ ...call, signal: AbortSignal.any([call.signal, stop.signal]) });
      running.set(stop, outcome);
      try {
        return await outcome;
      } finally {
        clearTimeout(timer);
        running.delete(stop);
      }
    },

    async close() {
      for (const stop of running.keys()) stop.abort();
      await Promise.all(running.values());
    },
  };
}
