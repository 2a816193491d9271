import type { Purpose, RouteAgent, RouteChoice } from '../model.js';
import { mentionsPattern, takesSearch } from './arguments.js';
import { MIN_SCORE } from './choose.js';
import { type Decision, type Task, toAgents, toSkill } from './decision.js';
import { hasTerm, rank, topicTerms } from './rank.js';
import { agentForGoods } from './route-goods.js';
import {
  businessAskedAfter,
  clausesOf,
  IDENTIFIER,
  readUtterance,
  SEEKING,
  seeks,
  type Utterance,
} from './utterance.js';
import { verbsOf } from './verbs.js';

export type Routing = Extract<Purpose, { kind: 'route' }>;

interface Pick {
  name: string;
  score: number;
}

/** Nothing, where no word fits anything that the tenant does. */
export function routeByKeywords(routing: Routing): Decision | undefined {
  const { query, agents, skills, lastAgent } = routing;
  const utterance = readUtterance(query);
  const best = pickAgent(utterance, routing);
  const [skill] = rank(query, skills);
  if (skill && !utterance.negated) {
    const covers = skill.matched.length >= Math.max(2, topicTerms(query).length / 2);
    const outranks = skill.score >= MIN_SCORE && (!best || (covers && skill.score >= best.score * 0.8));
    const meant = skill.intent >= 0.95 || (outranks && (!utterance.question || verbsOf(skill.item).length === 0));
    if (meant) return toSkill(skill.item.name);
  }

  const tasks = splitTasks(routing);
  if (tasks.length > 1) return toAgents(tasks, query);
  const seller = agentForGoods(utterance, routing);
  if (seller) return toAgents([[seller, query]], query);
  const taker = best ?? agents.find(({ name }) => name === lastAgent && followsUp(utterance));
  return taker ? toAgents([[taker.name, query]], query) : unplaced(routing, utterance);
}

/** It has no subject of its own, or points back to one. */
export function followsUp({ text, refers, question }: Utterance): boolean {
  const topicSize = topicTerms(text).length;
  return topicSize === 0 || (refers && (!question || topicSize < 3));
}

/** Such an agent is for those who seek. "My mug showed up cracked" is about a mug, and is no search for one. */
export function onlySearches(choice: RouteAgent | RouteChoice): boolean {
  if (!('tools' in choice) || choice.hasKnowledge) return false;
  return (
    choice.tools.some(takesSearch) && choice.tools.every((tool) => takesSearch(tool) || tool.handsOff || tool.pages)
  );
}

/** Documents and searches hold things that no description names. */
export function unplaced({ query, agents, lastAgent }: Routing, { question, text }: Utterance): Decision | undefined {
  const readers = question || text.endsWith('?') ? agents.filter(({ hasKnowledge }) => hasKnowledge) : [];
  const searcher = SEEKING.test(query) ? agents.find(({ tools }) => tools.some(takesSearch)) : undefined;
  const taker = readers.find(({ name }) => name === lastAgent) ?? readers[0] ?? searcher;
  return taker && toAgents([[taker.name, query]], query);
}

/** A clause that points back, or matches nothing, stays with the one before it. */
function splitTasks(routing: Routing): Task[] {
  const clauses = clausesOf(routing.query);
  if (clauses.length < 2) return [];
  const reader = routing.agents.find(({ hasKnowledge }) => hasKnowledge)?.name;
  const tasks = new Map<string, string>();
  let current: string | undefined;
  let waiting = '';
  for (const clause of clauses) {
    const utterance = readUtterance(clause);
    const asks = utterance.question && !utterance.refers && topicTerms(clause).length > 0;
    const pick = pickAgent(utterance, { ...routing, lastAgent: current ?? routing.lastAgent });
    current = agentForGoods(utterance, routing) ?? pick?.name ?? (asks ? reader : undefined) ?? current;
    waiting += /[.!?]$/.test(clause) ? `${clause} ` : `${clause}. `;
    if (!current) continue;
    tasks.set(current, (tasks.get(current) ?? '') + waiting);
    waiting = '';
  }
  return [...tasks].map(([name, task]) => [name, task.trim()]);
}

export function pickAgent(utterance: Utterance, { agents, lastAgent }: Routing): Pick | undefined {
  const { text, question, personal, refers } = utterance;
  const general = question && !personal;
  const hasReader = agents.some(({ hasKnowledge }) => hasKnowledge);
  const asksAbout = question && hasReader && !IDENTIFIER.test(text);
  const tools = rank(text, [...new Set(agents.flatMap((agent) => agent.tools))]);
  const topicSize = Math.max(topicTerms(text).length, 1);

  const subject = general && hasReader ? businessAskedAfter(utterance) : undefined;
  const knows = (agent: RouteAgent): boolean =>
    !subject || agent.hasKnowledge || rank(subject, [agent, ...agent.tools]).some(({ matched }) => matched.length > 0);

  const picks = rank(text, agents).map(({ item: agent, score: own, matched, intent }) => {
    const owned = new Set(agent.tools);
    const fitting = tools.filter((match) => owned.has(match.item) && (match.matched.length > 0 || match.intent >= 0.7));
    // A question is not answered by a tool that acts, so that tool says little about where it should go.
    const tool = fitting.find(({ item }) => !asksAbout || verbsOf(item).length === 0);
    const named = agent.tools.slice(0, 100).some((candidate) => mentionsPattern(candidate, text));
    const scores = [matched.length > 0 || intent >= 0.7 ? own : 0, tool?.score ?? 0];
    let score = Math.max(...scores) + 0.4 * Math.min(...scores) + (named ? 5 : 0);
    if (general && hasReader && !agent.hasKnowledge && Math.max(intent, tool?.intent ?? 0) < 0.85) {
      score *= tool ? Math.min(1, 0.25 + tool.matched.length / topicSize) : 0.3;
    }
    // One synonym, with no tool to answer by, does not take a question from the documents.
    const isSlight = matched.length === 1 && topicSize > 1 && intent < 0.7 && !hasTerm(agent, matched[0] ?? '');
    if (asksAbout && isSlight && !tool && !named && !agent.hasKnowledge) score = 0;
    if (onlySearches(agent) && intent < 0.85 && !seeks(utterance)) score = 0;
    if (!knows(agent)) score = 0;
    if (agent.hasKnowledge && !tool && !question) score *= 0.75;
    if (score > 0 && agent.name === lastAgent) score += refers ? 3 : 0.5;
    if (general && agent.hasKnowledge && score > 0) score += 1;
    return { name: agent.name, score };
  });
  const [best] = picks.sort((a, b) => b.score - a.score);
  return best && best.score >= MIN_SCORE * 0.7 ? best : undefined;
}
