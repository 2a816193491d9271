import type { JsonObject } from '../../../shared/json.js';
import type { ActivityPart } from '../../../shared/messages.js';
import { errorPart } from '../../../shared/turn-errors.js';
import type { AgentCall } from '../../conversations/conversation.js';
import type { Scope } from '../../conversations/journal/scope.js';
import type { SentOutcome } from '../../conversations/journal/step-values.js';
import {
  actionId,
  CallDenied,
  CallEnded,
  type CallResult,
  type CallSetting,
  type GrantedTool,
  sourceOf,
} from './call-request.js';

interface ReportPlace {
  scope: Scope;
  setting: CallSetting;
  granted: GrantedTool;
  /** The error part of each tool's last failure in this agent's run. */
  failures: Map<string, string>;
}

/** Tells the customer, the model and later turns how one call stands. */
export class CallReport {
  /** What later turns are told. If the turn ends on a card, it stays `dismissed`. */
  readonly record: AgentCall;
  readonly #place: ReportPlace;
  readonly #errorId: string;

  constructor(place: ReportPlace, args: JsonObject) {
    const { scope, setting, granted } = place;
    this.#place = place;
    this.#errorId = `${scope.key}#error`;
    const { risk } = granted.tool;
    this.record = { agent: setting.agent, tool: granted.name, risk, arguments: args, outcome: 'dismissed' };
    setting.ledger.calls.push(this.record);
  }

  /** An attempt has ended with an unknown outcome, and nothing since has settled it. */
  get isUncertain(): boolean {
    return this.record.outcome === 'unknown';
  }

  show(status: ActivityPart['status'], progress?: ActivityPart['progress']): void {
    const { scope, granted } = this.#place;
    const { agent, tool } = this.record;
    scope.reply.show({ type: 'activity', id: scope.key, title: granted.tool.title, agent, tool, status, progress });
  }

  markUncertain(): void {
    if (this.isUncertain) return;
    const { scope, setting, granted } = this.#place;
    this.record.outcome = 'unknown';
    setting.ledger.notes.uncertain.push(actionId(granted, this.record.arguments));
    scope.reply.show(errorPart(this.#errorId, 'outcome_unknown', granted.tool.title));
  }

  close(end: SentOutcome | CallEnded): CallResult {
    if (end instanceof CallDenied) return { ...this.#fallShort(end.outcome, end.message), explained: true };
    if (end instanceof CallEnded) return this.#fallShort(end.outcome, end.message);
    if (end.status === 'done') return this.#succeed(end);
    return this.#fallShort(end.status === 'unknown' ? 'unknown' : 'refused', 'reason' in end ? end.reason : '');
  }

  #succeed({ result, view, actions, at, page }: Extract<SentOutcome, { status: 'done' }>): CallResult {
    const { scope, setting, granted, failures } = this.#place;
    const { reply, key } = scope;
    const { agent, tool, arguments: args, secrets } = this.record;
    const { uncertain } = setting.ledger.notes;
    if (this.isUncertain) uncertain.splice(uncertain.lastIndexOf(actionId(granted, args)), 1);
    reply.remove(this.#errorId);
    reply.remove(failures.get(tool) ?? '');
    this.show('done');
    if (view) reply.show({ type: 'result', id: `${key}#result`, tool, view });
    if (actions?.length) reply.show({ type: 'actions', id: `${key}#actions`, agent, actions });
    Object.assign(this.record, { outcome: 'done', result, at, source: sourceOf(granted), onPage: page && true });
    return { tool, arguments: args, ...(secrets && { secrets }), outcome: 'done', result };
  }

  #fallShort(stated: CallEnded['outcome'], reason: string): CallResult {
    const { scope, granted, failures } = this.#place;
    const { tool, arguments: args, secrets } = this.record;
    const outcome = this.isUncertain ? 'unknown' : stated;
    if (outcome === 'unknown') this.markUncertain();
    Object.assign(this.record, { outcome, reason: reason || undefined });
    if (outcome === 'failed') {
      scope.reply.remove(failures.get(tool) ?? '');
      failures.set(tool, this.#errorId);
      scope.reply.show(errorPart(this.#errorId, 'tool_failed', granted.tool.title));
    }
    if (outcome === 'unknown' || outcome === 'failed' || outcome === 'refused') this.show(outcome);
    else scope.reply.remove(scope.key);
    return { tool, arguments: args, ...(secrets && { secrets }), outcome, reason: reason || undefined };
  }
}
