import { FoyerError } from '../../shared/errors.js';
import { type Admin, createAdmin } from '../../widget/admin/index.js';
import { quote, suggest } from '../tenants/check/findings.js';
import { type Input, UsageError } from './command.js';
import type { Environment } from './environment.js';
import { printable } from './progress-bar.js';

/** What an action did: the server's answer, and the same in words. */
export interface Outcome {
  answer: unknown;
  lines: string[];
  failed?: boolean;
}

/** By the action's usage, such as `get ID`. */
export type Actions = Record<string, (first: string, second: string) => Promise<Outcome>>;

/** The key is never an option, where it would show in the list of processes. */
export function adminOf(environment: Environment, input: Input, timeoutMs?: number): Admin {
  const key = process.env.FOYER_KEY || environment.options.adminKey;
  if (!key)
    throw new FoyerError(
      'invalid_token',
      "Set FOYER_ADMIN_KEY to the server's admin key, or FOYER_KEY to a tenant's key.",
    );
  return createAdmin({ url: serverUrl(environment, input), key, timeoutMs });
}

export function serverUrl({ options }: Environment, input: Input): string {
  const { env } = process;
  const nearby = options.publicUrl ?? `http://127.0.0.1:${env.FOYER_PORT || env.PORT || 3000}`;
  const url = input.get('url') ?? (env.FOYER_URL || nearby);
  if (!/^https?:\/\//.test(url))
    throw new UsageError(`${quote(url)} is not a full URL, such as https://chat.example.com.`);
  return url;
}

/** Runs the action that the first operand names, and gives the exit code. */
export async function runAction(input: Input, actions: Actions): Promise<number> {
  const [name = 'list', ...operands] = input.operands;
  const choices = Object.entries(actions).map(([usage, run]) => ({ words: usage.split(' '), run }));
  const chosen = choices.find(({ words }) => words[0] === name);
  if (!chosen)
    throw new UsageError(
      `There is no action ${quote(name)}. ${suggest(
        name,
        choices.map(({ words }) => words[0] ?? ''),
      )}`,
    );
  if (operands.length !== chosen.words.length - 1) throw new UsageError(`Write ${chosen.words.join(' ')}.`);
  const { answer, lines, failed } = await chosen.run(operands[0] ?? '', operands[1] ?? '');
  // Contracts and configs are others' text, which must not steer the terminal.
  console.log(input.has('json') ? JSON.stringify(answer, null, 2) : lines.map(printable).join('\n'));
  return failed ? 1 : 0;
}

export function table(rows: (string | number)[][]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => String(row[column]).length));
  const widths = rows[0]?.map((_, column) => widthOf(column)) ?? [];
  return rows.map((row) =>
    row
      .map((cell, column) => String(cell).padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
