import type { RouteAgent, RouteChoice } from '../model.js';
import { fieldsOf } from './fields.js';
import { entriesOf } from './lists.js';
import { GOODS } from './on-page.js';
import { asksPriceOfShown, searchesGoods } from './prices.js';
import { rank, topicTerms } from './rank.js';

import type { Utterance } from './utterance.js';
import { verbsOf } from './verbs.js';
import { keyTerms } from './vocabulary.js';

const AMOUNTS = keyTerms('two three four five six seven eight nine ten eleven twelve couple few pair dozen');
const DESTINATION = /\b(?:to|in|into|on|from) (?:my|the|our) \S+/gi;

/**
 * The agent for "add this", "add two mugs and a kettle" and "how much are these?". Meaning would take the first for any
 * agent that adds, and the second for a search.
 */
export function agentForGoods(
  { text, question, negated, verbs: [verb = ''] }: Utterance,
  { agents, skills }: { agents: RouteAgent[]; skills: RouteChoice[] },
): string | undefined {
  if (asksPriceOfShown(text)) return agents.find(({ tools }) => tools.some(searchesGoods))?.name;
  if (question || negated || skills.some((skill) => verbsOf(skill).includes(verb))) return undefined;
  // The first thing and the destination settle it, whatever else is listed.
  const words = [entriesOf(text)[0]?.text, ...(text.match(DESTINATION) ?? [])].join(' ');
  const terms = topicTerms(words).filter((term) => !AMOUNTS.includes(term));
  const takes = (tool: RouteAgent['tools'][number]): boolean =>
    verbsOf(tool).includes(verb) &&
    fieldsOf(tool.input_schema).some(({ label, required }) => required && GOODS.test(label)) &&
    rank(words, [tool]).some(({ matched }) => terms.every((term) => matched.includes(term)));
  const [only, another] = agents.filter(({ tools }) => tools.slice(0, 100).some(takes));
  return another ? undefined : only?.name;
}
