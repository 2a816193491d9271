import type { Collection } from 'mongodb';
import type { ConversationOutcome, OutcomeFigures, OutcomeReport } from '../../../../shared/admin/insights.js';
import type { ConversationDocument } from '../../../conversations/conversation-document.js';
import { DIGEST_SUMS, dateOf, dayOf, leftBy } from '../../../conversations/digest.js';

type Sum = (typeof DIGEST_SUMS)[number] | 'count';

/** The conversations of one day and agent that ended alike. */
interface Cell extends Record<Sum, number> {
  _id: { day: number; agent: string; outcome: ConversationOutcome };
  times: number[];
}

/** One pass over an index, which gives every figure. */
export async function outcomeReport(
  conversations: Collection<ConversationDocument>,
  tenant: string,
  { days, quietMinutes }: { days: number; quietMinutes?: number },
): Promise<Omit<OutcomeReport, 'pending'>> {
  const today = dayOf(Date.now());
  const first = today - days + 1;
  const outcome = { $cond: [{ $gt: ['$digest.unlessBack', leftBy(quietMinutes)] }, 'open', '$digest.outcome'] };
  const group = {
    _id: { day: '$digest.day', agent: '$digest.agent', outcome },
    count: { $sum: 1 },
    times: { $push: '$digest.firstReplyMs' },
    ...Object.fromEntries(DIGEST_SUMS.map((name) => [name, { $sum: `$digest.${name}` }])),
  };
  const cells = await conversations
    .aggregate<Cell>([{ $match: { tenant, 'digest.day': { $gte: first, $lte: today } } }, { $group: group }], {
      hint: 'digests',
      readConcern: 'local',
    })
    .toArray();
  const byDay = groupedBy(cells, ({ _id }) => _id.day);
  return {
    days: Array.from({ length: days }, (_, index) => ({
      date: dateOf(first + index),
      ...figuresOf(byDay.get(first + index) ?? []),
    })),
    agents: [...groupedBy(cells, ({ _id }) => _id.agent)]
      .map(([agent, own]) => ({ agent, ...figuresOf(own) }))
      .sort((a, b) => b.conversations - a.conversations || a.agent.localeCompare(b.agent)),
    total: figuresOf(cells),
  };
}

function groupedBy<Key>(cells: Cell[], keyOf: (cell: Cell) => Key): Map<Key, Cell[]> {
  const groups = new Map<Key, Cell[]>(cells.map((cell) => [keyOf(cell), []]));
  for (const cell of cells) groups.get(keyOf(cell))?.push(cell);
  return groups;
}

function figuresOf(cells: Cell[]): OutcomeFigures {
  const sum = (name: Sum, of = cells): number => of.reduce((total, cell) => total + cell[name], 0);
  const ended = (outcome: ConversationOutcome): number =>
    sum(
      'count',
      cells.filter(({ _id }) => _id.outcome === outcome),
    );
  const resolved = ended('confirmed') + ended('assumed');
  const usage = { input: sum('input'), output: sum('output') };
  const times = Uint32Array.from(cells.flatMap((cell) => cell.times.filter((ms) => ms >= 0))).sort();
  const percentile = (fraction: number): number => times[Math.ceil(fraction * times.length) - 1] ?? 0;
  return {
    conversations: sum('count'),
    resolved,
    confirmed: ended('confirmed'),
    assumed: ended('assumed'),
    handed_off: ended('handed_off'),
    unanswered: ended('unanswered'),
    abandoned: ended('abandoned'),
    open: ended('open'),
    actions: sum('actions'),
    refusals: sum('refusals'),
    usage,
    ...(resolved > 0 && { tokensPerResolution: Math.round((usage.input + usage.output) / resolved) }),
    toolCalls: sum('toolCalls'),
    toolFailures: sum('toolFailures'),
    feedback: { up: sum('up'), down: sum('down') },
    ...(times.length > 0 && { firstReplyMs: { median: percentile(0.5), p95: percentile(0.95) } }),
  };
}
