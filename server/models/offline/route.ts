import { mayBeEnglish } from '../../platform/text/english.js';
import { type Matcher, matcherOf } from '../meaning/matcher.js';
import type { Senses } from '../model.js';
import { chosenIn } from './choices.js';
import { type Decision, direct, type Task, toAgents } from './decision.js';
import { type Routing, routeByKeywords } from './route-by-keywords.js';
import { type Destination, routeByMeaning, WAIT_MS } from './route-by-meaning.js';
import { NOT_UNDERSTOOD, smallTalkReply, withAbilities } from './sentences.js';
import { tripIn } from './trip.js';
import { smallTalkOf } from './utterance.js';

/** A request to open a page goes to an agent that can, in its place among whatever else the message asks for. */
export async function route(routing: Routing, senses: Senses): Promise<Decision> {
  const { query, agents } = routing;
  const guides = agents.filter(({ tools }) => tools.some(({ pages }) => pages));
  const opener = guides[0]?.tools.find(({ pages }) => pages);
  const trip = opener && tripIn(query, opener);
  if (!guides[0] || !trip) return routeRequest(routing, senses);
  const [before, after] = await Promise.all(
    [trip.before, trip.after].map((part) => (part ? routeRequest({ ...routing, query: part }, senses) : undefined)),
  );
  // Nobody is taken away from a question about what they asked for first.
  if (before && before.agents.length === 0) return before;
  const tasksOf = (decision?: Decision): Task[] => decision?.agents.map(({ name, task }) => [name, task]) ?? [];
  const guide = guides.find(({ name }) => [...tasksOf(before), ...tasksOf(after)].some(([agent]) => agent === name));
  const tasks: Task[] = [...tasksOf(before), [(guide ?? guides[0]).name, trip.going], ...tasksOf(after)];
  const merged = new Map<string, string>();
  for (const [name, task] of tasks) merged.set(name, merged.has(name) ? `${merged.get(name)} and ${task}` : task);
  if (merged.size === 1) return toAgents([[(guide ?? guides[0]).name, query]], query);
  return { ...toAgents([...merged], query), mode: 'sequential' };
}

/** Routes by meaning where the local model can read the message, and by its words where it cannot. */
async function routeRequest(routing: Routing, senses: Senses): Promise<Decision> {
  const { query, agents, skills, assistantName, lastAgent } = routing;
  const abilities = [...agents, ...skills].map(({ description }) => description);
  const last = agents.find(({ name }) => name === lastAgent);
  const smallTalk = smallTalkOf(query);
  if (smallTalk === 'yes' && last) return toAgents([[last.name, query]], query);
  if (smallTalk) return direct(smallTalkReply(smallTalk, abilities, assistantName));
  const asker = [...(last ? [last] : []), ...agents].find(({ tools }) => chosenIn(query, tools));
  if (asker) return toAgents([[asker.name, query]], query);

  const matcher: Matcher<Destination> = matcherOf([...agents, ...skills]);
  const sample = await matcher.sampleOf(query, senses.sense, WAIT_MS);
  // The keywords' grammar and synonyms are English. In other languages, spelling tells more.
  const isMatched = sample.vector !== undefined || !mayBeEnglish(query);
  const decision = isMatched ? await routeByMeaning(routing, { matcher, sample, senses }) : routeByKeywords(routing);
  return decision ?? direct(withAbilities(NOT_UNDERSTOOD, abilities));
}
