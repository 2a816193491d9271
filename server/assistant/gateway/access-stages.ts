import { CHECK } from '../../conversations/journal/scope.js';
import { StepError } from '../../conversations/journal/step-record.js';
import type { Call } from './call.js';
import { CallEnded } from './call-request.js';
import { installCard } from './card-contents.js';
import type { GatewayServices } from './dispatch.js';
import { cardUnlessRevoked, noLongerAvailable } from './revocation.js';

/** The error of a step whose words are for the timeline, and for neither the model nor the customer. */
const NOT_SET_UP = 'not_set_up';

export async function ensureInstalled(
  services: GatewayServices,
  { scope, setting, granted, arguments: args }: Call,
): Promise<void> {
  const { caller } = setting;
  const { connections, registry } = services;
  const { source } = granted;
  if (
    source.install !== 'required' ||
    (await scope.at('installed').step(CHECK, () => connections.isInstalled(caller, source)))
  )
    return;
  const place = { scope: scope.at('install'), setting, granted };
  if (!(await cardUnlessRevoked(services, place, installCard(granted, args)))) {
    throw new CallEnded('declined', `${source.contract.display_name} was not installed.`);
  }
  const installed = await scope.at('installing').step({ ...CHECK, confirmed: true }, async () => {
    if (await registry.isRevoked(caller.tenant, source.id)) return false;
    await connections.install(caller, source);
    return true;
  });
  if (!installed) throw noLongerAvailable(granted);
}

/** Resolves to the remote account that calls will be made as. */
export async function ensureConnected(
  services: GatewayServices,
  { attempt: scope, setting, granted, arguments: args, scopes }: Call,
): Promise<string> {
  const { source, name } = granted;
  const { agent_id, display_name, auth } = source.contract;
  if (auth.type === 'none') return '';
  for (let asked = 0; ; asked++) {
    const checked = scope.next('access').step(CHECK, async () => {
      const found = await services.connections.access(setting.caller, source, scopes);
      if (found.status === 'unavailable')
        throw found.advice ? new StepError(NOT_SET_UP, found.advice) : new Error(found.reason);
      return found.status === 'ready' ? { status: found.status, account: found.account } : found;
    });
    const access = await checked.catch((error: unknown) => {
      const isForOwner = error instanceof StepError && error.code === NOT_SET_UP;
      throw isForOwner ? new CallEnded('failed', `${display_name} is not available right now.`) : error;
    });
    if (access.status === 'ready') return access.account;
    if (asked === 2) throw new CallEnded('refused', `${display_name} did not grant the access that this needs.`);
    const { method, provider } = access;
    const content = {
      title: display_name,
      agentId: agent_id,
      method,
      provider,
      scopes: access.scopes,
      tool: name,
      arguments: args,
    };
    const place = { scope: scope.next('connect'), setting, granted };
    if (!(await cardUnlessRevoked(services, place, { kind: 'connect', ...content }, { contractId: source.id }))) {
      throw new CallEnded('declined', `${display_name} was not connected.`);
    }
  }
}
