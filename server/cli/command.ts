import { parseArgs } from 'node:util';
import { quote, suggest } from '../tenants/check/findings.js';

/** The command was typed wrongly, as opposed to having failed. */
export class UsageError extends Error {}

export interface Option {
  /** What to call its value in the help. Without one, the option is a switch. */
  value?: string;
  help: string;
}

export interface Command {
  /** What follows the command's name, such as `[PATH]`. A last `...` allows any number. */
  operands: string;
  summary: string;
  /** For a command whose first operand says what to do: each choice with its own operands, and what it does. */
  actions?: Record<string, string>;
  options: Record<string, Option>;
  /** Returns the exit code. */
  run(input: Input): Promise<number>;
}

export interface Input {
  operands: string[];
  has(option: string): boolean;
  /** The last value given. */
  get(option: string): string | undefined;
  all(option: string): string[];
}

export function parseInput(args: string[], { operands: allowed, options }: Command): Input {
  const types = Object.entries(options).map(([name, { value }]) => [name, { type: value ? 'string' : 'boolean' }]);
  const { tokens } = parseArgs({ args, options: Object.fromEntries(types), strict: false, tokens: true });
  const operands: string[] = [];
  const given = new Map<string, string[]>();
  for (const token of tokens) {
    if (token.kind === 'positional') operands.push(token.value);
    if (token.kind !== 'option') continue;
    const { name, rawName, value } = token;
    const option = Object.hasOwn(options, name) ? options[name] : undefined;
    if (!option) {
      const names = Object.keys(options).map((each) => `--${each}`);
      throw new UsageError(`There is no option ${rawName}. ${suggest(rawName, names)}`);
    }
    if (option.value && (!value || value.startsWith('--'))) throw new UsageError(`Write ${rawName} ${option.value}.`);
    if (!option.value && value !== undefined) throw new UsageError(`${rawName} takes no value.`);
    given.set(name, [...(given.get(name) ?? []), value ?? '']);
  }
  if (!allowed && operands[0] !== undefined) throw new UsageError(`${quote(operands[0])} is one argument too many.`);
  if (operands.length === 0 && allowed && !allowed.startsWith('['))
    throw new UsageError(`Give a ${allowed.replace('...', '')}.`);
  if (operands[1] !== undefined && !allowed.endsWith('...')) {
    throw new UsageError(`${quote(operands[1])} is one argument too many. A path with spaces needs quotes.`);
  }
  return {
    operands,
    has: (name) => given.has(name),
    get: (name) => given.get(name)?.at(-1),
    all: (name) => given.get(name) ?? [],
  };
}

export function helpFor(name: string, { operands, summary, actions, options }: Command): string {
  const choices = Object.entries(actions ?? {}).map(([action, help]) => `  ${action.padEnd(24)}${help}`);
  const rows = Object.entries(options).map(
    ([option, { value, help }]) => `  ${`--${option} ${value ?? ''}`.padEnd(20)}${help}`,
  );
  return [
    `Usage: foyer ${name} ${operands} [options]`,
    '',
    summary,
    '',
    ...(actions ? [...choices, ''] : []),
    ...rows,
  ].join('\n');
}
