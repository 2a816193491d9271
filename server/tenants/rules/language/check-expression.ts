import { ParseError } from '@marcbachmann/cel-js';
import { messageOf } from '../../../../shared/errors.js';
import { nearest, quote, suggest } from '../../check/findings.js';
import { resultKind } from './arithmetic.js';
import { evaluate } from './evaluate.js';
import { FUNCTIONS, overloadsFor, patternOf } from './functions.js';
import { fieldHint, functionHint, syntaxHint, variableHint } from './hints.js';
import { Meter, NoValue } from './meter.js';
import { literalOf } from './rewrite.js';
import { either, listOf, type Shape } from './shapes.js';
import { type Form, formOf, MACROS, type Node, parse, textOf } from './syntax.js';
import { clockIn } from './times.js';
import { KIND_WORDS, type Kind, kindOf, mismatch, TYPE_NAMES } from './values.js';

const BOOL: Shape = { kind: 'bool' };
const MAX_PATTERN_CHARS = 500;
/** They read text that must have a certain form. */
const READERS = ['duration', 'timestamp', 'date', 'int', 'double'];

type Scope = ReadonlyMap<string, Shape>;

export interface CheckedExpression {
  shape: Shape;
  problems: string[];
  /** The paths that it reads, such as `args.amount`, and those of them that it asks about with `has` or `.?`. */
  read: Set<string>;
  guarded: Set<string>;
  /** The durations that are written in it, in milliseconds. */
  durations: number[];
}

/** Finds what would go wrong for every call, as far as the variables' shapes tell. */
export function checkExpression(source: string | number | boolean, scope: Scope): CheckedExpression {
  const checker = new Checker();
  try {
    checker.shape = checker.check(parse(source).root, scope);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const near = String(source).slice(error.range?.start ?? 0);
    const place = near.trim() ? `at ${quote(near)}` : 'at its end';
    const habit = syntaxHint(String(source)) ?? `${error.summary}.`;
    checker.problems.push(`this cannot be read ${place}. ${habit}`);
  }
  return checker;
}

class Checker implements CheckedExpression {
  shape: Shape = {};
  readonly problems: string[] = [];
  readonly read = new Set<string>();
  readonly guarded = new Set<string>();
  readonly durations: number[] = [];

  check(node: Node, scope: Scope): Shape {
    try {
      return this.#shapeOf(node, scope);
    } catch (error) {
      if (!(error instanceof NoValue)) throw error;
      this.problems.push(`${textOf(node)}: ${error.message}${/[.?]$/.test(error.message) ? '' : '.'}`);
      return {};
    }
  }

