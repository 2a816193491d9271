import type { RuleVerdict } from '../../../shared/admin/rules.js';
import type { RuleConfig } from '../../../shared/config/rules.js';
import { messageOf } from '../../../shared/errors.js';
import { errorPart } from '../../../shared/turn-errors.js';
import type { Scope } from '../../conversations/journal/scope.js';
import type { Judged } from '../../conversations/journal/step-values.js';
import { rulesSpan } from '../../platform/tracing/spans.js';
import { traced } from '../../platform/tracing/tracing.js';
import { rulesFor } from '../../tenants/rules/coverage.js';
import { isDenial, judge } from '../../tenants/rules/judge.js';
import { AttemptEnded, type Call } from './call.js';
import { CallDenied, CallEnded } from './call-request.js';
import { claimUser, releaseClaim } from './claims.js';
import type { GatewayServices } from './dispatch.js';
import { withinRoom } from './recorded-facts.js';
import { RuleCase } from './rule-case.js';

/** Refuses a call that the tenant's rules deny, before the customer is asked, and notes the rules that want staff. */
export async function applyRules(services: GatewayServices, call: Call): Promise<void> {
  const { granted, setting, attempt, account } = call;
  const rules = rulesFor(setting.rules.pinned, granted);
  // A further attempt at a confirmed call raises no card, and is left to the recheck.
  if (rules.length === 0 || call.confirmation?.account === account) return;
  const scope = attempt.at('rules');
  // With no card and no newer rule to come, this look is the last.
  const isLast =
    !scope.isRecorded && granted.tool.confirmation === 'none' && setting.rules.current === setting.rules.pinned;
  await passRules(services, call, scope, { rules, isLast });
  if (call.needsApproval.length > 0) releaseClaim(services, call);
  else if (isLast) call.clearedAt = attempt;
}

/**
 * Runs rules as one step, on facts read now. `isLast`: the call is sent next, so the user's other actions must wait.
 * A replay takes the verdicts from the journal, whatever the rules have become.
 */
export async function passRules(
  services: GatewayServices,
  call: Call,
  scope: Scope,
  { rules, isLast }: { rules: RuleConfig[]; isLast: boolean },
): Promise<void> {
  const { granted, setting } = call;
  const mustClaim = isLast && granted.tool.risk !== 'read' && rules.some(({ mode }) => mode === 'enforce');
  const step = { kind: 'check', label: 'Rules', confirmed: call.confirmation?.card !== undefined } as const;
  const { verdicts, unauthorized } = await scope
    .step(step, async ({ signal }): Promise<Judged> => {
      if (mustClaim) await claimUser(services, call, signal);
      const matter = new RuleCase(services, call, scope, signal);
      const found = await traced(
        () => rulesSpan(granted.name),
        () => judge(rules, matter),
      );
      const heading = { agent: setting.agent, tool: granted.name, arguments: call.arguments };
      const isLockedOut = found.some((verdict) => isDenial(verdict) && verdict.unavailable);
      return { ...heading, verdicts: withinRoom(found), unauthorized: isLockedOut ? matter.unauthorized : undefined };
    })
    .catch((error: unknown) => {
      setting.log.warn({ tool: granted.name, reason: messageOf(error) }, 'The rules could not be applied');
      throw notChecked();
    });
  if (unauthorized) throw new AttemptEnded(unauthorized);
  const denial = verdicts.find(isDenial);
  if (denial) throw denial.unavailable ? notChecked() : refusal(call, denial);
  call.needsApproval = verdicts
    .filter(({ verdict, mode }) => verdict === 'approve' && mode === 'enforce')
    .map(({ rule, message, facts }) => ({ rule, message, facts }));
}

/** Shows the rule's message, which is all that the customer and the model are told. */
export function refusal({ scope, granted, report }: Call, { message }: Pick<RuleVerdict, 'message'>): CallEnded {
  // After an attempt with an unknown outcome, what the rule objects to may be this call's own work.
  if (report.isUncertain) return new CallEnded('unknown', '');
  const part = errorPart(`${scope.key}#rule`, 'not_allowed', granted.tool.title);
  const isShown = scope.reply.settledParts.some(
    (other) =>
      other.type === 'error' && other.code === part.code && other.subject === part.subject && other.reason === message,
  );
  if (!isShown) scope.reply.show(message ? { ...part, message: `${part.subject}: ${message}`, reason: message } : part);
  return new CallDenied(message);
}

function notChecked(): CallEnded {
  return new CallEnded('failed', "It could not be checked against the site's rules just now.");
}
