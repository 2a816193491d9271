import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';
import type { PageContext } from '../../../shared/requests.js';
import type { PastCall } from '../model.js';
import type { Draft } from './draft.js';
import { admitted, type Field } from './fields.js';
import { isEmpty, reportsFailure } from './findings.js';
import { shownOn } from './on-page.js';
import { topicTerms } from './rank.js';
import { IDENTIFIER } from './utterance.js';
import { isIdentifier } from './values.js';
import { verbsOf } from './verbs.js';
import { ACTING_TERMS, keyTerms, synonymsOf, termOf, wordsOf } from './vocabulary.js';

const ORDINALS = ['first|1st', 'second|2nd', 'third|3rd', 'fourth|4th', 'fifth|5th', 'sixth|6th'];
const ID_KEY = /^(?:id|uuid|number|ref|reference|code|sku|key)$/;
const ID_TERMS = new Set(['id', 'uuid', 'number', 'ref', 'reference', 'code'].map(termOf));
/** A list of choices under such a name is a list of things, which can be pointed at. */
const THING = /\b(?:product|item|article|sku|id)(?: name)?$/;
const NEAR = /\b(?:this|these)\b(?! (?:time|morning|afternoon|evening|week|weekend|month|year)\b)/i;

/**
 * Fills ids from earlier calls, as in "it", "the second one" and "the blue one", and from the page, as in "these". Where
 * the words could mean several things, or something new, the field stays empty and the customer is asked. `known` are
 * the terms that describe the tool.
 */
export function fillReferences(
  draft: Draft,
  { pastCalls, seenCalls = pastCalls, page }: { pastCalls: PastCall[]; seenCalls?: PastCall[]; page?: PageContext },
  nouns: string[],
  known: string[],
): void {
  const namesAnother =
    IDENTIFIER.test(draft.rest) || /\b(?:\d+|another|other|different|all|latest)\b/i.test(draft.rest);
  if (namesAnother) return;
  const place = placeIn(draft.rest);
  const traits = topicTerms(draft.rest).filter(
    (term) => ![term, ...synonymsOf(term)].some((one) => known.includes(one)),
  );
  // "The lamp order" and "my newsletter" name a thing, so they must not mean whichever was last spoken of.
  const named = [...draft.rest.matchAll(/\b(?:the|my) (\p{L}+)/giu)].map(([, word = '']) => termOf(word));
  const picksOut = named.some((term) => traits.includes(term)) && !/\bit\b/i.test(draft.rest);

  const features = traits.filter((term) => !ACTING_TERMS.has(term));
  const isNear = NEAR.test(draft.rest);

  for (const field of draft.open('id', 'text', 'enum')) {
    const isId = isIdentifier(field, nouns);
    if (!field.required || !(isId || THING.test(field.label))) continue;
    if (draft.offer(field, partlyNamed(field, features))) continue;
    const onPage = page && shownOn(page, field);
    // What another agent has found counts where "it" would otherwise be taken for what the page shows, or for nothing.
    const isOwnOnly = onPage === undefined ? isId : isNear;
    const sightings = (isOwnOnly ? pastCalls : seenCalls)
      .toReversed()
      .map((call) => ({ call, things: thingsIn(call, field, nouns) }))
      .filter(({ things }) => things.length > 0);
    const real = sightings.filter(({ call }) => cameToSomething(call)).map(({ things }) => things);
    const list = real.find((things) => things.length > 1) ?? real[0] ?? [];
    const described = real.map((things) => bestDescribed(things, traits)).find(Boolean);
    const only = picksOut ? undefined : lastSpokenOf(sightings, real.flat(), /\b(?:it|that|this)\b/i.test(draft.rest));
    const isPointedAt = isId || features.length === 0 || isNear;
    const spoken = (place === undefined ? (described ?? (isPointedAt ? only : undefined)) : list.at(place))?.id;
    const shown = place === undefined && !described ? onPage : undefined;
    const [latest] = sightings;
    if (shown === undefined) draft.offer(field, spoken);
    else if (!isNear) draft.offer(field, latest || features.length > 0 ? spoken : shown);
    // "This" is as likely to be the one thing that has just been looked up as the one on the page.
    else if (!latest || isChange(latest.call.tool) || spoken === undefined || `${spoken}` === `${shown}`)
      draft.offer(field, shown);
  }
}

/** The one choice whose name has all of these terms, as "Stoneware Mug" has "mug". */
function partlyNamed({ schema }: Field, terms: string[]): Json | undefined {
  const [only, another] = (schema.enum ?? []).filter((value) =>
    terms.every((term) => keyTerms(String(value)).includes(term)),
  );
  return terms.length > 0 && another === undefined ? only : undefined;
}

/**
 * The one thing that the latest call was about. If that call came to nothing, its id may be a slip, and an older one is
 * no better a guess. Such an id serves only if another call has shown that it exists, or nothing has said that it does not.
 */
