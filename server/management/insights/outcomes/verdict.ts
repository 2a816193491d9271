import { cardsOf, type Message, type TurnErrorCode, textOf } from '../../../../shared/messages.js';
import type { TurnRecord } from '../../../conversations/conversation.js';
import { routeIn } from '../../../conversations/timeline.js';
import { OFFLINE_MODEL } from '../../../models/model.js';
import { reportsFailure } from '../../../models/offline/findings.js';
import { shortfallOf } from '../../../models/offline/sentences.js';
import { terms } from '../../../platform/text/terms.js';
import { HAND_OFF_TOOL } from '../../../tools/local/local-tools.js';
import {
  admitsIgnorance,
  closingIn,
  inquires,
  isQuestion,
  mentionsIgnorance,
  remarkIn,
  statementsIn,
  substanceOf,
} from './wording.js';

/**
 * What one turn came to. `asked`: the next move was the customer's, or they took the request back. `unknown`: the
 * assistant had no answer. `doubtful`: it quoted the closest passage, which is right about half the time. `failed`: something broke, which no article would mend.
 */
export type Verdict =
  | 'pleasantry'
  | 'thanks'
  | 'complaint'
  | 'answered'
  | 'doubtful'
  | 'asked'
  | 'unknown'
  | 'failed'
  | 'person'
  | 'working';

export interface Setting {
  /** The verdict on the turn before. */
  previous: Verdict | undefined;
  /** An earlier message was a request. */
  hasAsked: boolean;
  /** What a reply may rest on without citing it: its agent's prompt, and the latest answers and results. */
  grounds: string;
}

/** Errors that leave a request where it was, whatever else the reply says. */
const FAILURES: TurnErrorCode[] = ['tool_failed', 'outcome_unknown', 'limit_reached'];
const MIN_GROUNDED = 0.5;
/** It takes fewer to say "I don't know", in any language. */
const LONG_ANSWER_CHARS = 300;

/** What the turn recorded comes first: its calls, cards, errors, route and sources. Words decide only what is left. */
export function verdictOn(turn: TurnRecord, reply: Message, setting: Setting): Verdict {
  return byDeeds(turn, reply) ?? byRemark(turn, reply, setting) ?? byAnswer(turn, reply, setting);
}

export function isAction({ outcome, risk, tool, result }: TurnRecord['calls'][number], { steps }: TurnRecord): boolean {
  if (outcome !== 'done' || tool === HAND_OFF_TOOL || reportsFailure(result)) return false;
  // Format 1 kept no risk with a call.
  return risk ? risk !== 'read' : steps.some((step) => step.kind === 'effect' && step.call.tool === tool);
}

function byDeeds(turn: TurnRecord, reply: Message): Verdict | undefined {
  const cards = cardsOf(reply);
  const errors = reply.parts.flatMap((part) => (part.type === 'error' ? [part.code] : []));
  if (turn.calls.some(({ tool, outcome }) => tool === HAND_OFF_TOOL && outcome === 'done')) return 'person';
  if (turn.status === 'queued' || turn.status === 'running') return 'working';
  if (cards.some(({ status, kind }) => status === 'pending' && kind === 'approval')) return 'working';
  if (errors.some((code) => FAILURES.includes(code))) return 'failed';
  const card = cards.at(-1);
  if (card?.kind === 'approval' && card.status === 'expired') return 'failed';
  if (card?.kind === 'approval' && card.status === 'declined' && !card.withdrawn) return 'answered';
  if (card && card.status !== 'accepted' && card.status !== 'declined') return 'asked';
  if (turn.calls.some((call) => isAction(call, turn)) || errors.includes('not_allowed')) return 'answered';
  if (card?.status === 'declined' || errors.includes('sign_in_required')) return 'asked';
  return undefined;
}

