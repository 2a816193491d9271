import type { PeriodStats, Stats } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { setQuery } from '../shell/route.js';
import { TenantView } from '../shell/tenant-view.js';
import { segments } from '../ui/fields.js';
import { compact, count, duration, percent, plural } from '../ui/format.js';
import { card, heading, notice } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { loaded } from '../ui/states.js';
import type { ChartData, Series } from './chart.js';

const PERIODS = [
  ['7', '7 days'],
  ['30', '30 days'],
  ['90', '90 days'],
] as const;

function tiles({
  conversations,
  turns,
  firstTextMs,
  usage,
  toolCalls,
  toolFailures,
  feedback,
}: PeriodStats): TemplateResult {
  const rated = feedback.up + feedback.down;
  const figures = [
    ['Conversations', count(conversations), plural(turns, 'turn')],
    [
      'Time to first token',
      firstTextMs ? duration(firstTextMs.median) : '–',
      firstTextMs ? `median · p95 ${duration(firstTextMs.p95)}` : 'no replies yet',
    ],
    ['Tokens', compact(usage.input + usage.output), `${compact(usage.input)} in · ${compact(usage.output)} out`],
    ['Tool failures', percent(toolFailures, toolCalls), `${count(toolFailures)} of ${plural(toolCalls, 'call')}`],
    ['Rated helpful', percent(feedback.up, rated), `${count(feedback.up)} of ${plural(rated, 'rating')}`],
  ];
  return html`<dl class="tiles">${figures.map(
    ([label, figure, detail]) =>
      html`<div class="card tile"><dt>${label}</dt><dd><b>${figure}</b><small>${detail}</small></dd></div>`,
  )}</dl>`;
}

function charts({ days }: Stats): TemplateResult {
  const labels = days.map(({ date }) =>
    new Date(date).toLocaleDateString('en', { month: 'short', day: 'numeric', timeZone: 'UTC' }),
  );
  const series = (name: string, color: Series['color'], of: (day: PeriodStats) => number | undefined): Series => ({
    name,
    color,
    values: days.map(of),
  });
  const bars = { kind: 'bars', labels, format: compact } as const;
  const all: ChartData[] = [
    {
      ...bars,
      title: 'Conversations',
      empty: 'No conversations',
      series: [series('Started', 'main', (day) => day.conversations)],
    },
    {
      kind: 'lines',
      labels,
      format: duration,
      title: 'Time to first token',
      empty: 'No replies',
      series: [
        series('Median', 'main', (day) => day.firstTextMs?.median),
        series('95th percentile', 'warm', (day) => day.firstTextMs?.p95),
      ],
    },
    {
      ...bars,
      title: 'Tokens',
      empty: 'No tokens used',
      series: [
        series('Input', 'second', (day) => day.usage.input),
        series('Output', 'main', (day) => day.usage.output),
      ],
    },
    {
      ...bars,
      title: 'Tool failures',
      empty: 'No tool failed',
      series: [series('Failed calls', 'bad', (day) => day.toolFailures)],
    },
    {
      ...bars,
      title: 'Feedback',
      empty: 'No ratings',
      series: [
        series('Helpful', 'good', (day) => day.feedback.up),
        series('Not helpful', 'bad', (day) => day.feedback.down),
      ],
    },
  ];
  return html`<div class="charts">
    ${all.map((data) => {
      const controls = html`<ul class="legend">${data.series.map(
        ({ name, color }) => html`<li><i class="swatch series-${color}"></i>${name}</li>`,
      )}</ul>`;
      return card(data.title, html`<console-chart .data=${data}></console-chart>`, { controls });
    })}
  </div>`;
}

export class OverviewPage extends TenantView {
  readonly #stats = new Resource(this, {
    key: () => this.#days,
    read: () => this.tenant.stats({ days: Number(this.#days) }),
    everyMs: 60_000,
    keep: true,
  });

  get #days(): string {
    return PERIODS.find(([days]) => days === this.query('days'))?.[0] ?? '30';
  }

  protected override render(): TemplateResult {
    const install = html`<a class="button small" href=${this.link(['setup'])}>Get started</a>`;
    const quiet = notice(
      'info',
      html`<b>Nobody has chatted in this period.</b> These charts fill in once the assistant is on your site.`,
      install,
    );
    return html`${heading(
      'Overview',
      'How the assistant is doing, by day in UTC.',
      segments('Period', PERIODS, this.#days, (days) => setQuery({ days })),
    )}
      ${loaded(
        this.#stats,
        (stats) =>
          html`${stats.total.conversations + stats.total.turns === 0 ? quiet : nothing}${tiles(stats.total)}${charts(stats)}`,
        'card',
      )}`;
  }
}