function lastSpokenOf(
  [latest]: { call: PastCall; things: Thing[] }[],
  real: Thing[],
  isPointedAt: boolean,
): Thing | undefined {
  const [thing, another] = latest?.things ?? [];
  if (!latest || !thing || another) return undefined;
  if (cameToSomething(latest.call)) return thing;
  const { tool, outcome } = latest.call;
  const isKnown = real.some(({ id }) => String(id).toLowerCase() === String(thing.id).toLowerCase());
  // A card may have been declined for naming the wrong thing, so "my order" does not bring that back. "It" does.
  if (outcome === 'declined') return isPointedAt ? thing : undefined;
  if (outcome === 'refused' && isChange(tool)) return isKnown ? thing : undefined;
  const isMiss = outcome === 'done' || outcome === 'refused' || outcome === 'invalid';
  return !isMiss && (isKnown || isPointedAt) ? thing : undefined;
}

function isChange(tool: string): boolean {
  return verbsOf({ name: tool }).length > 0;
}

function cameToSomething({ tool, outcome, result }: PastCall): boolean {
  // A change often answers with nothing, where a look-up that does so has found nothing.
  return outcome === 'done' && !reportsFailure(result) && (isChange(tool) || !isEmpty(result));
}

/** A skill's step takes any required value that an earlier step used or returned under the same name. */
export function fillFromResults(draft: Draft, results: PastCall[]): void {
  for (const field of draft.fields) {
    for (const { result, arguments: input } of results.filter(cameToSomething).toReversed()) {
      if (draft.values.has(field) || !field.required) break;
      const records = recordsIn(result);
      const entries = [...(records.length === 1 ? records : []), input].flatMap((record) => Object.entries(record));
      draft.offer(field, entries.find(([key]) => wordsOf(key).join(' ') === field.label)?.[1]);
    }
  }
}

interface Thing {
  id: Json;
  record: JsonObject;
}

function thingsIn(call: PastCall, field: Field, nouns: string[]): Thing[] {
  const own = field.terms.filter((term) => !ID_TERMS.has(term));
  const subject = (own.length > 0 ? own : nouns).filter((term) => own.length > 0 || !ACTING_TERMS.has(term));
  const containers = isJsonObject(call.result) ? Object.keys(call.result).slice(0, 20) : [];
  const sameSubject = keyTerms([call.tool, ...containers].join(' ')).some((term) => subject.includes(term));
  const idOf = (record: JsonObject): Json | undefined => {
    const entries = Object.entries(record).filter(([, value]) => admitted(field, value) !== undefined);
    const byName = entries.find(([key]) => {
      const terms = keyTerms(key).filter((term) => !ID_TERMS.has(term));
      return terms.length > 0 && terms.join() === subject.join();
    });
    const byKey = sameSubject ? entries.find(([key]) => ID_KEY.test(key.toLowerCase())) : undefined;
    const byPattern = entries.find(([, value]) => typeof value === 'string' && field.pattern?.test(value));
    return (byName ?? byKey ?? byPattern ?? (field.kind === 'enum' ? entries[0] : undefined))?.[1];
  };
  const things = (records: JsonObject[]): Thing[] =>
    records.flatMap((record) => {
      const id = idOf(record);
      return id === undefined ? [] : { id, record };
    });
  const whole = isJsonObject(call.result) ? things([call.result]) : [];
  const found = whole.length > 0 ? whole : things(recordsIn(call.result));
  return found.length > 0 ? found : things([call.arguments]);
}

/** The rows of a result's list, looked for under a wrapper or two; else the result itself. */
function recordsIn(result: Json | undefined, depth = 0): JsonObject[] {
  if (Array.isArray(result)) return result.slice(0, 200).filter(isJsonObject);
  if (!isJsonObject(result)) return [];
  const values = Object.values(result);
  const list = values.find((value) => Array.isArray(value) && isJsonObject(value[0]));
  if (list) return recordsIn(list);
  const wrapped = values.filter(isJsonObject);
  return wrapped.length === 1 && values.length <= 3 && depth < 2 ? recordsIn(wrapped[0], depth + 1) : [result];
}

function bestDescribed(things: Thing[], traits: string[]): Thing | undefined {
  if (traits.length === 0) return undefined;
  const fits = things.map(({ record }) => {
    const terms = keyTerms(JSON.stringify(Object.values(record)).slice(0, 1000));
    return traits.filter((trait) => terms.includes(trait)).length;
  });
  const best = Math.max(...fits);
  return best > 0 && fits.indexOf(best) === fits.lastIndexOf(best) ? things[fits.indexOf(best)] : undefined;
}

function placeIn(text: string): number | undefined {
  if (/\bthe last one\b/i.test(text)) return -1;
  const index = ORDINALS.findIndex((ordinal) => new RegExp(`\\b(?:the|my) (?:${ordinal})\\b`, 'i').test(text));
  return index < 0 ? undefined : index;
}
