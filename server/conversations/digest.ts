import type { Document, IndexDescription } from 'mongodb';
import type { z } from 'zod';
import type { ConversationOutcome, figureFields } from '../../shared/admin/insights.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const QUIET_MINUTES = 30;

export const DIGEST_SUMS = [
  'actions',
  'refusals',
  'input',
  'output',
  'toolCalls',
  'toolFailures',
  'up',
  'down',
] as const;

/**
 * What a conversation adds to the overview. No turn writes it: it is worked out later, from what the turns recorded, and
 * kept on the conversation's document, so that it goes when that does.
 */
export interface Digest extends Record<(typeof DIGEST_SUMS)[number], number> {
  /** Counted from 1970, in UTC. */
  day: number;
  outcome: ConversationOutcome;
  /** The outcome holds only once the customer has left. This is when they were last there, in epoch milliseconds; else 0. */
  unlessBack: number;
  agent: string;
  /** -1 where no reply had text. */
  firstReplyMs: number;
}

const COVERED = ['day', 'outcome', 'unlessBack', 'agent', 'firstReplyMs', ...DIGEST_SUMS];

/** The second holds all of a digest, so the overview reads no document. */
export const DIGEST_INDEXES: IndexDescription[] = [
  { key: { digestedBy: 1, tenant: 1 } },
  {
    name: 'digests',
    key: { tenant: 1, ...Object.fromEntries(COVERED.map((field) => [`digest.${field}`, 1])) },
    partialFilterExpression: { 'digest.day': { $gte: 0 } },
  },
];

export type Figure = z.output<z.ZodObject<typeof figureFields>>;

const HAVING: Record<NonNullable<Figure['having']>, string[]> = {
  actions: ['actions'],
  refusals: ['refusals'],
  tokens: ['input', 'output'],
  toolFailures: ['toolFailures'],
  firstReply: ['firstReplyMs'],
  up: ['up'],
  down: ['down'],
  rating: ['up', 'down'],
};

export function dayOf(time: number): number {
  return Math.floor(time / DAY_MS);
}

export function dateOf(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}

/** A customer who was last there by this time has left. */
export function leftBy(quietMinutes = QUIET_MINUTES): number {
  return Date.now() - quietMinutes * 60_000;
}

export function outcomeNow({ outcome, unlessBack }: Digest, quietMinutes?: number): ConversationOutcome {
  return unlessBack > leftBy(quietMinutes) ? 'open' : outcome;
}

/** The filter for the conversations behind a figure, if the query names one. */
export function figureFilter({
  outcome,
  agent,
  having,
  firstDay,
  lastDay,
  quietMinutes,
}: Figure): Document | undefined {
  if (!outcome && !agent && !having && !firstDay && !lastDay) return undefined;
  const left = leftBy(quietMinutes);
  const filters = [
    { 'digest.day': { $gte: firstDay ? Math.max(0, dayOf(Date.parse(firstDay))) : 0 } },
    lastDay && { 'digest.day': { $lte: dayOf(Date.parse(lastDay)) } },
    agent && { 'digest.agent': agent },
    having && { $or: HAVING[having].map((sum) => ({ [`digest.${sum}`]: { $gt: having === 'firstReply' ? -1 : 0 } })) },
    outcome === 'open' && { $or: [{ 'digest.outcome': 'open' }, { 'digest.unlessBack': { $gt: left } }] },
    outcome &&
      outcome !== 'open' &&
      outcome !== 'any' && {
        'digest.outcome': { $in: outcome === 'resolved' ? ['confirmed', 'assumed'] : [outcome] },
        'digest.unlessBack': { $lte: left },
      },
  ];
  return { $and: filters.filter(Boolean) };
}
