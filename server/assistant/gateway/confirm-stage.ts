import type { Preview } from '../../../shared/cards.js';
import { standsFor } from '../../conversations/journal/cards.js';
import type { Scope } from '../../conversations/journal/scope.js';
import type { Call } from './call.js';
import { actionId, CallEnded } from './call-request.js';
import { confirmCard, type Warnings } from './card-contents.js';
import { releaseClaim } from './claims.js';
import type { GatewayServices } from './dispatch.js';
import { fetchPreview, previewIn, previewStep, previewToolOf } from './preview.js';
import { cardUnlessRevoked } from './revocation.js';

/** Runs the tool's preview and raises the confirm card, where the call needs one. */
export async function confirm(services: GatewayServices, call: Call): Promise<void> {
  const { granted, account, attempt } = call;
  // A confirmation holds across a reconnect, but only of the same account.
  if (call.confirmation?.account === account) return;
  if (call.confirmation) call.resume = undefined;
  call.confirmation = undefined;
  if (granted.tool.confirmation === 'none' && !warningsFor(call).mayHaveRun) {
    call.confirmation = { account };
    return;
  }
  const preview = await takePreview(services, call, attempt.at('preview'));
  await askToConfirm(services, call, attempt.at('confirm'), { preview, ...warningsFor(call) });
}

export async function takePreview(services: GatewayServices, call: Call, scope: Scope): Promise<Preview | undefined> {
  const previewed =
    previewToolOf(call.granted) &&
    (await scope.step(previewStep(call), async ({ signal }) => ({
      ...(await fetchPreview(services, call, scope.key, signal)),
      correctable: true,
    })));
  return previewed ? previewIn(previewed) : undefined;
}

/** Raises a confirm card, and makes it the call's confirmation if the customer accepts. */
export async function askToConfirm(
  services: GatewayServices,
  call: Call,
  scope: Scope,
  { preview, ...warnings }: Warnings & { preview?: Preview },
): Promise<void> {
  releaseClaim(services, call);
  const content = confirmCard(call.granted, call.arguments, preview, warnings);
  const card = await cardUnlessRevoked(services, { ...call, scope }, content);
  if (card?.kind !== 'confirm')
    throw new CallEnded('declined', warnings.changes ? 'The details had changed after they first confirmed.' : '');
  call.confirmation = { account: call.account, card, preview };
}

/** What this conversation knows of earlier attempts at the same action. */
export function warningsFor({
  setting,
  granted,
  scope,
  arguments: args,
}: Call): Pick<Warnings, 'mayHaveRun' | 'doneAt'> {
  if (granted.tool.risk === 'read') return {};
  const { notes, ledger } = setting;
  const id = actionId(granted, args);
  const names = [id, standsFor({ kind: 'confirm', tool: granted.name, arguments: args })];
  // Within a turn, a model may reword the arguments of a call that it was told nothing certain about.
  const mayHaveRun =
    [...notes.uncertain, ...ledger.notes.uncertain].some((name) => names.includes(name)) ||
    ledger.calls.some((earlier) => earlier.outcome === 'unknown' && earlier.tool === granted.name);
  return {
    mayHaveRun: mayHaveRun || undefined,
    doneAt: new Map([...(notes.done ?? []), ...(ledger.notes.done ?? []), ...scope.doneActions]).get(id),
  };
}
