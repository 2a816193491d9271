import { terms } from '../../platform/text/terms.js';
import { words } from '../../platform/text/words.js';

/** Words that say nothing of what is wanted. English, and the commonest of a few other languages. */
export const FILLER = wordSet(`a about after again all also am an and any anything are as at be been before being but by
  can could d did do does don for from had has have he hello her here hey hi his how i if in into is it its just kindly
  know let like ll m may me might mine must my need no not of ok okay on one ones or our please re s she should so some
  something t than thank thanks that the their them then there these they this those to too up us ve very want was we
  were what when where which who why will wish with would yes you your customer customers user users given using
  der die das ein eine einen und ist ich mein meine meinen bitte wie wo el la los las un una de del y es mi mis por que
  le les des du et est je mon ma mes`);

/** Verbs that ask to see something. They fit any tool that reads, so they count for little. */
export const LOOKING = wordSet(`show list get find search look lookup view see check tell display read fetch retrieve
  browse describe explain query give`);

/** Verbs that change something, to tell a tool's verb from its nouns. */
export const ACTING =
  wordSet(`accept activate add apply approve archive assign block book buy cancel change charge clear
  close complete confirm create deactivate decline delete disable dispute drop edit empty enable erase escalate exchange extend
  file freeze invite issue join leave lock make mark modify move notify open pause pay place post publish purchase put
  raise redeem refund register reject remind remove rename renew reorder replace reply report request reschedule reserve
  reset restart resume return revoke save schedule send set share start stop submit subscribe switch transfer turn
  unfreeze unlock unsubscribe update upgrade upload withdraw write`);

/** Each line is one idea. A match through a line counts for less than the word itself. */
const SYNONYMS = `
  cancel cancellation abort revoke terminate stop
  delete remove erase discard drop
  create add make new open start raise submit file place
  add put
  clear empty
  cart basket trolley
  book reserve schedule arrange booking reservation
  change update edit modify set switch amend rename
  reschedule move postpone
  purchase order
  buy purchase sell
  refund reimburse repay
  refund return
  set turn switch enable disable
  return exchange
  send message notify
  pay settle payment
  freeze block lock suspend
  unfreeze unblock unlock
  track tracking status arrive arrival
  ship shipping delivery deliver dispatch postage
  order parcel package shipment
  price cost fee charge rate expensive cheap
  invoice bill billing receipt statement
  appointment meeting event booking reservation visit
  calendar agenda schedule diary
  available availability free vacancy stock slot
  product item article goods catalogue catalog sell shop store
  problem issue bug broken fault error trouble
  ticket case complaint
  account profile
  password passcode login signin
  discount coupon voucher promo
  policy rule
  warranty guarantee
  weather forecast rain temperature
  balance funds money
  subscription membership plan
  human person operator representative staff
  hours opening
  task todo
  sum plus total`;

const IDEAS = new Map<string, string[]>();
for (const line of SYNONYMS.trim().split('\n')) {
  const group = terms(line);
  for (const term of group) IDEAS.set(term, [...new Set([...(IDEAS.get(term) ?? []), ...group])]);
}

const PHRASES: [RegExp, string][] = [
  [/\b(?:(?<=\b(?:want|like|need|give me) )my )?money back\b/gi, 'refund'],
  [/\bsend(?:ing)? (?:\S+ ){0,3}back\b/gi, 'return'],
  [/\bcall(?:ed)? (?:it |that )?off\b/gi, 'cancel'],
  [/\bget rid of\b/gi, 'remove'],
  [/\btake ((?:\S+ ){1,4})(?:out of|off)(?= (?:my|the)\b)/gi, 'remove $1from'],
  [/\be-?mail address\b/gi, 'email'],
  [/\bset up\b/gi, 'create'],
  [/\bsign (?:me )?up\b/gi, 'register'],
  [/\b(?:log|sign) ?in\b/gi, 'login'],
  [/\bhow much (?:is|are)\b/gi, 'what price is'],
  [/\b(?:not|isn.t|doesn.t|won.t|stopped) work(?:ing)?\b/gi, 'broken'],
];

export const ACTING_TERMS: ReadonlySet<string> = new Set([...ACTING].map(termOf));
export const LOOKING_TERMS: ReadonlySet<string> = new Set([...LOOKING].map(termOf));

export function synonymsOf(term: string): string[] {
  return IDEAS.get(term) ?? [];
}

/** The words of a text or an identifier, with a few set phrases as one word. */
export function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  return words(PHRASES.reduce((result, [phrase, word]) => result.replace(phrase, word), spaced));
}

export function termOf(word: string): string {
  return terms(word)[0] ?? word;
}

/** The distinct terms that carry a text's meaning. */
export function keyTerms(text: string): string[] {
  return [...new Set(wordsOf(text).flatMap((word) => (FILLER.has(word) ? [] : termOf(word))))];
}

function wordSet(list: string): ReadonlySet<string> {
  return new Set(list.split(/\s+/));
}
