import { mayBeEnglish } from '../../platform/text/english.js';
import { type Matcher, matcherOf } from '../meaning/matcher.js';
import type { Senses } from '../model.js';
import { chosenIn } from './choices.js';
import { type Decision, direct, toAgents } from './decision.js';
import { type Routing, routeByKeywords } from './route-by-keywords.js';
import { type Destination, routeByMeaning, WAIT_MS } from './route-by-meaning.js';
import { NOT_UNDERSTOOD, smallTalkReply, withAbilities } from './sentences.js';
import { smallTalkOf } from './utterance.js';

/** Routes by meaning where the local model can read the message, and by its words where it cannot. */
export async function route(routing: Routing, senses: Senses): Promise<Decision> {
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
