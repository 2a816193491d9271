import { type Draft, labelPattern } from './draft.js';
import type { Field } from './fields.js';
import { IDENTIFIER } from './utterance.js';
import { FILLER, termOf, wordsOf } from './vocabulary.js';

const NUMBER_WORDS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
/** "Twenty five" is not five. */
const TENS = '(?:twen|thir|for|fif|six|seven|eigh|nine)ty';
const DIGITS = String.raw`-?\d+(?:,\d{3})*(?:\.\d+)?`;
const NUMBER = String.raw`(?<![\w.:-])(${DIGITS}|(?<!(?:the|that|this|first|second|third|last|other|which|${TENS}|hundred(?: and)?) )(?:${NUMBER_WORDS.join('|')}))(?![\w:-]|[.,]\d| (?:dozen|hundred|thousand))`;
const MONEY = new RegExp(`[$€£¥] ?(${DIGITS})|(${DIGITS}) ?(?:[€£$]|dollars?|euros?|pounds?|usd|eur|gbp)`, 'i');
const MONEY_FIELD = /amount|price|total|cost|budget|sum|value/;
const HEADCOUNT = /guest|party|people|person|seat|size|passenger|attendee/;
const PAGING = /\b(?:page|limit|offset|cursor)\b/;

/** `city: Paris`, `size=2`. */
export function fillLabelled(draft: Draft): void {
  const labels = draft.fields.slice(0, 100).map(labelPattern).join('|');
  for (const field of draft.open('text', 'id', 'number', 'enum')) {
    const value = field.kind === 'text' ? `(.+?)(?=[,;]? (?:${labels}) ?[:=]|$)` : String.raw`#?([\w-]+(?:\.\w+)*)`;
    draft.take(field, new RegExp(String.raw`\b${labelPattern(field)} ?[:=] ?(?:"([^"]*)"|${value})`, 'i'));
  }
}

export function fillAddresses(draft: Draft): void {
  for (const field of draft.open('url')) draft.take(field, /https?:\/\/[^\s"<>]*[^\s"<>.,;!?)]/);
  for (const field of draft.open('email')) draft.take(field, /(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+/);
}

