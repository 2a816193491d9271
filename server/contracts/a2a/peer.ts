import { AgentCard } from '@a2a-js/sdk';
import { type Client, ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from '@a2a-js/sdk/client';
import { z } from 'zod';
import type { Credential } from '../adapter.js';
import type { AgentContractLocator } from '../contract.js';
import type { Outbound } from '../outbound/outbound.js';
import { HttpFailure } from '../remote/failure.js';
import { CALL_TIMEOUT_MS } from '../remote/running-calls.js';
import { endpointSchema } from './card.js';

const LIMITS = { timeoutMs: CALL_TIMEOUT_MS, maxBytes: 16 * 1024 * 1024 };

const approvedCardSchema = z.looseObject({ supportedInterfaces: z.tuple([endpointSchema]) });

/** A client for one call by one customer, built from the approved card. The peer's live card is never read. */
export function connectPeer(
  outbound: Outbound,
  locator: Extract<AgentContractLocator, { type: 'a2a' }>,
  credential: Credential | undefined,
): Promise<Client> {
  const fetchImpl: typeof fetch = async (input, init) => {
    const response = await outbound.fetch(input, { ...init, ...LIMITS, credential });
    if (!response.ok) throw await HttpFailure.read(response);
    return response;
  };
  const options = { fetchImpl, legacyCompat: { enabled: true } };
  const card = approvedCardSchema.parse(locator.card);
  const supportedInterfaces = [{ ...card.supportedInterfaces[0], url: locator.url }];
  return new ClientFactory({
    transports: [new JsonRpcTransportFactory(options), new RestTransportFactory(options)],
  }).createFromAgentCard(AgentCard.fromJSON({ ...card, supportedInterfaces }));
}
