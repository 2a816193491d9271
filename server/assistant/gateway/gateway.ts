import { errorPart } from '../../../shared/turn-errors.js';
import type { Scope } from '../../conversations/journal/scope.js';
import { StepError } from '../../conversations/journal/step-record.js';
import type { SentOutcome } from '../../conversations/journal/step-values.js';
import { Lines } from '../../platform/lines.js';
import { ensureConnected, ensureInstalled } from './access-stages.js';
import { approve, ensureNotWithStaff } from './approve-stage.js';
import { ensureArguments } from './arguments-stage.js';
import { throughAttempts } from './attempts.js';
import type { Call } from './call.js';
import { CallReport } from './call-report.js';
import { CallEnded, type CallRequest, type CallResult, type CallSetting, type GrantedTool } from './call-request.js';
import { afterCountedReads, releaseClaim } from './claims.js';
import { confirm } from './confirm-stage.js';
import type { GatewayServices } from './dispatch.js';
import { ensureAddress, ensureOnPage, followCustomer } from './page-call.js';
import { recheck } from './recheck-stage.js';
import { applyRules } from './rules-stage.js';
import { send } from './send-stage.js';

/** The one way to a tool, for one run of one agent. A call never throws: whatever happens is its result. */
export class Gateway {
  readonly #services: GatewayServices;
  readonly #setting: CallSetting;
  /** Calls that can raise a card take their turns here, so that cards come one at a time and in order. */
  readonly #lines = new Lines();
  readonly #turnedDown = new Map<string, CallEnded>();
  /** The error part of each tool's last failure, which goes away if a later call works. */
  readonly #failures = new Map<string, string>();

  constructor(services: GatewayServices, setting: CallSetting) {
    this.#services = services;
    this.#setting = setting;
  }

  async call(scope: Scope, request: CallRequest): Promise<CallResult> {
    const { grantedTools } = this.#setting;
    const granted = grantedTools.find(
      ({ name, skillOnly }) => name === request.tool && (!skillOnly || request.fromSkill),
    );
    if (!granted) {
      const reason = `There is no tool named "${request.tool}".`;
      return { tool: request.tool, arguments: request.arguments, outcome: 'invalid', reason };
    }
    const report = new CallReport(
      { scope, setting: this.#setting, granted, failures: this.#failures },
      request.arguments,
    );
    const attempts = (): Promise<SentOutcome | CallEnded> =>
      throughAttempts({ scope, setting: this.#setting, granted, request, report }, (call) =>
        this.#stages(call).finally(() => releaseClaim(this.#services, call)),
      ).catch((error: unknown) => this.#ending(error));
    const pass = async (): Promise<SentOutcome | CallEnded> => {
      const end = await afterCountedReads(this.#setting, granted, attempts);
      // A page's own answer has said which tools it has.
      if (end instanceof CallEnded || !end.page) await followCustomer(scope, this.#setting);
      return end;
    };
    const isPlainRead = granted.tool.risk === 'read' && granted.tool.confirmation === 'none';
    return report.close(await (isPlainRead ? pass() : this.#lines.join('actions', pass)));
  }

  /** Every attempt passes these stages, in this order. One that an earlier attempt has satisfied asks nothing again. */
  async #stages(call: Call): Promise<SentOutcome> {
    ensureSignedIn(call);
    ensureOnPage(call);
    await ensureArguments(this.#services, call);
    await ensureAddress(call);
    await this.#install(call);
    await this.#connect(call);
    await applyRules(this.#services, call);
    await ensureNotWithStaff(call);
    await confirm(this.#services, call);
    await approve(this.#services, call);
    await recheck(this.#services, call);
    return send(this.#services, call);
  }

  async #install(call: Call): Promise<void> {
    if (!call.isInstalled) await this.#askOnce(call.granted, () => ensureInstalled(this.#services, call));
    call.isInstalled = true;
  }

  async #connect(call: Call): Promise<void> {
    call.account = await this.#askOnce(call.granted, () => ensureConnected(this.#services, call));
  }

  #ending(error: unknown): CallEnded {
    if (error instanceof CallEnded) return error;
    if (error instanceof StepError)
      return new CallEnded(error.code === 'replay_differs' ? 'invalid' : 'failed', error.message);
    this.#setting.log.error({ err: error }, 'A call failed inside the gateway');
    return new CallEnded('failed', 'The call could not be made.');
  }

  /** Several calls to one contract raise one install or connect card between them, and one "no" answers for all. */
  #askOnce<Value>({ source }: GrantedTool, stage: () => Promise<Value>): Promise<Value> {
    return this.#lines.join(source.id, async () => {
      const earlier = this.#turnedDown.get(source.id);
      if (earlier) throw earlier;
      return stage().catch((error: unknown) => {
        if (error instanceof CallEnded && error.outcome === 'declined') this.#turnedDown.set(source.id, error);
        throw error;
      });
    });
  }
}

function ensureSignedIn({ granted, setting, scope }: Call): void {
  if (!granted.tool.require_sign_in || setting.caller.user.signedIn) return;
  scope.reply.show(errorPart('sign-in', 'sign_in_required'));
  throw new CallEnded('refused', 'The customer has to sign in to the site first.');
}
