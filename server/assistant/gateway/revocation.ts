import type { CardContent, CardPart } from '../../../shared/cards.js';
import type { CardTerms } from '../../conversations/journal/cards.js';
import type { Scope } from '../../conversations/journal/scope.js';
import { CallEnded, type CallSetting, type Grant } from './call-request.js';
import type { GatewayServices } from './dispatch.js';

export const CHECK = { kind: 'check', timeoutMs: 30_000 } as const;

export function noLongerAvailable({ source }: Grant): CallEnded {
  return new CallEnded('refused', `${source.contract.display_name} is no longer available.`);
}

/** A turn keeps the contracts that it began with, but one that has been revoked since asks nothing more of the customer. */
export async function cardUnlessRevoked(
  { registry }: Pick<GatewayServices, 'registry'>,
  { scope, setting, grant }: { scope: Scope; setting: CallSetting; grant: Grant },
  content: CardContent,
  terms?: CardTerms,
): Promise<CardPart | undefined> {
  const { id, contract } = grant.source;
  const isRevoked =
    contract.locator.type !== 'local' &&
    (await scope.at('revoked').step(CHECK, () => registry.isRevoked(setting.caller.tenant, id)));
  if (isRevoked) throw noLongerAvailable(grant);
  return scope.card(content, terms);
}
