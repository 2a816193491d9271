import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../../../shared/json.js';
import type { Choice, ModelCall, ModelMessage, ModelTool, NumberedPassage } from '../model.js';
import { readJson } from '../wire/json.js';
import { fillArguments, type Situation, takesSearch } from './arguments.js';
import { chosenIn, titleOf, whichOf } from './choices.js';
import { chooseTool, chooseTools, isByOneWord, searchFor, toolsInDoubt } from './choose.js';
import { reportsFailure } from './findings.js';
import { leftOut } from './left-out.js';
import { asksPastGoods, asksPriceOfShown, searchesGoods } from './prices.js';
import { bestQuote, leavesOpen, quoteByWords } from './quote.js';
import {
  type Finished,
  LEFT_ALONE,
  NO_CHANGES_NOW,
  NOT_UNDERSTOOD,
  NOTHING_FOUND,
  OFFER,
  outcomeSentences,
  smallTalkReply,
  WHICH_GOODS,
  withAbilities,
} from './sentences.js';
import { tripIn, whichPage } from './trip.js';
import { mayNotBePossible, onlyLooks, withSameVerb } from './unmet-change.js';
import { clausesOf, readUtterance, seeks, smallTalkOf, type Utterance } from './utterance.js';
import { ACTING, wordsOf } from './vocabulary.js';

export interface Round extends Situation {
  query: string;
  messages: ModelMessage[];
  tools: ModelTool[];
  passages?: NumberedPassage[];
  asFallback: boolean;
}

/** Words for the customer, a question with buttons, or calls to make. */
export type Move = string | { text: string; choices?: Choice[] } | ModelCall[];

const ASKS_LEAVE = /^(?:(?:can|could|may) (?:i|we)|is there)\b.* (?:talk|speak|chat)\b/i;

export function agentRound(given: Round): Move {
  const finished = finishedCalls(given);
  // Opening a page is asked for in words of its own, so "open an account" must not find that tool.
  const opener = given.tools.find(({ pages }) => pages);
  const round = opener ? { ...given, tools: given.tools.filter((tool) => tool !== opener) } : given;
  const leg = opener && !round.asFallback ? nextLeg(round, opener, finished) : undefined;
  if (leg) return leg;
  if (finished.length === 0) return answerOffer(round) ?? firstMove(round);
  const sentences = outcomeSentences(finished, round.asFallback);
  const sent = JSON.stringify(runOf(round).map((message) => (message.role === 'assistant' ? message.calls : [])));
  const isMet = (clause: Utterance): boolean =>
    sent.includes(clause.text.replace(/[.!?]$/, '')) ||
    chooseTools(clause.text, round.tools, round).length > 0 ||
    Boolean(opener && tripIn(clause.text, opener)) ||
    (clause.question && quoteByWords(clause.text, round.passages ?? []) !== undefined);
  // The page that is open now may lack the tool that served an earlier request.
  const unmet = finished.some(({ read }) => read === undefined) ? '' : leftOut(round.query, isMet);
  return [sentences, ...sideAnswers(round), unmet].filter(Boolean).join('\n\n');
}

/** What is asked for before a page is opened comes first, and has to work. What is asked for after it uses the new page's tools. */
function nextLeg(round: Round, opener: ModelTool, finished: Finished[]): Move | undefined {
  const trip = tripIn(round.query, opener);
  if (!trip || finished.some(({ outcome, result }) => outcome !== 'done' || reportsFailure(result))) return undefined;
  // "Take me to a person" is another tool's.
  if (!trip.url && chooseTool(readUtterance(trip.going), round.tools, round)?.tool.handsOff) return undefined;
  const withOutcomes = (move: Move): Move => {
    if (Array.isArray(move) || finished.length === 0) return move;
    const { text, choices } = typeof move === 'string' ? { text: move, choices: undefined } : move;
    return { text: `${outcomeSentences(finished, false)}\n\n${text}`, choices };
  };
  if (finished.some(({ opens }) => opens)) {
    const isNext = finished.at(-1)?.opens && trip.after && !smallTalkOf(trip.after);
    return isNext ? withOutcomes(firstMove({ ...round, query: trip.after, page: undefined })) : undefined;
  }
  if (trip.before && finished.length === 0) return firstMove({ ...round, query: trip.before });
  return trip.url ? [callOf(opener, { url: trip.url })] : withOutcomes(whichPage(opener));
}

export function callOf(tool: ModelTool, input: JsonObject): ModelCall {
  return { id: randomUUID(), name: tool.name, arguments: input, askUser: true };
}

