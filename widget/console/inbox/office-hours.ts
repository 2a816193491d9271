import type { StoredTenant } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { type Absence, absenceAt, DAYS, type OfficeHours } from '../../../shared/office-hours.js';
import { humanise } from '../../../shared/words.js';
import { ConfigConflict, overVersion } from '../setup/over-version.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action, problemsOf } from '../ui/action.js';
import { choiceField, field, linesOf, submitted } from '../ui/fields.js';
import { forgetForm, keptForm } from '../ui/kept-form.js';
import { button, notice } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { backTo } from './back-link.js';

const AT = 'handoff.hours.';
const FIELDS = ['time_zone', ...DAYS, 'holidays'].map((name) => AT + name);

/** In the reader's own time, as customers are told it in theirs. */
export function hoursNow(absence: Absence | undefined): string {
  if (!absence) return 'Open now. Customers who ask for a person wait for one.';
  const format = {
    weekday: 'long',
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
    timeZoneName: 'short',
  } as const;
  const until = absence.backAt ? ` until ${new Date(absence.backAt).toLocaleString('en', format)}` : '';
  return `Closed${until}. Customers can leave a message.`;
}

/** The form for `handoff.hours`. */
export class OfficeHoursPage extends TenantView {
  readonly #stored = new Resource(this, { read: () => this.workspace.admin.tenants.get(this.tenant.id) });
  readonly #saving = new Action(this);

  get #draft(): string {
    return `${this.tenant.id}/office-hours`;
  }

  async #save(hours: Record<string, unknown> | null): Promise<void> {
    const { admin } = this.workspace;
    const seen = this.#stored.value;
    if (!seen) return;
    const saved = await this.#saving.run(() =>
      overVersion(admin, seen, 'Your hours are not saved. Save again to go ahead.', (condition) =>
        admin.tenants.patch(seen.id, { handoff: { hours } }, condition),
      ),
    );
    // The form keeps what was typed, and the next try is over their version.
    if (this.#saving.error instanceof ConfigConflict)
      this.#stored.value = { ...seen, version: this.#saving.error.live.version };
    await this.updateComplete;
    if (!saved) return this.querySelector<HTMLElement>('[aria-invalid=true]')?.focus();
    forgetForm(this.#draft);
    await this.#stored.reload();
    this.changed();
    toast(hours ? 'Office hours saved' : 'Office hours removed');
  }

  #submit(values: Record<string, string>): Promise<void> {
    const days = Object.fromEntries(DAYS.map((day) => [day, values[AT + day] || 'closed']));
    const holidays = linesOf(values[`${AT}holidays`] ?? '');
    return this.#save({ time_zone: values[`${AT}time_zone`], weekdays: null, ...days, holidays });
  }

  #form({ config: { handoff } }: StoredTenant): TemplateResult {
    const usual = { time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone, weekdays: '09:00-17:00' };
    const hours: OfficeHours = handoff.hours ?? usual;
    const zones = [...new Set([hours.time_zone, 'UTC', ...Intl.supportedValuesOf('timeZone')])].sort();
    const disabled = !this.may('tenants.patch');
    const shared = { problems: problemsOf(this.#saving.error), disabled };
    const day = (name: (typeof DAYS)[number], index: number): TemplateResult => {
      const value = hours[name] ?? (index < 5 ? hours.weekdays : undefined) ?? '';
      return field({
        ...shared,
        name: AT + name,
        label: humanise(name),
        value: value.replace(/^closed$/i, ''),
        placeholder: 'Closed',
      });
    };
    const state = handoff.hours
      ? notice('info', hoursNow(absenceAt(handoff.hours, Date.now())))
      : notice('plain', 'No hours are set, so customers wait for a person at any time of day.');
    if (disabled && !handoff.hours) return html`${state}<p class="muted">An owner or a builder can set them.</p>`;
    const { busy } = this.#saving;
    return html`<form class="stack" ${keptForm(this.#draft)} @submit=${submitted((values) => this.#submit(values))}>
      ${state}
      ${choiceField({ ...shared, name: `${AT}time_zone`, label: 'Time zone', value: hours.time_zone, choices: zones.map((zone) => [zone, zone.replaceAll('_', ' ')]) })}
      <div class="week stack tight">${DAYS.map(day)}
        <small>Write <code>09:00-12:00, 13:00-17:00</code> for a break, or <code>22:00-06:00</code> for a night.</small></div>
      ${field({
        ...shared,
        name: `${AT}holidays`,
        label: 'Holidays',
        rows: 3,
        value: hours.holidays?.join('\n'),
        hint: html`One on each line: <code>2027-03-26</code>, <code>12-25</code> for every year, or <code>12-24 to 01-02</code>.`,
      })}
      ${failure(this.#saving.error, FIELDS)}
      ${
        disabled
          ? html`<p class="muted">An owner or a builder can change them.</p>`
          : html`<div class="row">${button('Save', 'submit', { look: 'primary', busy })}
            ${handoff.hours ? button('Remove the hours', () => this.#save(null), { look: 'quiet', disabled: busy }) : nothing}</div>`
      }
    </form>`;
  }

  protected override render(): TemplateResult {
    return html`<div class="row bar-top">${backTo(this.link(['inbox']), 'Inbox')}
        <div class="grow"><h2>Office hours</h2><small>Outside them, a customer is told when you are back, and can leave a message.</small></div></div>
      <div class="log office-hours" role="region" aria-label="Hours" tabindex="0">${loaded(this.#stored, (stored) => this.#form(stored))}</div>`;
  }
}
