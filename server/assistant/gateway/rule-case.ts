import type { ApprovedContract } from '../../../shared/contract.js';
import { messageOf } from '../../../shared/errors.js';
import type { Json, JsonObject } from '../../../shared/json.js';
import type { User } from '../../../shared/user.js';
import { shorten } from '../../../shared/words.js';
import type { DoneCall } from '../../conversations/earlier-calls.js';
import { Deadline } from '../../conversations/journal/deadline.js';
import type { Scope } from '../../conversations/journal/scope.js';
import type { Judged, SentOutcome } from '../../conversations/journal/step-values.js';
import { isDatabaseUnavailable } from '../../platform/database/errors.js';
import { pacer } from '../../platform/offload/pace.js';
import { check } from '../../platform/schemas/check.js';
import { fingerprint } from '../../platform/text/fingerprint.js';
import { lookupTools, type SourcedTool } from '../../tenants/rules/coverage.js';
import { type Case, type EarlierCall, Unavailable } from '../../tenants/rules/judge.js';
import { isAbridged } from '../../tools/contracts/abridge.js';
import { isLocal, LOCAL_AGENT_ID } from '../../tools/local/local-tools.js';
import { isPageTool } from '../../tools/page/page-tools.js';
import type { Call } from './call.js';
import type { GrantedTool } from './call-request.js';
import { attemptOf } from './claims.js';
import { dispatch, type GatewayServices } from './dispatch.js';
import { defaultsOf } from './form-fields.js';

const LOOKUPS_AT_ONCE = 6;
const MAX_REASON_CHARS = 300;
/** Such a refusal says nothing of what was asked about. */
const BUSY = /\bHTTP (408|425|429)\b/;

/** What one look at the rules knows of a call. Its lookups pass no stage and show nothing, and equal ones are made once. */
export class RuleCase implements Case {
  readonly found: GrantedTool;
  readonly arguments: JsonObject;
  readonly user: User;
  readonly now = new Date();
  readonly pace: () => Promise<void>;
  /** The call's own agent turned the credential away, which a connect card can mend. */
  unauthorized: Judged['unauthorized'];
  readonly #services: GatewayServices;
  readonly #call: Call;
  readonly #scope: Scope;
  readonly #signal: AbortSignal;
  readonly #lookups = new Map<string, Promise<Json>>();
  readonly #lanes: Promise<unknown>[] = [];

  constructor(services: GatewayServices, call: Call, scope: Scope, signal: AbortSignal) {
    this.found = call.granted;
    this.arguments = call.arguments;
    this.user = call.setting.caller.user;
    this.pace = pacer(call.setting.caller.tenant);
    this.#services = services;
    this.#call = call;
    this.#scope = scope;
    this.#signal = signal;
  }

  async calls(): Promise<EarlierCall[]> {
    const { conversationId, turnId } = this.#call.setting;
    const others = await this.#services.callsBeside(conversationId, turnId).catch(asOutage);
    return [...others, ...this.#scope.doneCalls].sort((a, b) => a.at.localeCompare(b.at)).map(earlierCall);
  }

  async actions(): Promise<EarlierCall[]> {
    return (await this.#services.actions.before(attemptOf(this.#call)).catch(asOutage)).map(earlierCall);
  }

  lookUp(reference: string, args: JsonObject): Promise<Json> {
    const [found, other] = lookupTools(reference, this.found.source, [
      this.found.source,
      ...this.#call.setting.sources,
    ]);
    if (!found || other || found.tool.risk !== 'read')
      return Promise.reject(new Error(`"${reference}" does not name one read tool`));
    if (isPageTool(found.tool))
      return Promise.reject(new Error(`"${reference}" is a page tool, and no source of facts`));
    const key = fingerprint([found.source.id, found.tool.name, args]);
    const known = this.#lookups.get(key);
    if (known) return known;
    const lane = this.#lookups.size % LOOKUPS_AT_ONCE;
    const ahead = this.#lanes[lane] ?? Promise.resolve();
    const lookup = ahead.then(() => this.#read(found, args, key));
    this.#lookups.set(key, lookup);
    this.#lanes[lane] = lookup.catch(() => {});
    return lookup;
  }

  async #read(found: SourcedTool<ApprovedContract>, args: JsonObject, key: string): Promise<Json> {
    const { name } = found.tool;
    // All lookups share one time limit.
    const deadline = new Deadline(this.#call.setting.timeoutMs - (Date.now() - +this.now));
    const stop = (): void => deadline.abort(this.#signal.reason);
    this.#signal.throwIfAborted();
    this.#signal.addEventListener('abort', stop);
    const outcome = await deadline
      .run(({ signal }) => this.#send(found, args, key, signal))
      .catch((error: unknown): SentOutcome => ({ status: 'unknown', reason: messageOf(error) }))
      .finally(() => this.#signal.removeEventListener('abort', stop));
    if (outcome.status === 'done') {
      if (isAbridged(outcome.result)) throw new Error(`${name}: its result is too large to be read whole`);
      return outcome.result;
    }
    if (outcome.status === 'unauthorized' && found.source.id === this.found.source.id)
      this.unauthorized = { status: 'unauthorized', scopes: [...found.tool.scopes, ...(outcome.scopes ?? [])] };
    const reason = `${name}: ${'reason' in outcome ? shorten(outcome.reason, MAX_REASON_CHARS) : outcome.status}`;
    const isAnswer = outcome.status === 'refused' && !outcome.unreachable && !BUSY.test(outcome.reason);
    throw isAnswer ? new Error(reason) : new Unavailable(reason);
  }

  async #send(
    { tool, source }: SourcedTool<ApprovedContract>,
    given: JsonObject,
    key: string,
    signal: AbortSignal,
  ): Promise<SentOutcome> {
    const { setting } = this.#call;
    const { caller } = setting;
    if (tool.require_sign_in && !caller.user.signedIn) return { status: 'refused', reason: 'it needs a sign-in' };
    const args = isLocal(source) ? { ...defaultsOf(tool.input_schema), ...given } : given;
    const [problem] = (await check(tool.input_schema, args, { tenant: caller.tenant, signal })).problems;
    if (problem) return { status: 'refused', reason: `${problem.path} ${problem.message}`.trim() };
    return dispatch(this.#services, setting, {
      source,
      tool,
      arguments: args,
      account: await this.#accountFor({ tool, source }),
      scopes: tool.scopes,
      signal,
      idempotencyKey: fingerprint([setting.turnId, this.#scope.key, key]),
      onProgress: () => {},
      ask: async () => ({ accept: false }),
    });
  }

  async #accountFor({ tool, source }: SourcedTool<ApprovedContract>): Promise<string> {
    if (source.id === this.found.source.id) return this.#call.account;
    if (source.contract.auth.type === 'none') return '';
    const access = await this.#services.connections.access(this.#call.setting.caller, source, tool.scopes);
    return access.status === 'ready' ? access.account : '';
  }
}

/** An agent that has two tools of one name knows them with their source in front. */
function earlierCall({ source = LOCAL_AGENT_ID, tool, ...rest }: DoneCall): EarlierCall {
  return { ...rest, source, tool: tool.startsWith(`${source}.`) ? tool.slice(source.length + 1) : tool };
}

function asOutage(error: unknown): never {
  throw isDatabaseUnavailable(error) ? new Unavailable('the database could not be reached') : error;
}
