import type { RuleConfig } from '../../../shared/config/rules.js';
import type { Attempt } from '../../conversations/actions.js';
import { withinTime } from '../../platform/within-time.js';
import { rulesFor } from '../../tenants/rules/coverage.js';
import { reads } from '../../tenants/rules/judge.js';
import type { Call } from './call.js';
import { type CallSetting, type GrantedTool, sourceOf } from './call-request.js';
import type { GatewayServices } from './dispatch.js';

/** Beyond a tool's time limit. It outlasts the claim of a process that has died. */
const PATIENCE_MS = 60_000;

const counting = new WeakMap<CallSetting['rules']['current'], boolean>();

const readLines = new WeakMap<CallSetting['ledger'], Promise<unknown>>();

/** Reads run at once and take no claim. Those that a rule judges by `calls` go one at a time, among all of a turn's agents. */
export function afterCountedReads<Value>(
  { rules, ledger }: CallSetting,
  granted: GrantedTool,
  call: () => Promise<Value>,
): Promise<Value> {
  const isCounted = (rule: RuleConfig): boolean => rule.mode === 'enforce' && reads(rule, 'calls');
  if (granted.tool.risk !== 'read' || !rulesFor(rules.current, granted).some(isCounted)) return call();
  const result = (readLines.get(ledger) ?? Promise.resolve()).then(call, call);
  readLines.set(ledger, result);
  return result;
}

export function attemptOf({ setting, granted, attempt, arguments: args, report }: Call): Attempt {
  const { caller, conversationId, turnId } = setting;
  const place = { tenant: caller.tenant, userId: caller.user.id, conversationId, turnId, step: attempt.at('send').key };
  return { ...place, tool: granted.name, source: sourceOf(granted), arguments: args, secrets: report.record.secrets };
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
    // An event has no secrets, and a rule that is added later must find them.
    if (call.report.record.secrets || countsActions(setting.rules.current)) await actions.note(attemptOf(call));
    return true;
  } catch (error) {
    setting.log.warn({ err: error }, 'An action could not be counted');
    return false;
  }
}

function countsActions(rules: CallSetting['rules']['current']): boolean {
  const counts = counting.get(rules) ?? rules.some((rule) => reads(rule, 'actions'));
  counting.set(rules, counts);
  return counts;
}