function byRemark(turn: TurnRecord, reply: Message, { previous, hasAsked, grounds }: Setting): Verdict | undefined {
  const { text } = turn.input;
  const mode = modeOf(turn);
  const remark = remarkIn(text);
  // With no key, a complaint is searched for like any message, so what that quotes is no second try.
  const isFounded = turn.calls.length > 0 || (hasSources(reply) && !isKeyless(turn));
  if (remark === 'complaint') return hasAsked && !isFounded ? remark : undefined;
  if (turn.agents.length === 0 && mode === 'thanks') return 'thanks';
  if (turn.agents.length === 0 && mode === 'small_talk') return 'pleasantry';
  if (turn.calls.length > 0) return undefined;
  // "Yes, please" may be what the assistant was waiting for.
  if (previous === 'asked' && (hasSources(reply) || isGrounded(textOf(reply), text, grounds))) return undefined;
  return remark ?? (hasAsked && !isFounded ? closingIn(text, textOf(reply)) : undefined);
}

function byAnswer(turn: TurnRecord, reply: Message, setting: Setting): Verdict {
  const text = textOf(reply);
  const hasResult = reply.parts.some(({ type }) => type === 'result');
  if (reply.status === 'stopped' || turn.ending) return 'asked';
  if (reply.status === 'failed' || (!text.trim() && !hasResult)) return 'failed';
  const shortfall = isKeyless(turn) && shortfallOf(text);
  if (shortfall) return shortfall;
  if (turn.steps.some((step) => step.kind === 'model' && step.value?.choices)) return 'asked';
  const wasCalled = turn.calls.some(({ outcome }) => outcome === 'done' || outcome === 'refused');
  if (isKeyless(turn)) return hasSources(reply) || hasResult || wasCalled ? 'answered' : 'asked';
  if (!hasResult && admitsIgnorance(text)) return 'unknown';
  if (hasSources(reply) || hasResult) return 'answered';
  if (inquires(text)) return 'asked';
  return wasCalled ? 'answered' : byWordsAlone(turn, text, setting);
}

/** For a model's reply that cites nothing and called nothing. */
function byWordsAlone({ input, agents, steps }: TurnRecord, text: string, { grounds }: Setting): Verdict {
  const statements = statementsIn(text);
  if (isGrounded(statements, input.text, grounds)) return 'answered';
  if (mentionsIgnorance(text)) return 'unknown';
  const isDirect = agents.length === 0;
  // A tenant's own routing prompt, like that of format 1, has one mode for greetings and for what no agent covers.
  if (isDirect && substanceOf(input.text) <= 2 && !isQuestion(input.text)) return 'pleasantry';
  if (statements.length < text.length / 2) return 'asked';
  if (isDirect) return 'unknown';
  const searches = steps.flatMap((step) =>
    step.label === 'Knowledge' && step.kind === 'read' && !step.call ? [step.value ?? []] : [],
  );
  const wasFound = searches.flat().some(({ confidence }) => confidence === 'sure');
  // An agent is told to cite what it uses, but a model may forget to.
  return searches.length === 0 || wasFound || statements.length >= LONG_ANSWER_CHARS ? 'answered' : 'unknown';
}

function isKeyless({ steps }: TurnRecord): boolean {
  const said = steps.flatMap((step) => (step.kind === 'model' && step.value ? [step.value] : []));
  return said.at(-1)?.model === OFFLINE_MODEL;
}

function hasSources({ parts }: Message): boolean {
  return parts.some(({ type }) => type === 'sources');
}

function modeOf({ steps }: TurnRecord): string | undefined {
  const routing = steps.find((step) => step.kind === 'model' && step.label === 'route');
  return routing?.kind === 'model' ? routeIn(routing.value?.text ?? '')?.mode.toLowerCase() : undefined;
}

/** Whether most of what a reply adds to its question stands in `grounds`. Short words are in any text. */
function isGrounded(reply: string, question: string, grounds: string): boolean {
  const asked = new Set(terms(question));
  const added = [...new Set(terms(reply))].filter((term) => !asked.has(term) && !/^[a-z]{1,3}$/.test(term));
  const held = new Set(terms(grounds));
  return added.filter((term) => held.has(term)).length > added.length * MIN_GROUNDED;
}
