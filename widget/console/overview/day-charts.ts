import type { OutcomeFigures, OutcomeReport } from 'foyer-chat/admin';
import { html, type TemplateResult } from 'lit';
import { compact, duration } from '../ui/format.js';
import { card } from '../ui/pieces.js';
import type { ChartData, Series } from './chart.js';
import { dayLabel, type Figure, OUTCOMES } from './figures.js';
import type { LinkTo } from './totals.js';

interface DayChart extends Pick<ChartData, 'title' | 'empty'>, Partial<Pick<ChartData, 'kind' | 'format'>> {
  /** What a day opens, unless the series that was pressed has a figure of its own. */
  figure: Figure;
  series: [name: string, color: Series['color'], of: (day: OutcomeFigures) => number | undefined, figure?: Figure][];
}

export const OUTCOMES_CHART: DayChart = {
  title: 'Outcomes by day',
  empty: 'No conversations',
  figure: { outcome: 'any' },
  series: OUTCOMES.map(({ id, label, color }) => [label, color, (day) => day[id], { outcome: id }]),
};

export const OTHER_CHARTS: DayChart[] = [
  {
    title: 'Time to first reply',
    kind: 'lines',
    format: duration,
    empty: 'No replies',
    figure: { having: 'firstReply' },
    series: [
      ['Median', 'main', (day) => day.firstReplyMs?.median],
      ['95th percentile', 'warm', (day) => day.firstReplyMs?.p95],
    ],
  },
  {
    title: 'Tokens',
    empty: 'No tokens used',
    figure: { having: 'tokens' },
    series: [
      ['Input', 'second', (day) => day.usage.input],
      ['Output', 'main', (day) => day.usage.output],
    ],
  },
  {
    title: 'Tool failures',
    empty: 'No tool failed',
    figure: { having: 'toolFailures' },
    series: [['Failed calls', 'bad', (day) => day.toolFailures]],
  },
  {
    title: 'Feedback',
    empty: 'No ratings',
    figure: { having: 'rating' },
    series: [
      ['Helpful', 'good', (day) => day.feedback.up, { having: 'up' }],
      ['Not helpful', 'bad', (day) => day.feedback.down, { having: 'down' }],
    ],
  },
];

export function dayChart(
  { figure, series, ...look }: DayChart,
  { days }: OutcomeReport,
  linkTo: LinkTo,
): TemplateResult {
  const data: ChartData = {
    kind: 'bars',
    format: compact,
    ...look,
    labels: days.map(({ date }) => dayLabel(date)),
    series: series.map(([name, color, of]) => ({ name, color, values: days.map(of) })),
    linkTo: (index, pressed = -1) => {
      const date = days[index]?.date;
      return linkTo({ ...(series[pressed]?.[3] ?? figure), firstDay: date, lastDay: date });
    },
  };
  const controls = html`<ul class="legend">${series.map(
    ([name, color]) => html`<li><i class="swatch series-${color}"></i>${name}</li>`,
  )}</ul>`;
  return card(data.title, html`<console-chart .data=${data}></console-chart>`, { controls });
}
