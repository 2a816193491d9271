import { isDeepStrictEqual } from 'node:util';
import type { RuleVerdict } from '../../../shared/admin/rules.js';
import type { FactConfig, RuleConfig } from '../../../shared/config/rules.js';
import { messageOf } from '../../../shared/errors.js';
import type { Json, JsonObject } from '../../../shared/json.js';
import type { User } from '../../../shared/user.js';
import { boundValues, userVariable } from './bindings.js';
import type { SourcedTool } from './coverage.js';
import { evaluateJson } from './json-value.js';
import { evaluate } from './language/evaluate.js';
import { parse } from './language/syntax.js';
import { ToolName } from './language/values.js';

export const MAX_LOOKUPS_PER_FACT = 50;

/** An earlier call. `tool` is its own name, and `at` is in ISO 8601. */
export interface EarlierCall {
  source: string;
  tool: string;
  arguments: JsonObject;
  result?: Json;
  at: string;
}

/** One call, and the ways to learn what its rules ask about. Each is used only if a rule needs it. */
export interface Case {
  found: SourcedTool;
  arguments: JsonObject;
  user: User;
  now: Date;
  calls(): Promise<EarlierCall[]>;
  actions(): Promise<EarlierCall[]>;
  lookUp(tool: string, args: JsonObject): Promise<Json>;
  /** Awaited before each expression, so that many of them do not hold the event loop. */
  pace(): Promise<void>;
}

/** Something that a rule needs cannot be read just now. Later it may be. */
export class Unavailable extends Error {}

/** Applies rules to a call, in their order, up to the first that denies it. Those that only observe come last. */
export async function judge(rules: RuleConfig[], matter: Case): Promise<RuleVerdict[]> {
  const history = { calls: once(() => matter.calls()), actions: once(() => matter.actions()) };
  const verdicts: RuleVerdict[] = [];
  for (const mode of ['enforce', 'observe']) {
    for (const rule of rules.filter((other) => other.mode === mode)) {
      const verdict = await new Hearing(rule, matter, history).verdict();
      if (verdict) verdicts.push(verdict);
      if (verdict && isDenial(verdict)) return verdicts;
    }
  }
  return verdicts;
}

export function isDenial({ verdict, mode }: RuleVerdict): boolean {
  return verdict === 'deny' && mode === 'enforce';
}

export function reads({ when, facts, require }: RuleConfig, variable: 'calls' | 'actions'): boolean {
  const sources = [when ?? [], ...Object.values(facts).map(expressionsIn), require ?? []].flat();
  return sources.some((source) => parse(source).reads.has(variable));
}

function expressionsIn(fact: FactConfig): (string | number | boolean)[] {
  return [fact.for_each ?? [], ...Object.values(fact.arguments)].flat();
}

type History = Record<'calls' | 'actions', () => Promise<unknown[]>>;

function once(read: () => Promise<EarlierCall[]>): () => Promise<unknown[]> {
  const variableOf = ({ source, tool, at, ...rest }: EarlierCall): unknown => ({
    ...rest,
    tool: new ToolName(source, tool),
    at: new Date(at),
  });
  let all: Promise<unknown[]> | undefined;
  return () => {
    all ??= read().then((calls) => calls.map(variableOf));
    return all;
  };
}

/** One rule, applied to one call. */
class Hearing {
  readonly #rule: RuleConfig;
  readonly #case: Case;
  readonly #history: History;
  readonly #variables: Map<string, unknown>;
  readonly #facts: JsonObject = {};

  constructor(rule: RuleConfig, matter: Case, history: History) {
    this.#rule = rule;
    this.#case = matter;
    this.#history = history;
    this.#variables = new Map(
      Object.entries({ args: matter.arguments, user: userVariable(matter.user), now: matter.now }),
    );
  }

  /** Undefined if the rule does not apply. Whatever goes wrong is a denial. */
  async verdict(): Promise<RuleVerdict | undefined> {
    const { name, mode, when, require, otherwise, message } = this.#rule;
    const heading = { rule: name, mode, facts: this.#facts };
    try {
      if (!this.#isBound()) return { ...heading, verdict: 'deny', message };
      if (when !== undefined && !(await this.#holds(when))) return undefined;
      await this.#learn(Object.keys(this.#rule.facts));
      const holds = require === undefined || (await this.#holds(require));
      return holds ? { ...heading, verdict: 'allow' } : { ...heading, verdict: otherwise, message };
    } catch (error) {
      const failed = { ...heading, verdict: 'deny', error: messageOf(error) } as const;
      if (error instanceof Unavailable) return { ...failed, unavailable: true };
      // "No such order" reads as "not your order" does. The message of an approval would promise a wait.
      return otherwise === 'deny' ? { ...failed, message } : failed;
    }
  }

  /** The arguments stage fills these in. They can differ where the rule only observes, or is newer than the call. */
  #isBound(): boolean {
    const { found, user, arguments: args } = this.#case;
    return boundValues(this.#rule, found, user).every(([name, value]) => isDeepStrictEqual(args[name], value));
  }

  async #holds(source: string | boolean): Promise<boolean> {
    await this.#prepare([source]);
    const value = evaluate(parse(source), this.#variables);
    if (typeof value !== 'boolean') throw new Error(`${source}: is neither true nor false`);
    return value;
  }

  async #prepare(sources: (string | number | boolean)[]): Promise<void> {
    await this.#learn(sources.flatMap((source) => [...parse(source).reads]));
    await this.#case.pace();
  }

  async #learn(names: string[]): Promise<void> {
    for (const name of names) {
      if (this.#variables.has(name)) continue;
      const fact = Object.hasOwn(this.#rule.facts, name) && this.#rule.facts[name];
      if (name === 'calls' || name === 'actions') this.#variables.set(name, await this.#history[name]());
      if (!fact) continue;
      await this.#prepare(expressionsIn(fact));
      this.#facts[name] = await this.#read(fact);
      this.#variables.set(name, this.#facts[name]);
    }
  }

  async #read({ tool, for_each, arguments: given }: FactConfig): Promise<Json> {
    const argumentsWith = async (variables: Map<string, unknown>): Promise<JsonObject> => {
      const args: JsonObject = {};
      for (const [name, source] of Object.entries(given)) {
        await this.#case.pace();
        args[name] = evaluateJson(source, variables);
      }
      return args;
    };
    if (for_each === undefined) return this.#case.lookUp(tool, await argumentsWith(this.#variables));
    const items = evaluate(parse(for_each), this.#variables);
    if (!Array.isArray(items)) throw new Error(`${for_each}: is not a list`);
    if (items.length > MAX_LOOKUPS_PER_FACT)
      throw new Error(`${for_each}: has more than ${MAX_LOOKUPS_PER_FACT} items`);
    const all: JsonObject[] = [];
    for (const item of items) all.push(await argumentsWith(new Map(this.#variables).set('each', item)));
    return Promise.all(all.map((args) => this.#case.lookUp(tool, args)));
  }
}
