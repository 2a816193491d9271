import type { Preview } from '../../../shared/cards.js';
import type { AgentContractTool, ApprovedContract } from '../../../shared/contract.js';
import type { JsonObject } from '../../../shared/json.js';
import { NUMBER_MARK } from '../../../shared/long-numbers.js';
import { shorten } from '../../../shared/words.js';
import type { Actions } from '../../conversations/actions.js';
import type { DoneCall } from '../../conversations/earlier-calls.js';
import type { SentOutcome } from '../../conversations/journal/step-values.js';
import { withNumbersAt } from '../../platform/schemas/number-readings.js';
import { scrubber } from '../../platform/text/scrubber.js';
import { toolSpan } from '../../platform/tracing/spans.js';
import { traced } from '../../platform/tracing/tracing.js';
import type { Connections } from '../../tools/connections/connections.js';
import type { CallOutcome, ToolCall } from '../../tools/contracts/adapter.js';
import type { Registry } from '../../tools/contracts/registry/registry.js';
import { secretsIn } from '../../tools/contracts/secrets-in.js';
import { isLocal, type LocalTools } from '../../tools/local/local-tools.js';
import { type CallSetting, tracedArguments } from './call-request.js';
import { questionOf, received } from './incoming.js';
import { numbersIn } from './long-numbers.js';

const MAX_PROGRESS_CHARS = 2000;

export interface GatewayServices {
  local: Pick<LocalTools, 'contractFor' | 'adapter'>;
  registry: Pick<Registry, 'isRevoked' | 'call'>;
  connections: Pick<Connections, 'isInstalled' | 'install' | 'access' | 'rejected' | 'forbidden'>;
  actions: Pick<Actions, 'claim' | 'release' | 'spend' | 'note' | 'before'>;
  callsBeside(conversationId: string, turnId: string): Promise<DoneCall[]>;
}

interface Dispatch extends Pick<ToolCall, 'idempotencyKey' | 'signal' | 'memory' | 'resume' | 'onProgress' | 'ask'> {
  source: ApprovedContract;
  tool: AgentContractTool;
  arguments: JsonObject;
  /** The remote account that the call was confirmed for, and the scopes that it needs. */
  account: string;
  scopes: string[];
  preview?: Preview;
}

/** Sends one call to its snapshot's locator. The only code that holds a credential, and only for as long as the call. */
export function dispatch(services: GatewayServices, setting: CallSetting, call: Dispatch): Promise<SentOutcome> {
  const { tool, source, idempotencyKey: callId } = call;
  return traced(
    () =>
      toolSpan({
        tool,
        protocol: source.contract.locator.type,
        callId,
        argumentsText: tracedArguments(setting, call.arguments),
      }),
    () => deliver(services, setting, call),
  );
}

async function deliver(services: GatewayServices, setting: CallSetting, call: Dispatch): Promise<SentOutcome> {
  const { caller, conversationId, log } = setting;
  const { source, tool, account, scopes, preview, ...request } = call;
  const { contract } = source;
  const numbers = await numbersIn(call.arguments, tool, setting);
  const cleared = await clear(services, setting, call).catch((error: unknown): CallOutcome => {
    log.error({ err: error, tool: tool.name }, 'A call could not be cleared for sending');
    return { status: 'refused', reason: 'The service could not be reached.', unreachable: true };
  });
  if ('status' in cleared) return cleared;
  const { credential } = cleared;
  const sessionKey = JSON.stringify([caller.tenant, caller.user.id, source.id]);
  const scrub = scrubber(secretsIn(credential, contract.auth));
  const adapter = isLocal(source) ? services.local.adapter(setting) : services.registry;
  const outcome = await adapter.call({
    ...request,
    arguments: withNumbersAt(call.arguments, numbers, (digits) => NUMBER_MARK + digits),
    tenant: caller.tenant,
    contract,
    tool,
    credential,
    sessionKey,
    conversationId,
    preview,
    onProgress: ({ message, fraction }) =>
      request.onProgress({ message: message && scrub(shorten(message, MAX_PROGRESS_CHARS)), fraction }),
    ask: async (asked) => {
      const question = questionOf(asked, scrub);
      if (!question) throw new Error('The question is too large to show.');
      return request.ask(question);
    },
  });
  if (outcome.status === 'refused' && outcome.forbidden) {
    await services.connections.forbidden(caller, source, scopes).catch((error: unknown) => {
      log.warn({ err: error, tool: tool.name }, 'A refused scope could not be marked');
    });
  }
  if (outcome.status === 'unauthorized') {
    await services.connections.rejected(caller, source, credential, outcome.scopes).catch((error: unknown) => {
      log.warn({ err: error, tool: tool.name }, 'A rejected credential could not be marked');
    });
  }
  return received(outcome, scrub, JSON.stringify(tool.output_hints));
}

/** Days may have passed on a card, so what can be withdrawn is checked again at the last moment. */
async function clear(
  { registry, connections }: GatewayServices,
  { caller }: CallSetting,
  { source, account, scopes }: Dispatch,
): Promise<CallOutcome | Pick<ToolCall, 'credential'>> {
  if (isLocal(source)) return {};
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
