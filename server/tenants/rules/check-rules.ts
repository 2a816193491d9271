import type { TenantConfig } from '../../../shared/config/config.js';
import type { FactConfig, RuleConfig } from '../../../shared/config/rules.js';
import { ACTION_DAYS } from '../../../shared/limits.js';
import { isLocal } from '../../tools/local/local-tools.js';
import { isPageTool } from '../../tools/page/page-tools.js';
import { type Findings, type Path, quote, suggest } from '../check/findings.js';
import { argumentsOf, bindingsOf, takes } from './bindings.js';
import { lookupTools, type Source, type SourcedTool, sourceName } from './coverage.js';
import { reads } from './judge.js';
import { KnownTools } from './known-tools.js';
import { type CheckedExpression, checkExpression } from './language/check-expression.js';
import { either, listOf, record, type Shape, shapeOf } from './language/shapes.js';
import { KIND_WORDS, type Kind } from './language/values.js';

const TEXT: Shape = { kind: 'string' };
const USER = record({ id: TEXT, signed_in: { kind: 'bool' }, name: TEXT, email: TEXT, attributes: { kind: 'map' } });
const TAKEN = 'args user now calls actions each cel math lists true false null in'.split(' ');

/** They are all checked in one go. */
const MAX_CHARS = 200_000;

type Written = string | number | boolean;

/** Checks a config's rules against its tools: the registered ones first, and then its contracts. */
export function checkRules(config: TenantConfig, sources: Source[], findings: Findings): void {
  if (JSON.stringify(config.rules).length > MAX_CHARS) {
    findings.error(
      ['rules'],
      `the rules are longer than ${MAX_CHARS} characters. Move long lists into a tool, and read them as a fact.`,
    );
    return;
  }
  const known = new KnownTools(config, sources);
  for (const [index, rule] of config.rules.entries()) {
    const at = ['rules', index];
    if (config.rules.findIndex(({ name }) => name === rule.name) < index)
      findings.error([...at, 'name'], `two rules are named ${quote(rule.name)}. Give each its own name.`);
    new RuleCheck(rule, at, known, findings).run(Math.min(ACTION_DAYS, config.retention_days ?? ACTION_DAYS));
  }
}

class RuleCheck {
  readonly #rule: RuleConfig;
  readonly #at: Path;
  readonly #known: KnownTools;
  readonly #findings: Findings;
  readonly #covered: SourcedTool[];
  readonly #scope: Map<string, Shape>;
  readonly #checked: [Path, CheckedExpression][] = [];

  constructor(rule: RuleConfig, at: Path, known: KnownTools, findings: Findings) {
    this.#rule = rule;
    this.#at = at;
    this.#known = known;
    this.#findings = findings;
    const named = rule.tools.map((reference) => known.named(reference));
    this.#covered = [...new Set(named.flat())];
    const takenBy = named.flatMap((tools) => (tools.length > 0 ? tools.map(argumentsOf) : { kind: 'map' as const }));
    const mayCome = (name: string): boolean => known.absence(name).mayCome;
    const earlier = {
      tool: { ...TEXT, choices: known.spellings, mayCome },
      arguments: known.anyArguments(),
      at: { kind: 'timestamp' },
    } as const;
    const variables = {
      args: either(takenBy),
      user: USER,
      now: earlier.at,
      calls: listOf(record({ ...earlier, result: {} })),
      actions: listOf(record(earlier)),
    };
    this.#scope = new Map(Object.entries<Shape>(variables));
  }

