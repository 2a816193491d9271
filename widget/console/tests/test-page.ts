import type { StoredTest, TestMistake, TestResult } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { editor } from '../setup/config/editor.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action, failedWith } from '../ui/action.js';
import { Conflict } from '../ui/conflict.js';
import { afterPause } from '../ui/delay.js';
import { ask } from '../ui/dialog.js';
import { download } from '../ui/download.js';
import { Kept } from '../ui/drafts.js';
import { ago, count, duration } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { button, card, heading, notice } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { blank, failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { outcome, statusBadges } from './outcome.js';

/** No stored test has this id. */
export const NEW_TEST = '~new';
const CHECK_PAUSE_MS = 400;
const EXAMPLE = `name: says nothing of refunds unasked
steps:
  - say: Hello, can you help me?
    expect:
      # Also: agent, calls, never_calls, card,
      # refused_by, source, handoff, says, judge
      never_says: refund
`;

/** By tenant and test. `version` is the one that the edit began from. */
const edits = new Kept<{ text: string; version: number }>('test');

/** One test's YAML, beside the result of running it as it stands. */
export class TestPage extends TenantView {
  readonly #stored = new Resource<StoredTest>(this, {
    read: async () =>
      this.#id === NEW_TEST
        ? { id: NEW_TEST, name: 'New test', text: EXAMPLE, version: 0, updatedAt: '' }
        : this.tenant.tests.get(this.#id),
  });
  readonly #saving = new Action(this);
  readonly #running = new Action(this);
  readonly #checkSoon = afterPause(CHECK_PAUSE_MS, (text: string) => this.#check(text).catch(() => {}));
  #checked: { text: string; mistakes: TestMistake[] } | undefined;
  #ran: { text: string; result: TestResult } | undefined;

  get #id(): string {
    return this.workspace.route.item;
  }

  get #key(): string {
    return `${this.tenant.id}/${this.#id}`;
  }

  get #text(): string {
    return edits.get(this.#key)?.text ?? this.#stored.value?.text ?? '';
  }

  #write(text: string, stored: StoredTest): void {
    if (!this.may('tenant.tests.put')) text = stored.text;
    if (text === stored.text) edits.delete(this.#key);
    else edits.set(this.#key, { text, version: edits.get(this.#key)?.version ?? stored.version });
    this.#checkSoon(text);
    this.requestUpdate();
  }

  /** Resolves to whether the text is sound. */
  async #check(text: string): Promise<boolean> {
    const mistakes = await this.tenant.tests.check({ text });
    if (text === this.#text) this.#checked = { text, mistakes };
    this.requestUpdate();
    return mistakes.length === 0;
  }

  #run(stored: StoredTest): Promise<boolean> {
    const text = this.#text;
    return this.#running.run(async () => {
      if (!(await this.#check(text))) return;
      const isSaved = text === stored.text && stored.version > 0;
      const [result] = (await this.tenant.tests.run(isSaved ? { ids: [stored.id] } : { tests: [text] })).results;
      this.#ran = result && { text, result };
    });
  }

  #save(stored: StoredTest): Promise<boolean> {
    const text = this.#text;
    const id = stored.version > 0 ? stored.id : Date.now().toString(36);
    return this.#saving.run(async () => {
      if (!(await this.#check(text))) return;
      const ifVersion = edits.get(this.#key)?.version ?? stored.version;
      const saved = await this.tenant.tests
        .put(id, { text, ifVersion })
        .catch((error: unknown) => this.#overtaken(error, id));
      const typedSince = this.#text === text ? undefined : this.#text;
      edits.delete(this.#key);
      if (typedSince !== undefined) edits.set(`${this.tenant.id}/${id}`, { text: typedSince, version: saved.version });
      this.#stored.value = saved;
      toast('Test saved');
      if (id !== stored.id) location.replace(this.link(['tests', id]));
    });
  }

  async #overtaken(error: unknown, id: string): Promise<never> {
    if (!failedWith(error, 'conflict')) throw error;
    const text = this.#text;
    const theirs = await this.tenant.tests
      .get(id)
      .catch((cause: unknown) => (failedWith(cause, 'not_found') ? undefined : Promise.reject(cause)));
    edits.set(this.#key, { text, version: theirs?.version ?? 0 });
    if (theirs) this.#stored.value = theirs;
    throw theirs
      ? new Conflict('Someone else has saved this test.', 'Save again to replace theirs, or discard yours to see it.')
      : new Conflict('This test has been deleted.', 'Save again to bring it back.');
  }

  async #delete({ id, name }: StoredTest): Promise<void> {
    const deleted = await ask({
      title: 'Delete this test?',
      about: html`“<bdi>${name}</bdi>” goes for good.`,
      confirm: 'Delete',
      danger: true,
      submit: () => this.tenant.tests.delete(id),
    });
    if (!deleted) return;
    edits.delete(this.#key);
    toast('Test deleted');
    location.replace(this.link(['tests']));
  }

  #sheet(stored: StoredTest): TemplateResult {
    const text = this.#text;
    const mistakes = this.#checked?.mistakes ?? [];
    const failures = this.#ran?.text === text ? this.#ran.result.runs.flatMap((run) => run.failures) : [];
    const marks = [
      ...mistakes.map((mistake) => ({ ...mistake, severity: 'error' as const })),
      ...failures.map(({ line = 1 }) => ({ line, message: 'Not met', severity: 'warning' as const })),
    ];
    const isEdited = edits.has(this.#key);
    const state = stored.version === 0 || isEdited ? 'Not saved' : html`Saved ${ago(stored.updatedAt)}`;
    const [mistake] = mistakes;
    const discard = (): void => {
      this.#saving.clear();
      this.#write(stored.text, stored);
    };
    return html`<section class="card test-sheet" aria-label="Test">
      ${editor(text, marks, (typed) => this.#write(typed, stored), { label: 'Test, in YAML', describedBy: 'test-state', placeholder: '' })}
      <footer class="row wrap">
        <span id="test-state" role="status" class="grow ${mistake ? 'problem' : 'muted'}">${mistake ? `Line ${mistake.line}: ${mistake.message}` : state}</span>
        ${isEdited ? button('Discard', discard, { look: 'quiet' }) : nothing}
        ${
          this.may('tenant.tests.put')
            ? button('Save', () => this.#save(stored), {
                busy: this.#saving.busy,
                disabled: !isEdited && stored.version > 0 && !stored.conversationId,
              })
            : nothing
        }</footer></section>`;
  }

  #result({ lastRun }: StoredTest): TemplateResult {
    const { text, result } = this.#ran ?? {};
    if (!result) {
      const about = lastRun
        ? html`It last ran ${ago(lastRun.at)}.`
        : 'It runs on the live config, and sends no action.';
      const title = this.#running.busy
        ? 'Running…'
        : this.may('tenant.tests.run')
          ? 'Run it to see the conversation'
          : 'Builders and owners can run it';
      const controls = lastRun && statusBadges(lastRun.status, lastRun.modelJudged);
      return card('Result', blank('flask', title, about), { controls });
    }
    const [run] = result.runs;
    const about = run && `${duration(run.ms)} · ${count(run.usage.input + run.usage.output)} tokens`;
    const stale = text === this.#text ? nothing : notice('info', 'The test has changed since. Run it again.');
    const controls = html`<span class="row" role="status">${statusBadges(result.status, result.judgedBy !== undefined)}</span>`;
    return card('Result', html`<div class="body stack">${stale}${outcome(result)}</div>`, { about, controls });
  }

  #content(stored: StoredTest): TemplateResult {
    const { name, id, conversationId, version } = stored;
    const mayDelete = version > 0 && this.may('tenant.tests.delete');
    const controls = html`<div class="row wrap">
      ${mayDelete ? button('Delete', () => this.#delete(stored), { look: 'quiet', icon: 'trash' }) : nothing}
      ${button('Download', () => download(`${version > 0 ? id : 'test'}.yaml`, this.#text), { icon: 'download' })}
      ${this.may('tenant.tests.run') ? button('Run', () => this.#run(stored), { look: 'primary', icon: 'play', busy: this.#running.busy }) : nothing}</div>`;
    const origin =
      conversationId &&
      notice(
        'info',
        html`Made from <a href=${this.link(['conversations', conversationId])}>a real conversation</a>. Read it for personal details
          that were not masked, then save it. Until then it is deleted with that conversation.`,
      );
    return html`${heading(html`<bdi>${name}</bdi>`, 'A conversation, with what is expected at each step.', controls)}
      ${origin}${failure(this.#saving.error)}${failure(this.#running.error)}
      <div class="columns one-test">${this.#sheet(stored)}${this.#result(stored)}</div>`;
  }

  protected override render(): TemplateResult {
    return html`<a class="back" href=${this.link(['tests'])}>${icon('back')}Tests</a>
      ${this.#stored.value ? nothing : html`<h1 class="unseen">Test</h1>`}
      ${loaded(this.#stored, (stored) => this.#content(stored), 'card')}`;
  }
}
