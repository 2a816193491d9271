import { type Matcher, PARAPHRASE, SAME_SUBJECT, type Verdict } from '../meaning/matcher.js';
import type { Reading, Sample } from '../meaning/readings.js';
import type { RouteAgent, RouteChoice, Senses } from '../model.js';
import { mentionsPattern } from './arguments.js';
import { whichOf } from './choices.js';
import { type Decision, direct, type Task, toAgents, toSkill } from './decision.js';
import { rank, topicTerms } from './rank.js';
import { followsUp, onlySearches, pickAgent, type Routing, unplaced } from './route-by-keywords.js';
import { agentForGoods } from './route-goods.js';
import {
  asksAfterBusiness,
  clausesOf,
  isRequest,
  readUtterance,
  SHOPPING,
  seeks,
  type Utterance,
} from './utterance.js';
import { verbsOf } from './verbs.js';

export type Destination = RouteAgent | RouteChoice;

interface Means {
  matcher: Matcher<Destination>;
  sample: Sample;
  senses: Senses;
}

interface Answer {
  reader: RouteAgent;
  isSure: boolean;
}

/** With no language model, a reply is worth waiting this long for. It is reached only while a new config is being embedded. */
export const WAIT_MS = 3000;
const MAX_READERS = 3;

/** Nothing, where the message is none of the things that the tenant does. */
export async function routeByMeaning(routing: Routing, means: Means): Promise<Decision | undefined> {
  const { query, agents, lastAgent } = routing;
  const tasks = await splitTasks(routing, means);
  if (tasks.length > 1) return toAgents(tasks, query);

  const utterance = readUtterance(query);
  const seller = agentForGoods(utterance, routing);
  if (seller) return toAgents([[seller, query]], query);
  const verdict = judge(utterance, means);
  const { kind, readings } = verdict;
  const [best] = readings;
  const isPlain = best !== undefined && kind === 'sure' && best.nearness >= PARAPHRASE;
  const picked = pickAgent(utterance, routing)?.name;
  const byKeywords = agents.find(({ name }) => name === picked);

  const last = agents.find(({ name }) => name === lastAgent);
  if (last && followsUp(utterance) && (!isPlain || byKeywords === last)) return to(last, query);
  const owner = isPlain ? undefined : ownerOfId(routing, readings);
  if (owner) return to(owner, query);
  if (isPlain && !yieldsToDocuments(best.item, utterance, routing)) return to(best.item, query);

  const answer = await readerWithAnswer(routing, readings, means.senses);
  const reached = answer
    ? besideAnswer(answer, { verdict, utterance, byKeywords }, routing)
    : withoutAnswer({ verdict, utterance, byKeywords }, routing);
  if (!reached) return unplaced(routing, utterance);
  return Array.isArray(reached) ? asking(reached, query) : to(reached, query);
}

/** A destination to go to, or several to ask about. */
type Reached = Destination | Destination[];

interface Clues {
  verdict: Verdict<Destination>;
  utterance: Utterance;
  byKeywords: RouteAgent | undefined;
}

/** The documents of `reader` have something to say. Another agent may still be what the customer needs. */
function besideAnswer(
  { reader, isSure }: Answer,
  { verdict, utterance, byKeywords }: Clues,
  routing: Routing,
): Reached {
  const [best] = verdict.readings;
  if (!best || best.item === reader || best.nearness < SAME_SUBJECT || verdict.kind === 'doubtful') return reader;
  if (
    yieldsToDocuments(best.item, utterance, routing) ||
    (isSure && isGeneral(utterance) && !wantsGoods(best.item, utterance))
  )
    return reader;
  if (isSure && byKeywords === reader && utterance.question) return reader;
  const isAgreed = byKeywords === best.item && isRequest(utterance);
  return isAgreed || (!isSure && verdict.kind === 'sure' && isAgent(best.item)) ? best.item : [best.item, reader];
}

function withoutAnswer({ verdict, utterance, byKeywords }: Clues, routing: Routing): Reached | undefined {
  const { kind, readings } = verdict;
  const [best, second] = readings;
  if (!best) return undefined;
  const isFaint = best.nearness < SAME_SUBJECT;
  if (byKeywords === best.item && (isFaint || kind === 'none')) return best.item;
  // The documents can at least say that they have nothing on it.
  const isAside =
    isFaint ||
    (asksAfterBusiness(utterance) && rank(utterance.text, [best.item])[0]?.matched.length === 0) ||
    (byKeywords !== best.item && yieldsToDocuments(best.item, utterance, routing) && best.nearness < PARAPHRASE);
  const isForReader = isAside && isGeneral(utterance) && routing.agents.some(({ hasKnowledge }) => hasKnowledge);
  const isIdle = isForReader || (isFaint && onlySearches(best.item));
  if (kind === 'none' || (isIdle && !wantsGoods(best.item, utterance))) return undefined;
  if (kind === 'sure') return isAgent(best.item) ? best.item : [best.item];
  if (byKeywords === best.item && namesChange(byKeywords, utterance)) return byKeywords;
  return second && second.score >= best.score / 2 ? [best.item, second.item] : [best.item];
}

