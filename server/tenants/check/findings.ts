import { distance } from 'fastest-levenshtein';
import type { Problem } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';

const CHOICES_SHOWN = 12;

export type Path = (string | number)[];

export interface Finding {
  at: Path;
  message: string;
}

/** Python code that a config names and that nothing registered stands for. */
export interface Unported {
  kind: 'tool' | 'agent';
  python: string;
  /** The name to register it under. */
  name: string;
}

/** Collects everything that is wrong with a config, so that it can all be reported at once. */
export class Findings {
  readonly errors: Finding[] = [];
  readonly warnings: Finding[] = [];
  /** Keys that are left out of the config. */
  readonly ignored: Path[] = [];
  readonly unported: Unported[] = [];

  error(at: Path, message: string): void {
    this.errors.push({ at, message });
  }

  warn(at: Path, message: string): void {
    this.warnings.push({ at, message });
  }
}

export function toProblem({ at, message }: Finding): Problem {
  return { path: at.join('.'), message };
}

export function quote(text: string): string {
  return JSON.stringify(shorten(text, 80));
}

/** The choice that `word` is most likely a slip for. Case, `_` and `-` count for nothing, and a swap counts once. */
export function nearest(word: string, choices: readonly string[]): string | undefined {
  const fold = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');
  const sorted = (text: string): string => [...text].sort().join('');
  const folded = fold(word.slice(0, 200));
  let best: string | undefined;
  let least = Math.min(3, Math.max(folded.length > 2 ? 1 : 0, Math.floor(folded.length / 4))) + 1;
  for (const choice of choices) {
    const edits = distance(folded, fold(choice));
    const cost = edits === 2 && sorted(folded) === sorted(fold(choice)) ? 1 : edits;
    if (cost < least) [best, least] = [choice, cost];
  }
  return best;
}

/** The sentence that follows a reference to nothing: a guess, or else the choices, or else `otherwise` alone. */
export function suggest(word: string, choices: readonly string[], otherwise = ''): string {
  const guess = nearest(word, choices);
  if (guess) return `Did you mean ${quote(guess)}?`;
  const shown = [...new Set(choices)].slice(0, CHOICES_SHOWN).join(', ');
  const list = choices.length > 0 ? `Choose from: ${shown}${choices.length > CHOICES_SHOWN ? ', …' : ''}.` : '';
  return [list, otherwise].filter(Boolean).join(' ');
}

/** The objects in a map or a list, with their keys. A config with a wrong shape is still searched for other faults. */
export function members(value: unknown): [string | number, Record<string, unknown>][] {
  const all: [string | number, unknown][] = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(isRecord(value) ? value : {});
  return all.filter((entry): entry is [string | number, Record<string, unknown>] => isRecord(entry[1]));
}

/** The strings in a list, with their places. */
export function strings(value: unknown): [number, string][] {
  const all: [number, unknown][] = Array.isArray(value) ? [...value.entries()] : [];
  return all.filter((entry): entry is [number, string] => typeof entry[1] === 'string');
}

export function keysOf(value: unknown): string[] {
  return isRecord(value) ? Object.keys(value) : [];
}

export function valueAt(document: unknown, at: Path): unknown {
  return at.reduce<unknown>(
    (value, key) =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined,
    document,
  );
}
