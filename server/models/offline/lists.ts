import { type Choice, type Filled, fillArguments, type Situation } from './arguments.js';
import { hiding, RULED_OUT } from './doubts.js';
import { GAP } from './draft.js';
import { type Field, fieldsOf } from './fields.js';
import { GOODS, shownOn } from './on-page.js';
import { topicTerms } from './rank.js';
import { clausesOf, hasAction, IDENTIFIER, QUOTED, smallTalkOf } from './utterance.js';
import { isIdentifier } from './values.js';
import { ACTING, FILLER, keyTerms, synonymsOf } from './vocabulary.js';

/** A longer list is asked about, and not turned into a card for each. */
const MAX_THINGS = 10;
const JOINT = /(?:[,;.!]? (?:and|adn|nad|&|\+|plus|also|then|as well as|(?:along|together) with))+,? |[,;.!] /gi;
const REFUSAL = /\b(?:without|no|skip|forget|don['’]?t|do not|not)\b [^,;.!]*?(?=[,;.!]| and | but |$)/gi;
const POINTER = /\b(?:this|these|that|those|it|them)\b/i;
const COUNTED = /^(?:an?|the|my|some\w*|another|\d+|one|two|three|four|five|six|seven|eight|nine|ten)\b/i;
const REMARK = /\b(?:i|we|you|is|are|was|were|has|had|it['’]s|they|because|since|if)\b/i;

export interface Entry {
  text: string;
  /** Only punctuation sets it off, so it may be a remark. */
  isAside: boolean;
}

/** The entries of a list, however it is joined. A quotation, what follows a colon, and any of `names` stay whole. */
export function entriesOf(text: string, names: string[] = []): Entry[] {
  let masked = hiding(new RegExp(`${QUOTED.source}|:\\s.*`, 'gu'), text, text).toLowerCase();
  for (const name of names) masked = masked.replaceAll(name.toLowerCase(), GAP.repeat(name.length));
  const entries: Entry[] = [];
  let [start, isAside] = [0, false];
  for (const { index, 0: joint } of masked.matchAll(JOINT)) {
    entries.push({ text: text.slice(start, index), isAside });
    [start, isAside] = [index + joint.length, joint.length === 2];
  }
  return [...entries, { text: text.slice(start), isAside }].filter((entry) => entry.text.trim());
}

/** "Add this and two mugs" is one call for each. An entry that names nothing known is a call too, whose form asks. */
export function forEachListed(choice: Choice, message: string, situation: Situation): Choice[] {
  const { tool } = choice;
  const fields = fieldsOf(tool.input_schema);
  const nouns = keyTerms(`${tool.name} ${tool.title} ${tool.description.slice(0, 200)}`);
  const key = fields.find((field) => field.required && (GOODS.test(field.label) || isIdentifier(field, nouns)));
  if (!key || key.path.length > 1) return [choice];
  // Free text, such as a reason, may have any words. So may a list that the tool takes whole.
  const isProse = (value: unknown): boolean => typeof value === 'string' && value.search(JOINT) >= 0;
  if (
    key.many ||
    fields.some((field) => field !== key && field.kind === 'text' && isProse(choice.arguments[field.name]))
  )
    return [choice];

  const isGoods = GOODS.test(key.label);
  const names = (key.schema.enum ?? []).map(String);
  const text = isGoods ? withoutRefusals(message, names) : message;
  const each = /\beach\b/i.test(text) ? ' each' : '';
  const fill = (words: string): Choice => ({ ...choice, ...fillArguments(tool, words + each, situation) });
  const known = [...nouns, ...keyTerms((tool.intents ?? []).join(' '))].flatMap((term) => [term, ...synonymsOf(term)]);
  const otherRequests = clausesOf(text)
    .slice(1)
    .filter((clause) => !COUNTED.test(clause));
  const listed = entriesOf(text, names).flatMap(({ text: words, isAside }, index) => {
    if (otherRequests.some((clause) => clause.includes(words))) return [];
    const filled = fill(words);
    const isRemark = REMARK.test(words) && !hasAction(words) && (index > 0 || hasAction(text));
    if (isRemark || smallTalkOf(words) || (!isGoods && words.search(REFUSAL) >= 0)) return [];
    // "Add the mug, and put it in my cart" has one thing.
    if (isGoods && index > 0 && /\b(?:it|them)\b/i.test(words)) return [];
    if (POINTER.test(words) && isGoods) return filled;
    if (IDENTIFIER.test(words) && key.kind !== 'enum') return filled.identified ? filled : [];
    if (POINTER.test(words) && index === 0) return filled.identified && hasAction(words) ? filled : [];
    if (!isGoods) return !isAside && picksOut(words, nouns) ? filled : [];
    const isNamed = topicTerms(words).some((term) => !known.includes(term));
    const fillsAnother = !(key.name in filled.arguments) && filled.recognised > 0 && !COUNTED.test(words) && index > 0;
    const isThing = key.name in filled.arguments || !isAside || COUNTED.test(words) || hasAction(words);
    return isNamed && isThing && !fillsAnother ? filled : [];
  });

  const things = listed.filter(
    (one, index) => !(key.name in one.arguments) || !listed.slice(0, index).some((other) => sameArguments(one, other)),
  );
  if (things.length > MAX_THINGS) return [without(choice, key)];
  // "Cancel A-1 and this one" may speak of one thing twice.
  const values = new Set(things.map((thing, index) => (isGoods ? index : (thing.arguments[key.name] ?? index))));
  if (values.size > 1) return things;
  const one = text === message ? choice : fill(text);
  return [isGoods && isTorn(text, one, key, situation) ? without(one, key) : one];
}

/** What is turned down after the verb, as in "add this but not the mug". Before it, "I don't want the mug" says which. */
function withoutRefusals(text: string, names: string[]): string {
  const verb = [...text.matchAll(/\p{L}+/gu)].find(([word]) => ACTING.has(word.toLowerCase()));
  const at = verb?.index ?? 0;
  const cut = (words: string): string =>
    names.some(
      (name) => text.includes(name) && name.toLowerCase().includes(words.split(' ', 2).join(' ').toLowerCase()),
    )
      ? words
      : '';
  return text.slice(0, at) + text.slice(at).replace(RULED_OUT, cut).replace(REFUSAL, cut);
}

/** "This one" and "the lamp order", but not "the box is wet". */
function picksOut(text: string, nouns: string[]): boolean {
  const [, last] =
    /\b(?:the|my|another|this|that)(?: [\w-]+){0,2}? (one|\w+)(?: too| please| as well)?\W*$/i.exec(text) ?? [];
  return (
    /^(?:this|these)\W*$/i.test(text) ||
    last === 'one' ||
    keyTerms(last ?? '').some((term) => nouns.includes(term) && !ACTING.has(term))
  );
}

export function sameArguments(a: Filled, b: Filled): boolean {
  return JSON.stringify(a.arguments) === JSON.stringify(b.arguments);
}

/** It leaves a choice open, or names one thing and points at another: "a mug to go with this". */
function isTorn(text: string, { arguments: given }: Filled, key: Field, { page }: Situation): boolean {
  if (key.kind === 'enum' && / or /i.test(text) && !/ or /i.test(`${given[key.name]}`)) return true;
  const shown = page && shownOn(page, key);
  const isBare = [...text.matchAll(/\b(?:this|these)\b ?(\p{L}*)/giu)].some(
    ([, next]) => !next || FILLER.has(next.toLowerCase()),
  );
  const said = topicTerms(text).filter((term) => !keyTerms(`${given[key.name]}`).includes(term));
  const namesAnother = key.schema.enum?.some((value) => keyTerms(`${value}`).some((term) => said.includes(term)));
  return isBare && shown !== undefined && (shown !== given[key.name] || namesAnother === true);
}

function without(choice: Choice, { name }: Field): Choice {
  const { [name]: dropped, ...rest } = choice.arguments;
  return { ...choice, arguments: rest, missing: choice.missing + Number(dropped !== undefined), identified: false };
}
