import type { Preview } from '../../shared/cards.js';
import type { JsonObject } from '../../shared/json.js';
import type { Connections } from '../connections/connections.js';
import type { CallOutcome, ToolCall } from '../contracts/adapter.js';
import type { AgentContractTool, ApprovedContract } from '../contracts/contract.js';
import type { LocalTools } from '../contracts/local/local-tools.js';
import type { Registry } from '../contracts/registry/registry.js';
import type { CallSetting } from './grant.js';
import { withoutCredential } from './result-text.js';

export interface GatewayServices {
  local: LocalTools;
  registry: Pick<Registry, 'isRevoked' | 'call'>;
  connections: Pick<Connections, 'isInstalled' | 'install' | 'access' | 'rejected' | 'forbidden'>;
}

export interface Dispatch
  extends Pick<ToolCall, 'idempotencyKey' | 'signal' | 'memory' | 'resume' | 'onProgress' | 'ask'> {
  source: ApprovedContract;
  tool: AgentContractTool;
  arguments: JsonObject;
  /** The remote account that the call was confirmed for, and the scopes that it needs. */
  account: string;
  scopes: string[];
  preview?: Preview;
}

/** Sends one call to its snapshot's locator. The only code that holds a credential, and only for as long as the call. */
export async function dispatch(services: GatewayServices, setting: CallSetting, call: Dispatch): Promise<CallOutcome> {
  const { caller, conversationId, log } = setting;
  const { source, tool, account, scopes, preview, ...request } = call;
  const { contract } = source;
  if (contract.locator.type === 'local') {
    const { idempotencyKey, signal } = request;
    return services.local.call(
      tool,
      call.arguments,
      { ...caller, conversationId, preview, idempotencyKey, signal },
      log,
    );
  }
  const cleared = await clear(services, setting, call).catch((error: unknown): CallOutcome => {
    log.error({ err: error, tool: tool.name }, 'A call could not be cleared for sending');
    return { status: 'refused', reason: 'The service could not be reached.', unreachable: true };
  });
  if ('status' in cleared) return cleared;
  const { credential } = cleared;
  const sessionKey = JSON.stringify([caller.tenant, caller.user.id, source.id]);
  const outcome = await services.registry.call({
    ...request,
    contract,
    tool,
    credential,
    sessionKey,
    conversationId,
    preview,
    onProgress: (progress) => request.onProgress(withoutCredential(progress, credential)),
    ask: (question) => request.ask(withoutCredential(question, credential)),
  });
  if (outcome.status === 'refused' && outcome.forbidden) {
    await services.connections.forbidden(caller, source, scopes).catch((error: unknown) => {
      log.warn({ err: error, tool: tool.name }, 'A refused scope could not be marked');
    });
  }
  if (outcome.status !== 'unauthorized') return withoutCredential(outcome, credential);
  await services.connections.rejected(caller, source, credential, outcome.scopes).catch((error: unknown) => {
    log.warn({ err: error, tool: tool.name }, 'A rejected credential could not be marked');
  });
  return outcome;
}

/** Days may have passed on a card, so what can be withdrawn is checked again at the last moment. */
async function clear(
  { registry, connections }: GatewayServices,
  { caller }: CallSetting,
  { source, account, scopes }: Dispatch,
): Promise<CallOutcome | Pick<ToolCall, 'credential'>> {
  const name = source.contract.display_name;
  if (await registry.isRevoked(caller.tenant, source.id))
    return { status: 'refused', reason: `${name} is no longer available.` };
  if (source.install === 'required' && !(await connections.isInstalled(caller, source))) {
    return { status: 'refused', reason: `${name} has been uninstalled.` };
  }
  const access = await connections.access(caller, source, scopes);
  if (access.status === 'unavailable') return { status: 'refused', reason: access.reason, unreachable: true };
  const isSameAccount =
    access.status === 'ready' && (source.contract.auth.type === 'none' || access.account === account);
  return isSameAccount ? { credential: access.credential } : { status: 'unauthorized' };
}
