import type { ConversationOutcome, OutcomeFigures, OutcomeReport } from '../../../../shared/admin/insights.js';
import { dateOf, dayOf, leftBy } from '../../../conversations/digest.js';
import type { Cell, DaySums, Sum } from './day-sums.js';

export async function outcomeReport(
  sums: DaySums,
  tenant: string,
  period: { days: number; quietMinutes?: number },
): Promise<Omit<OutcomeReport, 'pending'>> {
  const first = dayOf(Date.now()) - period.days + 1;
  const days = Array.from({ length: period.days }, (_, index) => first + index);
  const cells = await sums.cells(tenant, days, leftBy(period.quietMinutes));
  const byDay = groupedBy(cells, ({ _id }) => _id.day);
  return {
    days: days.map((day) => ({ date: dateOf(day), ...figuresOf(byDay.get(day) ?? []) })),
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
  const times = sortedTimes(cells);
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

function sortedTimes(cells: Cell[]): Uint32Array {
  const parts = cells.map(({ times }) => times.toFloat32Array());
  const all = new Uint32Array(parts.reduce((total, { length }) => total + length, 0));
  let at = 0;
  for (const part of parts) {
    all.set(part, at);
    at += part.length;
  }
  return all.sort();
}
