import type { Gap, GapPage, GapStatus } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { csvButton } from '../customers/csv-button.js';
import { chosenDays, PERIODS, untilCaughtUp } from '../overview/period.js';
import { setQuery } from '../shell/route.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action } from '../ui/action.js';
import { segments } from '../ui/fields.js';
import { ago, count } from '../ui/format.js';
import { button, heading, notice, tabs } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { blank, failure, loaded } from '../ui/states.js';
import { reasonBadges } from './words.js';

const PAGE = 25;
const MAX_SHOWN = 500;
const STATUSES: Record<GapStatus, { label: string; none: string; about: string }> = {
  open: {
    label: 'Open',
    none: 'No gaps in this period',
    about: 'A question appears here when it finds no answer, is rated down or goes to a person.',
  },
  answered: {
    label: 'Answered',
    none: 'Nothing answered yet',
    about: 'Open a gap and write its answer, and it moves here.',
  },
  dismissed: {
    label: 'Dismissed',
    none: 'Nothing dismissed',
    about: 'Dismiss a gap that needs no answer, and it stays here.',
  },
};
const ORDER: GapStatus[] = ['open', 'answered', 'dismissed'];

export class GapsPage extends TenantView {
  #limit = PAGE;
  readonly #exporting = new Action(this);
  readonly #page: Resource<GapPage> = new Resource(
    this,
    untilCaughtUp(() => this.#page.value, {
      key: () => [this.#status, this.#days],
      read: () => this.tenant.gaps.list({ status: this.#status, days: Number(this.#days), limit: this.#limit }),
    }),
  );

  get #status(): GapStatus {
    return ORDER.find((status) => status === this.query('status')) ?? 'open';
  }

  get #days(): string {
    return chosenDays(this.query('days'), '90');
  }

  #row({ id, title, count: asked, examples, reasons, lastAt, staffReplied }: Gap): TemplateResult {
    return html`<li>
      <div class="asked"><b>${count(asked)}</b> <small>${asked === 1 ? 'time' : 'times'}</small></div>
      <div class="grow stack tight">
        <a class="cover" href=${this.link(['gaps', id], { days: this.query('days') })}><bdi>${title}</bdi></a>
        ${examples.length > 0 ? html`<small class="clip">${examples.map((text) => html`<q><bdi>${text}</bdi></q> `)}</small>` : nothing}
        <div class="row wrap">${reasonBadges(reasons)}
          <small>${staffReplied > 0 ? `Staff replied to ${count(staffReplied)} · ` : ''}Last asked ${ago(lastAt)}</small></div>
      </div>
    </li>`;
  }

  #results({ gaps, total, pending }: GapPage): TemplateResult {
    const { none, about } = STATUSES[this.#status];
    const more = (): Promise<void> => {
      this.#limit = Math.min(this.#limit + PAGE, MAX_SHOWN);
      return this.#page.reload();
    };
    const hasMore = total > gaps.length && gaps.length < MAX_SHOWN;
    const empty =
      pending > 0
        ? blank('clock', 'Nothing to show yet', 'The first gaps will appear in a moment.')
        : blank('book', none, about);
    return html`${pending > 0 ? notice('info', html`<b>Still reading.</b> This list will change: ${count(pending)} to go.`) : nothing}
      <div class="card">${gaps.length > 0 ? html`<ol class="gaps">${gaps.map((gap) => this.#row(gap))}</ol>` : empty}
        ${hasMore ? html`<div class="more">${button(`Show more of ${count(total)}`, more, { look: 'quiet small' })}</div>` : nothing}</div>`;
  }

  protected override render(): TemplateResult {
    const entries = ORDER.map((status) => ({
      label: STATUSES[status].label,
      href: this.link(['gaps'], { status: status === 'open' ? '' : status, days: this.query('days') }),
      current: status === this.#status,
    }));
    const exporter = csvButton(this.#exporting, (format) =>
      this.tenant.csv.gaps({ status: this.#status, days: Number(this.#days), ...format }),
    );
    return html`${heading(
      'Gaps',
      'What customers asked that the assistant could not answer, the most asked first.',
      html`${segments('Period', PERIODS, this.#days, (days) => setQuery({ days }))}
        ${this.may('tenant.csv.gaps') ? exporter : nothing}`,
    )}${failure(this.#exporting.error)}${tabs('Gaps', entries)}${loaded(this.#page, (page) => this.#results(page), 'card')}`;
  }
}