/** It asks for one of the agent's changes by that tool's own verb and object, which settles what meaning leaves close. */
function namesChange({ tools }: RouteAgent, { text, verbs: [verb = ''], question, negated }: Utterance): boolean {
  const [best] = question || negated ? [] : rank(text, tools);
  return best !== undefined && best.matched.length > 1 && verbsOf(best.item).includes(verb);
}

function to(destination: Destination, query: string): Decision {
  return isAgent(destination) ? toAgents([[destination.name, query]], query) : toSkill(destination.name);
}

/** The likeliest agent with a tool that takes an id of the very form that the message has. */
function ownerOfId({ agents, query }: Routing, readings: Reading<Destination>[]): RouteAgent | undefined {
  const owners = agents.filter(({ tools }) => tools.slice(0, 100).some((tool) => mentionsPattern(tool, query)));
  return readings.flatMap(({ item }) => owners.filter((agent) => agent === item))[0] ?? owners[0];
}

function isAgent(destination: Destination): destination is RouteAgent {
  return 'tools' in destination;
}

function asking(destinations: Destination[], query: string): Decision {
  const { text, choices } = whichOf(destinations, query);
  return { ...direct(text), choices };
}

/** Meaning tells a message's subject, and not whether it asks, forbids or complains. Its grammar has to. */
function judge(utterance: Utterance, { matcher, sample }: Omit<Means, 'senses'>): Verdict<Destination> {
  const verdict = matcher.judge(sample, ({ item, nearness }) => {
    if (!isAgent(item)) return !utterance.negated && !(utterance.question && verbsOf(item).length > 0);
    return !onlySearches(item) || seeks(utterance) || (nearness >= PARAPHRASE && !utterance.personal);
  });
  return verdict.kind === 'sure' && fitsBoth(utterance, verdict.readings) ? { ...verdict, kind: 'close' } : verdict;
}

/** "What are the opening hours?" leans to the pool's or to the sauna's only by chance: each has all of its words. */
function fitsBoth({ text }: Utterance, [best, second]: Reading<Destination>[]): boolean {
  if (!best || !second || second.nearness < PARAPHRASE || second.score < best.score / 2) return false;
  const topic = topicTerms(text);
  const describes = ({ description }: Destination): boolean =>
    topic.every((term) => topicTerms(description).includes(term));
  return describes(best.item) && describes(second.item);
}

function wantsGoods(item: Destination, utterance: Utterance): boolean {
  return onlySearches(item) && SHOPPING.test(utterance.text) && !asksAfterBusiness(utterance);
}

/** A question that anyone might ask, and not about the customer's own things. */
function isGeneral(utterance: Utterance): boolean {
  return !utterance.personal && (utterance.question || (utterance.text.endsWith('?') && !isRequest(utterance)));
}

/** "How long do refunds take?" is near "refund my order". An answer is also better than a demand to sign in. */
function yieldsToDocuments(item: Destination, utterance: Utterance, { signedIn }: Routing): boolean {
  if (!isAgent(item) || item.hasKnowledge) return false;
  if (item.requiresSignIn && !signedIn && utterance.question) return true;
  return isGeneral(utterance) && item.tools.some((tool) => verbsOf(tool).length > 0);
}

/** An agent's description cannot list all that its documents answer, so they are asked. */
async function readerWithAnswer(
  { agents }: Routing,
  readings: Reading<Destination>[],
  { hasAnswer }: Senses,
): Promise<Answer | undefined> {
  const likeliestFirst = [...new Set([...readings.map(({ item }) => item), ...agents])].filter(isAgent);
  for (const reader of likeliestFirst.filter(({ hasKnowledge }) => hasKnowledge).slice(0, MAX_READERS)) {
    const confidence = await hasAnswer?.(reader.name);
    if (confidence && confidence !== 'faint') return { reader, isSure: confidence === 'sure' };
  }
  return undefined;
}

/** A clause has an agent of its own only if it is a request that stands alone. Any other stays with the one before it. */
async function splitTasks(routing: Routing, { matcher, senses }: Means): Promise<Task[]> {
  const { query, agents } = routing;
  const clauses = clausesOf(query).map(readUtterance);
  const standsAlone = (clause: Utterance): boolean =>
    agentForGoods(clause, routing) !== undefined ||
    (isRequest(clause) && !clause.refers && topicTerms(clause.text).length > 0);
  if (clauses.filter(standsAlone).length < 2) return [];
  const tasks = new Map<string, string>();
  let current: string | undefined;
  let waiting = '';
  for (const clause of clauses) {
    const seller = agentForGoods(clause, routing);
    if (seller) current = seller;
    else if (standsAlone(clause)) {
      const sample = await matcher.sampleOf(clause.text, senses.sense, WAIT_MS);
      const { kind, readings } = judge(clause, { matcher, sample });
      const [best] = readings;
      const isSure = best && kind === 'sure' && best.nearness >= SAME_SUBJECT && isAgent(best.item);
      const reader = clause.question ? agents.find(({ hasKnowledge }) => hasKnowledge) : undefined;
      current = isSure ? best.item.name : (reader?.name ?? current);
    }
    waiting += /[.!?]$/.test(clause.text) ? `${clause.text} ` : `${clause.text}. `;
    if (!current) continue;
    tasks.set(current, (tasks.get(current) ?? '') + waiting);
    waiting = '';
  }
  return [...tasks].map(([name, task]) => [name, task.trim()]);
}
