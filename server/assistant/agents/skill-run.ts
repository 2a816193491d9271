import type { AgentConfig } from '../../../shared/config/config.js';
import type { Json, JsonObject } from '../../../shared/json.js';
import type { AgentOutput } from '../../models/model.js';
import { isSignInTool } from '../../tools/contracts/review/sign-in-tool.js';
import type { CallResult, GrantedTool } from '../gateway/call-request.js';
import { propertiesOf } from '../gateway/form-fields.js';
import type { AgentTurn } from './agent-turn.js';
import { modelToolOf } from './granted-tools.js';
import { completeArguments, fillText, plan, resolveReferences } from './skill-arguments.js';
import type { Strategy } from './strategies.js';

type Step = AgentConfig['skills'][string]['steps'][number];
type ToolStep = Exclude<Step, { agent: string }>;

export interface SkillMeans {
  turn: AgentTurn;
  grantedTools: GrantedTool[];
  strategyOf(server: string): Strategy;
  /** `fixed` names the arguments that the skill gave, as against those that the model filled. */
  call(tool: string, args: JsonObject, fixed: string[]): Promise<CallResult>;
  delegate(agent: string, instruction: string, results: CallResult[]): Promise<AgentOutput>;
}

function isNamed({ name, tool, source }: GrantedTool, step: ToolStep): boolean {
  return [name, tool.name, `${source.contract.agent_id}.${tool.name}`].includes(step.tool ?? '');
}

/** It is the sign-in to an `mcp_servers` entry whose tools this customer has not been shown yet. */
function hidesTools({ tool, source }: GrantedTool, grantedTools: GrantedTool[]): boolean {
  const ofServer = grantedTools.filter((other) => other.source.contract.agent_id === source.contract.agent_id);
  return isSignInTool(tool) && source.configured !== undefined && ofServer.length === 1;
}

/** One run of an agent's skill: its steps in order, each seeing the results before it. */
export class SkillRun {
  readonly #means: SkillMeans;
  readonly #results: CallResult[] = [];
  /** Each step's result, by its number from 1. */
  readonly #steps: JsonObject = {};
  #previous: Json = null;

  constructor(means: SkillMeans) {
    this.#means = means;
  }

  async run(steps: Step[]): Promise<CallResult[]> {
    for (const [index, step] of steps.entries()) {
      const result = await ('agent' in step ? this.#delegate(step.agent, step.instruction) : this.#useTools(step));
      if (result === undefined) break;
      this.#steps[index + 1] = result;
      this.#previous = result;
    }
    return this.#results;
  }

  get #known(): JsonObject {
    const { query, user } = this.#means.turn;
    const { id, name = null, email = null, attributes } = user;
    return { query, user: { id, name, email, attributes }, steps: this.#steps, previous: this.#previous };
  }

  async #delegate(agent: string, instruction: string): Promise<Json | undefined> {
    const { text, failed } = await this.#means.delegate(agent, fillText(instruction, this.#known), [...this.#results]);
    const ending = failed
      ? ({ outcome: 'failed', reason: text } as const)
      : ({ outcome: 'done', result: text } as const);
    this.#results.push({ tool: agent, arguments: {}, ...ending });
    return failed ? undefined : text;
  }

  async #useTools(step: ToolStep): Promise<Json | undefined> {
    const given = this.#toolsFor(step);
    const isHidden = step.source !== 'builtin' && !given.some((granted) => isNamed(granted, step));
    for (const granted of isHidden ? given.filter((one) => hidesTools(one, given)) : []) {
      const signIn = await this.#means.call(granted.name, {}, []);
      if (signIn.outcome === 'done') continue;
      this.#results.push(signIn);
      return undefined;
    }
    const fixed = resolveReferences(step.arguments, this.#known);
    const server = step.source === 'builtin' ? undefined : step.source;
    const grantedTools = this.#toolsFor(step).filter(
      (granted) => !isSignInTool(granted.tool) || isNamed(granted, step),
    );
    const named = grantedTools.find((granted) => isNamed(granted, step));
    if (named) {
      const { outcome, result = null } = await this.#call(named, fixed);
      return outcome === 'done' ? result : undefined;
    }
    if (step.tool || !server || grantedTools.length === 0) {
      this.#results.push({
        tool: step.tool ?? server ?? '',
        arguments: fixed,
        outcome: 'refused',
        reason: 'This is not available at the moment.',
      });
      return undefined;
    }
    const made = await this.#byStrategy(this.#means.strategyOf(server), grantedTools, fixed);
    const done = made.filter(({ outcome }) => outcome === 'done');
    const stops = made.some(({ outcome }) => outcome === 'declined') || (made.length > 0 && done.length === 0);
    return stops ? undefined : Object.fromEntries(done.map(({ tool, result = null }) => [tool, result]));
  }

  #toolsFor(step: ToolStep): GrantedTool[] {
    const server = step.source === 'builtin' ? undefined : step.source;
    return this.#means.grantedTools.filter(({ source }) => !step.source || source.configured?.server === server);
  }

  async #byStrategy(strategy: Strategy, grantedTools: GrantedTool[], fixed: JsonObject): Promise<CallResult[]> {
    const { turn } = this.#means;
    const first = this.#results.length;
    const tools = grantedTools.map(modelToolOf);
    await strategy({
      tools,
      query: turn.query,
      call: async (tool, args = {}) => {
        const granted = grantedTools.find(({ name }) => name === tool);
        if (!granted)
          return { tool, arguments: args, outcome: 'invalid', reason: `This server has no tool named "${tool}".` };
        const taken = propertiesOf(granted.tool.input_schema).filter(({ name }) => Object.hasOwn(fixed, name));
        return this.#call(granted, {
          ...args,
          ...Object.fromEntries(taken.map(({ name }) => [name, fixed[name] ?? null])),
        });
      },
      choose: async () => {
        const calls = await plan(
          turn,
          tools,
          this.#results,
          'Call the tools that this request needs, all at once, and no others.',
        );
        const isUsable =
          calls.length > 0 && calls.every((call) => !call.malformed && tools.some(({ name }) => name === call.name));
        if (!isUsable) throw new Error('The model made no usable choice.');
        return calls.map((call) => ({ tool: call.name, arguments: call.arguments }));
      },
    });
    return this.#results.slice(first);
  }

  async #call(granted: GrantedTool, given: JsonObject): Promise<CallResult> {
    // If the model cannot fill the arguments, the form card asks the customer for them.
    const args = await completeArguments(this.#means.turn, modelToolOf(granted), given, [...this.#results]).catch(
      () => given,
    );
    const result = await this.#means.call(granted.name, args, Object.keys(given));
    this.#results.push(result);
    return result;
  }
}
