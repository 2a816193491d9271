import type { CardContent, CardPart } from '../../../shared/cards.js';
import { CHECK, type Scope } from '../../conversations/journal/scope.js';
import type { CardTerms } from '../../conversations/journal/step-values.js';
import { isLocal } from '../../tools/local/local-tools.js';
import { CallEnded, type CallSetting, type GrantedTool } from './call-request.js';
import type { GatewayServices } from './dispatch.js';

export function noLongerAvailable({ source }: GrantedTool): CallEnded {
  return new CallEnded('refused', `${source.contract.display_name} is no longer available.`);
}

/** A turn keeps the contracts that it began with, but one that has been revoked since asks nothing more of the customer. */
export async function cardUnlessRevoked(
  { registry }: Pick<GatewayServices, 'registry'>,
  { scope, setting, granted }: { scope: Scope; setting: CallSetting; granted: GrantedTool },
  content: CardContent,
  terms?: CardTerms,
): Promise<CardPart | undefined> {
  const { source } = granted;
  const isRevoked =
    !isLocal(source) &&
    (await scope.at('revoked').step(CHECK, () => registry.isRevoked(setting.caller.tenant, source.id)));
  if (isRevoked) throw noLongerAvailable(granted);
  return scope.card(content, terms);
}