  run(keptDays: number): void {
    const { tools, facts, when, require, bind, message, otherwise } = this.#rule;
    for (const [index, reference] of tools.entries())
      if (reference !== '*' && this.#known.named(reference).length === 0) this.#absent(reference, ['tools', index]);
    for (const [name, fact] of Object.entries(facts)) {
      if (TAKEN.includes(name) || !/^[a-z_]\w*$/i.test(name) || name === '__proto__')
        this.#error(['facts', name], `${quote(name)} cannot name a fact. Choose another, of letters, digits and "_".`);
      this.#scope.set(name, this.#fact(fact, ['facts', name]));
    }
    if (when !== undefined) this.#expression(when, ['when'], this.#scope, 'bool');
    if (require !== undefined) this.#expression(require, ['require'], this.#scope, 'bool');
    this.#bindings();
    this.#absentArguments();

    const binds = Object.keys(bind).length > 0;
    if (require === undefined && (!binds || otherwise === 'approve' || Object.keys(facts).length > 0))
      this.#error([], '"require" is missing. Add what must be true, or "require: false" if nothing may pass.');
    if (binds && when !== undefined)
      this.#error(['when'], 'an argument is bound for every call or for none. Move "bind" to a rule of its own.');
    if (message && /\{\{|\$\{|\{\s*\w+\.\w+/.test(message))
      this.#error(['message'], 'a message is shown as it is written, so that it can never hold a fact.');
    this.#window(keptDays);
  }

  #fact({ tool, for_each, arguments: given }: FactConfig, at: Path): Shape {
    const scope = new Map(this.#scope);
    if (for_each !== undefined)
      scope.set('each', this.#expression(for_each, [...at, 'for_each'], this.#scope, 'list').item?.() ?? {});
    const values = Object.entries(given).map(
      ([name, source]) => [name, this.#expression(source, [...at, 'arguments', name], scope)] as const,
    );
    const lookups = this.#lookups(tool, [...at, 'tool']);
    for (const lookup of lookups) {
      for (const [name, value] of values) this.#argument(lookup, name, value, [...at, 'arguments', name]);
      const { required, properties } = lookup.tool.input_schema;
      for (const name of Array.isArray(required) ? required : []) {
        if (!Object.hasOwn(given, name) && Object(properties)[name]?.default === undefined)
          this.#error(at, `${lookup.tool.name} needs the argument ${quote(name)}. Add it under "arguments".`);
      }
    }
    const result = either(lookups.map((lookup) => shapeOf(lookup.tool.output_schema)));
    return for_each === undefined ? result : listOf(result);
  }

  #lookups(reference: string, at: Path): SourcedTool[] {
    const { sources } = this.#known;
    const guarded = new Set(this.#covered.map(({ source }) => source));
    const choices = [...guarded].map((source) => lookupTools(reference, source, sources));
    if (this.#known.named(reference).length === 0) this.#absent(reference, at);
    else if (reference.endsWith('*')) this.#error(at, 'a fact comes from one tool. Name it.');
    const several = choices.find((found) => found.length > 1);
    const names = several?.map(({ tool, source }) => `${sourceName(source)}.${tool.name}`);
    if (names) this.#error(at, `several tools are named ${quote(reference)}. Choose from: ${names.join(', ')}.`);
    const lookups = [...new Map(choices.flat().map((found) => [found.tool, found])).values()];
    if (lookups.some(({ tool }) => isPageTool(tool)))
      this.#error(at, `${quote(reference)} is a page tool. Its result is the browser's word, so it cannot be a fact.`);
    else if (lookups.some(({ tool }) => tool.risk !== 'read'))
      this.#error(
        at,
        `${quote(reference)} may change something. If it only reads, give it "risk: read" where it is defined or approved, or under its MCP server's "tools".`,
      );
    return lookups;
  }

  #bindings(): void {
    for (const [name, source] of Object.entries(this.#rule.bind)) {
      const at = ['bind', name];
      const value = this.#expression(source, at, new Map([['user', USER]]));
      const takers = this.#covered.filter((found) => bindingsOf(this.#rule, found).some(([bound]) => bound === name));
      for (const found of takers) this.#argument(found, name, value, at);
      const names = [...(this.#scope.get('args')?.fields?.keys() ?? [])];
      if (takers.length === 0 && this.#covered.length > 0)
        this.#error(at, `none of its tools has an argument ${quote(name)}. ${suggest(name, names)}`);
    }
  }

  #argument(found: SourcedTool, name: string, { kind }: Shape, at: Path): void {
    const { fields } = argumentsOf(found);
    const wanted = fields?.get(name)?.().kind;
    const given = kind === 'timestamp' || kind === 'duration' ? 'string' : kind;
    if (fields && !takes(found, name)) {
      this.#error(at, `${found.tool.name} has no argument ${quote(name)}. ${suggest(name, [...fields.keys()])}`);
    } else if (wanted && given && wanted !== given) {
      const fix =
        wanted === 'string' || wanted === 'number'
          ? ` Convert it with ${wanted === 'string' ? 'string' : 'int'}(…).`
          : '';
      this.#error(at, `${found.tool.name} takes ${KIND_WORDS[wanted]} here, and this is ${KIND_WORDS[given]}.${fix}`);
    }
  }

  /** A call that lacks an argument which the rule reads is denied. */
  #absentArguments(): void {
    const isGuarded = (path: string): boolean => this.#checked.some(([, { guarded }]) => guarded.has(path));
    for (const name of this.#scope.get('args')?.fields?.keys() ?? []) {
      const path = `args.${name}`;
      const [at] = this.#checked.find(([, { read }]) => read.has(path)) ?? [];
      if (!at || isGuarded(path) || Object.hasOwn(this.#rule.bind, name)) continue;
      const lacking = this.#covered.find((found) => !takes(found, name));
      const lax = this.#covered.find((found) => isOptional(found, name));
      if (lacking)
        this.#error(
          at,
          `${lacking.tool.name} has no argument ${quote(name)}. Leave it out, or add "when: has(${path})".`,
        );
      else if (lax)
        this.#warn(
          at,
          `${lax.tool.name} can be called without ${quote(name)}, and is then denied. Use has(${path}) to say what you mean.`,
        );
    }
  }

  #window(keptDays: number): void {
    const [at] = this.#checked.find(([, { durations }]) => durations.some((ms) => ms > keptDays * 86_400_000)) ?? [];
    if (!at || this.#checked.some(([, { problems }]) => problems.length > 0)) return;
    if (reads(this.#rule, 'actions'))
      this.#warn(at, `"actions" goes back only ${keptDays} days. Count what is older with a fact.`);
  }

  #expression(source: Written, at: Path, scope: Map<string, Shape>, wanted?: Kind): Shape {
    const checked = checkExpression(source, scope);
    this.#checked.push([at, checked]);
    for (const problem of checked.problems) this.#error(at, problem);
    const { kind } = checked.shape;
    if (wanted && kind && kind !== wanted)
      this.#error(at, `this must be ${KIND_WORDS[wanted]}, and is ${KIND_WORDS[kind]}.`);
    return checked.shape;
  }

  #absent(reference: string, at: Path): void {
    const { message, mayCome } = this.#known.absence(reference);
    if (mayCome) this.#warn(at, message);
    else this.#error(at, message);
  }

  #error(at: Path, message: string): void {
    const text = `rule ${quote(this.#rule.name)}: ${message}`.trim();
    if (!this.#findings.errors.some((earlier) => earlier.message === text))
      this.#findings.error([...this.#at, ...at], text);
  }

  #warn(at: Path, message: string): void {
    this.#findings.warn([...this.#at, ...at], `rule ${quote(this.#rule.name)}: ${message}`);
  }
}

/** A registered tool gets its defaults before the rules run. A remote one applies its own later. */
function isOptional({ tool, source }: SourcedTool, name: string): boolean {
  const { required, properties } = tool.input_schema;
  const isFilledIn = isLocal(source) && Object(properties)[name]?.default !== undefined;
  return Array.isArray(required) && !required.includes(name) && !isFilledIn;
}
