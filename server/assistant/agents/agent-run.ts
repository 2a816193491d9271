import { AsyncLocalStorage } from 'node:async_hooks';
import { FoyerError } from '../../../shared/errors.js';
import type { JsonObject } from '../../../shared/json.js';
import type { PageContext } from '../../../shared/requests.js';
import { errorPart } from '../../../shared/turn-errors.js';
import type { User } from '../../../shared/user.js';
import { CHECK, type Scope } from '../../conversations/journal/scope.js';
import type { Knowledge } from '../../knowledge/knowledge.js';
import { rankTools } from '../../models/meaning/shortlist.js';
import {
  type AgentOutput,
  type ModelMessage,
  type ModelReply,
  type ModelTool,
  type NumberedPassage,
  OFFLINE_MODEL,
  type PastCall,
} from '../../models/model.js';
import { tagged, untrusted } from '../../platform/text/tags.js';
import { customStepSpan } from '../../platform/tracing/spans.js';
import { traced } from '../../platform/tracing/tracing.js';
import { isOpenPage } from '../../tools/page/page-tools.js';
import { withBound } from '../gateway/bound-arguments.js';
import type { CallRequest, CallResult, CallSetting, GrantedTool } from '../gateway/call-request.js';
import type { GatewayServices } from '../gateway/dispatch.js';
import { Gateway } from '../gateway/gateway.js';
import { noteNumbers } from '../gateway/long-numbers.js';
import { resultText } from '../gateway/result-text.js';
import { STOPPED_SHORT } from './account.js';
import type { AgentModelRequest, AgentTurn } from './agent-turn.js';
import type { Code } from './code.js';
import type { ModelAsk } from './early-call.js';
import { modelToolOf } from './granted-tools.js';
import { reportMissingHints } from './missing-hints.js';
import { notesMessage } from './notes.js';
import { OfferedPageTools } from './offered-page-tools.js';
import { hasKnowledge, KNOWLEDGE_TIMEOUT_MS, type Passages, search, shouldSearch } from './passages.js';
import { recentCalls, recordNotes } from './past-calls.js';
import { historyMessages, outputsNote } from './prompts.js';
import { SkillRun } from './skill-run.js';
import { Spoken } from './spoken.js';
import type { Member, Team } from './team.js';
import type { TurnFacts } from './turn-facts.js';
import type { ModelServices, TurnModel } from './turn-model.js';
import { writeBack } from './write-back.js';

const MAX_STEP_CHARS = 1_000_000;
/** Calls with cards count too, since this also bounds the size of a turn's journal. */
const MAX_CALLS_PER_TURN = 100;
const SEEN_CALLS = 5;
const STOPPED_NOTE =
  'You were stopped at a limit, and can make no more calls. Tell the customer plainly what was done, and what they asked for that was not.';

/** The custom step whose work is running. One serves the process, since Node 20 visits each that was ever used for every promise. */
const insideStep = new AsyncLocalStorage<{ name: string; services: AgentServices }>();

export interface AgentServices extends ModelServices, GatewayServices {
  knowledge: Pick<Knowledge, 'retrieve' | 'remember'>;
  code: Code;
}

export interface Assignment {
  member: Member;
  query: string;
  earlier: AgentOutput[];
  /** Its text goes straight to the customer. */
  visible: boolean;
  /** How many agents have delegated to reach this one. */
  depth: number;
}

/** What the agents of one turn share. */
export interface Workplace extends Pick<CallSetting, 'rules' | 'sources'> {
  services: AgentServices;
  facts: TurnFacts;
  team: Team;
  model: TurnModel;
  passages: Passages;
  delegate(scope: Scope, agent: string, assignment: Omit<Assignment, 'member'>): Promise<AgentOutput>;
}

/** The `AgentTurn` that an agent is handed: each method takes the next position in the agent's scope. */
export class AgentRun implements AgentTurn {
  readonly tenant: string;
  readonly user: User;
  readonly conversationId: string;
  readonly query: string;
  readonly message: string;
  readonly context: PageContext | undefined;
  readonly history: AgentTurn['history'];
  readonly pastCalls: PastCall[];
  readonly earlier: AgentOutput[];
  readonly tools: ModelTool[];
  readonly skills: ModelTool[];
  readonly spoken = new Spoken();
  readonly #place: Workplace;
  readonly #scope: Scope;
  readonly #assignment: Assignment;
  readonly #gateway: Gateway;
  readonly #pageTools: OfferedPageTools;
  /** The member's, and those that a sign-in has revealed since. The gateway reads this same list. */
  readonly #grantedTools: GrantedTool[];
  /** As it stood when this run began, so that its notes stay the same from call to call. */
  readonly #record: string[];
  readonly #seenCalls: PastCall[];
  #waits = 0;
  #modelCalls = 0;
  #isStoppedShort = false;

