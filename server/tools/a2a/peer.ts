import { AgentCard } from '@a2a-js/sdk';
import { type Client, ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from '@a2a-js/sdk/client';
import { z } from 'zod';
import type { AgentContractLocator } from '../../../shared/contract.js';
import { withBareNumbers } from '../../../shared/long-numbers.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import type { ToolCall } from '../contracts/adapter.js';
import { HttpFailure } from '../remote/failure.js';
import { readerOf, withMessagesRead } from '../remote/messages.js';
import { CALL_TIMEOUT_MS } from '../remote/running-calls.js';
import { endpointSchema } from './card.js';
import { READ_MESSAGE } from './read-message.js';

const LIMITS = { timeoutMs: CALL_TIMEOUT_MS, maxBytes: 16 * 1024 * 1024 };

const approvedCardSchema = z.looseObject({ supportedInterfaces: z.tuple([endpointSchema]) });

/** A client for one call by one customer, built from the approved card. The peer's live card is never read. */
export function connectPeer(
  outbound: Outbound,
  locator: Extract<AgentContractLocator, { type: 'a2a' }>,
  call: Pick<ToolCall, 'credential' | 'tenant' | 'tool' | 'signal' | 'traceHeaders'>,
): Promise<Client> {
  const reader = readerOf(call);
  const fetchImpl: typeof fetch = async (input, init) => {
    const body = typeof init?.body === 'string' ? withBareNumbers(init.body) : init?.body;
    const headers = { ...Object.fromEntries(new Headers(init?.headers)), ...call.traceHeaders };
    const response = await outbound.fetch(input, { ...init, headers, body, ...LIMITS, credential: call.credential });
    if (!response.ok) throw await HttpFailure.read(response);
    return withMessagesRead(response, { job: READ_MESSAGE, reader: () => reader, signal: init?.signal });
  };
  const options = { fetchImpl, legacyCompat: { enabled: true } };
  const card = approvedCardSchema.parse(locator.card);
  const supportedInterfaces = [{ ...card.supportedInterfaces[0], url: locator.url }];
  return new ClientFactory({
    transports: [new JsonRpcTransportFactory(options), new RestTransportFactory(options)],
  }).createFromAgentCard(AgentCard.fromJSON({ ...card, supportedInterfaces }));
}
