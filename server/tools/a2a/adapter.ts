import { isJsonObject } from '../../../shared/json.js';
import type { AdapterOptions, CallOutcome, ProtocolAdapter, ToolCall } from '../contracts/adapter.js';
import { RunningCalls } from '../remote/running-calls.js';
import { callPeer } from './call.js';
import { discoverA2a } from './discover.js';
import { connectPeer } from './peer.js';

export function createAdapter({ outbound, log }: AdapterOptions): ProtocolAdapter {
  const calls = new RunningCalls(log);

  async function attempt(call: ToolCall): Promise<CallOutcome> {
    const { locator } = call.contract;
    if (locator.type !== 'a2a') return { status: 'refused', reason: 'The contract does not name an A2A agent.' };
    const { capabilities } = locator.card;
    const streaming = isJsonObject(capabilities) && capabilities.streaming === true;
    return callPeer(await connectPeer(outbound, locator, call), call, streaming);
  }

  return {
    discover: (request) => discoverA2a(outbound, request),
    call: (call) => calls.run(call, attempt),
    close: () => calls.close(),
  };
}