function firstMove(round: Round): Move {
  const { query, tools, passages, asFallback } = round;
  const usable = tools.filter(({ risk }) => !asFallback || risk === 'read');
  const abilities = [...usable.map(titleOf), ...(passages ? ['Answer your questions'] : [])];
  const smallTalk = smallTalkOf(query);
  if (smallTalk) return smallTalkReply(smallTalk, abilities);
  const pressed = chosenIn(query, usable);
  if (pressed) return [callOf(pressed.item, fillArguments(pressed.item, pressed.message, round).arguments)];

  const utterance = readUtterance(query);
  if (utterance.negated && !utterance.question && clausesOf(query).length === 1) return LEFT_ALONE;
  const choices = chooseTools(query, tools, round);
  const allowed = choices.filter(({ tool }) => usable.includes(tool));
  if (choices.length > allowed.length) return NO_CHANGES_NOW;

  if (choices.length === 0 && asksPriceOfShown(query) && usable.some(searchesGoods)) return WHICH_GOODS;

  const quote = bestQuote(query, passages ?? []);
  const [first] = allowed;
  const wish = utterance.question && !asFallback ? wishedFor(query, round) : undefined;
  // "Can I talk to a person?" is a request, and granting it changes nothing of the customer's.
  if (wish?.tool.handsOff && ASKS_LEAVE.test(query) && !first) return [callOf(wish.tool, wish.arguments)];
  const offer = wish && `I can help with that here: “${titleOf(wish.tool)}”. ${OFFER}`;
  const doubts =
    allowed.length > 1 || asksPriceOfShown(query)
      ? []
      : toolsInDoubt(utterance, first, round).filter((tool) => usable.includes(tool));
  if (first && allowed.length === 1 && onlyLooks(first, utterance))
    return mayNotBePossible([...withSameVerb(utterance, usable), first.tool], query);
  if (first && doubts.length > 1) return whichOf(doubts, query);
  if (first) {
    const lead = (utterance.personal ? 0.35 : 0) - (first.missing > 0 && !utterance.personal ? 0.35 : 0);
    const outdone = first.coverage < 1 || first.missing > 0;
    const quoteWins = quote && outdone && first.tool.risk === 'read' && quote.coverage > first.coverage + lead;
    const howTo = wish && /^(?:how (?:do|can)|can|could|may) (?:i|we)\b/i.test(query);
    const calls = allowed.map((choice) => callOf(choice.tool, choice.arguments));
    if (allowed.length > 1) return calls;
    if (!quoteWins && !howTo) return isByOneWord(utterance, first, round) ? whichOf([first.tool], query) : calls;
  }
  if (quote) return quote.text;
  if (offer) return offer;
  const sameVerb = withSameVerb(utterance, usable);
  if (sameVerb.length > 0) return mayNotBePossible(sameVerb, query);
  if (doubts.some((tool) => !takesSearch(tool))) return whichOf(doubts, query);
  const search = ACTING.has(wordsOf(query)[0] ?? '') ? undefined : searchFor(query, usable, round);
  if (search && seeks(utterance) && !utterance.personal) return [callOf(search.tool, search.arguments)];
  const signIn = usable.find(({ revealsTools }) => revealsTools);
  if (signIn && !round.messages.some(({ role }) => role === 'tool')) return [callOf(signIn, {})];
  return passages && (utterance.question || usable.length === 0)
    ? NOTHING_FOUND
    : withAbilities(NOT_UNDERSTOOD, abilities);
}

/** The change that a question would have asked for, had it been a request. */
function wishedFor(question: string, round: Round): ReturnType<typeof chooseTool> {
  const changes = round.tools.filter(({ risk }) => risk !== 'read');
  return chooseTool({ ...readUtterance(question), question: false }, changes, round);
}

/** "Yes" takes up an offer, or brings back the card that it dismissed. It never confirms anything itself. */
function answerOffer(round: Round): Move | undefined {
  const { query, messages, tools, pastCalls, asFallback } = round;
  if (asFallback || smallTalkOf(query) !== 'yes') return undefined;
  const at = messages.findLastIndex(({ role }) => role === 'assistant');
  const [question, answer] = [messages[at - 1], messages[at]];
  const offered = answer?.role === 'assistant' && answer.text.includes(OFFER) && question?.role === 'user';
  const wish = offered ? wishedFor(question.text, round) : undefined;
  if (wish) return [callOf(wish.tool, wish.arguments)];
  const last = pastCalls.at(-1);
  const tool = tools.find(({ name }) => name === last?.tool);
  return tool && last?.outcome === 'dismissed' ? [callOf(tool, last.arguments)] : undefined;
}

/** Quotations for the questions in a message of several parts that no tool took. */
function sideAnswers(round: Round): string[] {
  const clauses = clausesOf(round.query).map(readUtterance);
  if (clauses.length < 2) return [];
  return clauses
    .filter((clause) => clause.question && !chooseTool(clause, round.tools, round))
    .flatMap(({ text }) => quoteByWords(text, round.passages ?? [])?.text ?? []);
}

/** All since the customer's last message. */
function runOf({ messages }: Round): ModelMessage[] {
  return messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
}

function finishedCalls(round: Round): Finished[] {
  const { tools } = round;
  const run = runOf(round);
  const calls = run.flatMap((message) => (message.role === 'assistant' ? (message.calls ?? []) : []));
  const results = run.flatMap((message) => (message.role === 'tool' ? message.results : []));
  return results.map(({ callId, outcome, reason, explained, content }) => {
    const call = calls.find(({ id }) => id === callId);
    const tool = tools.find(({ name }) => name === call?.name);
    return {
      outcome,
      reason,
      explained,
      result: readJson(content) ?? content,
      read: tool && tool.risk === 'read',
      undrawn: tool?.undrawn,
      opens: tool?.pages !== undefined,
      handsOff: tool?.handsOff,
      loose: tool && call && isLoose(tool, call, round.query, content),
    };
  });
}

function isLoose(tool: ModelTool, call: ModelCall, query: string, result: string): boolean {
  if (searchesGoods(tool) && asksPastGoods(query)) return true;
  // The description says what kind of thing each result is.
  return (
    takesSearch(tool) && leavesOpen(query, `${tool.description} ${result}`, Object.values(call.arguments).join(' '))
  );
}
