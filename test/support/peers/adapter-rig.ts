import { randomUUID } from 'node:crypto';
import { pino } from 'pino';
import { createOutbound } from '../../../server/platform/outbound/outbound.js';

/** An adapter on real sockets, called the way that the gateway calls it. */
export function adapterRig(create, options = {}) {
  const outbound = createOutbound({ allowHosts: ['127.0.0.1'] });
  const adapter = create({ outbound, log: pino({ level: 'silent' }), ...options });
  const { signal } = new AbortController();
  return {
    discover: (url, more = {}) => adapter.discover({ url, signal, ...more }),
    call: (contract, name, input = {}, more = {}) =>
      adapter.call({
        contract,
        tool: contract.tools.find((tool) => tool.name === name),
        arguments: input,
        sessionKey: 'kim',
        idempotencyKey: randomUUID(),
        signal,
        onProgress: () => {},
        ask: () => Promise.reject(new Error('The card expired')),
        ...more,
      }),
    close: () => adapter.close().then(outbound.close),
  };
}

/** Continues an outcome with its state as a database would give it back. */
export function resuming(outcome, answer) {
  return { resume: { state: JSON.parse(JSON.stringify(outcome.state)), answer }, memory: outcome.memory };
}
