import type { Choice, ModelTool } from '../model.js';
import { clausesOf, GOING, hasAction, isRequest, readUtterance } from './utterance.js';
import { keyTerms, synonymsOf, termOf } from './vocabulary.js';

type Opener = Pick<ModelTool, 'pages'>;

/** A message that asks to be taken to a page, and what it asks for on either side of that. */
export interface Trip {
  before: string;
  going: string;
  /** Absent where the words name no known page. */
  url?: string;
  after: string;
}

const SHOWING = /^(?:please )?(?:(?:can|could) you )?(?:open|show(?: me)?(?=.* page\b)) /i;
const ADDRESS = /(?<=^|\s)(?:https?:\/\/|\/)[^\s"<>]*[^\s"<>.,;!?)]/;
const PADDING = new Set(['page', 'now', 'screen', 'section'].map(termOf));

export function tripIn(message: string, { pages = {} }: Opener): Trip | undefined {
  const clauses = clausesOf(message);
  for (const [index, going] of clauses.entries()) {
    const lead = GOING.exec(going) ?? SHOWING.exec(going);
    const place = going.slice(lead?.[0].length);
    // A page's bare name will do, but not in a question about it.
    const url = lead ? (ADDRESS.exec(place)?.[0] ?? pageNamed(place, pages)) : bareName(going, pages);
    if (!url && !GOING.test(going)) continue;
    const before = clauses.slice(0, index).filter(mayAsk);
    return { before: before.join(' and '), going, url, after: clauses.slice(index + 1).join(' and ') };
  }
  return undefined;
}

/** Even a request that is not understood must be answered before the customer is taken away. */
function mayAsk(clause: string): boolean {
  const utterance = readUtterance(clause);
  const hasObject = /\b(?:this|these)\b(?! (?:is|are|looks?)\b)/i.test(clause);
  return isRequest(utterance) || (!utterance.negated && (hasAction(clause) || hasObject));
}

export function whichPage({ pages = {} }: Opener): { text: string; choices?: Choice[] } {
  const choices = Object.keys(pages)
    .slice(0, 8)
    .map((name) => ({ label: name.charAt(0).toUpperCase() + name.slice(1), message: `Take me to ${name}` }));
  const text = 'I don’t know where to find that page.';
  return choices.length > 0 ? { text: `${text} Is it one of these?`, choices } : { text };
}

function bareName(clause: string, pages: Record<string, string>): string | undefined {
  const said = squeezed(clause.replace(/\bplease\b/i, ''));
  return clause.endsWith('?') ? undefined : Object.entries(pages).find(([name]) => squeezed(name) === said)?.[1];
}

/** The one page whose name has all of these words. Its whole name counts for more than a part or a synonym. */
function pageNamed(words: string, pages: Record<string, string>): string | undefined {
  const said = keyTerms(words).filter((term) => !PADDING.has(term));
  const has = (name: string, term: string): boolean =>
    keyTerms(name).some((own) => own === term || synonymsOf(own).includes(term));
  const names = said.length > 0 ? Object.keys(pages) : [];
  const whole = names.filter((name) => keyTerms(name).join('') === said.join(''));
  const [only, another] = whole.length > 0 ? whole : names.filter((name) => said.every((term) => has(name, term)));
  return only === undefined || another ? undefined : pages[only];
}

function squeezed(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\d]/gu, '');
}
