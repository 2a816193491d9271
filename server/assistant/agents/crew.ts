import type { JsonObject } from '../../../shared/json.js';
import type { TurnErrorCode } from '../../../shared/messages.js';
import { errorPart, isTurnErrorCode } from '../../../shared/turn-errors.js';
import type { Scope } from '../../conversations/journal/scope.js';
import { StepError } from '../../conversations/journal/step-record.js';
import { rankTools } from '../../models/meaning/shortlist.js';
import type { AgentOutput } from '../../models/model.js';
import { agentSpan } from '../../platform/tracing/spans.js';
import { traced } from '../../platform/tracing/tracing.js';
import { createAgent } from './agent.js';
import { AgentRun, type AgentServices, type Assignment, type Workplace } from './agent-run.js';
import { GenericAgent } from './generic-agent.js';
import { decompose, type SubTask } from './mini-agents.js';
import { hasKnowledge, Passages, search, shouldSearch } from './passages.js';
import { Planner } from './planner.js';
import { unfinishedNote } from './prompts.js';
import { summarise } from './summarise.js';
import { synthesise } from './synthesis.js';
import type { Member, Team } from './team.js';
import { ToolLoop } from './tool-loop.js';
import type { TurnFacts } from './turn-facts.js';
import { TurnModel } from './turn-model.js';

const MAX_DELEGATION_DEPTH = 3;

/** Puts a turn's agents to work. An agent's failure becomes its output and an error part; it never ends the turn. */
export class Crew implements Workplace {
  readonly services: AgentServices;
  readonly facts: TurnFacts;
  readonly team: Team;
  readonly rules: Workplace['rules'];
  readonly sources: Workplace['sources'];
  readonly model: TurnModel;
  readonly passages = new Passages();

  constructor(
    services: AgentServices,
    facts: TurnFacts,
    { team, sources, rules }: Pick<Workplace, 'team' | 'sources' | 'rules'>,
  ) {
    this.services = services;
    this.facts = facts;
    this.team = team;
    this.sources = sources;
    this.rules = rules;
    this.model = new TurnModel(services, facts, team);
  }

