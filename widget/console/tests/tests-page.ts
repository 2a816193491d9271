import type { TestSummary } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { TenantView } from '../shell/tenant-view.js';
import { ago } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { badge, button, card, heading } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { blank, loaded } from '../ui/states.js';
import { Batch } from './batch.js';
import { statusBadges } from './outcome.js';
import { NEW_TEST } from './test-page.js';

/** The stored tests with how each last did, beside a chat in which to try the live config. */
export class TestsPage extends TenantView {
  readonly #list = new Resource(this, {
    read: async () => {
      const [tests, { version }] = await Promise.all([
        this.tenant.tests.list(),
        this.workspace.admin.tenants.get(this.tenant.id),
      ]);
      return { tests, version };
    },
  });
  readonly #batch = new Batch(this);

  async #runAll(): Promise<void> {
    await this.#batch.run(this.tenant.tests);
    await this.#list.reload();
  }

  #row({ id, name, lastRun, conversationId }: TestSummary, version: number): TemplateResult {
    const fresh = this.#batch.results.get(id);
    const first = fresh?.runs[0]?.failures[0];
    const last = this.#batch.busy ? undefined : lastRun;
    const history = last
      ? html`Ran ${ago(last.at)}${last.tenantVersion === version ? '' : ', on an earlier config'}`
      : this.#batch.busy && !fresh
        ? 'Waiting'
        : 'Not run since it was saved';
    const note = first
      ? `Expected ${first.expected}; found ${first.found}`
      : (fresh?.reason ?? (fresh && !last ? 'Ran just now' : history));
    const status = fresh
      ? statusBadges(fresh.status, fresh.judgedBy !== undefined)
      : last && statusBadges(last.status, last.modelJudged);
    return html`<li class="row wrap"><div class="grow">
        <a class="cover" href=${this.link(['tests', id])}><bdi class="clip">${name}</bdi></a><small class="clip">${note}</small></div>
      ${conversationId ? badge('info', 'To be read') : nothing}${status}</li>`;
  }

  #tests({ tests, version }: { tests: TestSummary[]; version: number }): TemplateResult {
    if (tests.length > 0) {
      return html`<section class="card" aria-label="Stored tests">${this.#batch.progress()}
        <ul class="test-list">${tests.map((test) => this.#row(test, version))}</ul></section>`;
    }
    const about = html`A test is a conversation with what you expect of it. Open one under
      <a href=${this.link(['conversations'])}>Conversations</a> and press “Make a test”, or write your own.`;
    return html`<div class="card">${blank('flask', 'No tests yet', about)}</div>`;
  }

  protected override render(): TemplateResult {
    const mayRun = this.may('tenant.tests.run');
    const hasTests = Boolean(this.#list.value?.tests.length);
    const controls = html`<div class="row">
      <a class="button ${hasTests ? '' : 'primary'}" href=${this.link(['tests', NEW_TEST])}>${icon('plus')}New test</a>
      ${hasTests ? button('Run all', () => this.#runAll(), { look: 'primary', icon: 'play', busy: this.#batch.busy }) : nothing}</div>`;
    const list = loaded(this.#list, (value) => this.#tests(value), 'card');
    const chat = card('Try the live config', html`<console-trial-chat .api=${this.tenant}></console-trial-chat>`);
    return html`${heading('Tests', 'Learn what a change breaks before customers do. No test sends an action.', mayRun ? controls : nothing)}
      ${mayRun ? html`<div class="columns testing"><div>${list}</div>${chat}</div>` : list}`;
  }
}
