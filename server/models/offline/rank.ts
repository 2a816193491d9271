import { distance } from 'fastest-levenshtein';
import { isRecord, type JsonSchema } from '../../../shared/json.js';
import { IDENTIFIER } from './utterance.js';
import { keyTerms, LOOKING_TERMS, synonymsOf, termOf, wordsOf } from './vocabulary.js';

/** An agent, a skill or a tool. */
export interface Described {
  name: string;
  title?: string;
  description: string;
  intents?: string[];
  input_schema?: JsonSchema;
}

export interface Match<T> {
  item: T;
  score: number;
  /** The query's terms that it accounts for. */
  matched: string[];
  /** How nearly the query says one of its intents, from 0 to 1. */
  intent: number;
}

interface Profile {
  weights: Map<string, number>;
  heading: string[];
  intents: { key: string[]; all: string[] }[];
}

const WEIGHT = { heading: 3, intent: 2.5, description: 1.5, parameter: 0.75 };
const SYNONYM = 0.7;
const TYPO = 0.6;
/** A memo of a pure function, so that a thousand tools are not read again for each message. */
const profiles = new WeakMap<Described, Profile>();
/** The costly part of a tool's profile, kept by its schema, which is the same under every name that agents give it. */
const wordings = new WeakMap<JsonSchema, { description: string; weights: Map<string, number> }>();

export function rank<T extends Described>(query: string, items: T[]): Match<T>[] {
  const entries = items.map((item) => ({ item, profile: profileOf(item), score: 0, matched: [] as string[] }));
  const said = new Set(wordsOf(query).map(termOf));
  const meant = new Set<string>();
  for (const term of keyTerms(query).slice(0, 64)) {
    const readings = readingsOf(
      term,
      entries.map(({ profile }) => profile),
    );
    for (const [reading] of readings) meant.add(reading);
    const weights = entries.map(({ profile }) =>
      Math.max(...readings.map(([reading, trust]) => trust * (profile.weights.get(reading) ?? 0))),
    );
    const holders = weights.filter(Boolean).length;
    const rarity = 1 + Math.log(items.length / Math.max(holders, 1)) / 3;
    const looking = LOOKING_TERMS.has(term);
    for (const [index, entry] of entries.entries()) {
      const weight = weights[index] ?? 0;
      entry.score += weight * (looking ? 0.25 : rarity);
      if (weight > 0 && !looking) entry.matched.push(term);
    }
  }
  const topicSize = topicTerms(query).length;
  const nearness = ({ key, all }: Profile['intents'][number]): number => {
    const literal = share(all, said);
    if (literal === 1 || key.length === 0) return Math.floor(literal);
    // One shared word, in a message that is mostly about something else, is not that intent.
    const doubt = key.length === 1 && topicSize > 1 ? 0.8 : 1;
    return doubt * (0.7 * share(key, meant) + 0.3 * literal);
  };
  return entries
    .map(({ item, profile, score, matched }) => {
      const intent = Math.max(0, ...profile.intents.map(nearness));
      const heading = matched.length > 0 ? share(profile.heading, meant) : 0;
      return { item, matched, intent, score: score + heading + (intent >= 0.7 ? 4 * intent ** 3 : 0) };
    })
    .sort((a, b) => b.score - a.score);
}

/** By its own words, and not by a synonym or a typo. */
export function hasTerm(item: Described, term: string): boolean {
  return profileOf(item).weights.has(term);
}

/** The query's terms that something should account for: not verbs of looking, numbers or ids. */
export function topicTerms(query: string): string[] {
  const withoutIds = query.replace(new RegExp(IDENTIFIER, 'gi'), ' ');
  return keyTerms(withoutIds).filter((term) => !LOOKING_TERMS.has(term) && !/\d/.test(term));
}

function readingsOf(term: string, among: Profile[]): [term: string, trust: number][] {
  const readings: [string, number][] = [[term, 1]];
  for (const synonym of synonymsOf(term)) readings.push([synonym, SYNONYM]);
  const known = readings.length > 1 || among.some(({ weights }) => weights.has(term));
  if (known || term.length < 4 || /\d/.test(term)) return readings;
  for (const candidate of new Set(among.flatMap(({ heading }) => heading))) {
    if (isTypo(term, candidate)) readings.push([candidate, TYPO]);
  }
  return readings;
}

/** Two letters swapped, or, in a long word, one letter wrong. */
export function isTypo(typed: string, term: string): boolean {
  if (term.length < 5 || typed[0] !== term[0]) return false;
  const apart = distance(typed, term);
  if (apart === 1) return term.length > 5;
  return apart === 2 && [...typed].sort().join('') === [...term].sort().join('');
}

function profileOf(item: Described): Profile {
  const known = profiles.get(item);
  if (known) return known;
  const heading = keyTerms(`${item.name.replace(/^skill_/, '')} ${item.title ?? ''}`);
  const intents = (item.intents ?? []).map((text) => ({ key: keyTerms(text), all: wordsOf(text).map(termOf) }));
  const weights = new Map(readWording(item));
  for (const term of intents.flatMap(({ key }) => key)) weights.set(term, WEIGHT.intent);
  for (const term of heading) weights.set(term, WEIGHT.heading);
  const profile = { weights, heading: heading.filter((term) => !LOOKING_TERMS.has(term)), intents };
  profiles.set(item, profile);
  return profile;
}

/** Weighs the words of a tool's parameters and description. Done ahead of time, it spares the first ranking the work. */
export function readWording({ input_schema, description }: Described): Map<string, number> {
  const known = input_schema && wordings.get(input_schema);
  if (known && known.description === description) return known.weights;
  const weights = new Map<string, number>();
  for (const term of keyTerms(parameterWords(input_schema))) weights.set(term, WEIGHT.parameter);
  for (const term of keyTerms(description.slice(0, 1000))) weights.set(term, WEIGHT.description);
  if (input_schema) wordings.set(input_schema, { description, weights });
  return weights;
}

function parameterWords(schema: JsonSchema | undefined): string {
  const properties = Object.entries(isRecord(schema?.properties) ? schema.properties : {});
  const values = (property: unknown): unknown[] =>
    isRecord(property) && Array.isArray(property.enum) ? property.enum.slice(0, 50) : [];
  return properties.flatMap(([name, property]) => [name, ...values(property)]).join(' ');
}

function share(terms: string[], among: Set<string>): number {
  return terms.filter((term) => among.has(term)).length / Math.max(terms.length, 1);
}
