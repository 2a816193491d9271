import type { JsonObject } from '../../shared/json.js';
import type { ActivityPart } from '../../shared/messages.js';
import { errorPart } from '../../shared/turn-errors.js';
import type { ToolCall } from '../contracts/adapter.js';
import type { AgentCall } from '../conversations/conversation.js';
import type { Scope } from '../journal/scope.js';
import { StepError } from '../journal/step-record.js';
import type { AccessStages } from './access-stages.js';
import { type Approval, actionId, confirm, previewToolOf } from './confirm-stage.js';
import type { GatewayServices } from './dispatch.js';
import { CallEnded, type CallResult, type CallSetting, type Grant } from './grant.js';
import { askCustomer, type SentOutcome, send } from './send-stage.js';

const MAX_CALLS_PER_TURN = 100;
const MAX_ATTEMPTS = 12;
const MAX_REJECTIONS = 3;

export interface CallRequest {
  tool: string;
  arguments: JsonObject;
  /** Ask the customer for missing or wrong arguments with a form card. */
  askUser?: boolean;
  /** The operator wrote this call into a skill. */
  fromSkill?: boolean;
}

/** One call on its way through the stages. */
interface Passage {
  scope: Scope;
  grant: Grant;
  record: AgentCall;
  /** An attempt has ended with an unknown outcome, and nothing since has settled it. */
  uncertain: boolean;
}

/** The one way to a tool, for one run of one agent. A call never throws: whatever happens is its result. */
export class Gateway {
  readonly #services: GatewayServices;
  readonly #access: AccessStages;
  readonly #setting: CallSetting;
  /** Calls that can raise a card take their turns here, so that cards come one at a time and in order. */
  readonly #lines = new Map<string, Promise<unknown>>();
  readonly #turnedDown = new Map<string, CallEnded>();
  /** The error part of each tool's last failure, which goes away if a later call works. */
  readonly #failures = new Map<string, string>();

  constructor(services: GatewayServices, access: AccessStages, setting: CallSetting) {
    this.#services = services;
    this.#access = access;
    this.#setting = setting;
  }

  async call(scope: Scope, request: CallRequest): Promise<CallResult> {
    const { grants, agent, ledger } = this.#setting;
    const grant = grants.find(({ name, skillOnly }) => name === request.tool && (!skillOnly || request.fromSkill));
    if (!grant || ledger.calls.length >= MAX_CALLS_PER_TURN) {
      const reason = grant ? 'This turn has made too many calls.' : `There is no tool named "${request.tool}".`;
      return { tool: request.tool, arguments: request.arguments, outcome: grant ? 'refused' : 'invalid', reason };
    }
    // If the turn ends on a card, this is what later turns are told.
    const record: AgentCall = { agent, tool: grant.name, arguments: request.arguments, outcome: 'dismissed' };
    ledger.calls.push(record);
    const passage = { scope, grant, record, uncertain: false };
    const pass = (): Promise<SentOutcome | CallEnded> =>
      this.#pass(passage, request.askUser ?? false).catch((error: unknown) => this.#ending(error));
    const isPlainRead = grant.tool.risk === 'read' && grant.tool.confirmation === 'none';
    return this.#report(passage, await (isPlainRead ? pass() : this.#inLine('actions', pass)));
  }

  async #pass(passage: Passage, askUser: boolean): Promise<SentOutcome> {
    const { scope, grant, record } = passage;
    const { tool, source } = grant;
    const setting = this.#setting;
    if (tool.require_sign_in && !setting.caller.user.signedIn) {
      scope.reply.show(errorPart('sign-in', 'sign_in_required'));
      throw new CallEnded('refused', 'The customer has to sign in to the site first.');
    }
    record.arguments = await this.#access.checkArguments(scope.at('form'), grant, record.arguments, askUser);
    const args = record.arguments;
    await this.#askOnce(grant, () => this.#access.ensureInstalled(scope, setting, grant, args));

