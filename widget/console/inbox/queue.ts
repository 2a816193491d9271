import type { InboxEntry, Principal } from 'foyer-chat/admin';
import { preference } from '../shell/preferences.js';
import { href } from '../shell/route.js';
import { liveInbox } from './live-inbox.js';
import { isHeldByMe, isMe, ownerOf } from './me.js';

/** One line of the inbox: a hand-off, or one approval. */
export interface Row {
  entry: InboxEntry;
  approval?: InboxEntry['approvals'][number];
  address: string;
  /** ISO 8601. */
  at: string;
}

export const VIEWS = [
  ['all', 'All'],
  ['mine', 'Mine'],
  ['unassigned', 'Unassigned'],
] as const;

export function addressOf({ tenant, id }: InboxEntry, approval?: string): string {
  return href([tenant, 'inbox', id], { approval });
}

/** Every tenant's entries, unless this person has chosen to see only the tenant that they are in. */
export function inReach(tenant: string): InboxEntry[] {
  const entries = [...(liveInbox.entries?.values() ?? [])];
  return preference('reach') === 'here' ? entries.filter((entry) => entry.tenant === tenant) : entries;
}

/** The customer is waiting for a person, or for this person's reply, or has left word. */
export function isDue(entry: InboxEntry, principal: Principal): boolean {
  const { handoff, unanswered } = entry;
  if (handoff?.status === 'active') return unanswered && isHeldByMe(entry, principal);
  return handoff?.status === 'requested' || (handoff !== undefined && unanswered);
}

/** The groups that have anyone in them. Those who wait are the oldest first, and the rest the newest first. */
export function groupsOf(entries: InboxEntry[], view: string, principal: Principal): [label: string, rows: Row[]][] {
  const shown = entries.filter((entry) =>
    view === 'mine' ? isMe(ownerOf(entry), principal) : view !== 'unassigned' || !ownerOf(entry),
  );
  const oldestFirst = (rows: Row[]): Row[] => rows.sort((a, b) => a.at.localeCompare(b.at));
  const handoffs = (status: string, time: 'since' | 'updatedAt'): Row[] =>
    oldestFirst(
      shown
        .filter(({ handoff }) => handoff?.status === status)
        .map((entry) => ({ entry, address: addressOf(entry), at: entry[time] ?? entry.updatedAt })),
    );
  const approvals = shown.flatMap((entry) =>
    entry.approvals.map((approval) => ({
      entry,
      approval,
      address: addressOf(entry, approval.id),
      at: approval.createdAt,
    })),
  );
  const groups: [string, Row[]][] = [
    ['Waiting', handoffs('requested', 'since')],
    ['In progress', handoffs('active', 'updatedAt').reverse()],
    ['To approve', oldestFirst(approvals)],
    ['Missed', handoffs('missed', 'since').reverse()],
  ];
  return groups.filter(([, rows]) => rows.length > 0);
}
