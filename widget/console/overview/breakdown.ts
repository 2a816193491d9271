import type { OutcomeFigures, OutcomeReport } from 'foyer-chat/admin';
import { html, type TemplateResult } from 'lit';
import { compact, count } from '../ui/format.js';
import { table } from '../ui/pieces.js';
import { agentLabel, dayLabel, type Figure, OUTCOMES } from './figures.js';
import { type LinkTo, resolutionRate } from './totals.js';

interface Column {
  label: string;
  figure: Figure;
  value(figures: OutcomeFigures): number | undefined;
  text?(figures: OutcomeFigures): string;
}

const COLUMNS: Column[] = [
  { label: 'Total', figure: { outcome: 'any' }, value: (row) => row.conversations },
  { label: 'Resolved', figure: { outcome: 'resolved' }, value: (row) => row.resolved, text: resolutionRate },
  ...OUTCOMES.map(({ id, label }): Column => ({ label, figure: { outcome: id }, value: (row) => row[id] })),
  { label: 'Actions', figure: { having: 'actions' }, value: (row) => row.actions },
  { label: 'Refusals', figure: { having: 'refusals' }, value: (row) => row.refusals },
  {
    label: 'Tokens per resolution',
    figure: { having: 'tokens' },
    value: (row) => row.tokensPerResolution,
    text: (row) => compact(row.tokensPerResolution ?? 0),
  },
];

/** A row for each agent, or for each day that had a conversation. A figure with nothing behind it is no link. */
export function breakdown({ agents, days }: OutcomeReport, by: 'agent' | 'day', linkTo: LinkTo): TemplateResult {
  const rows: [name: string, within: Figure, OutcomeFigures][] =
    by === 'agent'
      ? agents.map((row) => [agentLabel(row.agent), { agent: row.agent }, row])
      : days
          .filter((row) => row.conversations > 0)
          .reverse()
          .map((row) => [dayLabel(row.date), { firstDay: row.date, lastDay: row.date }, row]);
  return table(
    [by === 'agent' ? 'Agent' : 'Day', ...COLUMNS.map(({ label }) => `>${label}`)],
    rows.map(
      ([name, within, row]) =>
        html`<tr><th scope="row">${name}</th>${COLUMNS.map(({ label, figure, value, text }) => {
          const amount = value(row);
          const shown = text?.(row) ?? count(amount ?? 0);
          return amount
            ? html`<td class="end"><a href=${linkTo({ ...within, ...figure })} aria-label="${name}, ${label}: ${shown}">${shown}</a></td>`
            : html`<td class="end muted">–</td>`;
        })}</tr>`,
    ),
  );
}
