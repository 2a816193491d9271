import type { TenantConfig } from '../../shared/config/config.js';
import { MAX_FILES_PER_MESSAGE } from '../../shared/limits.js';
import { shorten } from '../../shared/words.js';
import { tagged, untrusted } from '../platform/text/tags.js';
import { isWithStaff } from './approvals.js';
import type { HistoryEntry } from './archive.js';
import { isAction } from './call-lines.js';
import {
  type AgentCall,
  type Conversation,
  type History,
  POSITIONS_PER_TURN,
  type TurnRecord,
} from './conversation.js';
import type { RecentHistory } from './recent-history.js';
import { callsIn, withoutBlocked, wordsIn } from './transcript.js';

const MAX_OLDER_ACTIONS = 30;
/** Characters of earlier results, for one call and for all. A turn stores its history, so that must stay small. */
const MAX_RESULT_CHARS = 6000;
const MAX_ALL_RESULTS_CHARS = 100_000;
/** How far before the window a turn reads, while the summary has yet to catch up. */
const MAX_BACKLOG = 100 * POSITIONS_PER_TURN;

type HistorySettings = TenantConfig['supervisor'];
type OlderActions = NonNullable<NonNullable<Conversation['summary']>['actions']>;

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
  const start = windowStart(position, settings);
  const summary = settings.history_summary_enabled ? conversation.summary : undefined;
  const covered = settings.history_summary_enabled ? Math.min(summary?.upTo ?? 0, start) : start;
  const read = withoutBlocked(await recent.forTurn(conversation, Math.max(covered, start - MAX_BACKLOG), position));
  const backlog = read.filter(({ message }) => message.position < start);
  const entries = read.slice(backlog.length);
  // Only a turn's end updates the summary, so it has none of a hand-off that has just ended.
  const handoff = backlog.some(({ message }) => message.role === 'operator') ? backlog : [];
  const summarised = (summary?.actions ?? []).filter((action) => action.position < covered);
  return {
    summary: summary?.text,
    messages: wordsIn([...handoff, ...entries], settings.history_max_chars).map(marked),
    calls: withLatestResults(entries.flatMap(callsIn)),
    olderActions: withActions(summarised, backlog),
    waiting: conversation.turns.flatMap((turn) => waitingCalls(turn, position)),
    images: imagesIn(entries).slice(-MAX_FILES_PER_MESSAGE),
    lastAt: entries.at(-1)?.message.createdAt,
    lastAgent: entries.findLast(({ agents }) => agents.length > 0)?.agents.at(-1),
    hasFiles: conversation.hasFiles,
    missedHandoff: conversation.handoff?.status === 'missed',
  };
}

/** A call that is with staff counts wherever its reply stands, since a decision moves that below the turn which reads. */
function waitingCalls({ status, calls, ending, position }: TurnRecord, before: number): AgentCall[] {
  if (status === 'ended') return [];
  return calls.filter((call) => isWithStaff(call) || (call.outcome === 'dismissed' && !ending && position < before));
}

/** The latest of `known` and of the actions in `entries`. They are kept as data, since a summary may leave one out. */
export function withActions(known: OlderActions, entries: HistoryEntry[]): OlderActions {
  const added = entries.flatMap((entry) =>
    callsIn(entry)
      .filter(isAction)
      .map(({ result: _result, reason: _reason, ...call }) => ({ ...call, position: entry.message.position })),
  );
  return [...known, ...added].slice(-MAX_OLDER_ACTIONS);
}

/** A long result is cut. Once the room is used up, older reads are left out, and older actions lose their results. */
function withLatestResults(calls: AgentCall[]): AgentCall[] {
  let room = MAX_ALL_RESULTS_CHARS;
  const kept = calls.toReversed().flatMap((call) => {
    if (room <= 0) return isAction(call) ? { ...call, result: undefined } : [];
    const text = typeof call.result === 'string' ? call.result : JSON.stringify(call.result ?? null);
    room -= Math.min(text.length, MAX_RESULT_CHARS);
    return text.length > MAX_RESULT_CHARS ? { ...call, result: shorten(text, MAX_RESULT_CHARS) } : call;
  });
  return kept.reverse();
}

function marked(said: History['messages'][number]): History['messages'][number] {
  const { text, staff } = said;
  return {
    ...said,
    text: staff ? tagged('staff_message', text, `colleague=${JSON.stringify(staff)}`) : untrusted(text),
  };
}

function imagesIn(entries: HistoryEntry[]): NonNullable<History['images']> {
  return entries
    .flatMap(({ message }) => (message.role === 'user' ? message.parts : []))
    .flatMap((part) =>
      part.type === 'file' && part.mediaType.startsWith('image/') ? { id: part.id, name: part.name } : [],
    );
}
