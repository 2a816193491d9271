import type { FormCardContent, FormField } from '../../../shared/cards.js';
import type { Json } from '../../../shared/json.js';
import { RULED_OUT, unsettled } from '../../models/offline/doubts.js';
import { readUtterance, smallTalkOf } from '../../models/offline/utterance.js';
import { ACTING, LOOKING, wordsOf } from '../../models/offline/vocabulary.js';

// What a message means for a waiting form, as far as its words alone show.

const GIVES_UP =
  /^(?:(?:actually|no|oh|ok|sorry) )*(?:never ?mind|forget (?:it|that|about)|not now|(?:cancel|stop|skip|quit|exit|abort)(?: (?:it|that|this|please))*$)|\b(?:something else|another question|different question|(?:talk|speak|chat) (?:to|with) (?:an? |some)?(?:real )?(?:person|human|agent|operator|one|body))\b/;
const LEAD_IN = /^(?:(?:actually|also|and|but|first|instead|no|now|ok|okay|please|sorry|wait) )*/;
const WISH = /^(?:(?:can|could|would|will) you|i (?:d like|would like|want|need|have)(?: to)?)(?: please)? /;
const PROPOSAL = /^(?:(?:how|what) about|maybe|perhaps) /;
const WANTS_PROSE =
  /\b(?:why|describe|description|explain|reason|problem|issue|wrong|happened|details|message|comment|note|feedback)\b/;
const ASKS_LEAVE =
  /\b(?:confirm\w*|sure|really|proceed|continue|approve|agree|accept|authori[sz]e|consent|go ahead|(?:shall|should|may|can) (?:i|we)|(?:want|like) (?:me|us) to|ok(?:ay)?)\b/;
const YES = /^(?:y|yes|yeah|yep|yup|sure|ok|okay|true|confirm\w*|go ahead|do it)(?: |$)/;
const OTHER_YES = /^(?:ja|oui|si|sí|sì|sim|はい|是|نعم|כן)(?: |$)/;
const ASSENT = /^(?:i )?(?:proceed|continue|approved?|agreed?|accept(?:ed)?|authori[sz]e|consent|allow)$/;
const ASKS_FOR_PHRASE =
  /\b(?:type|retype|write|enter)\b.*\bto (?:confirm|approve|authori[sz]e)\b|\bto confirm (?:please )?(?:re)?type\b/;
const NO = /^(?:n|no|nope|false|nein|non|nee|não|いいえ|不|لا|לא)(?: thanks| thank you)?$/;
const MAX_CANDIDATES = 8;

/** The customer drops the question, or says something that answers nothing. */
export function givesUp(text: string): boolean {
  const smallTalk = smallTalkOf(text);
  const isChat = /\p{L}/u.test(text) && (smallTalk === 'greeting' || smallTalk === 'goodbye');
  return isChat || GIVES_UP.test(plain(text));
}

/** A question of the customer's own, or a request in words that the form does not share. */
export function changesSubject(text: string, card: FormCardContent): boolean {
  const words = plain(text).replace(LEAD_IN, '');
  if (PROPOSAL.test(words) || !words.includes(' ') ? false : isQuestion(text)) return true;
  const asked = askedBy(card);
  if (WANTS_PROSE.test(asked)) return false;
  const request = words.replace(WISH, '').split(' ');
  const known = new Set([...asked.split(' '), ...wordsOf(card.title), ...wordsOf(card.tool.replaceAll('_', ' '))]);
  const isForeign = (word = ''): boolean =>
    (ACTING.has(word) || LOOKING.has(word) || word === 'track' || word === 'help') && !known.has(word);
  if (WISH.test(words)) return request.some(isForeign) || request.includes('my');
  // "Mark Smith" and "Post Road" open with a verb too.
  return isForeign(request[0]) && /^\S+ (?!it\b)/.test(words) && !/^(?:\p{Lu}\S*\s*)+$/u.test(text.trim());
}

/** Whether the values that `text` gives would be leave for an agent to act. Only a press on the card may give that. */
export function wouldConfirm(card: FormCardContent, values: Json[], text: string): boolean {
  const asked = askedBy(card);
  const said = values.flat().map((value) => plain(String(value)));
  const namesAction = (words: string): boolean => wordsOf(words).some((word) => ACTING.has(word));
  if (said.some((words) => ASSENT.test(words))) return true;
  // These rules read only English, so in any other language a yes may be leave to act.
  if (said.some(isYes) && (ASKS_LEAVE.test(asked) || namesAction(asked) || OTHER_YES.test(plain(text)))) return true;
  const repeatsAction = said.some((words) => ACTING.has(words.split(' ')[0] ?? ''));
  const isChoice = card.fields.some(({ options }) => options);
  return ASKS_FOR_PHRASE.test(asked) || (isChoice && repeatsAction && ASKS_LEAVE.test(asked));
}

/** The whole message as a value of the field's type, if it is one. */
export function wholeValue({ type, options }: FormField, text: string): Json | undefined {
  const said = plain(text);
  if (type === 'boolean') return NO.test(said) ? false : (isYes(said) && said.split(' ').length < 3) || undefined;
  if (type === 'number' || type === 'integer') return numberIn(text.trim().replace(/[.!]$/, ''));
  if (type === 'list') return text.trim().split(/\s*\n\s*/);
  if (!options) return text.trim();
  const chosen = options.find(({ value, label }) => [plain(label), plain(String(value))].includes(said))?.value;
  return chosen !== undefined && type === 'multiselect' ? [chosen] : chosen;
}

/** The field's options that the message names, whatever it says of them. */
export function optionsIn({ options = [] }: Pick<FormField, 'options'>, text: string): Json[] {
  const said = ` ${plain(text)} `;
  return options.filter(({ label }) => said.includes(` ${plain(label)} `)).map(({ value }) => value);
}

/** What the field's value may be within a longer message, such as "Tuesday, please" or "it is TC-1043". */
export function valuesWithin({ type, options }: FormField, text: string): Json[] {
  const said = ` ${plain(text)} `;
  if (/ (?:no|but|t) /.test(said) || [RULED_OUT, unsettled(false)].some((doubt) => text.match(doubt))) return [];
  if (options) {
    const named = optionsIn({ options }, text);
    return type === 'multiselect' && named.length > 0 ? [named] : named;
  }
  const tokens = text
    .split(/\s+/)
    .map((token) => token.replace(/^["'(#]+|[.,;:!?"')]+$/g, ''))
    .filter((token) => /[\d@]/.test(token));
  if (tokens.length > MAX_CANDIDATES) return [];
  if (type === 'number' || type === 'integer') return tokens.flatMap((token) => numberIn(token) ?? []);
  return type === 'text' ? tokens : [];
}

/** "1,500" and "1.500" are left unread: each is two different numbers, by country. */
function numberIn(text: string): number | undefined {
  const digits = text.normalize('NFKC');
  return /^-?\d{1,15}(?:[.,]\d{1,2})?$/.test(digits) ? Number(digits.replace(',', '.')) : undefined;
}

function isYes(words: string): boolean {
  return YES.test(words) || OTHER_YES.test(words);
}

function isQuestion(text: string): boolean {
  return /[?？؟]/.test(text) || (readUtterance(text).question && /^(?:wh|how )/.test(plain(text).replace(LEAD_IN, '')));
}

function askedBy({ description, fields }: FormCardContent): string {
  return plain([description, ...fields.flatMap((field) => [field.label, field.description])].join(' '));
}

function plain(text: string): string {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  ).join(' ');
}
