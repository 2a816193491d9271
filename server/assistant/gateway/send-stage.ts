import type { Json } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';
import { StepError } from '../../conversations/journal/step-record.js';
import type { SentOutcome } from '../../conversations/journal/step-values.js';
import { fingerprint } from '../../platform/text/fingerprint.js';
import { isPageTool } from '../../tools/page/page-tools.js';
import type { Call } from './call.js';
import { actionId, type CallSetting, type GrantedTool, sourceOf } from './call-request.js';
import { countAction } from './claims.js';
import { dispatch, type GatewayServices } from './dispatch.js';
import { hintedActions, hintedView } from './hinted-view.js';
import { callOnPage } from './page-call.js';
import { askCustomer } from './questions.js';
import { capResult } from './result-text.js';

const MAX_REASON_CHARS = 2000;
const NOT_COUNTED: SentOutcome = {
  status: 'refused',
  reason: "It could not be checked against the site's rules just now.",
  unreachable: true,
};

/** Sends one attempt as a step. A read that goes wrong throws, so that a retry redoes it; a side effect never does. */
export async function send(services: GatewayServices, call: Call): Promise<SentOutcome> {
  const { setting, granted, confirmation, account, scopes, resume, report } = call;
  const scope = call.attempt.at('send');
  const { tool, source } = granted;
  const isRead = tool.risk === 'read';
  const memory = new Map([...setting.notes.memory, ...setting.ledger.notes.memory]).get(source.contract.agent_id);
  const step = {
    label: tool.title,
    call: { agent: setting.agent, tool: granted.name, source: sourceOf(granted), arguments: call.arguments },
    fingerprint: actionId(granted, call.arguments),
    confirmed: confirmation?.card !== undefined,
    timeoutMs: setting.timeoutMs,
  };
  try {
    return await scope.step({ kind: isRead ? 'read' : 'effect', ...step }, async (control) => {
      const { signal } = control;
      report.show('running');
      if (!isRead && !(await countAction(services, call))) return NOT_COUNTED;
      signal.throwIfAborted();
      const outcome = isPageTool(tool)
        ? await callOnPage(scope, call, control)
        : await dispatch(services, setting, {
            source,
            tool,
            arguments: call.arguments,
            account,
            scopes,
            preview: confirmation?.preview,
            memory,
            resume,
            signal,
            idempotencyKey: fingerprint([setting.turnId, call.scope.key]),
            onProgress: (progress) =>
              signal.aborted ||
              report.show('running', { ...progress, message: progress.message && shorten(progress.message, 200) }),
            ask: (request) => control.pause(askCustomer(scope.next('ask'), call, request, true)),
          });
      const wentWrong = outcome.status === 'unknown' || (outcome.status === 'refused' && outcome.unreachable);
      if (isRead && wentWrong) throw new Error(shorten(outcome.reason, MAX_REASON_CHARS));
      if ('reason' in outcome) {
        const correctable = outcome.status === 'refused' && !wentWrong;
        const answered = correctable ? call.answered : undefined;
        return { ...outcome, reason: shorten(outcome.reason, MAX_REASON_CHARS), correctable, answered };
      }
      return outcome.status === 'done'
        ? {
            ...outcome,
            result: capResult(outcome.result),
            at: new Date().toISOString(),
            ...draw(setting, granted, outcome.result),
          }
        : outcome;
    });
  } catch (error) {
    if (isRead || !(error instanceof StepError) || error.code === 'replay_differs') throw error;
    return { status: 'unknown', reason: error.message };
  }
}

function draw(
  { grantedTools }: CallSetting,
  { tool, source }: GrantedTool,
  result: Json,
): Pick<SentOutcome, 'view' | 'actions'> {
  const hints = tool.output_hints;
  if (!hints) return {};
  const grantedName = (name: string): string | undefined =>
    grantedTools.find((other) => other.source === source && other.tool.name === name && !other.skillOnly)?.name;
  return { view: hintedView(result, hints), actions: hintedActions(result, hints, grantedName) };
}
