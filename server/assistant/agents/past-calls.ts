import { shorten } from '../../../shared/words.js';
import { callLine, isAction } from '../../conversations/call-lines.js';
import type { AgentCall } from '../../conversations/conversation.js';
import type { PastCall } from '../../models/model.js';
import { tagged } from '../../platform/text/tags.js';
import { resultText } from '../gateway/result-text.js';
import type { Member } from './team.js';
import type { TurnFacts } from './turn-facts.js';

/** Characters of results: in all, and for one call. */
const OWN = { all: 24_000, each: 6000 };
const OTHERS = { all: 4000, each: 1500 };

/** The most recent calls that fit their own budget. */
export function recentCalls(calls: PastCall[]): PastCall[] {
  const kept: PastCall[] = [];
  let chars = 0;
  for (const { tool, arguments: args, secrets, outcome, result, reason } of calls.toReversed()) {
    const call = { tool, arguments: args, ...(secrets && { secrets }), outcome, result, ...(reason && { reason }) };
    chars += JSON.stringify(call).length;
    if (chars > OWN.all && kept.length > 0) break;
    kept.unshift(call);
  }
  return kept;
}

/**
 * What every agent has done in the conversation so far. Every model is told each action and how it stands. Results,
 * and with them reads, go only to a `reader` that may see them, the latest first.
 */
export function recordNotes({ history, ledger }: TurnFacts, reader?: Member): string[] {
  const room = new Map([OWN, OTHERS].map((budget) => [budget, budget.all]));
  const entryOf = (call: AgentCall): string[] => {
    const budget = call.agent === reader?.name ? OWN : OTHERS;
    const left = reader?.seesResultsOf.has(call.agent) ? (room.get(budget) ?? 0) : 0;
    if (left <= 0) return isAction(call) ? [callLine(call)] : [];
    const answer = call.outcome === 'done' ? resultText(call) : call.reason;
    const entry = callLine(call) + (answer ? `\n=> ${shorten(answer, budget.each)}` : '');
    room.set(budget, left - entry.length);
    return [entry];
  };
  const entriesOf = (calls: AgentCall[]): string[] => calls.toReversed().flatMap(entryOf).reverse();
  const waitingOf = (calls: AgentCall[]): string[] => calls.map((call) => callLine(call, 'waiting'));

  // A call of this turn is `dismissed` until it ends.
  const open = ledger.calls.filter(({ outcome }) => outcome === 'dismissed');
  const now = [...entriesOf(ledger.calls.filter((call) => !open.includes(call))), ...waitingOf(open.filter(isAction))];
  const earlier = [
    ...(history.olderActions ?? []).map((call) => callLine(call)),
    ...entriesOf(history.calls),
    ...waitingOf(history.waiting ?? []),
  ];
  return Object.entries({ calls_in_earlier_turns: earlier, calls_so_far_for_this_message: now }).flatMap(
    ([tag, entries]) => (entries.length > 0 ? tagged(tag, entries.join('\n'), reader && `you="${reader.name}"`) : []),
  );
}
