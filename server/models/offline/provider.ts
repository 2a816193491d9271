import type { JsonObject } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';
import { matcherOf } from '../meaning/matcher.js';
import type {
  AgentOutput,
  ModelProvider,
  ModelRequest,
  ModelTool,
  NumberedPassage,
  Purpose,
  Senses,
} from '../model.js';
import { agentRound, callOf, type Move } from './agent.js';
import { fillArguments, type Situation } from './arguments.js';
import { withWayOut } from './choices.js';
import { chooseTool, chooseTools } from './choose.js';
import { bestQuote } from './quote.js';
import { route } from './route.js';
import { WAIT_MS } from './route-by-meaning.js';
import { adviceOn, NOTHING_FOUND, outcomeSentences } from './sentences.js';
import { clausesOf, readUtterance } from './utterance.js';
import { verbsOf } from './verbs.js';

type Of<Kind> = Extract<Purpose, { kind: Kind }>;

/** Bounds the work that one message can cause. */
const MAX_QUERY_CHARS = 2000;
const MAX_SUMMARY_CHARS = 1200;
const SHORTLIST_TOOLS = ['find_tools', 'call_tool'];

/**
 * `offline/keywords`: answers every purpose from its data, with no language model. As a fallback it only reads,
 * since a customer who was talking to a real model does not expect to be understood by keywords.
 */
export function offlineProvider({ asFallback, senses = {} }: { asFallback: boolean; senses?: Senses }): ModelProvider {
  return {
    async generate(model, request, _settings, stream) {
      await senses.sense?.readySoon();
      const move = await respond(request, asFallback, senses);
      const calls = Array.isArray(move) ? move : [];
      const said = typeof move === 'string' ? { text: move } : Array.isArray(move) ? { text: '' } : move;
      const { text } = said;
      if (text) stream.onText?.(text);
      const stop = calls.length > 0 ? 'tools' : 'end';
      const advice = adviceOn(text);
      return {
        model,
        ...said,
        ...(advice && { advice }),
        calls,
        stop,
        raw: { model, content: null },
        usage: { input: 0, output: 0 },
      };
    },
  };
}

async function respond(request: ModelRequest, asFallback: boolean, senses: Senses): Promise<Move> {
  const { purpose, messages, tools: offered = [], schema } = request;
  const tools = offered.filter(({ name }) => !SHORTLIST_TOOLS.includes(name));
  const said = 'query' in purpose ? purpose.query : messages.findLast((message) => message.role === 'user')?.text;
  const query = shorten(said ?? '', MAX_QUERY_CHARS)
    .replace(/([^.!?:,;\s]) *\n/g, '$1. ')
    .replace(/\s+/g, ' ')
    .trim();
  const situation: Situation = {
    now: new Date(),
    timeZone: 'timeZone' in purpose ? purpose.timeZone : undefined,
    page: 'page' in purpose ? purpose.page : undefined,
    pastCalls: [],
    verdicts: await verdictsOn(query, purpose.kind === 'decompose' ? purpose.tools : tools, senses),
  };
  switch (purpose.kind) {
    case 'route': {
      const { choices: readings, ...decision } = await route(
        { ...purpose, query, skills: asFallback ? [] : purpose.skills },
        senses,
      );
      const choices = withWayOut({ text: decision.reply, choices: readings }, purpose.agents, query);
      return { text: JSON.stringify(decision), ...(choices && { choices }) };
    }
    case 'agent': {
      const round = { ...situation, ...purpose, passages: quotable(purpose), query, messages, tools, asFallback };
      const move = agentRound(round);
      if (Array.isArray(move) || asFallback) return move;
      const reply = typeof move === 'string' ? { text: move } : move;
      const choices = withWayOut(reply, tools, query);
      return choices ? { ...reply, choices } : move;
    }
    case 'brief':
      return purpose.task;
    case 'synthesis':
      return joined(purpose.outputs);
    case 'summarise':
      return summarise({ ...purpose, passages: quotable(purpose), query }, asFallback);
    case 'history':
      if (asFallback) throw new Error('it would only spoil a summary that another model wrote');
      return runningSummary(purpose);
    case 'plan': {
      const usable = tools.filter(({ risk }) => !asFallback || risk === 'read');
      return plan(query, usable, { ...situation, pastCalls: purpose.results, chained: true }, tools.length === 1);
    }
    case 'decompose':
      return JSON.stringify(decompose({ ...purpose, query }, situation));
    case 'custom': {
      if (!schema) return agentRound({ ...situation, query, messages, tools, asFallback });
      const form: ModelTool = { name: '', title: '', description: '', input_schema: schema, risk: 'read' };
      return JSON.stringify(fillArguments(form, query, situation).arguments);
    }
  }
}

