import { nearest, quote, suggest } from '../../check/findings.js';
import type { Shape } from './shapes.js';

// What people bring from other languages, and what to write in its place.

const SYNTAX: [RegExp, string][] = [
  [/[‘’“”]/, 'Use straight quotes.'],
  [/[\u00a0\u2000-\u200b\u3000\ufeff]/, 'That is a no-break or invisible space. Type a plain one.'],
  [/=>/, 'Write a loop as list.all(item, item.price > 0).'],
  [/\?\.[a-z_]/i, 'Write x.?y for a field that may be absent.'],
  [/[=!]==/, 'Write == or !=.'],
  [/(?<!r)(['"])[^'"]*(?<!\\)\\[dswDSW.]/, "Write a pattern with r before its quote, as in r'^\\d+$'."],
  [/[^=!<>]=[^=]/, 'Write == to compare.'],
  [/\b(and|or|not)\s/i, 'Write &&, || and ! for and, or and not.'],
  [/\{\{|\$\{/, 'Write a variable as it is, with no braces.'],
];

const NAMES = new Map([
  ...['length', 'len', 'count'].map((name) => [name, 'Use size(…).'] as const),
  ...['some', 'any'].map((name) => [name, 'Use exists.'] as const),
  ...['toLowerCase', 'lower'].map((name) => [name, 'Use lowerAscii.'] as const),
  ...['toUpperCase', 'upper'].map((name) => [name, 'Use upperAscii.'] as const),
  ['includes', 'Write x in list, or text.contains(x).'],
  ['every', 'Use all.'],
  ['now', 'Write now with no brackets.'],
]);

export function syntaxHint(source: string): string | undefined {
  return SYNTAX.find(([pattern]) => pattern.test(source))?.[1];
}

export function functionHint(name: string, names: string[]): string {
  const guess = nearest(name, names);
  return NAMES.get(name) ?? (guess ? `Did you mean ${quote(guess)}?` : '');
}

export function variableHint(name: string, scope: ReadonlyMap<string, Shape>): string {
  const [owner] = [...scope].find(([, { fields }]) => fields?.has(name)) ?? [];
  if (owner) return `Did you mean "${owner}.${name}"?`;
  return suggest(name, [...scope.keys()], `If it is text, write '${name}' inside the expression.`);
}

export function fieldHint(name: string, names: string[]): string {
  if (name === 'args' && names.includes('arguments')) return 'Did you mean "arguments"?';
  if (names.length === 0) return NAMES.get(name) ?? '';
  return suggest(name, names, names.includes('attributes') ? `The token's own are under attributes.${name}.` : '');
}
