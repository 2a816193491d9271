import { type ConversationOutcome, NO_AGENT } from '../../../../shared/admin/insights.js';
import { hasWork } from '../../../conversations/conversation.js';
import { type Digest, dayOf } from '../../../conversations/digest.js';
import { asksForHelp, type Exchange, receptionOf, type Story } from './story.js';

/** Nothing, for a conversation in which nobody has asked for anything. */
export function digestOf(story: Story): Digest | undefined {
  const { exchanges, conversation } = story;
  const outcome = outcomeOf(story);
  if (!outcome) return undefined;
  const lastAt = exchanges.reduce((at, one) => Math.max(at, one.lastAt), Date.parse(conversation.updatedAt));
  const question = story.lines.findLast((line) =>
    line.kind === 'exchange' ? asksForHelp(line) : line.kind === 'customer',
  );
  const sum = (of: (exchange: Exchange) => number): number => exchanges.reduce((total, one) => total + of(one), 0);
  return {
    day: dayOf(question?.at ?? lastAt),
    outcome,
    unlessBack: outcome === 'assumed' || outcome === 'abandoned' ? lastAt : 0,
    agent: exchanges.findLast((one) => one.agent && asksForHelp(one))?.agent ?? NO_AGENT,
    firstReplyMs: Math.round(exchanges.find(({ firstTextMs }) => firstTextMs !== undefined)?.firstTextMs ?? -1),
    actions: sum(({ actions }) => actions),
    refusals: sum(({ refusals }) => refusals),
    input: sum(({ usage }) => usage.input),
    output: sum(({ usage }) => usage.output),
    toolCalls: sum(({ toolCalls }) => toolCalls),
    toolFailures: sum(({ toolFailures }) => toolFailures),
    up: sum(({ feedback }) => Number(feedback?.rating === 'up')),
    down: sum(({ feedback }) => Number(feedback?.rating === 'down')),
  };
}

/** The last request for help decides, with what the customer made of its answer. So coming back for more undoes a resolution. */
function outcomeOf({ exchanges, conversation, wentToPerson }: Story): ConversationOutcome | undefined {
  if (wentToPerson) return 'handed_off';
  const index = exchanges.findLastIndex(asksForHelp);
  const last = exchanges[index];
  if (!last) return undefined;
  if (hasWork(conversation) || exchanges.some(({ verdict }) => verdict === 'working')) return 'open';
  const reception = receptionOf(exchanges, index);
  if (reception) return reception === 'helped' ? 'confirmed' : 'unanswered';
  if (last.verdict === 'answered') return 'assumed';
  return last.verdict === 'asked' ? 'abandoned' : 'unanswered';
}
