import type { OutcomeReport } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { setQuery } from '../shell/route.js';
import { TenantView } from '../shell/tenant-view.js';
import { segments } from '../ui/fields.js';
import { plural } from '../ui/format.js';
import { card, heading, notice } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { loaded } from '../ui/states.js';
import { breakdown } from './breakdown.js';
import { dayChart, OTHER_CHARTS, OUTCOMES_CHART } from './day-charts.js';
import { chosenDays, PERIODS, untilCaughtUp } from './period.js';
import { type LinkTo, outcomeTotals, tiles } from './totals.js';

const BREAKDOWNS = [
  ['agent', 'By agent'],
  ['day', 'By day'],
] as const;

export class OverviewPage extends TenantView {
  readonly #report: Resource<OutcomeReport> = new Resource(
    this,
    untilCaughtUp(() => this.#report.value, {
      key: () => this.#days,
      read: () => this.tenant.outcomes({ days: Number(this.#days) }),
    }),
  );

  get #days(): string {
    return chosenDays(this.query('days'), '30');
  }

  #notice({ pending, total }: OutcomeReport): unknown {
    if (pending > 0)
      return notice(
        'info',
        html`<b>Still counting.</b> These figures will change: ${plural(pending, 'conversation')} to go.`,
      );
    if (total.conversations > 0) return nothing;
    return notice(
      'info',
      html`<b>Nobody has asked for help in this period.</b> This page fills in once the assistant is on your site.`,
      this.may('tenants.put') ? html`<a class="button small" href=${this.link(['setup'])}>Get started</a>` : nothing,
    );
  }

  #figures(report: OutcomeReport): TemplateResult {
    const period = { firstDay: report.days[0]?.date, lastDay: report.days.at(-1)?.date };
    const linkTo: LinkTo = (figure) => this.link(['conversations'], { ...period, ...figure });
    const by = this.query('by') === 'day' ? 'day' : 'agent';
    const controls = segments('Rows', BREAKDOWNS, by, (chosen) => setQuery({ by: chosen }));
    return html`${this.#notice(report)}${outcomeTotals(report.total, linkTo)}${tiles(report.total, linkTo)}
      ${dayChart(OUTCOMES_CHART, report, linkTo)}
      ${
        report.total.conversations > 0
          ? html`<div class="breakdown">${card('In detail', breakdown(report, by, linkTo), { controls })}</div>`
          : nothing
      }
      <div class="charts">${OTHER_CHARTS.map((chart) => dayChart(chart, report, linkTo))}</div>`;
  }

  protected override render(): TemplateResult {
    return html`${heading(
      'Overview',
      'How conversations ended, by day in UTC. Choose any figure to read the conversations behind it.',
      segments('Period', PERIODS, this.#days, (days) => setQuery({ days })),
    )}
      ${loaded(this.#report, (report) => this.#figures(report), 'card')}`;
  }
}
