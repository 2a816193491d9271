import type { PeriodStats, Stats } from '../../shared/admin/conversations.js';
import type { Conversations } from './conversations.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const DATE = { $dateToString: { date: '$createdAt', format: '%Y-%m-%d' } };

const SUMS = {
  turns: 1,
  input: '$stats.usage.input',
  output: '$stats.usage.output',
  toolCalls: '$stats.toolCalls',
  toolFailures: '$stats.toolFailures',
  unknownOutcomes: '$stats.unknownOutcomes',
  up: { $toInt: { $eq: ['$rating', 'up'] } },
  down: { $toInt: { $eq: ['$rating', 'down'] } },
};

/** The turns of one day that took equally long to their first text. */
type TurnGroup = { _id: { date: string; ms?: number | null } } & Record<keyof typeof SUMS, number>;

/** Counts what is stored, so a deleted conversation no longer counts. */
export async function dailyStats({ collection, archive }: Conversations, tenant: string, days: number): Promise<Stats> {
  const start = (Math.floor(Date.now() / DAY_MS) - days + 1) * DAY_MS;
  const inPeriod = { $gte: new Date(start) };
  const sums = Object.fromEntries(Object.entries(SUMS).map(([name, $sum]) => [name, { $sum }]));
  const [begun, groups] = await Promise.all([
    collection
      .aggregate<{ _id: string; count: number }>([
        { $match: { tenant, updatedAt: inPeriod, createdAt: inPeriod, seq: { $gt: 0 } } },
        { $group: { _id: DATE, count: { $sum: 1 } } },
      ])
      .toArray(),
    archive.collection
      .aggregate<TurnGroup>([
        { $match: { tenant, createdAt: inPeriod, stats: { $exists: true } } },
        { $group: { _id: { date: DATE, ms: { $round: '$stats.firstTextMs' } }, ...sums } },
      ])
      .toArray(),
  ]);
  const byDate = new Map<string, TurnGroup[]>(
    Array.from({ length: days }, (_, day) => [new Date(start + day * DAY_MS).toISOString().slice(0, 10), []]),
  );
  for (const group of groups) byDate.get(group._id.date)?.push(group);
  const daily = [...byDate].map(([date, ofDay]) => ({
    date,
    ...periodOf(begun.find(({ _id }) => _id === date)?.count ?? 0, ofDay),
  }));
  const conversations = daily.reduce((sum, day) => sum + day.conversations, 0);
  return { days: daily, total: periodOf(conversations, [...byDate.values()].flat()) };
}

function periodOf(conversations: number, groups: TurnGroup[]): PeriodStats {
  const sum = (name: keyof typeof SUMS): number => groups.reduce((total, group) => total + group[name], 0);
  const times = groups
    .flatMap(({ _id: { ms }, turns }) => (typeof ms === 'number' ? [{ ms, turns }] : []))
    .sort((a, b) => a.ms - b.ms);
  return {
    conversations,
    turns: sum('turns'),
    ...(times.length > 0 && { firstTextMs: { median: percentile(times, 0.5), p95: percentile(times, 0.95) } }),
    usage: { input: sum('input'), output: sum('output') },
    toolCalls: sum('toolCalls'),
    toolFailures: sum('toolFailures'),
    unknownOutcomes: sum('unknownOutcomes'),
    feedback: { up: sum('up'), down: sum('down') },
  };
}

/** By nearest rank. */
function percentile(ascending: { ms: number; turns: number }[], fraction: number): number {
  let rank = Math.ceil(fraction * ascending.reduce((total, { turns }) => total + turns, 0));
  for (const { ms, turns } of ascending) {
    rank -= turns;
    if (rank <= 0) return ms;
  }
  return 0;
}
