import { isDeepStrictEqual } from 'node:util';
import { cardsOf, type Message } from '../../shared/messages.js';
import { shorten } from '../../shared/words.js';
import { localTime } from '../platform/text/local-time.js';
import type { HistoryEntry } from './archive.js';
import { callLine, isAction } from './call-lines.js';
import type { AgentCall, History } from './conversation.js';

/** A message that an agent's rule blocked would otherwise reach that agent one turn later. */
export function withoutBlocked(entries: HistoryEntry[]): HistoryEntry[] {
  return entries.filter(({ message }, index) => {
    const answer = entries[index + 1]?.message.parts ?? [];
    return message.role !== 'user' || !answer.some((part) => part.type === 'error' && part.code === 'blocked');
  });
}

/** What was said, and by whom. Staff are not the assistant, so they take the other role. */
export function wordsIn(entries: HistoryEntry[], maxChars: number): History['messages'] {
  return entries.flatMap(({ message }): History['messages'] => {
    const text = shorten(wordsOf(message), maxChars);
    if (!text) return [];
    if (message.role === 'operator') return [{ role: 'user', text, staff: message.author ?? 'Staff' }];
    return [{ role: message.role, text }];
  });
}

/** A turn's calls, each with what became of its confirm card. */
export function callsIn({ message, calls }: HistoryEntry): AgentCall[] {
  const cards = cardsOf(message).filter(({ kind, status }) => kind === 'confirm' && status === 'accepted');
  return calls.map((call) => {
    const isAnswered = call.outcome !== 'declined' && call.outcome !== 'dismissed';
    const hadCard = cards.some((card) => card.tool === call.tool && isDeepStrictEqual(card.arguments, call.arguments));
    return isAnswered && hadCard ? { ...call, accepted: true } : call;
  });
}

/** A line for each day, action and message. Words are quoted, so that nobody's can pass for another line. */
export function transcriptOf(entries: HistoryEntry[], maxChars: number, timeZone: string | undefined): string {
  const days = entries.map(({ message }) => localTime(message.createdAt, timeZone));
  const lines = entries.flatMap((entry, index) => [
    ...(days[index]?.day === days[index - 1]?.day ? [] : [`On ${days[index]?.day} (${days[index]?.zone}):`]),
    ...callsIn(entry)
      .filter(isAction)
      .map((call) => callLine(call)),
    ...wordsIn([entry], maxChars).map((said) => `${speakerOf(said)}: ${JSON.stringify(said.text)}`),
  ]);
  return lines.join('\n');
}

function speakerOf({ role, staff }: History['messages'][number]): string {
  if (staff) return `${JSON.stringify(staff)}, a colleague on the staff`;
  return role === 'user' ? 'Customer' : 'Assistant';
}

function wordsOf({ parts }: Message): string {
  const words = parts.flatMap((part) => {
    if (part.type === 'text') return [part.text];
    if (part.type === 'file') return [`(Attached: ${part.name})`];
    const isTold = part.type === 'error' && (part.code === 'outcome_unknown' || part.code === 'limit_reached');
    return isTold ? [part.message] : [];
  });
  return words.join('\n\n').trim();
}
