import { ACTING, FILLER, LOOKING, termOf, wordsOf } from './vocabulary.js';

/** What kind of thing a customer has said, as far as its words show. */
export interface Utterance {
  text: string;
  /** Asks for information, so it must never lead to a change. */
  question: boolean;
  /** Is about the customer's own things: it says "my" or "the one I bought", or names an id. */
  personal: boolean;
  /** Leans on what came before: "it", "the second one", "what about…". */
  refers: boolean;
  /** Says what not to do. */
  negated: boolean;
  /** Its terms that may be verbs, in order: `order` in "order a mug", but not in "my order". */
  verbs: string[];
}

export type SmallTalk = 'greeting' | 'thanks' | 'goodbye' | 'yes' | 'no';

export const QUOTED = /"([^"]+)"|“([^”]+)”|«([^»]+)»|(?<![\p{L}\d])['‘]([^'’]+)['’](?![\p{L}\d])/gu;
/** Letters and digits together, such as `A-1` or `4f9c2`, but not `3pm` or `2nd`. */
export const IDENTIFIER =
  /(?<![\w@.-])(?=[\w-]*\d)(?=[\w-]*[a-z])(?!\d+(?:am|pm|st|nd|rd|th|h|x|kg|g)\b)[a-z\d][\w-]*(?![\w@])/i;

export const SEEKING = /\b(?:(?:need|want|have|got) (?:an?|any|some)|looking for|find|search)\b/i;
export const SHOPPING = /\b(?:buy|sell|stock|recommend|suggest|looking for|(?:have|got) (?:an?|any\w*|some\w*))\b/i;
/** The opening of a request to be taken to a page. */
export const GOING =
  /^(?:(?:please|pl[sz]|now|just|ok|okay|let['’]?s|(?:can|could|would) you|i(?:['’]d like| would like| want| need) to),? )*(?:(?:take|bring|send) me|go|head|proceed|navigate|jump)(?: (?:back|over|straight|on|right))?(?: to |(?= home\b) )/i;
/** The business itself, or a service of its own, as what is asked after: "a showroom", but not "in your shop" or "a shop apron". */
const THE_BUSINESS =
  /(?<!\b(?:in|from|at|on|through|search|browse) )\b(?:an?|any|your|the) (?:(?!in |from |at |on )[\w-]+ ){0,3}?(?:store|shop|showroom|branch(?:es)?|outlet|location|office|premises|caf[eé]|address|(?:phone|contact) number|hotline|app|newsletter|program(?:me)?|scheme|policy|warranty|guarantee|parking|job|vacanc(?:y|ies))s?(?= ?[.,?!]|$| (?:i|we|that|which|where|in|near|nearby|on|for|to|or|and|open|close|located|anywhere)\b)/i;
