import { RULED_OUT } from './doubts.js';
import { type Draft, GAP, labelPattern } from './draft.js';
import type { Field } from './fields.js';
import { QUOTED } from './utterance.js';
import { ACTING, FILLER, LOOKING, synonymsOf, termOf } from './vocabulary.js';

const WHOLE_MESSAGE = /^(?:message|question|prompt|request|input)$/;
export const SEARCH = /^(?:q|query|search|keywords?|terms?|search (?:query|terms?|text|string))$/;
const HEADING = /\b(?:title|subject|summary|task|item|topic|text|note|product|dish)$/;
const BODY = /\b(?:message|body|text|content|comment|note|description|details)$/;
const SHOPPING = /^(?:sell|recommend|suggest|price|cost|much|stock|available|looking|got|buy|offer|carry)$/;

const UNTIL = String.raw`(?= (?:from|to|on|at|for|in|with|by|and|please|today|tomorrow|now|this|next)\b| ?[,.!?;${GAP}]|$)`;
const NAME = String.raw`(?!(?:my|the|an?|me|it|be|go|fly|book|get|know)\b)(\p{L}[\p{L}'’-]*(?: \p{L}[\p{L}'’-]*){0,3}?)${UNTIL}`;
const CUES: [field: RegExp, value: RegExp][] = [
  [/\b(?:reason|why)$/, new RegExp(`\\b(?:because|since)(?: of)? ([^${GAP}]*[^${GAP}.! ])`, 'i')],
  [BODY, /(?:\bsaying|\bthat says|:) (.+)$/i],
  [/\b(?:title|subject|summary|name)$/, new RegExp(`\\b(?:called|named|titled|name is) ${NAME}`, 'iu')],
  [/\b(?:subject|topic|title|summary)$/, new RegExp(`\\b(?:about|regarding) ([^${GAP}]*[^${GAP}.!? ])`, 'i')],
  [/\b(?:address|street)$/, new RegExp(`\\b(?:to|at|from) (\\d+\\w? \\p{L}[^${GAP}]*[^${GAP}.!? ])`, 'iu')],
  [/^(?:from|origin|source)\b/, new RegExp(`\\bfrom ${NAME}`, 'iu')],
  [/^(?:to|destination|recipient|payee)\b/, new RegExp(`.*\\bto ${NAME}`, 'iu')],
  [/\b(?:city|location|place|country|town|region)$/, new RegExp(`\\b(?:in|near|at|for|about) ${NAME}`, 'iu')],
];

/** Comes before other values are looked for, since a quotation may hold numbers and dates of its own. */
export function fillQuoted(draft: Draft): void {
  const lone = loneText(draft);
  if (lone && WHOLE_MESSAGE.test(lone.label) && !/\b(?:echo|say|saying|send|post|tell)\b/i.test(draft.text)) return;
  for (const field of draft.open('text')) {
    draft.take(field, new RegExp(`\\b${labelPattern(field)} (?:is |of |to )?(?:${QUOTED.source})`, 'iu'));
  }
  const prose = ({ label }: Field): boolean => [HEADING, BODY, SEARCH, /name$/].some((kind) => kind.test(label));
  const open = draft.open('text');
  for (const field of [...open.filter(prose), ...open.filter((field) => field.required && !prose(field))]) {
    draft.take(field, QUOTED);
  }
}

/** Free text, by the words that lead up to it or as what is left over. `nouns` are the tool's own terms. */
export function fillPhrases(draft: Draft, nouns: string[]): void {
  const lone = loneText(draft);
  if (lone && WHOLE_MESSAGE.test(lone.label) && draft.fields.filter(({ required }) => required).length <= 1) {
    const afterVerb = /^(?:please )?(?:echo|say|repeat):? (.+)$/i.exec(draft.text)?.[1];
    draft.offer(lone, afterVerb ?? draft.text);
    return;
  }
  fillPostalAddress(draft);
  for (const [name, value] of CUES) {
    const field = draft.open('text').find(({ label }) => name.test(label));
    if (!field) continue;
    const before = draft.rest;
    // A cue that reaches back to the start, to find the last "to", must not use up what it passed over.
    if (draft.take(field, value) && value.source.startsWith('.*')) {
      const found = String(draft.values.get(field));
      draft.rest = before;
      draft.blank(before.lastIndexOf(found), found.length);
    }
  }
  const search = draft.open('text').find(({ label }) => SEARCH.test(label));
  if (search) {
    const words = draft.rest.replace(RULED_OUT, ' ').match(/[\p{L}\d][\p{L}\p{M}\d-]*/gu) ?? [];
    const telling = words.filter((word) => !isFraming(word, []) && !SHOPPING.test(word.toLowerCase()));
    const query = telling.filter((word) => !nouns.includes(termOf(word))).join(' ');
    if (query || search.required) draft.offer(search, query);
    return;
  }
  const heading = draft.open('text').find(({ label, required }) => required && HEADING.test(label));
  const left = heading && leftOver(draft.rest, nouns);
  if (heading && left) draft.offer(heading, /title|subject|summary/.test(heading.label) ? capitalised(left) : left);
}

/** "to 12 Oak Lane, Leeds, LS1 4AB", where a tool takes the parts separately. */
function fillPostalAddress(draft: Draft): void {
  const parts = [/street|line ?1|^address$/, /city|town/, /post|zip/].map((name) =>
    draft.open('text', 'id').find(({ label }) => name.test(label)),
  );
  const found = /\b(?:to|at|is) (\d+\w? [^,]+), ?(\p{L}[^,\d]*?)(?:,? ([A-Z]{0,2}\d[A-Z\d -]*[A-Z\d]))?\.?$/u.exec(
    draft.rest,
  );
  if (!found || !parts[0] || !parts[1]) return;
  for (const [index, field] of parts.entries()) if (field) draft.offer(field, found[index + 1]);
  draft.blank(found.index, found[0].length);
}

function loneText(draft: Draft): Field | undefined {
  const texts = draft.open('text');
  const required = texts.filter((field) => field.required);
  const candidates = required.length > 0 ? required : texts;
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** The longest stretch that is left once the request's own words are trimmed from both ends. */
function leftOver(rest: string, nouns: string[]): string {
  let verbSeen = false;
  const stretches = rest.split(new RegExp(`[${GAP}.!?]+`)).map((stretch) => {
    const words = stretch.split(/[\s,:]+/).filter(Boolean);
    const start = words.findIndex((word) => {
      if (verbSeen || !ACTING.has(word.toLowerCase())) return !isFraming(word, nouns);
      verbSeen = true;
      return false;
    });
    const end = words.findLastIndex((word) => !isFraming(word, nouns));
    return start < 0 ? '' : words.slice(start, end + 1).join(' ');
  });
  return stretches.sort((a, b) => b.length - a.length)[0] ?? '';
}

function isFraming(word: string, nouns: string[]): boolean {
  const [plain = ''] = word.toLowerCase().split(/['’]/);
  if (FILLER.has(plain) || LOOKING.has(plain)) return true;
  const term = termOf(plain);
  return nouns.includes(term) || (!ACTING.has(plain) && synonymsOf(term).some((other) => nouns.includes(other)));
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
