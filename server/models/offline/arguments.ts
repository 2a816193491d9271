import type { JsonObject } from '../../../shared/json.js';
import type { ModelTool, PastCall } from '../model.js';
import { type Clock, fillDates } from './dates.js';
import { Draft } from './draft.js';
import { fieldsOf } from './fields.js';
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
  /** The past calls are earlier steps of the same task, so their values carry over. */
  chained?: boolean;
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

/** The surest kinds of value are taken out of the message first, so that what is left can serve as free text. */
export function fillArguments(tool: ModelTool, text: string, situation: Situation): Filled {
  const draft = new Draft(text, fieldsOf(tool.input_schema));
  const heading = keyTerms(`${tool.name} ${tool.title}`);
  const nouns = [...heading, ...keyTerms(tool.description.slice(0, 200))];
  fillLabelled(draft);
  fillQuoted(draft);
  fillAddresses(draft);
  fillPatterns(draft);
  fillIdentifiers(draft, nouns);
  fillDates(draft, situation, tool.risk === 'read');
  fillChoices(draft);
  fillNumbers(draft);
  fillBooleans(draft);
  const recognised = draft.values.size;
  if (situation.chained) fillFromResults(draft, situation.pastCalls);
  fillPhrases(draft, heading);
  fillReferences(draft, situation.pastCalls, nouns, [...nouns, ...keyTerms((tool.intents ?? []).join(' '))]);
  for (const field of draft.fields) {
    if (field.required && !draft.values.has(field)) draft.offer(field, field.schema.constraints?.default);
  }
  return {
    arguments: draft.toArguments(),
    missing: draft.fields.filter((field) => field.required && !draft.values.has(field)).length,
    recognised,
    identified: [...draft.values.keys()].some((field) => isIdentifier(field, nouns)),
  };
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
