import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { type Form, formOf, type Node, textOf } from './syntax.js';

// CEL keeps integers and doubles apart, calls values of different kinds unequal, and has no limit on work. So a rule's
// expression is rewritten into CEL that has only doubles, and that calls the macros of `evaluate.ts` where rules differ.

/** No variable of a rule can then be taken for a name of CEL's own, or of Foyer's. */
export const VARIABLE_PREFIX = 'v_';

export function rewrite(root: Node): string {
  return new Rewriter().metered(root);
}

/** An integer too long for a double is its digits, as in the data that it is compared with. */
export function literalOf({ args: value }: Node & { op: 'value' }): unknown {
  if (typeof value !== 'bigint' && !(value instanceof UnsignedInt)) return value;
  return Number.isSafeInteger(Number(String(value))) ? Number(String(value)) : String(value);
}

class Rewriter {
  #nodes = 0;

  /** For each part that may run many times, or whose error CEL may pass over. It pays for its own nodes. */
  metered(node: Node, as: 'metered' | 'truth' = 'metered'): string {
    const outer = this.#nodes;
    this.#nodes = 0;
    const text = this.#write(node);
    const steps = this.#nodes;
    this.#nodes = outer;
    return macro(as, node, String(steps), text);
  }

  #write(node: Node): string {
    this.#nodes++;
    const write = (part: Node): string => this.#write(part);
    switch (node.op) {
      case 'value': {
        const value = literalOf(node);
        return typeof value === 'number' ? value.toExponential() : JSON.stringify(value);
      }
      case 'id':
        return VARIABLE_PREFIX + node.args;
      case '.':
        if (!isOptional(node)) return `${write(node.args[0])}.${node.args[1]}`;
        return macro('optional', node, write(node.args[0]), JSON.stringify(node.args[1]));
      case '.?':
        return macro('optional', node, write(node.args[0]), JSON.stringify(node.args[1]));
      case '[]':
      case '[?]':
        return macro(isOptional(node) ? 'optional' : 'index', node, ...node.args.map(write));
      case 'list':
        return `[${node.args.map(write).join()}]`;
      case 'map':
        return `{${node.args.map(([key, value]) => `${macro('key', key, write(key))}: ${write(value)}`).join()}}`;
      case '?:':
        return `(${write(node.args[0])} ? ${this.metered(node.args[1])} : ${this.metered(node.args[2])})`;
      case '||':
      case '&&':
        return `(${node.args.map((side) => this.metered(side, 'truth')).join(` ${node.op} `)})`;
      case '!_':
        return `(!${write(node.args)})`;
      case '-_':
        return macro('operate', node, write(node.args), '"*"', '-1.0');
      case 'call':
      case 'rcall':
        return this.#call(node, formOf(node));
      default:
        return macro('operate', node, write(node.args[0]), `"${node.op}"`, write(node.args[1]));
    }
  }

  #call(node: Node, call: Form): string {
    const write = (part: Node): string => this.#write(part);
    switch (call.form) {
      case 'function':
        return macro('call', node, JSON.stringify(call.name), `[${call.operands.map(write).join()}]`);
      case 'has':
        return macro('has', node, write(call.owner), JSON.stringify(call.field));
      case 'bind':
        return `cel.bind(${VARIABLE_PREFIX}${call.name}, ${write(call.value)}, ${write(call.body)})`;
    }
    const { name, over, key, item, only, body } = call;
    const method = name === 'transformList' ? 'map' : name;
    const filter = only ? `${this.metered(only, 'truth')}, ` : '';
    const parts = filter + this.metered(body, method === 'map' ? 'metered' : 'truth');
    if (!key) return `${macro('items', over, write(over))}.${method}(${VARIABLE_PREFIX}${item}, ${parts})`;
    const inner = `cel.bind(${VARIABLE_PREFIX}${key}, pair[0], cel.bind(${VARIABLE_PREFIX}${item}, pair[1], ${parts}))`;
    return `${macro('pairs', over, write(over))}.${method}(pair, ${inner})`;
  }
}

function macro(name: string, part: Node, ...operands: string[]): string {
  return `rule_${name}(meter, ${JSON.stringify(textOf(part))}, ${operands.join()})`;
}

/** In `a.?b.c`, what follows the question mark may be absent too. */
function isOptional(node: Node): boolean {
  if (node.op === '.?' || node.op === '[?]') return true;
  return (node.op === '.' || node.op === '[]') && isOptional(node.args[0]);
}
