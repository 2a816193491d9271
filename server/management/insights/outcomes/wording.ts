import { readUtterance, smallTalkOf } from '../../../models/offline/utterance.js';
import { foldedText, isUnspaced, words } from '../../../platform/text/words.js';
import {
  COMPLAINTS,
  DENIALS,
  IGNORANCE,
  INQUIRIES,
  PARTINGS,
  PEOPLE,
  PLEASANTRIES,
  PRAISE,
  TALKING,
  THANKS,
  WANTING,
} from './phrases.js';

/** No pleasantry, and no bare request for a person, is longer. */
const SHORT_CHARS = 120;
const PARTING_CHARS = 300;
/** A reply with no answer says so early. */
const OPENING_CHARS = 600;
/** What the customer will do with an answer, as in "Thanks, I'll send it back". */
const PLAN = /\bI(?: will|['’]ll) (?!need|want|have to)[^.!?,]{1,40}[.!]*\s*$/i;
const SENTENCE_END = /(?<=[.!?؟])\s+|(?<=[。！？])|\n+/;
const QUESTION_MARK = /[?؟？]/;

/** Matches any of the phrases in a folded text, the longest first. */
function anyOf(...lists: string[]): RegExp {
  const phrases = lists.flatMap((list) => list.split(/[,\n]/)).map((phrase) => foldedText(phrase).trim());
  const patterns = phrases
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .map((phrase) => (isUnspaced(phrase) ? phrase : `(?<= )${phrase}(?= )`));
  return new RegExp(patterns.join('|'), 'g');
}

const PHRASES = {
  thanks: anyOf(THANKS),
  praise: anyOf(PRAISE),
  polite: anyOf(THANKS, PRAISE, PLEASANTRIES),
  denial: anyOf(DENIALS),
  complaint: anyOf(COMPLAINTS),
  person: anyOf(PEOPLE),
  talking: anyOf(TALKING),
  request: anyOf(PEOPLE, TALKING, WANTING, THANKS, PLEASANTRIES),
  ignorance: anyOf(IGNORANCE),
  parting: anyOf(PARTINGS),
  inquiry: anyOf(INQUIRIES),
};

function has(text: string, kind: keyof typeof PHRASES): boolean {
  return foldedText(text).search(PHRASES[kind]) >= 0;
}

/** How many words are left without the pleasantries. */
export function substanceOf(text: string): number {
  return words(foldedText(text.slice(0, 10 * SHORT_CHARS)).replace(PHRASES.polite, ' ')).length;
}

export function isQuestion(text: string): boolean {
  return QUESTION_MARK.test(text);
}

/** What a message is, if it asks for nothing. */
export function remarkIn(text: string): 'thanks' | 'complaint' | 'pleasantry' | undefined {
  if (text.length > SHORT_CHARS || !text.trim()) return undefined;
  const uncomplaining = foldedText(text).replace(PHRASES.complaint, ' ');
  if (text.includes('👎') || (has(text, 'complaint') && substanceOf(uncomplaining) <= 3)) return 'complaint';
  const isGrateful =
    (has(text, 'thanks') || has(text, 'praise') || /👍|🙏/u.test(text)) && !has(text, 'denial') && !isQuestion(text);
  const left = substanceOf(text);
  // The odd word may be a name. "Super Mario" is no praise, so praise alone allows none.
  if (isGrateful && left <= Number(has(text, 'thanks'))) return 'thanks';
  return left === 0 || (/^[ -~’]+$/.test(text) && smallTalkOf(text)) ? 'pleasantry' : undefined;
}

/** What a message is, if it only closes a request. Customers have many words for that, while a model's reply has few. */
export function closingIn(text: string, reply: string): 'thanks' | 'pleasantry' | undefined {
  if (text.length > PARTING_CHARS || isQuestion(text)) return undefined;
  const planless = text.replace(PLAN, 'ok');
  const isParting = reply.length <= PARTING_CHARS && has(reply.split(SENTENCE_END)[0] ?? '', 'parting');
  const isClosing = isParting ? !readUtterance(text).question : planless !== text && substanceOf(planless) === 0;
  if (!isClosing) return undefined;
  return has(text, 'thanks') && !has(text, 'denial') ? 'thanks' : 'pleasantry';
}

/** `text` without the clauses that ask for a person. Such a clause says nothing else, but for one word beside "talk to". */
export function withoutAskingForPerson(text: string): string {
  const clauses = text.split(/(?<=[.!?؟,;،]\s|[。！？，、\n])/);
  const asks = (clause: string): boolean =>
    clause.length <= SHORT_CHARS &&
    has(clause, 'person') &&
    words(foldedText(clause).replace(PHRASES.request, ' ')).length <= Number(has(clause, 'talking'));
  const kept = clauses.filter((clause) => !asks(clause));
  return kept.length === clauses.length ? text : kept.join('').replace(/[\s,;،，、]+$/, '');
}

/** Whether a reply opens by saying that it has no answer. An apology may stand before that. */
export function admitsIgnorance(reply: string): boolean {
  const [first = '', second = ''] = reply.slice(0, OPENING_CHARS).split(SENTENCE_END);
  return mentionsIgnorance(first.length < 25 ? `${first} ${second}` : first);
}

export function mentionsIgnorance(reply: string): boolean {
  // "If you can't find your receipt" is about the customer, and "I'm not sure which order" leads up to a question.
  const others =
    / (?:you (?:can t|cannot|don t|do not|couldn t|could not)|you re not sure|not sure (?:which|what you))(?= )/g;
  return foldedText(reply.slice(0, OPENING_CHARS)).replace(others, '').search(PHRASES.ignorance) >= 0;
}

/** Whether a reply ends by asking for something that it needs. A list of choices may follow that. */
export function inquires(reply: string): boolean {
  const sentences = reply.trim().slice(-OPENING_CHARS).split(SENTENCE_END);
  return sentences.some((one, at) => (isQuestion(one) || at === sentences.length - 1) && has(one, 'inquiry'));
}

/** A reply's sentences that are not questions. */
export function statementsIn(reply: string): string {
  return reply
    .split(SENTENCE_END)
    .filter((sentence) => !isQuestion(sentence))
    .join(' ');
}
