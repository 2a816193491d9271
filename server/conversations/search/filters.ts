import { type Document, MongoServerError } from 'mongodb';
import type { z } from 'zod';
import type { conversationFilterSchema } from '../../../shared/admin/conversations.js';
import { FoyerError } from '../../../shared/errors.js';
import { type Cursor, olderThan } from '../../platform/database/cursor.js';
import { figureFilter } from '../digest.js';
import type { Mark } from './entry.js';
import { bitsOf } from './sieve.js';
import { soughtWords } from './spelling.js';

export const MAX_SEARCH_MS = 30_000;
export const NEWEST_FIRST = { updatedAt: -1, _id: -1 } as const;
export const BY_TIME = { tenant: 1, ...NEWEST_FIRST } as const;
export const BY_USER = { tenant: 1, userId: 1, ...NEWEST_FIRST } as const;

const IN_THE_INBOX = ['requested', 'active', 'missed'];
const HANDOFF_GROUPS: Record<string, string[]> = { any: IN_THE_INBOX, ever: [...IN_THE_INBOX, 'ended'] };
/** A word this long may be a part of a random id. */
const ID_PART = { words: 8, who: 6 };
/** As the console calls a visitor. */
const VISITOR_LABEL = /^\s*visitor\s+[\w-]{4}\s*$/i;

export type ConversationFilter = z.output<typeof conversationFilterSchema>;

/** All of a query but its `feedback` and `unknownOutcome`. */
export function conversationFilters(tenant: string, query: ConversationFilter): Document[] {
  const { userId, handoff, from, before, search = '' } = query;
  const filters = [
    { tenant, seq: { $gt: 0 } },
    userId !== undefined && { userId },
    handoff && { handoff: { $exists: true, $in: HANDOFF_GROUPS[handoff] ?? [handoff] } },
    from && { updatedAt: { $gte: new Date(from) } },
    before && { updatedAt: { $lt: new Date(before) } },
    figureFilter(query),
  ];
  return [...filters.flatMap((filter) => filter || []), ...holding('words', search)];
}

/** Those two, as of each conversation's entry. */
export function markFilters({ feedback, unknownOutcome }: ConversationFilter): Document[] {
  const unknown: Mark = 'unknown';
  return [
    ...(feedback ? [{ 'search.marks': feedback }] : []),
    ...(unknownOutcome === undefined ? [] : [{ 'search.marks': unknownOutcome ? unknown : { $ne: unknown } }]),
  ];
}

/** Every word of `search` is in this list of the entry, or in an id. Punctuation alone finds nothing. */
export function holding(list: 'words' | 'who', search: string): Document[] {
  const sought = soughtWords(search);
  if (sought.length === 0) return search.trim() ? [{ _id: { $in: [] } }] : [];
  const [label] = VISITOR_LABEL.test(search) ? soughtWords(search.trim().replace(/\s+/, '-')) : [];
  const patterns = sought.map(({ pattern, length }) => {
    const placed = length < ID_PART[list] ? `${pattern}.*\\n` : pattern;
    return label ? `${placed}|${label.pattern}` : placed;
  });
  const sifted = (words: string): Document => ({ 'search.sieve': { $bitsAllSet: bitsOf(words) } });
  // MongoDB tries an `$or` first, and then plain conditions in the order of their names. So the sieve comes before the list.
  return [
    ...sought.flatMap(({ texts }) => (texts.length > 1 ? { $or: texts.map(sifted) } : [])),
    sifted(sought.flatMap(({ texts }) => (texts.length > 1 ? [] : texts)).join(' ')),
    ...patterns.map(($regex) => ({ [`search.${list}`]: { $regex } })),
  ];
}

/** The bound lets the index start at the cursor. */
export function following(cursor: Cursor): Document {
  return { updatedAt: { $lte: cursor.at }, ...olderThan('updatedAt', cursor) };
}

export function explainSlowSearch(error: unknown): never {
  if (!(error instanceof MongoServerError) || error.codeName !== 'MaxTimeMSExpired') throw error;
  throw new FoyerError('too_large', 'This search covers too many conversations. Narrow it by date or by user.');
}
