import { type Feedback, type Message, textOf } from '../../../../shared/messages.js';
import type { Usage } from '../../../../shared/usage.js';
import type { Conversation, TurnRecord } from '../../../conversations/conversation.js';
import { isRuling } from '../../../conversations/journal/step-record.js';
import { turnStats } from '../../../conversations/turn-stats.js';
import { isDenial } from '../../../tenants/rules/judge.js';
import { isAction, type Verdict, verdictOn } from './verdict.js';

/** Enough of a message to tell what it asks. */
const MAX_CHARS = 1000;
/** How much of the latest answers and results a reply is compared with. */
const KNOWN_CHARS = 6000;

interface Said {
  id: string;
  text: string;
  /** Epoch milliseconds. */
  at: number;
}

/** A customer's message, with what its turn came to. */
export interface Exchange extends Said {
  kind: 'exchange';
  verdict: Verdict;
  /** It was sent by a button under the reply before, and so is not in the customer's own words. */
  isPressed: boolean;
  agent?: string;
  feedback?: Feedback;
  /** When the turn last moved, as at the answer to a card. */
  lastAt: number;
  actions: number;
  refusals: number;
  usage: Usage;
  toolCalls: number;
  toolFailures: number;
  firstTextMs?: number;
}

/** A message that has no turn: a customer's that waited for staff or filled a form, or one from staff. */
export interface Aside extends Said {
  kind: 'customer' | 'staff';
  author?: string;
}

export type Line = Exchange | Aside;

/** Takes a conversation's messages in order, and keeps of each only what outcomes and gaps need, since journals are large. */
export class Story {
  readonly conversation: Conversation;
  readonly lines: Line[] = [];
  readonly #promptOf: (agent: string) => string;
  #previous: Verdict | undefined;
  #hasAsked = false;
  #known = '';
  #buttons: string[] = [];

  constructor(conversation: Conversation, promptOf: (agent: string) => string) {
    this.conversation = conversation;
    this.#promptOf = promptOf;
  }

  get exchanges(): Exchange[] {
    return this.lines.filter((line) => line.kind === 'exchange');
  }

  get wentToPerson(): boolean {
    const { handoff, handoffs } = this.conversation;
    const shows = (line: Line): boolean =>
      line.kind === 'exchange' ? line.verdict === 'person' : line.kind === 'staff';
    return Boolean(handoff ?? handoffs) || this.lines.some(shows);
  }

  add(message: Message, turn: TurnRecord | undefined): void {
    const { id, role, author, createdAt } = message;
    if (turn) this.#addReply(message, turn);
    else if (role !== 'assistant') {
      const text = textOf(message).slice(0, role === 'user' ? MAX_CHARS : 4 * MAX_CHARS);
      this.lines.push({ kind: role === 'user' ? 'customer' : 'staff', id, text, at: Date.parse(createdAt), author });
    }
  }

  #addReply(reply: Message, turn: TurnRecord): void {
    const text = turn.input.text.slice(0, MAX_CHARS);
    // A reply that waited for a card may stand far from its message.
    const asked = this.lines.findLastIndex((line) => line.kind === 'customer' && line.text.trim() === text.trim());
    const [message] = asked < 0 ? [] : this.lines.splice(asked, 1);
    const grounds = [...turn.agents.map(this.#promptOf), this.#known].join('\n');
    const verdict = verdictOn(turn, reply, { previous: this.#previous, hasAsked: this.#hasAsked, grounds });
    const { usage, toolCalls, toolFailures, firstTextMs } = turnStats(turn, reply.status);
    const at = message?.at ?? Date.parse(turn.createdAt);
    const isRefusal = (step: TurnRecord['steps'][number]): boolean =>
      isRuling(step) && Boolean(step.value?.verdicts.some((ruled) => isDenial(ruled) && !ruled.unavailable));
    this.lines.push({
      kind: 'exchange',
      id: message?.id ?? turn.id,
      text,
      at,
      verdict,
      isPressed: turn.input.action !== undefined || (this.#previous === 'asked' && this.#buttons.includes(text)),
      agent: turn.agents.at(-1),
      feedback: reply.feedback,
      lastAt: Math.max(at, ...turn.steps.map(({ startedAt }) => startedAt)),
      actions: turn.calls.filter((call) => isAction(call, turn)).length,
      refusals: turn.steps.filter(isRefusal).length,
      usage,
      toolCalls,
      toolFailures,
      firstTextMs,
    });
    this.#previous = verdict;
    this.#hasAsked ||= asksForHelp({ verdict });
    if (verdict === 'answered') {
      const results = turn.calls.map(({ result }) => JSON.stringify(result));
      this.#known = [textOf(reply), ...results, this.#known].join('\n').slice(0, KNOWN_CHARS);
    }
    this.#buttons = reply.parts
      .flatMap((part) => (part.type === 'actions' ? part.actions : []))
      .flatMap((action) => ('message' in action ? [action.message.slice(0, MAX_CHARS)] : []));
  }
}

/** It is more than a remark on what went before. */
export function asksForHelp({ verdict }: Pick<Exchange, 'verdict'>): boolean {
  return verdict !== 'pleasantry' && verdict !== 'thanks' && verdict !== 'complaint';
}

/** What the customer made of the reply at `index`, before they asked for anything else. A rating says more than politeness does. */
export function receptionOf(exchanges: Exchange[], index: number): 'helped' | 'did_not_help' | undefined {
  const { verdict, feedback } = exchanges[index] ?? {};
  if (feedback?.rating === 'down') return 'did_not_help';
  if (feedback?.rating === 'up') return verdict === 'asked' || verdict === 'failed' ? undefined : 'helped';
  const next = exchanges.findIndex((exchange, at) => at > index && asksForHelp(exchange));
  const reaction = exchanges
    .slice(index + 1, next < 0 ? undefined : next)
    .flatMap((remark) => [remark.verdict, remark.feedback?.rating === 'down' && 'complaint'])
    .findLast((said) => said === 'thanks' || said === 'complaint');
  if (reaction === 'complaint') return 'did_not_help';
  return reaction && (verdict === 'answered' || verdict === 'doubtful') ? 'helped' : undefined;
}
