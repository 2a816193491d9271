import type { Attempt } from '../../conversations/actions.js';
import { withinTime } from '../../platform/within-time.js';
import { expressionsOf } from '../../tenants/rules/judge.js';
import { parse } from '../../tenants/rules/language/syntax.js';
import type { Call } from './call.js';
import { type CallSetting, sourceOf } from './call-request.js';
import type { GatewayServices } from './dispatch.js';

/** Beyond a tool's time limit. It outlasts the claim of a process that has died. */
const PATIENCE_MS = 60_000;

const counting = new WeakMap<CallSetting['rules']['current'], boolean>();

export function attemptOf({ setting, granted, attempt, arguments: args }: Call): Attempt {
  const { caller, conversationId, turnId } = setting;
  const place = { tenant: caller.tenant, userId: caller.user.id, conversationId, turnId, step: attempt.at('send').key };
  return { ...place, tool: granted.name, source: sourceOf(granted), arguments: args };
}

/** Makes this call the user's only action with rules, until it has been sent and has ended or is released. */
export async function claimUser(services: GatewayServices, call: Call, signal: AbortSignal): Promise<void> {
  const { scope, setting } = call;
  call.claim = await withinTime(signal, setting.timeoutMs + PATIENCE_MS, (patience) =>
    services.actions.claim(attemptOf(call), patience),
  );
  // A run that is stopped leaves its code suspended, so no `finally` would do this.
  if (signal.aborted) releaseClaim(services, call);
  else void scope.over.then(() => releaseClaim(services, call));
}

/** Before any wait, and at the end of a call that was not sent. It is not awaited, since it is no step. */
export function releaseClaim({ actions }: Pick<GatewayServices, 'actions'>, call: Call): void {
  const { claim, setting } = call;
  call.claim = undefined;
  call.clearedAt = undefined;
  if (claim)
    actions.release(claim).catch((error: unknown) => setting.log.warn({ err: error }, 'A claim was left to lapse'));
}

/** Has an action counted before it is sent, where any rule could miss it. False if it must not be sent. */
export async function countAction({ actions }: GatewayServices, call: Call): Promise<boolean> {
  const { claim, setting } = call;
  // From here on the action's outcome ends the claim.
  call.claim = undefined;
  try {
    if (claim) return await actions.spend(attemptOf(call), claim, setting.timeoutMs);
    if (countsActions(setting.rules.current)) await actions.note(attemptOf(call));
    return true;
  } catch (error) {
    setting.log.warn({ err: error }, 'An action could not be counted');
    return false;
  }
}

function countsActions(rules: CallSetting['rules']['current']): boolean {
  const counts =
    counting.get(rules) ?? rules.flatMap(expressionsOf).some((source) => parse(source).reads.has('actions'));
  counting.set(rules, counts);
  return counts;
}
