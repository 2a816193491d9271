import type { Message } from '../../shared/messages.js';
import { shorten } from '../../shared/words.js';
import type { TenantConfig } from '../tenants/config.js';
import type { HistoryEntry } from './archive.js';
import { type Conversation, type History, POSITIONS_PER_TURN } from './conversation.js';
import type { RecentHistory } from './recent-history.js';

type HistorySettings = TenantConfig['supervisor'];

/** The first position that a model sees word for word, in the turn whose message is at `position`. */
export function windowStart(position: number, settings: HistorySettings): number {
  const { history_max_turns, history_summary_enabled, history_summary_recent_turns } = settings;
  const turns = history_summary_enabled ? Math.min(history_max_turns, history_summary_recent_turns) : history_max_turns;
  return Math.max(0, position - turns * POSITIONS_PER_TURN);
}

/** The recent turns before the message at `position`, and the summary of the rest. */
export async function readHistory(
  recent: RecentHistory,
  conversation: Conversation,
  position: number,
  settings: HistorySettings,
): Promise<History> {
  const entries = await recent.forTurn(conversation, windowStart(position, settings), position);
  return {
    summary: settings.history_summary_enabled ? conversation.summary?.text : undefined,
    messages: plainText(entries, settings.history_max_chars),
    calls: entries.flatMap(({ calls }) => calls),
    lastAgent: entries.findLast(({ agents }) => agents.length > 0)?.agents.at(-1),
    hasFiles: conversation.hasFiles,
  };
}

export function plainText(entries: HistoryEntry[], maxChars: number): History['messages'] {
  return entries.flatMap(({ message }, index) => {
    // A message that an agent's rule blocked would otherwise reach that agent one turn later.
    const answer = entries[index + 1]?.message.parts ?? [];
    if (message.role === 'user' && answer.some((part) => part.type === 'error' && part.code === 'blocked')) return [];
    const text = shorten(wordsOf(message), maxChars);
    return text ? [{ role: message.role === 'user' ? 'user' : 'assistant', text } as const] : [];
  });
}

function wordsOf({ parts }: Message): string {
  const words = parts.flatMap((part) => {
    if (part.type === 'text') return [part.text];
    if (part.type === 'file') return [`(Attached: ${part.name})`];
    return part.type === 'error' && part.code === 'outcome_unknown' ? [part.message] : [];
  });
  return words.join('\n\n').trim();
}
