import { shorten } from '../../../shared/words.js';
import { topicTerms } from './rank.js';
import { clausesOf, isRequest, readUtterance, smallTalkOf, type Utterance } from './utterance.js';

/** "Make it two" is part of the request before it. */
const AMENDING = /\bmake (?:it|that)\b/i;

/** Names the requests in a message that came to nothing, so that "That's done" is not taken to cover them. */
export function leftOut(message: string, isMet: (clause: Utterance) => boolean): string {
  const requests = clausesOf(message)
    .map(readUtterance)
    .filter((clause) => isRequest(clause) && !clause.negated && !smallTalkOf(clause.text));
  const unmet = requests.filter(
    (clause) => topicTerms(clause.text).length > 0 && !AMENDING.test(clause.text) && !isMet(clause),
  );
  if (requests.length < 2 || unmet.length === 0 || unmet.length === requests.length) return '';
  const named = unmet.map(({ text }) => `“${shorten(text.replace(/[.!]$/, ''), 80).replace(/[\\`*_[\]<>]/g, '\\$&')}”`);
  return `I haven’t dealt with ${named.join(' or ')}. Please ask for that in a message of its own.`;
}