export function fillPatterns(draft: Draft): void {
  for (const field of draft.open('id')) {
    const { pattern } = field;
    if (!pattern) continue;
    const tokens = [...draft.rest.matchAll(/[+#]?[\p{L}\d](?:[\p{L}\d_./:-]*[\p{L}\d])?/gu)].slice(0, 200);
    search: for (const length of [1, 2, 3, 4]) {
      for (const [index, token] of tokens.entries()) {
        const last = tokens[index + length - 1];
        if (!last) break;
        const text = draft.rest.slice(token.index, last.index + last[0].length);
        // An ordinary word must not pass for a code just because it has three letters.
        if (!/[\d_]/.test(text) && (text !== text.toUpperCase() || FILLER.has(text.toLowerCase()))) continue;
        if (![text.replace(/^#/, ''), text].some((form) => draft.offer(field, form))) continue;
        draft.blank(token.index, text.length);
        break search;
      }
    }
  }
}

/** Ids with no pattern, or given by their digits alone. `nouns` are the tool's own terms, such as `order`. */
export function fillIdentifiers(draft: Draft, nouns: string[]): void {
  for (const field of draft.open('id', 'text')) {
    if (!isIdentifier(field, nouns)) continue;
    const own = field.label.split(' ').filter((word) => !/^(?:id|number)$/.test(word));
    const names = (own.length > 0 ? own : nouns).join('|') || '(?!)';
    const lead = String.raw`(?:\b(?:${names})\w* (?:(?:id|number|no\.?) )?#?|\b(?:id|number) |#)`;
    const named = new RegExp(String.raw`${lead}(\d[\w-]*|[a-z][\w-]*\d[\w-]*)(?![\w:@-]|\.\d)`, 'i');
    const completed = (digits: string): string => prefixOf(field) + digits;
    if (draft.take(field, named) || (field.pattern && draft.take(field, /(?<![\w$.-])\d{3,}\b/, completed))) continue;
    if (field.pattern || !(field.required || draft.open('id').length === 1)) continue;
    if (draft.take(field, IDENTIFIER)) continue;
    if (field.required && draft.open('number', 'date', 'date-time').length === 0) draft.take(field, /(?<!\S)\d+\b/);
  }
}

/** A text field that is named for the tool's own noun, like `order` in `cancel_order`, holds an id too. */
export function isIdentifier(field: Field, nouns: string[]): boolean {
  if (field.kind !== 'text') return field.kind === 'id';
  const prose = /message|query|text|note|name|title|address|comment|question|search|reason|city/.test(field.label);
  return !prose && field.terms.length > 0 && field.terms.every((term) => nouns.includes(term));
}

/** What stands before the digits, by the pattern itself or an example in the description. */
function prefixOf({ pattern, schema }: Field): string {
  const example = schema.description?.match(/[A-Za-z][\w-]*\d/g)?.find((token) => pattern?.test(token));
  return example?.replace(/\d+$/, '') ?? /^\^([A-Za-z_-]+)/.exec(pattern?.pattern() ?? '')?.[1] ?? '';
}

export function fillChoices(draft: Draft): void {
  for (const field of draft.open('enum')) {
    const values = field.schema.enum ?? [];
    const spans = [...draft.rest.matchAll(/[\p{L}\d]+/gu)];
    const said = spans.map(([word]) => termOf(word));
    const mentions = values.flatMap((value) => {
      const words = wordsOf(String(value));
      const terms = words.map(termOf);
      const at = said.findIndex(
        (_, start) =>
          terms.every((term, offset) => said[start + offset] === term) &&
          // A value such as `US` or `S` counts only as it is written.
          (!words.every((word) => FILLER.has(word)) || spans[start]?.[0] === value),
      );
      return at < 0 || terms.length === 0 || said[at - 1] === 'not' ? [] : { value, at, length: terms.length };
    });
    const cued = ({ at }: { at: number }): number => {
      const cue = said[at - 1] ?? '';
      if (field.label.split(' ').includes(cue)) return 2;
      return (
        Number(cue === 'to') - Number(cue === 'from') - Number(cue === 'to' && /from|source/.test(field.label)) * 2
      );
    };
    mentions.sort((a, b) => cued(b) - cued(a) || b.length - a.length || a.at - b.at);
    const chosen = field.many ? mentions : mentions.slice(0, 1);
    const [first] = chosen;
    if (first) draft.values.set(field, field.many ? chosen.map(({ value }) => value) : first.value);
    else if (field.required && values.length === 1) draft.values.set(field, values[0] ?? null);
    for (const span of chosen.flatMap(({ at, length }) => spans.slice(at, at + length))) {
      draft.blank(span.index, span[0].length);
    }
  }
}

export function fillBooleans(draft: Draft): void {
  const words = wordsOf(draft.rest);
  const said = words.map(termOf);
  for (const field of draft.open('boolean')) {
    const switched = words.find((word) => /^(?:on|off|enable|disable)$/.test(word));
    const at = said.indexOf(field.terms.at(-1) ?? '');
    if (at >= 0 && field.terms.every((term) => said.includes(term) || /^(?:includ|only|enabl)/.test(term))) {
      const near = words.slice(Math.max(0, at - 3), at + 2);
      draft.values.set(field, !near.some((word) => /^(?:no|not|without|off|disable|false|t)$/.test(word)));
    } else if (switched && field.required) draft.values.set(field, switched === 'on' || switched === 'enable');
  }
}

export function fillNumbers(draft: Draft): void {
  const take = (field: Field, source: string): boolean => draft.take(field, new RegExp(source, 'i'), numberOf);
  for (const field of draft.open('number')) {
    const names = field.terms.filter((term) => term.length > 2).join('|') || '(?!)';
    if (take(field, String.raw`${NUMBER} (?:${names})\w*`)) continue;
    if (take(field, String.raw`\b(?:${names})\w* (?:of |is |to )?${NUMBER}`)) continue;
    if (MONEY_FIELD.test(field.label) && !/cents|minor|\bmin\b/.test(field.label)) draft.take(field, MONEY, numberOf);
    else if (HEADCOUNT.test(field.label)) take(field, `${NUMBER} (?:people|persons|guests|of us)|\\bfor ${NUMBER}`);
  }
  // An amount in cents is asked for: "5" would be taken as five cents.
  const open = draft.open('number').filter(({ label }) => !PAGING.test(label) && !/cents|minor/.test(label));
  const wanted = open.filter(({ required, label }) => required || /quantity|qty|count/.test(label));
  const numbers = draft.rest.match(new RegExp(NUMBER, 'gi')) ?? [];
  if (numbers.length === wanted.length) for (const field of wanted) take(field, NUMBER);
}

/** Digits stay text until their field admits them, so that a long number is not rounded. */
function numberOf(text: string): number | string {
  const word = NUMBER_WORDS.indexOf(text.toLowerCase());
  return word >= 0 ? word : text.replaceAll(',', '');
}
