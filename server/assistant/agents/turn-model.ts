import { errorPart } from '../../../shared/turn-errors.js';
import type { Usage } from '../../../shared/usage.js';
import type { Files } from '../../conversations/files/files.js';
import type { Scope } from '../../conversations/journal/scope.js';
import { StepError } from '../../conversations/journal/step-record.js';
import type { Snapshot } from '../../conversations/prompts/prompt-log.js';
import type { Sense } from '../../models/meaning/sense.js';
import { type ModelReply, type ModelRequest, type ModelStream, OFFLINE_MODEL } from '../../models/model.js';
import { guessSpan } from '../../platform/tracing/spans.js';
import { traced } from '../../platform/tracing/tracing.js';
import type { MeteredModels } from '../../tenants/limits/metered-models.js';
import type { Screens } from '../guardrails/guardrails.js';
import { CUT_OFF } from './account.js';
import { Attachments } from './attachments.js';
import { EarlyCall, type ModelAsk } from './early-call.js';
import type { Member, Team } from './team.js';
import type { TurnFacts } from './turn-facts.js';
import { type Listener, Voice } from './voice.js';

const MODEL_TIMEOUT_MS = 10 * 60 * 1000;

export interface ModelServices {
  models: Pick<MeteredModels, 'generate' | 'modelOf'>;
  guardrails: Screens;
  files: Pick<Files, 'forModel'>;
  /** The local model, unless it is turned off. */
  senseOf(tenant: string, config: TurnFacts['config']): Sense | undefined;
  /** A guess was adopted, or was wrong and wasted these tokens. */
  onGuess(tenant: string, wasted: Usage | undefined): void;
}

export interface AskOptions {
  /** Show the text to the customer as it comes. */
  stream?: boolean;
  /** The agent whose output rules apply, beside the tenant's. */
  speaker?: Member;
  /** Throws if the reply is of no use. The step then fails, so a retry asks again. */
  check?(reply: ModelReply): void;
}

/** What is learnt of a call while it runs. */
interface CallRecord {
  usage: Usage;
  sent?: Snapshot;
}

/** A turn's model calls, each one a step. */
export class TurnModel {
  readonly voice: Voice;
  readonly attachments: Attachments;
  readonly sense: Sense | undefined;
  readonly #services: ModelServices;
  readonly #facts: TurnFacts;
  readonly #team: Team;
  #early: EarlyCall | undefined;
  #earlyRecord = newRecord();

  constructor(services: ModelServices, facts: TurnFacts, team: Team) {
    this.#team = team;
    this.#services = services;
    this.#facts = facts;
    this.voice = new Voice(services.guardrails, facts);
    this.attachments = new Attachments(services.files, facts);
    this.sense = services.senseOf(facts.caller.tenant, facts.config);
  }

  /** `begin` runs only when the call is really made, and not on a replay. */
  async ask(
    scope: Scope,
    ask: ModelAsk,
    { stream, speaker, check }: AskOptions = {},
    begin?: (signal: AbortSignal) => void,
  ): Promise<ModelReply> {
    const { reply: parts, key } = scope;
    const label = ask.request.purpose.kind;
    try {
      const reply = await scope.step({ kind: 'model', label, timeoutMs: MODEL_TIMEOUT_MS }, async ({ signal }) => {
        // Each card earns a call: a turn that waits for the customer at every step is not running away.
        if (scope.count('model') - scope.count('card') > this.#facts.config.limits.max_model_calls_per_turn) {
          throw new StepError('limit_reached', 'The turn has made all the model calls that it may.');
        }
        const { end, ...listener }: Listener = stream ? this.voice.listen(scope, signal, speaker) : { signal };
        const adopted = this.#adopt(ask, listener);
        const record = adopted ? this.#earlyRecord : newRecord();
        this.#facts.prompts.follow(key, record);
        const answering = adopted ?? this.#generate(ask, listener, record);
        begin?.(signal);
        const answer = await answering.finally(end);
        if (answer.stop === 'refusal') throw new StepError('model_refused', 'The model declined to answer.');
        if (answer.stop === 'length' && !answer.text.trim())
          throw new StepError('model_failed', 'The model ran out of tokens before it answered.');
        // A summary is an agent's last word. Journaled as a result, an empty one would come back at every retry.
        if (label === 'summarise' && !answer.text.trim() && answer.model !== OFFLINE_MODEL)
          throw new StepError('model_failed', 'The model gave no answer.');
        check?.(answer);
        return answer;
      });
      if (stream) await this.voice.say(scope, reply.text, speaker);
      if (stream && reply.stop === 'length') parts.show(errorPart(key + CUT_OFF, 'limit_reached'));
      if (reply.choices)
        parts.show({ type: 'actions', id: `${key}#choices`, agent: speaker?.name ?? '', actions: reply.choices });
      return reply;
    } catch (error) {
      parts.remove(key);
      throw error;
    }
  }

  /** Starts a call that the next `ask` is likely to want. */
  guess(agent: string, prepare: (signal: AbortSignal) => Promise<ModelAsk>): void {
    const record = newRecord();
    this.#earlyRecord = record;
    void traced(
      () => guessSpan(agent),
      () => {
        this.#early = new EarlyCall(prepare, (ask, stream) => this.#generate(ask, stream, record));
        return this.#early.reply;
      },
    );
  }

  dropGuess(): void {
    const early = this.#early;
    if (!early) return;
    this.#early = undefined;
    early.abort();
    const spent = this.#earlyRecord;
    const report = (): void => this.#services.onGuess(this.#facts.caller.tenant, spent.usage);
    void early.reply.then(report, report);
  }

  #adopt(ask: ModelAsk, stream: ModelStream): Promise<ModelReply> | undefined {
    const adopted = this.#early?.adopt(ask, stream);
    if (!adopted) {
      this.dropGuess();
      return undefined;
    }
    this.#early = undefined;
    this.#services.onGuess(this.#facts.caller.tenant, undefined);
    return adopted;
  }

  async #generate(
    { request, llm, hasAnswer, isFixed }: ModelAsk,
    stream: ModelStream,
    record: CallRecord,
  ): Promise<ModelReply> {
    const { providers, caller, config, prompts } = this.#facts;
    const source = { config, isFixed: (part: string | object) => isFixed || fixedPartsOf(this.#team).has(part) };
    const onRequest = (sent: ModelRequest): void => {
      record.sent = prompts.snapshot(sent, source);
    };
    const messages = await this.attachments.addTo(request);
    return this.#services.models.generate(
      { ...request, messages },
      {
        tenant: caller.tenant,
        limits: config.limits,
        llm,
        providers,
        onUsage: (usage) => Object.assign(record, { usage }),
        senses: { sense: this.sense, hasAnswer },
      },
      { ...stream, onRequest },
    );
  }
}

function newRecord(): CallRecord {
  return { usage: { input: 0, output: 0 } };
}

const fixedParts = new WeakMap<Team, Set<string | object>>();

/** The system prompts and tools that a team was made with. Any others may hold a customer's data. */
function fixedPartsOf(team: Team): Set<string | object> {
  const parts =
    fixedParts.get(team) ??
    new Set([...team.values()].flatMap(({ system, tools, skills }) => [system, ...tools, ...skills]));
  fixedParts.set(team, parts);
  return parts;
}
