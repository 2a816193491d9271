import { type ASTNode, Environment } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { shorten } from '../../../../shared/words.js';

export type Node = ASTNode;

/** What a loop does with each item. */
const LOOPS = ['all', 'exists', 'exists_one', 'filter', 'map', 'transformList'] as const;
export const MACROS = [...LOOPS, 'has'];
/** CEL's extensions write `math.abs(x)`. Here that is `abs(x)`. */
const NAMESPACES = ['math', 'lists'];

/** A call, by what it means. `x.f(y)` and `f(x, y)` are one and the same. */
export type Form =
  | { form: 'function'; name: string; operands: Node[] }
  | { form: 'has'; owner: Node; field: string }
  | { form: 'bind'; name: string; value: Node; body: Node }
  | { form: 'loop'; name: (typeof LOOPS)[number]; over: Node; key?: string; item: string; only?: Node; body: Node };

export interface Expression {
  root: Node;
  /** The variables that it reads. */
  reads: Set<string>;
}

export const cel = new Environment({
  unlistedVariablesAreDyn: true,
  enableOptionalTypes: true,
  limits: { maxAstNodes: 2000, maxDepth: 100 },
});

const parsed = new LRUCache<string, Expression>({
  maxSize: 500_000,
  sizeCalculation: (_expression, source) => source.length + 20,
  memoMethod: (source) => {
    const root = cel.parse(source).ast;
    return { root, reads: new Set(variablesIn(root)) };
  },
});
const forms = new WeakMap<Node, Form>();

/** Throws the parser's error. */
export function parse(source: string | number | boolean): Expression {
  return parsed.memo(String(source));
}

export function formOf(node: Node & { op: 'call' | 'rcall' }): Form {
  let form = forms.get(node);
  if (!form) {
    form = node.op === 'call' ? readCall(...node.args) : readMethod(...node.args);
    forms.set(node, form);
  }
  return form;
}

/** A part of an expression, as it was written. */
export function textOf({ input, start, end }: Node): string {
  return shorten(input.slice(start, end).replace(/\s+/g, ' '), 80);
}

function readCall(name: string, operands: Node[]): Form {
  const [only] = operands;
  if (name === 'has' && operands.length === 1 && (only?.op === '.' || only?.op === '.?'))
    return { form: 'has', owner: only.args[0], field: only.args[1] };
  return { form: 'function', name, operands };
}

function readMethod(method: string, receiver: Node, operands: Node[]): Form {
  const [first, second, third] = operands;
  if (receiver.op === 'id' && NAMESPACES.includes(receiver.args)) return readCall(method, operands);
  const name = LOOPS.find((loop) => loop === method);
  if (first?.op === 'id' && second && operands.length <= 3) {
    if (method === 'bind' && receiver.args === 'cel' && third)
      return { form: 'bind', name: first.args, value: second, body: third };
    const loop = name && ({ form: 'loop', name, over: receiver, item: first.args } as const);
    if (loop && !third) return { ...loop, body: second };
    if (loop && third && name === 'map') return { ...loop, only: second, body: third };
    if (loop && third && second.op === 'id' && name !== 'filter')
      return { ...loop, key: first.args, item: second.args, body: third };
  }
  return { form: 'function', name: method, operands: [receiver, ...operands] };
}

function variablesIn(node: Node): string[] {
  const without = (names: (string | undefined)[], ...parts: (Node | undefined)[]): string[] =>
    parts.flatMap((part) => (part ? variablesIn(part) : [])).filter((name) => !names.includes(name));
  switch (node.op) {
    case 'value':
      return [];
    case 'id':
      return [node.args];
    case '.':
    case '.?':
      return variablesIn(node.args[0]);
    case '!_':
    case '-_':
      return variablesIn(node.args);
    case 'call':
    case 'rcall': {
      const call = formOf(node);
      if (call.form === 'function') return call.operands.flatMap(variablesIn);
      if (call.form === 'has') return variablesIn(call.owner);
      if (call.form === 'bind') return [...variablesIn(call.value), ...without([call.name], call.body)];
      return [...variablesIn(call.over), ...without([call.key, call.item], call.only, call.body)];
    }
    default:
      return node.args.flat().flatMap(variablesIn);
  }
}
