import type { RuleConfig } from '../../../shared/config/rules.js';
import { nearest } from '../check/findings.js';
import { covers, type Source, sourceName, toolsIn } from './coverage.js';
import { prefixOf } from './listed-tools.js';

/**
 * Rules may have been saved before a tool was known, and a slip in its name must not leave it unguarded. So a name that
 * turns out to be no tool's also stands for the one that it is a slip for. With no slips, this is the same list.
 */
export function asMeant(rules: RuleConfig[], sources: Source[]): RuleConfig[] {
  const all = rules.length > 0 ? toolsIn(sources) : [];
  const guessFor = (reference: string): string[] => {
    if (reference.endsWith('*') || all.some((found) => covers(reference, found))) return [];
    const prefix = prefixOf(reference);
    const names = all.filter(({ source }) => !prefix || sourceName(source) === prefix).map(({ tool }) => tool.name);
    const guess = nearest(prefix ? reference.slice(prefix.length + 1) : reference, names);
    return guess ? [prefix ? `${prefix}.${guess}` : guess] : [];
  };
  const meant = rules.map((rule) => {
    const guesses = rule.tools.flatMap(guessFor);
    return guesses.length > 0 ? { ...rule, tools: [...rule.tools, ...guesses] } : rule;
  });
  return meant.some((rule, index) => rule !== rules[index]) ? meant : rules;
}