  run(scope: Scope, assignment: Assignment): Promise<AgentOutput> {
    return this.#attempt(scope, assignment, async (turn) => {
      const { enabled, max_count } = assignment.member.config.mini_agent;
      const tasks = enabled ? await decompose(turn, max_count) : undefined;
      return tasks ? this.#split(scope, assignment, turn, tasks) : this.#runClass(assignment.member, turn);
    });
  }

  /** A follow-up button: the stored call, through the gateway, and then words for its result. */
  act(scope: Scope, assignment: Assignment, tool: string, args: JsonObject): Promise<AgentOutput> {
    return this.#attempt(scope, assignment, async (turn) =>
      summarise(turn, [await turn.callTool(tool, args, { askUser: true })]),
    );
  }

  async delegate(scope: Scope, agent: string, assignment: Omit<Assignment, 'member'>): Promise<AgentOutput> {
    const member = this.team.get(agent);
    if (!member) return { agent, text: 'This agent is not available.', failed: true };
    if (assignment.depth > MAX_DELEGATION_DEPTH)
      return { agent, text: 'Agents may not delegate any deeper. Answer with what you have.', failed: true };
    return this.run(scope.at(agent), { ...assignment, member });
  }

  /** Starts the first model call that `run` would make for a plain `GenericAgent`. It takes no step and shows nothing. */
  guess(scope: Scope, assignment: Assignment): void {
    const { member, query } = assignment;
    const { config } = member;
    const isPlain =
      this.services.code.agents.get(config.class ?? 'GenericAgent') === GenericAgent && !config.mini_agent.enabled;
    if (!isPlain || config.guardrails.input.length > 0 || (config.require_sign_in && !this.facts.caller.user.signedIn))
      return;
    this.model.guess(member.name, async (signal) => {
      const turn = new AgentRun(this, scope, assignment);
      const found = shouldSearch(member, this.facts) ? await search(this, member, { query, signal }) : [];
      const passages = found.length > 0 || hasKnowledge(config, this.facts) ? new Passages().number(found) : undefined;
      const { tools, pastCalls } = turn;
      const planner = await Planner.of({
        tools,
        query,
        pastCalls,
        rankTools: () => rankTools(query, tools, this.model.sense),
      });
      return turn.toAsk(new ToolLoop(turn, planner, member.name, passages).request);
    });
  }

  codeOf(error: unknown): TurnErrorCode {
    if (error instanceof StepError && isTurnErrorCode(error.code)) return error.code;
    if (error instanceof StepError && error.code === 'timed_out') return 'model_failed';
    this.facts.log.error({ err: error }, 'An agent failed');
    return 'internal';
  }

  async #attempt(
    scope: Scope,
    assignment: Assignment,
    work: (turn: AgentRun) => Promise<string>,
  ): Promise<AgentOutput> {
    const { member, visible } = assignment;
    const { reply, key } = scope;
    const { voice, attachments } = this.model;
    const agent = member.name;
    const showWork = (status: 'running' | 'done' | 'failed'): void => {
      if (!visible) reply.show({ type: 'activity', id: key, title: member.title, agent, status });
    };
    if (assignment.depth === 0 && !this.facts.ledger.agents.includes(agent)) this.facts.ledger.agents.push(agent);
    if (member.config.require_sign_in && !this.facts.caller.user.signedIn) {
      reply.show(errorPart('sign-in', 'sign_in_required'));
      return { agent, text: 'The customer has to sign in first.', failed: true };
    }
    const firstCall = this.facts.ledger.calls.length;
    showWork('running');
    try {
      const turn = new AgentRun(this, scope, assignment);
      await voice.admit(scope, member, () => attachments.texts());
      const written = await traced(
        () => agentSpan(agent),
        () => work(turn),
      );
      if (visible && turn.spoken.makeWayFor(written, reply)) await voice.say(scope.at('#answer'), written, member);
      const text = visible ? written : await voice.pass(scope, written, member);
      showWork('done');
      return { agent, text };
    } catch (error) {
      const part = errorPart(
        visible ? 'error' : `${key}#error`,
        this.codeOf(error),
        visible ? undefined : member.title,
      );
      showWork('failed');
      reply.show(part);
      const calls = this.facts.ledger.calls
        .slice(firstCall)
        .filter((call) => call.agent === agent && call.risk !== 'read');
      return { agent, text: unfinishedNote(calls), failed: true };
    }
  }

  async #runClass({ name, config }: Member, turn: AgentRun): Promise<string> {
    const agent = createAgent(this.services.code.agentClass(config.class), { name, config });
    const text: unknown = (await agent.run(turn)) ?? turn.spoken.last;
    if (typeof text !== 'string') throw new TypeError(`Agent "${name}": run() must resolve to a string.`);
    return text;
  }

  async #split(scope: Scope, assignment: Assignment, parent: AgentRun, tasks: SubTask[]): Promise<string> {
    const { member, visible } = assignment;
    const limitMs = member.config.mini_agent.timeout_seconds * 1000;
    const outputs = await Promise.all(
      tasks.map(({ instruction, tools }, index) => {
        const isGiven = ({ name }: { name: string }): boolean => tools.includes(name);
        const mini = {
          ...member,
          title: `${member.title} (${index + 1}/${tasks.length})`,
          skills: [],
          tools: member.tools.filter(isGiven),
          grantedTools: member.grantedTools.filter(isGiven),
        };
        const own = { ...assignment, member: mini, query: instruction, visible: false };
        return this.#attempt(scope.branch(`mini-${index + 1}`, limitMs), own, (turn) => this.#runClass(mini, turn));
      }),
    );
    if (outputs.every(({ failed }) => failed)) return '';
    const merge = scope.at('merge');
    const text = await synthesise(this, merge, { query: assignment.query, outputs, speaker: member, stream: visible });
    parent.spoken.add(merge.key, text);
    return text;
  }
}
