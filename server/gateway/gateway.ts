import { errorPart } from '../../shared/turn-errors.js';
import type { ToolCall } from '../contracts/adapter.js';

import type { Scope } from '../journal/scope.js';
import { StepError } from '../journal/step-record.js';
import type { AccessStages } from './access-stages.js';
import { CallReport } from './call-report.js';
import { type Approval, confirm, previewToolOf } from './confirm-stage.js';
import type { GatewayServices } from './dispatch.js';
import { CallEnded, type CallRequest, type CallResult, type CallSetting, type Grant } from './grant.js';
import { askCustomer, type SentOutcome, send } from './send-stage.js';

const MAX_CALLS_PER_TURN = 100;
const MAX_ATTEMPTS = 12;
const MAX_REJECTIONS = 3;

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
    const { grants, ledger } = this.#setting;
    const grant = grants.find(({ name, skillOnly }) => name === request.tool && (!skillOnly || request.fromSkill));
    if (!grant || ledger.calls.length >= MAX_CALLS_PER_TURN) {
      const reason = grant ? 'This turn has made too many calls.' : `There is no tool named "${request.tool}".`;
      return { tool: request.tool, arguments: request.arguments, outcome: grant ? 'refused' : 'invalid', reason };
    }
    const report = new CallReport(
      { scope, setting: this.#setting, grant, failures: this.#failures },
      request.arguments,
    );
    const pass = (): Promise<SentOutcome | CallEnded> =>
      this.#pass(scope, grant, request, report).catch((error: unknown) => this.#ending(error));
    const isPlainRead = grant.tool.risk === 'read' && grant.tool.confirmation === 'none';
    return report.close(await (isPlainRead ? pass() : this.#inLine('actions', pass)));
  }

  async #pass(scope: Scope, grant: Grant, request: CallRequest, report: CallReport): Promise<SentOutcome> {
    const { tool, source } = grant;
    const setting = this.#setting;
    if (tool.require_sign_in && !setting.caller.user.signedIn) {
      scope.reply.show(errorPart('sign-in', 'sign_in_required'));
      throw new CallEnded('refused', 'The customer has to sign in to the site first.');
    }
    const args = await this.#access.checkArguments(scope.at('form'), setting, grant, request);
    report.record.arguments = args;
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

      const outcome: SentOutcome =
        'status' in approved
          ? approved
          : await send(this.#services, setting, at.at('send'), {
              ...cleared,
              approval: approved,
              callKey: scope.key,
              resume,
              onProgress: (progress) => report.show('running', progress),
            });
      if (outcome.memory !== undefined) setting.ledger.notes.memory.push([source.contract.agent_id, outcome.memory]);

      if (outcome.status === 'unauthorized') {
        rejections++;
        if (outcome.started && tool.risk !== 'read') report.markUncertain();
        scopes = [...new Set([...scopes, ...(outcome.scopes ?? [])])];
        if (outcome.state !== undefined) resume = { state: outcome.state };
      } else if (outcome.status === 'input_required') {
        resume = { state: outcome.state, answer: await askCustomer(at.at('input'), grant, outcome.request) };
      } else if (outcome.status === 'unknown' && tool.idempotent && !report.isUncertain) {
        report.markUncertain();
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