    let scopes = [...new Set([...tool.scopes, ...(previewToolOf(grant)?.scopes ?? [])])];
    let approval: Approval | undefined;
    let resume: ToolCall['resume'];
    for (let count = 1, rejections = 0; count <= MAX_ATTEMPTS && rejections < MAX_REJECTIONS; count++) {
      const at = scope.at(`try-${count}`);
      const account = await this.#askOnce(grant, () => this.#access.ensureConnected(at, setting, grant, args, scopes));
      const cleared = { grant, arguments: args, account, scopes };
      // A confirmation holds across a reconnect, but only of the same account.
      if (approval && approval.account !== account) resume = undefined;
      const approved = approval?.account === account ? approval : await confirm(this.#services, setting, at, cleared);
      if (!('status' in approved)) approval = approved;
      const onProgress = (progress?: ActivityPart['progress']): void => this.#show(passage, 'running', progress);
      const outcome: SentOutcome =
        'status' in approved
          ? approved
          : await send(this.#services, setting, at.at('send'), {
              ...cleared,
              approval: approved,
              callKey: scope.key,
              resume,
              onProgress,
            });
      if (outcome.memory !== undefined) setting.ledger.notes.memory.push([source.contract.agent_id, outcome.memory]);

      if (outcome.status === 'unauthorized') {
        rejections++;
        scopes = [...new Set([...scopes, ...(outcome.scopes ?? [])])];
        if (outcome.state !== undefined) resume = { state: outcome.state };
      } else if (outcome.status === 'input_required') {
        resume = { state: outcome.state, answer: await askCustomer(at.at('input'), grant, outcome.request) };
      } else if (outcome.status === 'unknown' && tool.idempotent && !passage.uncertain) {
        this.#markUncertain(passage);
      } else {
        if (outcome.status === 'refused' && resume?.answer?.accept === false)
          throw new CallEnded('declined', outcome.reason);
        return outcome;
      }
    }
    throw new CallEnded('refused', `${source.contract.display_name} did not accept the call.`);
  }

  #ending(error: unknown): CallEnded {
    if (error instanceof CallEnded) return error;
    if (error instanceof StepError)
      return new CallEnded(error.code === 'replay_differs' ? 'invalid' : 'failed', error.message);
    this.#setting.log.error({ err: error }, 'A call failed inside the gateway');
    return new CallEnded('failed', 'The call could not be made.');
  }

  /** Tells the customer, the model and later turns how the call ended. */
  #report(passage: Passage, end: SentOutcome | CallEnded): CallResult {
    const { scope, grant, record } = passage;
    const { reply, key } = scope;
    const { title } = grant.tool;
    if (!(end instanceof CallEnded) && end.status === 'done') {
      this.#show(passage, 'done');
      reply.remove(this.#failures.get(grant.name) ?? '');
      if (end.view) reply.show({ type: 'result', id: `${key}#result`, tool: grant.name, view: end.view });
      if (end.actions?.length)
        reply.show({ type: 'actions', id: `${key}#actions`, agent: record.agent, actions: end.actions });
      Object.assign(record, { outcome: 'done', result: end.result });
      return { tool: grant.name, arguments: record.arguments, outcome: 'done', result: end.result };
    }
    const reason = end instanceof CallEnded ? end.message : 'reason' in end ? end.reason : '';
    const stated = end instanceof CallEnded ? end.outcome : end.status === 'unknown' ? 'unknown' : 'refused';
    record.outcome = passage.uncertain ? 'unknown' : stated;
    if (record.outcome === 'unknown') {
      this.#markUncertain(passage);
      reply.show(errorPart(`${key}#error`, 'outcome_unknown', title));
    } else if (record.outcome === 'failed') {
      reply.remove(this.#failures.get(grant.name) ?? '');
      this.#failures.set(grant.name, `${key}#error`);
      reply.show(errorPart(`${key}#error`, 'tool_failed', title));
    }
    if (record.outcome === 'unknown' || record.outcome === 'failed' || record.outcome === 'refused')
      this.#show(passage, record.outcome);
    else reply.remove(key);
    return { tool: grant.name, arguments: record.arguments, outcome: record.outcome, reason: reason || undefined };
  }

  #markUncertain(passage: Passage): void {
    passage.uncertain = true;
    passage.record.outcome = 'unknown';
    this.#setting.ledger.notes.uncertain.push(actionId(passage.grant, passage.record.arguments));
    passage.scope.reply.show(errorPart(`${passage.scope.key}#error`, 'outcome_unknown', passage.grant.tool.title));
  }

  #show({ scope, grant, record }: Passage, status: ActivityPart['status'], progress?: ActivityPart['progress']): void {
    if (status === 'done') scope.reply.remove(`${scope.key}#error`);
    scope.reply.show({
      type: 'activity',
      id: scope.key,
      title: grant.tool.title,
      agent: record.agent,
      tool: grant.name,
      status,
      progress,
    });
  }

  /** Several calls to one contract raise one install or connect card between them, and one "no" answers for all. */
  #askOnce<Value>({ source }: Grant, stage: () => Promise<Value>): Promise<Value> {
    return this.#inLine(source.id, async () => {
      const earlier = this.#turnedDown.get(source.id);
      if (earlier) throw earlier;
      return stage().catch((error: unknown) => {
        if (error instanceof CallEnded && error.outcome === 'declined') this.#turnedDown.set(source.id, error);
        throw error;
      });
    });
  }

  #inLine<Value>(line: string, task: () => Promise<Value>): Promise<Value> {
    const result = (this.#lines.get(line) ?? Promise.resolve()).then(task);
    this.#lines.set(
      line,
      result.catch(() => {}),
    );
    return result;
  }
}
