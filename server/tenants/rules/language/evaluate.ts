import { Optional } from '@marcbachmann/cel-js';
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { calculate } from './arithmetic.js';
import { callFunction, optionalOf } from './functions.js';
import { Meter, NoValue } from './meter.js';
import { type Expression, type Form, formOf, type Node, textOf } from './syntax.js';
import { compare, equal, isMap, keysOf, keyText, member, plain, TYPE_NAMES, unexpected } from './values.js';

// The library parses CEL. Its evaluator has no limit on work, keeps integers and doubles apart, and calls values of
// different kinds unequal, so the tree is walked here.

const STEPS_PER_ERROR = 150;

export type Variables = ReadonlyMap<string, unknown>;
type Lookup = (name: string) => unknown;

/** Throws an error that names the part which failed, and never a value. */
export function evaluate({ root }: Expression, variables: Variables): unknown {
  try {
    return new Evaluation().value(root, (name) => (variables.has(name) ? variables.get(name) : TYPE_NAMES.get(name)));
  } catch (error) {
    throw error instanceof NoValue ? new Error(`${error.part}: ${error.message}`) : error;
  }
}

/** An integer too long for a double is its digits, as in the data that it is compared with. */
export function literalOf({ args: value }: Node & { op: 'value' }): unknown {
  if (typeof value !== 'bigint' && !(value instanceof UnsignedInt)) return value;
  return Number.isSafeInteger(Number(String(value))) ? Number(String(value)) : String(value);
}

class Evaluation {
  readonly #meter = new Meter();

  value(node: Node, lookup: Lookup): unknown {
    this.#meter.spend(1);
    try {
      const value = this.#work(node, lookup);
      if (value === undefined) throw new NoValue('is missing');
      return value;
    } catch (error) {
      if (error instanceof NoValue) {
        this.#meter.spend(error.part ? STEPS_PER_ERROR / 3 : STEPS_PER_ERROR);
        error.part ??= textOf(node);
      }
      throw error;
    }
  }

  #work(node: Node, lookup: Lookup): unknown {
    const meter = this.#meter;
    switch (node.op) {
      case 'value':
        return literalOf(node);
      case 'id':
        return lookup(node.args);
      case '.':
      case '.?':
        return this.#select(this.value(node.args[0], lookup), node.args[1], node.op === '.?');
      case '[]':
      case '[?]':
        return this.#select(this.value(node.args[0], lookup), this.value(node.args[1], lookup), node.op === '[?]');
      case 'list':
        return node.args.map((item) => this.value(item, lookup));
      case 'map':
        return Object.fromEntries(
          node.args.map(([key, item]) => [keyText(plain(this.value(key, lookup)), meter), this.value(item, lookup)]),
        );
      case '?:':
        return this.value(node.args[this.#truth(node.args[0], lookup) ? 1 : 2], lookup);
      case '||':
        return some(node.args, (side) => this.#truth(side, lookup));
      case '&&':
        return !some(node.args, (side) => !this.#truth(side, lookup));
      case '!_':
        return !this.#truth(node.args, lookup);
      case '-_': {
        const value = this.value(node.args, lookup);
        return calculate(value, '*', -1, meter);
      }
      case 'call':
      case 'rcall':
        return this.#call(formOf(node), lookup);
    }
    const [left, right] = [this.value(node.args[0], lookup), this.value(node.args[1], lookup)];
    switch (node.op) {
      case '==':
        return equal(left, right, meter);
      case '!=':
        return !equal(left, right, meter);
      case '<':
        return compare(left, right, meter) < 0;
      case '<=':
        return compare(left, right, meter) <= 0;
      case '>':
        return compare(left, right, meter) > 0;
      case '>=':
        return compare(left, right, meter) >= 0;
      case 'in':
        return Array.isArray(right) ? this.#includes(right, left) : member(right, left, meter) !== undefined;
      default:
        return calculate(left, node.op, right, meter);
    }
  }

  #truth(node: Node, lookup: Lookup): boolean {
    const value = this.value(node, lookup);
    if (typeof value === 'boolean') return value;
    throw Object.assign(unexpected(value, 'true or false'), { part: textOf(node) });
  }

  #select(owner: unknown, key: unknown, isOptional: boolean): unknown {
    if (!isOptional && !(owner instanceof Optional)) return member(owner, key, this.#meter);
    const inner: unknown = owner instanceof Optional ? owner.orValue(null) : owner;
    return optionalOf(inner === null ? null : member(inner, key, this.#meter));
  }

  #includes(items: unknown[], value: unknown): boolean {
    return some(items, (item) => {
      try {
        return equal(value, item, this.#meter);
      } catch (error) {
        this.#meter.spend(STEPS_PER_ERROR);
        throw error;
      }
    });
  }

  #call(call: Form, lookup: Lookup): unknown {
    switch (call.form) {
      case 'function': {
        const operands = call.operands.map((operand) => this.value(operand, lookup));
        return callFunction(call.name, operands, this.#meter);
      }
      case 'has':
        return callFunction('hasValue', [this.#select(this.value(call.owner, lookup), call.field, true)], this.#meter);
      case 'bind': {
        const value = this.value(call.value, lookup);
        return this.value(call.body, (name) => (name === call.name ? value : lookup(name)));
      }
      case 'loop':
        return this.#loop(call, lookup);
    }
  }

  /** With one variable, a loop over a map takes its keys. With two, it takes a key or an index, and the value. */
  #loop({ name, over, key, item, only, body }: Form & { form: 'loop' }, lookup: Lookup): unknown {
    const owner = this.value(over, lookup);
    if (!Array.isArray(owner) && !isMap(owner)) throw unexpected(owner, 'a list or a map');
    const keys = Array.isArray(owner) ? [...owner.keys()] : keysOf(owner, this.#meter);
    this.#meter.spend(keys.length / 4);
    const itemAt = (at: string | number): unknown => (key || Array.isArray(owner) ? Reflect.get(owner, at) : at);
    const within =
      (at: string | number): Lookup =>
      (variable) =>
        variable === item ? itemAt(at) : variable === key ? at : lookup(variable);
    const holds = (at: string | number): boolean => this.#truth(body, within(at));
    const places: (string | number)[] = keys;
    switch (name) {
      case 'all':
        return !some(places, (at) => !holds(at));
      case 'exists':
        return some(places, holds);
      case 'exists_one':
        return places.filter(holds).length === 1;
      case 'filter':
        return places.filter(holds).map(itemAt);
      default:
        return places.filter((at) => !only || this.#truth(only, within(at))).map((at) => this.value(body, within(at)));
    }
  }
}

/** True if the test holds for any item, even where it has no value for others. Otherwise one such item leaves no value. */
function some<Item>(items: readonly Item[], test: (item: Item) => boolean): boolean {
  let failure: NoValue | undefined;
  for (const item of items) {
    try {
      if (test(item)) return true;
    } catch (error) {
      if (!(error instanceof NoValue)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return false;
}
