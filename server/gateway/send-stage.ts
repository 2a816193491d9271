import type { CardAnswer } from '../../shared/cards.js';
import type { Json } from '../../shared/json.js';
import type { Action, ActivityPart } from '../../shared/messages.js';
import type { ResultView } from '../../shared/results.js';
import { shorten } from '../../shared/words.js';
import type { CallOutcome, InputRequest, ToolCall } from '../contracts/adapter.js';
import { fingerprint } from '../journal/fingerprint.js';
import type { Scope } from '../journal/scope.js';
import { StepError } from '../journal/step-record.js';
import { type Approval, actionId, type ClearedCall } from './confirm-stage.js';
import { dispatch, type GatewayServices } from './dispatch.js';
import { formFields } from './form-fields.js';
import type { CallSetting, Grant } from './grant.js';
import { hintedActions, hintedView, webAddress } from './hinted-view.js';
import { capResult } from './result-text.js';
import { shapedView } from './shaped-view.js';

const MAX_REASON_CHARS = 2000;

/** An outcome as it is journaled: capped, and with what the browser may see of it. */
export type SentOutcome = CallOutcome & { view?: ResultView; actions?: Action[] };

export interface Attempt extends ClearedCall {
  approval: Approval;
  /** The position of the call, which all its attempts share. */
  callKey: string;
  resume?: ToolCall['resume'];
  onProgress(progress?: ActivityPart['progress']): void;
}

/** Sends one attempt as a step. A read that goes wrong throws, so that a retry redoes it; a side effect never does. */
export async function send(
  services: GatewayServices,
  setting: CallSetting,
  scope: Scope,
  attempt: Attempt,
): Promise<SentOutcome> {
  const { grant, approval, account, scopes, resume, onProgress } = attempt;
  const { tool, source } = grant;
  const isRead = tool.risk === 'read';
  const memory = new Map([...setting.notes.memory, ...setting.ledger.notes.memory]).get(source.contract.agent_id);
  const step = {
    label: tool.title,
    call: { agent: setting.agent, tool: grant.name, arguments: attempt.arguments },
    fingerprint: actionId(grant, attempt.arguments),
    confirmed: approval.confirmed,
    timeoutMs: setting.timeoutMs,
  };
  try {
    return await scope.step({ kind: isRead ? 'read' : 'effect', ...step }, async (control) => {
      const { signal } = control;
      onProgress();
      const outcome = await dispatch(services, setting, {
        source,
        tool,
        arguments: attempt.arguments,
        account,
        scopes,
        preview: approval.preview,
        memory,
        resume,
        signal,
        idempotencyKey: fingerprint([setting.turnId, attempt.callKey]),
        onProgress: (progress) =>
          signal.aborted || onProgress({ ...progress, message: progress.message && shorten(progress.message, 200) }),
        ask: (request) => control.pause(askCustomer(scope.next('ask'), grant, request, true)),
      });
      const wentWrong = outcome.status === 'unknown' || (outcome.status === 'refused' && outcome.unreachable);
      if (isRead && wentWrong) throw new Error(shorten(outcome.reason, MAX_REASON_CHARS));
      if ('reason' in outcome) return { ...outcome, reason: shorten(outcome.reason, MAX_REASON_CHARS) };
      return outcome.status === 'done'
        ? { ...outcome, result: capResult(outcome.result), ...draw(setting, grant, outcome.result) }
        : outcome;
    });
  } catch (error) {
    if (isRead || !(error instanceof StepError) || error.code === 'replay_differs') throw error;
    return { status: 'unknown', reason: error.message };
  }
}

/** Turns an agent's question into a form card. */
export async function askCustomer(
  scope: Scope,
  { name, source }: Grant,
  request: InputRequest,
  held = false,
): Promise<CardAnswer> {
  const form = await scope.card(
    {
      kind: 'form',
      title: source.contract.display_name,
      description: shorten(request.message, MAX_REASON_CHARS),
      tool: name,
      fields: formFields(request.schema),
      url: webAddress(request.url),
    },
    { schema: request.schema, held },
  );
  return form ? { accept: true, values: form.values } : { accept: false };
}

function draw(
  { grants, drawByShape }: CallSetting,
  { tool, source }: Grant,
  result: Json,
): Pick<SentOutcome, 'view' | 'actions'> {
  const hints = tool.output_hints;
  if (!hints) return { view: drawByShape ? shapedView(result, tool.title) : undefined };
  const grantedName = (name: string): string | undefined =>
    grants.find((other) => other.source === source && other.tool.name === name && !other.skillOnly)?.name;
  return { view: hintedView(result, hints), actions: hintedActions(result, hints, grantedName) };
}