  #shapeOf(node: Node, scope: Scope): Shape {
    switch (node.op) {
      case 'value':
        return literalShape(node);
      case 'id': {
        const shape = scope.get(node.args) ?? (TYPE_NAMES.has(node.args) ? { kind: 'string' } : undefined);
        if (shape) return shape;
        throw new NoValue(`there is no such variable here. ${variableHint(node.args, scope)}`);
      }
      case '.':
      case '.?':
        return this.#field(node.args[0], node.args[1], scope, node.op === '.?');
      case '[]':
      case '[?]': {
        const [owner, key] = node.args;
        if (isText(key)) return this.#field(owner, key.args, scope, node.op === '[?]');
        this.check(key, scope);
        const shape = this.check(owner, scope);
        return optionalIf(node.op === '[?]' || shape.kind === 'optional', unwrapped(shape).item?.() ?? {});
      }
      case 'list':
        return listOf(either(node.args.map((item) => this.check(item, scope))));
      case 'map': {
        const values = node.args.map(([, value]) => this.check(value, scope));
        for (const [key] of node.args) this.check(key, scope);
        return { ...listOf(either(values)), kind: 'map' };
      }
      case '?:':
        this.#expect('bool', node.args[0], scope);
        return { ...either(node.args.slice(1).map((side) => this.check(side, scope))), choices: undefined };
      case '||':
      case '&&':
      case '!_':
        for (const side of [node.args].flat()) this.#expect('bool', side, scope);
        return BOOL;
      case '-_':
        return this.check(node.args, scope);
      case 'call':
      case 'rcall':
        return this.#call(node, formOf(node), scope);
    }
    const [first, second] = node.args;
    const [left, right] = [this.check(first, scope), this.check(second, scope)];
    switch (node.op) {
      case '+':
      case '-':
      case '*':
      case '/':
      case '%':
        return left.kind && right.kind ? { kind: resultKind(left.kind, node.op, right.kind) } : {};
      case 'in':
        if (right.kind === 'map' && isText(first)) this.guarded.add(`${textOf(second)}.${first.args}`);
        if (right.kind === 'list') comparable(left, right.item?.() ?? {});
        else if (right.kind && right.kind !== 'map')
          throw new NoValue('"in" takes a list or a map. For text use contains');
        for (const item of second.op === 'list' ? second.args : []) among(item, left);
        among(first, (right.kind === 'list' && right.item?.()) || {});
        return BOOL;
      default:
        if (/^[<>]/.test(first.op) && /^[<>]/.test(node.op))
          throw new NoValue('compare twice, as in 0 < x && x <= 200');
        comparable(left, right);
        if (node.op === '==' || node.op === '!=') {
          among(second, left);
          among(first, right);
        }
        return BOOL;
    }
  }

  #expect(kind: Kind, node: Node, scope: Scope): void {
    const found = this.check(node, scope).kind;
    if (found && found !== kind)
      this.problems.push(`${textOf(node)}: is ${KIND_WORDS[found]}, where ${KIND_WORDS[kind]} is needed.`);
  }

  #field(node: Node, name: string, scope: Scope, isOptional: boolean): Shape {
    const given = this.check(node, scope);
    const owner = unwrapped(given);
    (isOptional ? this.guarded : this.read).add(`${textOf(node)}.${name}`);
    if (owner.kind && owner.kind !== 'map')
      throw new NoValue(
        `${textOf(node)} is ${KIND_WORDS[owner.kind]}, which has no fields. ${fieldHint(name, [])}`.trim(),
      );
    const names = [...(owner.fields?.keys() ?? [])];
    const field = owner.fields?.get(name);
    if (!field && owner.fields && (!owner.isOpen || nearest(name, names)))
      throw new NoValue(`${textOf(node)} has no field ${quote(name)}. ${fieldHint(name, names)}`);
    return optionalIf(isOptional || given.kind === 'optional', (field ?? owner.item)?.() ?? {});
  }

  #call(node: Node, call: Form, scope: Scope): Shape {
    if (call.form === 'function') return this.#function(node, call, scope);
    if (call.form === 'has') {
      this.#field(call.owner, call.field, scope, true);
      return BOOL;
    }
    if (call.form === 'bind')
      return this.check(call.body, new Map(scope).set(call.name, this.check(call.value, scope)));

    const over = this.check(call.over, scope);
    if (over.kind && over.kind !== 'list' && over.kind !== 'map')
      throw new NoValue(`${call.name} takes a list or a map, and ${textOf(call.over)} is ${KIND_WORDS[over.kind]}`);
    const key: Shape = { kind: over.kind && (over.kind === 'map' ? 'string' : 'number') };
    const item = over.kind === 'map' && !call.key ? key : (over.item?.() ?? {});
    const inner = new Map(scope).set(call.item, item);
    if (call.key) inner.set(call.key, key);
    if (call.only) this.#expect('bool', call.only, inner);
    if (call.name === 'map' || call.name === 'transformList') return listOf(this.check(call.body, inner));
    this.#expect('bool', call.body, inner);
    return call.name === 'filter' ? listOf(item) : BOOL;
  }

  #function(node: Node, { name, operands }: Form & { form: 'function' }, scope: Scope): Shape {
    if (name === 'has') throw new NoValue('has takes a field, as in has(order.note). For a key write key in map');
    if (MACROS.includes(name)) throw new NoValue(`write it as list.${name}(item, …)`);
    if (!FUNCTIONS.has(name)) {
      const fix = functionHint(name, [...FUNCTIONS.keys(), ...MACROS]);
      throw new NoValue(`there is no function ${quote(name)}. ${fix}`.trim());
    }
    const shapes = operands.map((operand) => this.check(operand, scope));
    const [first = {}, second = {}] = shapes;
    const overloads = overloadsFor(
      name,
      shapes.map(({ kind }) => kind),
    );
    const zone = /^(timestamp|date|get[A-Z])/.test(name) ? operands[1] : undefined;
    if (isText(zone)) clockIn(zone.args, new Date(), new Meter());
    if (name === 'matches') checkPattern(operands[1]);
    if (READERS.includes(name) && operands.every(({ op }) => op === 'value')) this.#tryOut(node);
    if (name === 'orValue' || name === 'value')
      return !second.kind || second.kind === unwrapped(first).kind ? { ...unwrapped(first), choices: undefined } : {};
    if (name === 'distinct' || name === 'or') return first;
    if (name === 'values') return listOf(first.fields ? {} : (first.item?.() ?? {}));
    return either(overloads.map(({ gives }) => ({ kind: gives })));
  }

  /** A call on constants, such as `duration('2 days')`, fails now if it ever will. */
  #tryOut(root: Node): void {
    try {
      const value = evaluate({ root, reads: new Set() }, new Map());
      if (kindOf(value) === 'duration') this.durations.push(Number(value));
    } catch (error) {
      this.problems.push(`${messageOf(error)}.`);
    }
  }
}

/** Anything may be null, and a long integer is text that a schema calls a number. */
function literalShape(node: Node & { op: 'value' }): Shape {
  if (node.args instanceof Uint8Array) throw new NoValue('rules have no bytes');
  const kind = kindOf(literalOf(node));
  return kind === 'null' || (kind === 'string' && !isText(node)) ? {} : { kind };
}

function isText(node: Node | undefined): node is Node & { op: 'value'; args: string } {
  return node?.op === 'value' && typeof node.args === 'string';
}

function optionalIf(isOptional: boolean, shape: Shape): Shape {
  return isOptional ? { kind: 'optional', item: () => shape } : shape;
}

function unwrapped(shape: Shape): Shape {
  return shape.kind === 'optional' ? (shape.item?.() ?? {}) : shape;
}

function comparable(left: Shape, right: Shape): void {
  const problem = left.kind && right.kind && mismatch(left.kind, right.kind);
  if (problem) throw new NoValue(problem);
}

/** A slip in `status != 'shiped'` would let every call through. */
function among(node: Node, { choices, mayCome }: Shape): void {
  if (isText(node) && choices && !choices.includes(node.args) && !mayCome?.(node.args))
    throw new NoValue(`it is never ${quote(node.args)}. ${suggest(node.args, choices)}`);
}

function checkPattern(node: Node | undefined): void {
  if (!isText(node) || node.args.length > MAX_PATTERN_CHARS)
    throw new NoValue(`the pattern must be written out in quotes, in at most ${MAX_PATTERN_CHARS} characters`);
  try {
    patternOf(node.args);
  } catch (error) {
    throw new NoValue(`the pattern is not RE2, which has no lookarounds or backreferences: ${messageOf(error)}`);
  }
}
