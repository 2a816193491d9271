import type { JsonObject } from '../../../shared/json.js';
import type { PageContext } from '../../../shared/requests.js';
import type { Verdict } from '../meaning/matcher.js';
import type { ModelTool, PastCall } from '../model.js';
import { type Clock, fillDates } from './dates.js';
import { hiding, RULED_OUT, SHARE, SOME, unsettled } from './doubts.js';
import { Draft, GAP } from './draft.js';
import { type Field, fieldsOf } from './fields.js';
import { fillPhrases, fillQuoted, SEARCH } from './phrases.js';
import { fillFromResults, fillReferences } from './references.js';
import {
  fillAddresses,
  fillBooleans,
  fillChoices,
  fillIdentifiers,
  fillLabelled,
  fillNumbers,
  fillPatterns,
  isIdentifier,
} from './values.js';
import { keyTerms } from './vocabulary.js';

export interface Situation extends Clock {
  /** Oldest first. */
  pastCalls: PastCall[];
  /** The latest calls of this agent and of others, in which "it" may have been found. */
  seenCalls?: PastCall[];
  /** Where the customer is, which is what "this" may mean. */
  page?: PageContext;
  /** The past calls are earlier steps of the same task, so their values carry over. */
  chained?: boolean;
  /** What the local model makes of the message and of each clause, by their text. */
  verdicts?: Map<string, Verdict<ModelTool>>;
}

export interface Filled {
  arguments: JsonObject;
  /** Required values that were not found. */
  missing: number;
  /** Values that the message itself gave, free text aside. */
  recognised: number;
  /** The message names, or points back to, the very thing that the tool works on. */
  identified: boolean;
}

export interface Choice extends Filled {
  tool: ModelTool;
  score: number;
  /** The share of the message's topic that the tool accounts for; 1 when it is plainly meant. */
  coverage: number;
}

/** The surest kinds of value are taken out of the message first, so that what is left can serve as free text. */
export function fillArguments(tool: ModelTool, text: string, situation: Situation): Filled {
  const draft = new Draft(text, fieldsOf(tool.input_schema));
  const heading = keyTerms(`${tool.name} ${tool.title}`);
  const nouns = [...heading, ...keyTerms(tool.description.slice(0, 200))];
  fillLabelled(draft);
  fillQuoted(draft);
  const doubted = fillSettled(draft, { nouns, situation, isRead: tool.risk === 'read' });
  const vague =
    SOME.test(text) || SHARE.test(text)
      ? draft.open('number').filter(({ label }) => /quantity|qty|count/.test(label))
      : [];
  doubted.push(...vague);
  fillBooleans(draft);
  const recognised = draft.values.size;
  if (situation.chained) fillFromResults(draft, situation.pastCalls);
  fillPhrases(draft, heading);
  fillReferences(draft, situation, nouns, [...nouns, ...keyTerms((tool.intents ?? []).join(' '))]);
  for (const field of draft.fields) {
    if (field.required && !draft.values.has(field)) draft.offer(field, field.schema.constraints?.default);
  }
  const ruledOut = text.match(RULED_OUT) ?? [];
  for (const [field, value] of draft.values) {
    const isRuledOut = typeof value === 'string' && ruledOut.some((words) => words.includes(value, 1));
    if (doubted.includes(field) || (field.kind === 'text' && value !== '' && isRuledOut)) draft.values.delete(field);
  }
  const missing = draft.fields.filter((field) => field.required && !draft.values.has(field));
  // The gateway would fill a gap with the default, and asks for a value that does not fit.
  for (const field of vague) if (field.schema.constraints?.default !== undefined) draft.values.set(field, null);
  return {
    arguments: draft.toArguments(),
    missing: missing.length,
    recognised,
    identified: [...draft.values.keys()].some((field) => isIdentifier(field, nouns)),
  };
}

/**
 * Fills the values that have a form of their own, from the words that settle them. Returns the fields that only other
 * words speak of, as in "any day but Monday". Those are asked for, and not taken from a default or an earlier call.
 */
function fillSettled(draft: Draft, given: { nouns: string[]; situation: Situation; isRead: boolean }): Field[] {
  const { nouns, situation, isRead } = given;
  const { text, rest } = draft;
  const fill = (target: Draft, hide: (pattern: RegExp) => void): void => {
    hide(RULED_OUT);
    fillAddresses(target);
    fillPatterns(target);
    fillIdentifiers(target, nouns);
    hide(unsettled(isRead));
    fillDates(target, situation, isRead);
    fillChoices(target);
    fillNumbers(target);
  };
  const hidden = new Set<number>();
  const literal = new Draft(
    text,
    draft.fields.filter((field) => !draft.values.has(field)),
  );
  literal.rest = rest;
  fill(draft, (pattern) => {
    const before = draft.rest;
    draft.rest = hiding(pattern, rest, before);
    for (let at = 0; at < before.length; at++) if (draft.rest[at] === GAP && before[at] !== GAP) hidden.add(at);
  });
  if (hidden.size === 0) return [];
  // Free text, such as a reason, keeps every word.
  draft.rest = draft.rest.replaceAll(GAP, (gap, at: number) => (hidden.has(at) ? (rest[at] ?? gap) : gap));
  fill(literal, () => {});
  return [...literal.values.keys()].filter((field) => !draft.values.has(field));
}

/** Whether the message holds a value in the very form that one of the tool's patterns asks for. */
export function mentionsPattern(tool: Pick<ModelTool, 'input_schema'>, text: string): boolean {
  if (!/\d/.test(text)) return false;
  const draft = new Draft(text, fieldsOf(tool.input_schema));
  fillPatterns(draft);
  return [...draft.values.values()].some((value) => /\p{L}/u.test(String(value)) && /\d/.test(String(value)));
}

export function takesSearch(tool: Pick<ModelTool, 'input_schema'>): boolean {
  return fieldsOf(tool.input_schema).some(({ kind, label }) => kind === 'text' && SEARCH.test(label));
}
