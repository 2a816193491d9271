import type { TenantApi, TestResult } from 'foyer-chat/admin';
import { html, nothing, type PropertyDeclarations, type TemplateResult } from 'lit';
import { href } from '../shell/route.js';
import { plural } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { button, card, notice } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { View } from '../ui/view.js';
import { Batch } from './batch.js';
import { outcome, statusBadges } from './outcome.js';

/** Runs the tenant's stored tests on a config that has not been saved. */
export class DraftTests extends View {
  static override properties: PropertyDeclarations = { api: { attribute: false }, config: { attribute: false } };
  declare api: TenantApi;
  /** As for `tenants.put`. */
  declare config: unknown;
  readonly #tests = new Resource(this, { read: () => this.api.tests.list() });
  readonly #batch = new Batch(this);
  /** The config that the results are of, as JSON. */
  #tried: string | undefined;

  #run(): void {
    this.#tried = JSON.stringify(this.config);
    void this.#batch.run(this.api.tests, this.config);
  }

  #entry(result: TestResult): TemplateResult {
    return html`<li><details><summary>${icon('next')}<bdi class="grow clip">${result.name}</bdi>
      ${statusBadges(result.status, result.judgedBy !== undefined)}</summary>${outcome(result)}</details></li>`;
  }

  protected override render(): TemplateResult {
    const { results, busy } = this.#batch;
    const total = this.#tests.value?.length;
    const about =
      total === 0
        ? html`None yet. <a href=${href([this.api.id, 'tests'])}>Write one</a> to learn what a change breaks.`
        : `See what this draft breaks${total ? `, in ${plural(total, 'test')}` : ''}.`;
    const controls =
      total === 0 ? nothing : button('Run on the draft', () => this.#run(), { look: 'small', icon: 'play', busy });
    const isStale = results.size > 0 && this.#tried !== JSON.stringify(this.config);
    const body = html`<div class="body stack tight">${this.#batch.progress()}
      ${isStale ? notice('info', 'The draft has changed since. Run the tests again.') : nothing}
      <ul class="test-results">${[...results.values()].map((result) => this.#entry(result))}</ul></div>`;
    return card('Tests', this.#tried === undefined && !busy && results.size === 0 ? nothing : body, {
      about,
      controls,
    });
  }
}