const WISHING = /\b(?:something|anything|i(?:'d| would)? (?:like|love|prefer)|price|cost|how much)\b/i;

const BOUGHT = /\bthe (?:[\w-]+ ){1,3}(?:i|we) (?:just )?(?:bought|ordered|got|received)\b/;

const MAX_CLAUSES = 6;
const OPENING =
  /^(?:(?:hi|hello|hey|ok|okay|so|and|but|also|then|well|actually|thanks|please|pl[sz]|yes|no(?=,))\b[\s,.!]*)+/;
const POLITE = /^(?:can|could|would|will) (?:you|u)\b/;

const ASKING =
  /^(?:what|whats|when|where|wheres|which|who|whose|why|how|is|are|am|was|were|do (?:i|you|we|they)|does|did|has|have (?:i|you|we|they)|will|would|should|can|could|may|any|if|wie|wann|warum|wo|comment|quand|pourquoi|c[oó]mo|cu[aá]ndo)\b/;
const CURIOUS = /\b(?:tell me|explain|wonder(?:ing)?|curious|to know|me know|information|info|question|policy)\b/;
const WANTING = /^i(?:'d like| would like| want| need) to\b/;
const REFERRING =
  /\b(?:it|that|this|them|those|these|same|again|instead|(?:first|second|third|fourth|fifth|last|other) one|what about|how about)\b|^\s*and\b/;
const NEGATED = /^(?:i )?(?:don'?t|do not|never|didn'?t|did not|no need to|won'?t)\b|\b(?:not to|rather not)\b/;
/** Words that make a phrase a report. */
const TELLING = /^(?:i|we|the|this|is|are|was|were|has|had|came|got|broke|broken|arrived|showed|t)$/;
const DETERMINERS = new Set(['my', 'the', 'our', 'your', 'this', 'that', 'last', 'latest', 'which']);

const SMALL_TALK: [SmallTalk, RegExp][] = [
  ['yes', /^(?:(?:yes|yeah|yep|sure|ok|okay|please|confirm(?:ed)?|go ahead|do it) ?)+$/],
  ['no', /^(?:no|nope|never ?mind|forget it)(?: thanks| thank you)?$/],
  [
    'thanks',
    /^(?:(?:ok|okay|great|perfect|many) )*(?:thanks?|thx|cheers|great|perfect|danke|merci|gracias)(?: you| a lot| so much| very much)*$/,
  ],
  ['goodbye', /^(?:(?:ok|thanks) )?(?:bye|goodbye|see you|that s all)$/],
  [
    'greeting',
    /^(?:(?:hi|hello|hey|hallo|hola|bonjour|good (?:morning|afternoon|evening)|there|how are you|who are you|what (?:else )?(?:can|do) you (?:do|help(?: me)? with)|how can you help(?: me)?|(?:can you |i need )?help(?: me)?) ?)*$/,
  ],
];

export function smallTalkOf(text: string): SmallTalk | undefined {
  const plain = text.length > 80 ? undefined : wordsOf(text).join(' ');
  return plain === undefined ? undefined : SMALL_TALK.find(([, pattern]) => pattern.test(plain))?.[0];
}

export function readUtterance(text: string): Utterance {
  const unquoted = text.replace(QUOTED, ' ').replaceAll('’', "'").toLowerCase().trim();
  // What follows a colon is content, such as the words of a message to send.
  const [own = ''] = unquoted.split(/:\s/);
  const sentences = own.split(/(?<=[.!?])\s+|,\s+(?=(?:can|could|how|what|is|do|does|will|would)\b)/);
  const identified = IDENTIFIER.test(unquoted) || /#\d|\d{4}/.test(unquoted);
  const asked = sentences.filter((sentence) => isQuestion(sentence.replace(OPENING, '')));
  const ordered = sentences.some((sentence) => !asked.includes(sentence) && isOrder(sentence.replace(OPENING, '')));
  // "Can I return my mug?" is about the rules, though it says "my".
  const asksRules = ACTING.has(/\b(?:can|may) i (\w+)/.exec(own)?.[1] ?? '');
  const all = wordsOf(own);
  const verbs = all.filter(
    (word, index) =>
      !FILLER.has(word) &&
      !DETERMINERS.has(all[index - 1] ?? '') &&
      (ACTING.has(word) || !/(?:[^s]s|ed|ing)$/.test(word)),
  );
  return {
    text,
    question: asked.length > 0 && !ordered,
    personal: identified || BOUGHT.test(own) || (/\b(?:my|mine|our|(?:do|did|have) i)\b/.test(own) && !asksRules),
    refers: REFERRING.test(own),
    negated: own.split(/[.!?,]\s+/).some((part) => NEGATED.test(part.replace(OPENING, '')) && hasAction(part)),
    verbs: verbs.map(termOf),
  };
}

/** It asks for something, and does not only tell of it. */
export function isRequest({ text, question }: Utterance): boolean {
  const plain = text.toLowerCase().replace(OPENING, '');
  const [first = ''] = wordsOf(plain);
  return question || isOrder(plain) || LOOKING.has(first) || first === 'track';
}

/** It asks for something, or says that it wants to have it done. */
export function wishes(utterance: Utterance): boolean {
  return isRequest(utterance) || WANTING.test(utterance.text.replaceAll('’', "'").toLowerCase().replace(OPENING, ''));
}

/** It looks for a thing, as against telling of one that the customer has. A few bare words are a search too. */
export function seeks(utterance: Utterance): boolean {
  const { text, question, personal } = utterance;
  if (asksAfterBusiness(utterance)) return false;
  if ([SEEKING, SHOPPING, WISHING].some((cue) => cue.test(text))) return true;
  if (question) return !personal;
  return isRequest(utterance) || (!personal && !wordsOf(text).some((word) => TELLING.test(word)));
}

/** "Do you have a shop in Leeds?" has the form of "Do you have a mug in blue?", and no catalogue answers it. */
export function asksAfterBusiness({ text, question }: Utterance): boolean {
  return question && THE_BUSINESS.test(text) && !/\b(?:buy|sell|recommend|suggest)\b/i.test(text);
}

/** The words for what such a question asks after. Its other words, such as "that I can visit", say nothing of who can answer. */
export function businessAskedAfter(utterance: Utterance): string | undefined {
  return asksAfterBusiness(utterance) ? THE_BUSINESS.exec(utterance.text)?.[0] : undefined;
}

function isQuestion(sentence: string): boolean {
  if (POLITE.test(sentence) || WANTING.test(sentence)) return CURIOUS.test(sentence);

  const [first = '', second] = wordsOf(sentence);
  if (ACTING.has(first)) return second === 'policy';
  return ASKING.test(sentence) || /[?？]$/.test(sentence) || CURIOUS.test(sentence);
}

function isOrder(sentence: string): boolean {
  const opensWithVerb = ACTING.has(wordsOf(sentence)[0] ?? '');
  return opensWithVerb || ([POLITE, WANTING].some((form) => form.test(sentence)) && hasAction(sentence));
}

export function hasAction(text: string): boolean {
  return wordsOf(text).some((word) => ACTING.has(word));
}

/** The separate requests in a message. "And" splits only before a word that can open one. */
export function clausesOf(text: string): string[] {
  const colon = text.search(/:\s/);
  const hidden = text.slice(0, colon < 0 ? undefined : colon).replace(QUOTED, (quote) => '_'.repeat(quote.length));
  const clauses: string[] = [];
  let start = 0;
  for (const gap of hidden.matchAll(
    /(?:(?<=[.!?;]) |,? (?=(?:and|then|also|plus) )|(?<!^\w+), (?=(?:\w+ )?(?:take me|go) to ))(?:(?:and|then|also|plus),? )*/gi,
  )) {
    if (clauses.length === MAX_CLAUSES - 1) break;
    const end = gap.index + gap[0].length;
    const [next = ''] = wordsOf(text.slice(end, end + 40));
    const rest = text.slice(end).toLowerCase();
    const opens = ACTING.has(next) || LOOKING.has(next) || ASKING.test(rest) || GOING.test(rest);
    if (!opens && !/^(?:i|please|track|my|checkout)$/.test(next) && !/[.!?;]/.test(text[gap.index - 1] ?? '')) continue;
    clauses.push(text.slice(start, gap.index));
    start = end;
  }
  return [...clauses, text.slice(start)].map((clause) => clause.trim()).filter(Boolean);
}