async function verdictsOn(query: string, tools: ModelTool[], { sense }: Senses): Promise<Situation['verdicts']> {
  if (!sense || tools.length === 0) return undefined;
  const matcher = matcherOf(tools);
  const texts = [...new Set([query, ...clausesOf(query)])];
  const read = await Promise.all(
    texts.map(async (text) => ({ text, sample: await matcher.sampleOf(text, sense, WAIT_MS) })),
  );
  return new Map(read.filter(({ sample }) => sample.vector).map(({ text, sample }) => [text, matcher.judge(sample)]));
}

/** A tool's result is for a language model to put into words. Quoted, it would show every field. */
function quotable({ passages }: Of<'agent' | 'summarise'>): NumberedPassage[] | undefined {
  const documents = passages?.filter(({ isResult }) => !isResult);
  return documents?.length === 0 && passages?.length ? undefined : documents;
}

/** A step that names its one tool has already chosen it; only the arguments are left to find. */
function plan(query: string, tools: ModelTool[], situation: Situation, chosen: boolean): Move {
  if (chosen) return tools.map((tool) => callOf(tool, fillArguments(tool, query, situation).arguments));
  return chooseTools(query, tools, situation).map((choice) => callOf(choice.tool, choice.arguments));
}

function decompose({ query, tools, maxCount }: Of<'decompose'>, situation: Situation): JsonObject {
  const clauses = clausesOf(query).map(readUtterance);
  if (clauses.length > maxCount || clauses.some(({ refers }) => refers) || /\bthen\b/i.test(query))
    return { tasks: [] };
  const tasks = clauses.flatMap((clause) => {
    const choice = chooseTool(clause, tools, situation);
    return choice ? { instruction: clause.text, tools: [choice.tool.name] } : [];
  });
  return { tasks: tasks.length > 1 && tasks.length === clauses.length ? tasks : [] };
}

function summarise({ query, calls, passages }: Of<'summarise'>, asFallback: boolean): string {
  if (calls.length === 0) return bestQuote(query, passages ?? [])?.text ?? NOTHING_FOUND;
  const changed = calls.some(({ tool }) => verbsOf({ name: tool }).length > 0);
  // Once a skill has set out to change something, its look-ups on the way are not worth a sentence.
  const finished = calls
    .map((call) => ({ ...call, read: verbsOf({ name: call.tool }).length === 0 }))
    .filter(({ read, outcome }) => !(changed && read && outcome === 'done'));
  return outcomeSentences(finished, asFallback);
}

function joined(outputs: AgentOutput[]): string {
  const texts = outputs.flatMap(({ text, failed }) => (failed || !text.trim() ? [] : text.trim()));
  const apology = outputs.some(({ failed }) => failed) ? ['I couldn’t finish part of that. Please try it again.'] : [];
  return [...new Set([...texts, ...apology])].join('\n\n') || NOTHING_FOUND;
}

/** What the customer and staff said, a line each; the oldest lines make way. */
function runningSummary({ summary, turns }: Of<'history'>): string {
  const said = turns
    .filter(({ role }) => role === 'user')
    .map(({ text, staff }) => {
      const speaker = staff ? `${staff}, on the staff,` : 'The customer';
      return `${speaker} said: ${shorten(text.replace(/\s+/g, ' ').trim(), 100)}`;
    });
  const lines = [...summary.split('\n'), ...said];
  const kept = [...new Set(lines.filter(Boolean))];
  while (kept.length > 1 && kept.join('\n').length > MAX_SUMMARY_CHARS) kept.shift();
  return kept.join('\n');
}
