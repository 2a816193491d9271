import { type Matcher, PARAPHRASE, SAME_SUBJECT, type Verdict } from '../meaning/matcher.js';
import type { Reading, Sample } from '../meaning/readings.js';
import type { RouteAgent, RouteChoice, Senses } from '../model.js';
import { mentionsPattern, takesSearch } from './arguments.js';
import { whichOf } from './choices.js';
import { type Decision, direct, type Task, toAgents, toSkill } from './decision.js';
import { topicTerms } from './rank.js';
import { followsUp, pickAgent, type Routing, unplaced } from './route-by-keywords.js';
import { clausesOf, IDENTIFIER, isRequest, readUtterance, seeks, type Utterance } from './utterance.js';
import { verbsOf } from './verbs.js';

export type Destination = RouteAgent | RouteChoice;

interface Means {
  matcher: Matcher<Destination>;
  sample: Sample;
  senses: Senses;
}

/** With no language model, a reply is worth waiting this long for. It is reached only while a new config is being embedded. */
export const WAIT_MS = 3000;
const MAX_READERS = 3;

/** Nothing, where the message is none of the things that the tenant does. */
export async function routeByMeaning(routing: Routing, means: Means): Promise<Decision | undefined> {
  const { query, agents, lastAgent } = routing;
  const to = ({ name }: { name: string }): Decision => toAgents([[name, query]], query);
  const tasks = await splitTasks(routing, means);
  if (tasks.length > 1) return toAgents(tasks, query);

  const utterance = readUtterance(query);
  const { kind, readings } = judge(utterance, means);
  const [best, second] = readings;
  const isPlain = kind === 'sure' && (best?.nearness ?? 0) >= PARAPHRASE;
  const byKeywords = (): string | undefined => pickAgent(utterance, routing)?.name;

  const last = agents.find(({ name }) => name === lastAgent);
  if (last && followsUp(utterance) && (!isPlain || byKeywords() === last.name)) return to(last);
  const owners = agents.filter(({ tools }) => tools.slice(0, 100).some((tool) => mentionsPattern(tool, query)));
  const [owner = owners[0]] = readings.flatMap(({ item }) => owners.filter((agent) => agent === item));
  if (owner && !isPlain) return to(owner);
  if (best && isPlain && !asksOfRules(utterance, best, routing))
    return isAgent(best.item) ? to(best.item) : toSkill(best.item.name);

  const isSure = best !== undefined && kind === 'sure' && best.nearness >= SAME_SUBJECT;
  const reader = await readerWithAnswer(routing, readings, means.senses);
  if (reader) {
    // The customer's own affairs may need the agent that can look them up, whatever the documents say in general.
    const isRival = isSure && best.item !== reader && (utterance.personal || !utterance.question);
    return isRival ? asking([best.item, reader], query) : to(reader);
  }
  if (!best || kind === 'none')
    return best && byKeywords() === best.item.name && isAgent(best.item) ? to(best.item) : unplaced(routing, utterance);
  if (kind === 'sure') {
    const fallback =
      !isSure &&
      utterance.question &&
      !utterance.personal &&
      byKeywords() !== best.item.name &&
      agents.find(({ hasKnowledge }) => hasKnowledge);
    return isAgent(best.item) ? to(fallback || best.item) : asking([best.item], query);
  }
  const isTwofold = second !== undefined && (kind === 'close' || second.score >= best.score / 2);
  return asking(isTwofold ? [best.item, second.item] : [best.item], query);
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
  return matcher.judge(sample, ({ item, nearness }) => {
    if (!isAgent(item)) return !utterance.negated && !(utterance.question && verbsOf(item).length > 0);
    // "My mug showed up cracked" is about a mug, and is no search for one.
    const onlySearches =
      !item.hasKnowledge &&
      item.tools.some(takesSearch) &&
      item.tools.every((tool) => takesSearch(tool) || verbsOf(tool).length === 0);
    return !onlySearches || seeks(utterance) || nearness >= PARAPHRASE;
  });
}

/** "How long do refunds take?" is near "refund my order", and is for the documents if they answer it. */
function asksOfRules(
  { question, personal, text }: Utterance,
  { item }: Reading<Destination>,
  { agents }: Routing,
): boolean {
  const hasReader = agents.some(({ hasKnowledge }) => hasKnowledge);
  const acts = isAgent(item) && !item.hasKnowledge && item.tools.some((tool) => verbsOf(tool).length > 0);
  return hasReader && acts && question && !personal && !IDENTIFIER.test(text);
}

/** An agent's description cannot list all that its documents answer, so they are asked. */
async function readerWithAnswer(
  { agents }: Routing,
  readings: Reading<Destination>[],
  { hasAnswer }: Senses,
): Promise<RouteAgent | undefined> {
  const likeliestFirst = [...new Set([...readings.map(({ item }) => item), ...agents])].filter(isAgent);
  for (const reader of likeliestFirst.filter(({ hasKnowledge }) => hasKnowledge).slice(0, MAX_READERS)) {
    if (await hasAnswer?.(reader.name)) return reader;
  }
  return undefined;
}

/** A clause has an agent of its own only if it is a request that stands alone. Any other stays with the one before it. */
async function splitTasks({ query, agents }: Routing, { matcher, senses }: Means): Promise<Task[]> {
  const clauses = clausesOf(query).map(readUtterance);
  const standsAlone = (clause: Utterance): boolean =>
    isRequest(clause) && !clause.refers && topicTerms(clause.text).length > 0;
  if (clauses.filter(standsAlone).length < 2) return [];
  const tasks = new Map<string, string>();
  let current: string | undefined;
  let waiting = '';
  for (const clause of clauses) {
    if (standsAlone(clause)) {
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