  constructor(place: Workplace, scope: Scope, assignment: Assignment) {
    const { services, facts } = place;
    const { caller, conversationId, input, history, notes, ledger, log, config } = facts;
    const { member } = assignment;
    this.#place = place;
    this.#scope = scope;
    this.#assignment = assignment;
    this.tenant = caller.tenant;
    this.user = structuredClone(caller.user);
    this.conversationId = conversationId;
    this.query = assignment.query;
    this.message = input.text;
    this.context = structuredClone(input.context);
    this.history = { summary: history.summary, messages: history.messages.map((message) => ({ ...message })) };
    this.pastCalls = recentCalls(history.calls.filter(({ agent }) => agent === member.name));
    this.#seenCalls = history.calls.filter(({ agent }) => member.seesResultsOf.has(agent)).slice(-SEEN_CALLS);
    this.#record = recordNotes(facts, member);
    this.earlier = assignment.earlier;
    this.#grantedTools = [...member.grantedTools];
    this.tools = [...member.tools];
    this.#pageTools = new OfferedPageTools(facts, member, this.tools);
    this.skills = [...member.skills];
    this.#gateway = new Gateway(services, {
      turnId: facts.id,
      caller,
      conversationId,
      agent: member.name,
      grantedTools: this.#grantedTools,
      pageTools: () => this.#pageTools.present,
      notes,
      ledger,
      log,
      timeoutMs: config.limits.tool_timeout_seconds * 1000,
      rules: place.rules,
      sources: place.sources,
    });
  }

  get waits(): number {
    return this.#waits;
  }

  messages(passages: NumberedPassage[] = []): ModelMessage[] {
    const { query, message, earlier } = this;
    const notes = [
      ...this.#record,
      ...passages.map(({ number, title, text }) => tagged('document', `${title}\n${text}`, `number="${number}"`)),
      outputsNote(earlier),
      !query.includes(message) && `${tagged('customer_message', message)}\nYour part of it, and nothing else, follows.`,
      this.#isStoppedShort && STOPPED_NOTE,
    ].flatMap((note) => note || []);
    return [
      ...historyMessages(this.history),
      notesMessage(this.#place.facts, notes),
      { role: 'user', text: untrusted(query) },
    ];
  }

  stopShort(): void {
    this.#isStoppedShort = true;
    this.#scope.reply.show(errorPart(this.#scope.key + STOPPED_SHORT, 'limit_reached'));
  }

  /** A request as it goes to the model, with this agent's defaults filled in. */
  toAsk({
    purpose = { kind: 'custom', timeZone: this.context?.timeZone },
    system,
    messages,
    tools,
    schema,
  }: AgentModelRequest): ModelAsk {
    const { member } = this.#assignment;
    return {
      request: {
        purpose: purpose.kind === 'agent' ? { ...purpose, seenCalls: this.#seenCalls } : purpose,
        system: system ?? member.system,
        messages: messages ?? this.messages(),
        tools,
        schema,
      },
      llm: member.config.llm,
    };
  }

  async model(request: AgentModelRequest = {}): Promise<ModelReply> {
    const { member: speaker, visible } = this.#assignment;
    const scope = this.#next('model');
    this.#modelCalls++;
    const current = this.#pageTools.isBehind(scope) ? await this.#pageTools.followRetries(scope, request) : request;
    const reply = await this.#place.model.ask(scope, this.toAsk(current), {
      stream: request.stream && visible,
      speaker,
    });
    if (request.stream) this.spoken.add(scope.key, reply.text);
    for (const { numbers } of reply.calls) noteNumbers(this.#place.facts.ledger, numbers);
    return structuredClone(reply);
  }

  callTool(name: string, args: JsonObject = {}, { askUser }: { askUser?: boolean } = {}): Promise<CallResult> {
    return this.#call({ tool: name, arguments: args, askUser });
  }

  async rankTools(query = this.query): Promise<string[]> {
    const scope = this.#next('rank');
    // A journal of format 1 has the model's call with no ranking before it. That call is only replayed, so any order will do.
    if (!scope.isRecorded && this.#scope.at(`model-${this.#modelCalls + 1}`).isRecorded)
      return this.tools.map(({ name }) => name);
    return [...(await scope.step(CHECK, () => rankTools(query, this.tools, this.#place.model.sense)))];
  }

  async runSkill(name: string): Promise<CallResult[]> {
    const { member, depth } = this.#assignment;
    const { services, facts } = this.#place;
    const { skills, mcp_servers } = member.config;
    const skill = Object.hasOwn(skills, name) ? skills[name] : undefined;
    if (!skill)
      throw new FoyerError(
        'not_found',
        `Agent "${member.name}" has no skill "${name}". It has: ${Object.keys(skills).join(', ')}.`,
      );
    return new SkillRun({
      turn: this,
      grantedTools: this.#grantedTools,
      strategyOf: (server) =>
        services.code.strategy(mcp_servers.find((entry) => entry.name === server)?.tool_call_strategy, facts.log),
      call: (tool, args, fixed) => this.#call({ tool, arguments: args, fixed, askUser: true, fromSkill: true }),
      delegate: async (agent, instruction, results) => {
        const earlier = results.map((result) => ({ agent: result.tool, text: resultText(result) }));
        const query = [instruction, this.message].filter(Boolean).join('\n\n');
        const scope = this.#next('delegate');
        const output = await this.#place.delegate(scope, agent, { query, earlier, visible: false, depth: depth + 1 });
        if (scope.hasCard) this.#waits++;
        return output;
      },
    }).run(skill.steps);
  }

  async retrieve(query = this.query, options: { namespace?: string } = {}): Promise<NumberedPassage[] | undefined> {
    const { facts, passages } = this.#place;
    const { member } = this.#assignment;
    const { namespace } = options;
    if (!shouldSearch(member, facts, namespace)) return undefined;
    const step = { kind: 'read', label: 'Knowledge', timeoutMs: KNOWLEDGE_TIMEOUT_MS } as const;
    const found = await this.#next('retrieve').step(step, ({ signal }) =>
      search(this.#place, member, { query, namespace, signal }),
    );
    return found.length > 0 || hasKnowledge(member.config, facts, namespace) ? passages.number(found) : undefined;
  }

  async step<Value>(
    name: string,
    work: (signal: AbortSignal) => Value | Promise<Value>,
    options: { timeoutSeconds?: number } = {},
  ): Promise<Value> {
    const { services, facts } = this.#place;
    const timeoutMs = (options.timeoutSeconds ?? facts.config.limits.tool_timeout_seconds) * 1000;
    const value = await this.#next(`step:${name}`).step(
      { kind: 'custom', label: name, timeoutMs },
      async ({ signal }) => {
        const run = async (): Promise<Value> => insideStep.run({ name, services }, () => work(signal));
        const json = JSON.stringify(await traced(() => customStepSpan(name), run));
        if (json === undefined) return undefined;
        if (json.length > MAX_STEP_CHARS)
          throw new FoyerError(
            'too_large',
            `turn.step("${name}") may return at most ${MAX_STEP_CHARS} characters of JSON.`,
          );
        return JSON.parse(json);
      },
    );
    return structuredClone(value);
  }

  async #call(request: CallRequest): Promise<CallResult> {
    const scope = this.#next('call');
    const { services, facts } = this.#place;
    if (facts.ledger.calls.length >= MAX_CALLS_PER_TURN) {
      scope.reply.show(errorPart('too-many-calls', 'limit_reached'));
      const reason = 'This turn has made too many calls.';
      return { tool: request.tool, arguments: request.arguments, outcome: 'refused', reason };
    }
    // Copies both ways, so that an agent's later changes to these objects reach neither a card nor the journal.
    const result = await this.#gateway.call(scope, {
      ...request,
      arguments: JSON.parse(JSON.stringify(request.arguments)),
    });
    if (scope.hasCard) this.#waits++;
    this.#pageTools.follow();
    const { name: agent, config } = this.#assignment.member;
    const granted = this.#grantedTools.find(({ name }) => name === request.tool);
    const tool = granted?.tool;
    if (granted && result.outcome === 'done') {
      const listed = await facts.lateTools.gainedBy(scope.at('listed'), granted, this.#grantedTools);
      const gained = listed.map((late) => withBound(late, this.#place.rules.pinned));
      this.#grantedTools.push(...gained);
      this.tools.push(...gained.map(modelToolOf));
    }
    if (
      tool &&
      !isOpenPage(tool) &&
      services.models.modelOf({ llm: config.llm, providers: facts.providers }) === OFFLINE_MODEL
    )
      reportMissingHints(tool, result.result, facts.log);
    if (tool?.inject_to_rag && result.outcome === 'done') {
      const ttlSeconds = tool.rag_ttl ?? config.rag.rag_ttl;
      await writeBack(services.knowledge, facts, scope.at('remember'), {
        agent,
        result,
        title: tool.title,
        ttlSeconds,
      });
    }
    return structuredClone(result);
  }

  #next(name: string): Scope {
    const outer = insideStep.getStore();
    // A step's work may run a trial, or a chat of another Foyer.
    if (outer?.services === this.#place.services) {
      throw new FoyerError(
        'invalid_request',
        `turn.step("${outer.name}") uses the turn inside its work. Steps do not nest: move that call outside it.`,
      );
    }
    return this.#scope.next(name);
  }
}
