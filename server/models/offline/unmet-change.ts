import type { Choice as Button, ModelTool } from '../model.js';
import { type Choice, fillArguments, type Situation, takesSearch } from './arguments.js';
import { whichOf } from './choices.js';
import { hasTerm, topicTerms } from './rank.js';
import { MAY_NOT_BE_POSSIBLE } from './sentences.js';
import { type Utterance, wishes } from './utterance.js';
import { verbsOf } from './verbs.js';
import { ACTING_TERMS, keyTerms, termOf, wordsOf } from './vocabulary.js';

const MAX_BUTTONS = 3;
/** What follows such a word is no longer the verb's object. One that points may mean anything. */
const OBJECT_ENDS =
  /^(?:to|for|from|with|in|into|on|at|by|as|and|or|but|so|because|since|if|i|it|them|this|these|that|those|instead)$/;
/** They say how many, which or when, and not what. */
const NO_THING = new Set(
  keyTerms(`two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred couple few pair
    dozen more another other both everything dollar euro pound now right straight away asap
    immediately today tomorrow tonight`),
);
/** These begin with a search. */
const ACQUIRING = keyTerms('buy purchase book reserve');

/** "Add a gift note" has the verb of "Add to cart". Its object is neither a value of that tool nor in an earlier result. */
export function hasForeignObject(tool: ModelTool, text: string, situation: Situation): boolean {
  const own = verbsOf(tool);
  const isVerb = (word: string): boolean => own.includes(termOf(word));
  const phrases = text.split(/[,;:.!?] /).map(wordsOf);
  const phrase = phrases.find((words) => words.some(isVerb)) ?? [];
  const rest = phrase.slice(phrase.findIndex(isVerb) + 1);
  const end = rest.findIndex((word) => OBJECT_ENDS.test(word));
  const words = rest.slice(0, end < 0 ? undefined : end).join(' ');
  const object = topicTerms(words).filter((term) => !NO_THING.has(term));
  // "The blue one" and "a box of these" point too.
  if (object.length === 0 || / (?:ones?\b|of$)/.test(words) || object.some((term) => hasTerm(tool, term))) return false;
  const { arguments: values, identified } = fillArguments(tool, text, situation);
  if (identified && /\d/.test(words)) return false;
  const results = identified ? (situation.seenCalls ?? situation.pastCalls).map(({ result }) => result) : [];
  const known = keyTerms(JSON.stringify([values, results.toReversed()]).slice(0, 20_000));
  return !object.some((term) => known.includes(term));
}

/** The change that is asked for, where the message is such a request. "Send me" and "open" may only ask to see a thing. */
function changeIn(utterance: Utterance): string | undefined {
  const {
    text,
    question,
    negated,
    verbs: [verb = ''],
  } = utterance;
  const isChange = ACTING_TERMS.has(verb) && !/\b(?:send me (?:my|the)|open)\b/i.test(text);
  return isChange && wishes(utterance) && !question && !negated ? verb : undefined;
}

/** "Empty my basket" is not met by showing the basket. */
export function onlyLooks({ tool, coverage }: Choice, utterance: Utterance): boolean {
  const verb = changeIn(utterance);
  if (verb === undefined || tool.risk !== 'read') return false;
  return takesSearch(tool) ? !ACQUIRING.includes(verb) : !(hasTerm(tool, verb) && coverage === 1);
}

/** The tools that share only its verb with a request. */
export function withSameVerb(utterance: Utterance, tools: ModelTool[]): ModelTool[] {
  const verb = changeIn(utterance) ?? '';
  return tools.filter((tool) => verbsOf(tool).includes(verb));
}

/** "Book a haircut" may be what "Book an appointment" is for, and no word shows it, so the customer is asked. */
export function mayNotBePossible(near: ModelTool[], query: string): { text: string; choices?: Button[] } {
  // So little is no reason to offer the riskiest.
  const offered = near.filter(({ risk }) => risk !== 'admin').slice(0, MAX_BUTTONS);
  if (offered.length === 0) return { text: MAY_NOT_BE_POSSIBLE };
  return { ...whichOf(offered, query), text: `${MAY_NOT_BE_POSSIBLE} Would this help?` };
}
