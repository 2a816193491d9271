import { type ASTNode, Environment, EvaluationError, Optional, type ParseResult } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { callFunction } from './functions.js';
import { Meter, NoValue, STEPS_PER_ERROR } from './meter.js';
import { operate } from './operators.js';
import { rewrite, VARIABLE_PREFIX } from './rewrite.js';
import type { Expression, Node } from './syntax.js';
import { isMap, keysOf, keyText, member, plain, ToolName, TYPE_NAMES, unexpected } from './values.js';

export type Variables = ReadonlyMap<string, unknown>;

/** What `rewrite` calls. Each gets the meter and the part's text, and then its operands. */
const MACROS: Record<string, (meter: Meter, ...operands: never[]) => unknown> = {
  operate: (meter, left: unknown, operator: never, right: unknown) => operate(left, operator, right, meter),
  call: (meter, name: string, operands: unknown[]) => callFunction(name, operands, meter),
  index: (meter, owner: unknown, key: unknown) => member(owner, key, meter),
  key: (meter, key: unknown) => keyText(plain(key), meter),
  optional: (meter, owner: unknown, key: unknown) => optionalMember(owner, key, meter),
  has: (meter, owner: unknown, key: unknown) => optionalMember(owner, key, meter).hasValue(),
  items: (meter, owner: unknown) => itemsOf(owner, meter),
  pairs: (meter, owner: unknown) =>
    itemsOf(owner, meter).map((item, index) => (isMap(owner) ? [item, owner[String(item)]] : [index, item])),
};

const environment = new Environment({
  unlistedVariablesAreDyn: true,
  homogeneousAggregateLiterals: false,
  enableOptionalTypes: true,
  limits: { maxDepth: 1000 },
})
  .registerType('Meter', Meter)
  .registerType('ToolName', ToolName)
  .registerVariable('meter', 'Meter');

for (const [name, run] of Object.entries(MACROS)) {
  // `rewrite` gives each macro the operands that it names.
  registerMacro(name, run.length - 1, (meter, operands, read) => run(meter, ...(operands.map(read) as never[])));
}
for (const name of ['metered', 'truth']) {
  registerMacro(name, 2, (meter, [steps, part], read) => {
    // CEL's loops go on after an error. Nothing is run any more, and `evaluate` throws.
    if (meter.isSpent) return true;
    meter.spend(Number(steps?.args));
    const value = part && read(part);
    if (name === 'truth' && typeof value !== 'boolean') throw unexpected(value, 'true or false');
    return value;
  });
}

const programs = new LRUCache<Node, ParseResult>({
  maxSize: 500_000,
  sizeCalculation: (_program, { input }) => input.length + 20,
  memoMethod: (root) => environment.parse(rewrite(root)),
});

/** Throws an error that names the part which failed. */
export function evaluate({ root, reads }: Expression, variables: Variables): unknown {
  const meter = new Meter();
  const context: Record<string, unknown> = { meter };
  for (const name of reads)
    context[VARIABLE_PREFIX + name] = variables.has(name) ? variables.get(name) : TYPE_NAMES.get(name);
  try {
    const value: unknown = programs.memo(root)(context);
    meter.spend(0);
    return value;
  } catch (error) {
    meter.spend(0);
    throw error instanceof NoValue ? new Error(`${error.part}: ${error.message}`) : error;
  }
}

/** A macro, unlike a function, can pay for an error that its operands raise. */
function registerMacro(
  name: string,
  operandCount: number,
  run: (meter: Meter, operands: ASTNode[], read: (operand: ASTNode) => unknown) => unknown,
): void {
  const signature = `rule_${name}(${Array(operandCount + 2).fill('ast')}): dyn`;
  environment.registerFunction(signature, ({ args: [meterNode, part, ...operands] }: { args: MacroOperands }) => ({
    async: false,
    typeCheck(checker: Checker, _macro: unknown, context: unknown): unknown {
      for (const node of [meterNode, ...operands]) checker.check(node, context);
      return checker.getType('dyn');
    },
    evaluate(evaluator: Evaluator, _macro: unknown, context: unknown): unknown {
      // `rewrite` puts the meter first.
      const meter = evaluator.run(meterNode, context) as Meter;
      try {
        const value = run(meter, operands, (operand) => evaluator.run(operand, context));
        if (value === undefined) throw new NoValue('is missing');
        return value;
      } catch (thrown) {
        const error = thrown instanceof EvaluationError ? new NoValue(thrown.summary) : thrown;
        if (!(error instanceof NoValue)) throw error;
        meter.spend(error.part ? STEPS_PER_ERROR / 8 : STEPS_PER_ERROR);
        error.part ??= String(part.args);
        throw error;
      }
    },
  }));
}

type MacroOperands = [meter: ASTNode, part: ASTNode, ...operands: ASTNode[]];
interface Checker {
  check(node: ASTNode, context: unknown): unknown;
  getType(name: string): unknown;
}
interface Evaluator {
  run(node: ASTNode, context: unknown): unknown;
}

/** APIs write null for what is absent, so that counts as no value. Unlike CEL's, this fails for text or a number. */
function optionalMember(owner: unknown, key: unknown, meter: Meter): Optional {
  const inner: unknown = owner instanceof Optional ? owner.orValue(null) : owner;
  const value = inner === null ? null : member(inner, key, meter);
  return value === null || value === undefined ? Optional.none() : Optional.of(value);
}

/** A list's items, or a map's keys. */
function itemsOf(owner: unknown, meter: Meter): unknown[] {
  if (isMap(owner)) return keysOf(owner, meter);
  if (!Array.isArray(owner)) throw unexpected(owner, 'a list or a map');
  meter.spend(owner.length);
  return owner;
}
