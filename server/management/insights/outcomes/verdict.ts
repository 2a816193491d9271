import { cardsOf, type Message, type TurnErrorCode, textOf } from '../../../../shared/messages.js';
import type { TurnRecord } from '../../../conversations/conversation.js';
import { routeIn } from '../../../conversations/timeline.js';
import { OFFLINE_MODEL } from '../../../models/model.js';
import { gaveNoAnswer, NO_CHANGES_NOW } from '../../../models/offline/sentences.js';
import { terms } from '../../../platform/text/terms.js';
import { HAND_OFF_TOOL } from '../../../tools/local/local-tools.js';
import { admitsIgnorance, isQuestion, remarkIn, statementsIn, substanceOf } from './wording.js';

/**
 * What one turn came to. `asked`: the next move was the customer's, or they took the request back. `unknown`: the
 * assistant had no answer. `failed`: something broke, which no article would mend.
 */
export type Verdict =
  'pleasantry' | 'thanks' | 'complaint' | 'answered' | 'asked' | 'unknown' | 'failed' | 'person' | 'working';

export interface Setting {
  /** The verdict on the turn before. */
  previous: Verdict | undefined;
  /** What a reply may rest on without citing it: its agent's prompt, and the answer before. */
  grounds: string;
}

/** Errors that leave a request where it was, whatever else the reply says. */
const FAILURES: TurnErrorCode[] = ['tool_failed', 'outcome_unknown'];
const MIN_GROUNDED = 0.5;

/** What the turn recorded comes first: its calls, cards, errors, route and sources. Words decide only what is left. */
export function verdictOn(turn: TurnRecord, reply: Message, setting: Setting): Verdict {
  return byDeeds(turn, reply) ?? byRemark(turn, reply, setting) ?? byAnswer(turn, reply, setting);
}

export function isAction({ outcome, risk, tool }: TurnRecord['calls'][number], { steps }: TurnRecord): boolean {
  if (outcome !== 'done' || tool === HAND_OFF_TOOL) return false;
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

function byRemark(turn: TurnRecord, reply: Message, { previous }: Setting): Verdict | undefined {
  const mode = modeOf(turn);
  const remark = remarkIn(turn.input.text);
  if (remark === 'complaint') return hasSources(reply) || turn.calls.length > 0 ? undefined : remark;
  if (turn.agents.length === 0 && mode === 'thanks') return 'thanks';
  if (turn.agents.length === 0 && mode === 'small_talk') return 'pleasantry';
  // "Yes, please" may be what the assistant was waiting for.
  if (turn.calls.length > 0 || (previous === 'asked' && hasSources(reply))) return undefined;
  return remark;
}

function byAnswer(turn: TurnRecord, reply: Message, { grounds }: Setting): Verdict {
  const text = textOf(reply);
  const hasResult = reply.parts.some(({ type }) => type === 'result');
  if (reply.status === 'stopped' || turn.ending) return 'asked';
  if (reply.status === 'failed' || text === NO_CHANGES_NOW || (!text.trim() && !hasResult)) return 'failed';
  const said = turn.steps.flatMap((step) => (step.kind === 'model' && step.value ? [step.value] : []));
  if (said.some(({ choices }) => choices)) return 'asked';
  const isKeyless = said.at(-1)?.model === OFFLINE_MODEL;
  if (isKeyless ? gaveNoAnswer(text) : !hasResult && admitsIgnorance(text)) return 'unknown';
  if (hasSources(reply) || hasResult) return 'answered';
  const wasCalled = turn.calls.some(({ outcome }) => outcome === 'done' || outcome === 'refused');
  if (isKeyless) return wasCalled ? 'answered' : 'asked';

  const statements = statementsIn(text);
  if (isGrounded(statements, turn.input.text, grounds)) return 'answered';
  const isDirect = turn.agents.length === 0;
  // A tenant's own routing prompt, like that of format 1, has one mode for greetings and for what no agent covers.
  if (isDirect && substanceOf(turn.input.text) <= 2 && !isQuestion(turn.input.text)) return 'pleasantry';
  if (statements.length < text.length / 2 && !wasCalled) return 'asked';
  // An agent is told to cite what it uses, so a search that led to no source led to no answer.
  const hasSearched = turn.steps.some(({ label }) => label === 'Knowledge');
  return !wasCalled && (isDirect || hasSearched) ? 'unknown' : 'answered';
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
