import type { StoredTenant, TenantConfigInput, TenantStatus } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { differences } from '../../../shared/differences.js';
import { merged } from '../../../shared/merge.js';
import { humanise } from '../../../shared/words.js';
import { TenantView } from '../shell/tenant-view.js';
import { Action, failedWith, problemsOf } from '../ui/action.js';
import { differenceList } from '../ui/changes.js';
import { afterPause } from '../ui/delay.js';
import { plural } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { badge, button, card, notice } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { failure, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import type { Mark } from './config-text.js';
import { editor, goToLine } from './editor.js';

interface Saved {
  stored: StoredTenant;
  status: TenantStatus;
  config: unknown;
  text: string;
  /** What a change to a contract has done to its rules. */
  marks: Mark[];
}

const yaml = (): Promise<typeof import('./config-text.js')> => import('./config-text.js');

function unguarded(tools: string[]): unknown {
  if (tools.length === 0) return nothing;
  const chips = html`<div class="body"><div id="unguarded" class="row wrap names">${tools.map((name) => html`<code class="chip">${name}</code>`)}</div></div>`;
  const about = 'They change something, and only the tool itself checks who may.';
  return card('Tools with no rule', chips, { about, controls: badge('warn', tools.length) });
}

/** The config as YAML, checked by the server as it is typed. */
export class ConfigTab extends TenantView {
  readonly #saving = new Action(this);
  #check: { text: string; marks: Mark[]; unguarded?: string[] } | undefined;
  /** The config that the draft began from, once someone else has saved another. */
  #overtaken: unknown;
  /** Once their changes have been merged into the draft. */
  #overlaps: string[] | undefined;

  readonly #saved = new Resource<Saved>(this, {
    read: async () => {
      const { admin } = this.workspace;
      const [stored, status, { written, toYaml, readYaml }] = await Promise.all([
        admin.tenants.get(this.tenant.id),
        admin.tenants.status(this.tenant.id),
        yaml(),
      ]);
      const config = await written(admin, stored);
      if (this.#draft) this.#checkSoon();
      const text = toYaml(config);
      const marks = status.rules.problems.map((one) => readYaml(text).mark(one, 'warning'));
      return { stored, status, config, text, marks };
    },
  });

  readonly #checkSoon = afterPause(350, async () => {
    const text = this.#draft?.text;
    if (text === undefined) return;
    const { value, errors, mark } = (await yaml()).readYaml(text);
    // If the server cannot be asked, saving will say why.
    const found =
      errors.length > 0
        ? { problems: [], warnings: [] }
        : await this.workspace.admin.tenants.check(this.tenant.id, value).catch(() => undefined);
    if (!found || text !== this.#draft?.text) return;
    this.#check = {
      text,
      unguarded: 'unguarded' in found ? found.unguarded : undefined,
      marks: [
        ...errors,
        ...found.problems.map((one) => mark(one, 'error')),
        ...found.warnings.map((one) => mark(one, 'warning')),
      ],
    };
    this.requestUpdate();
  });

  get #draft(): { text: string; version: number } | undefined {
    return this.workspace.drafts.configs.get(this.tenant.id);
  }

  #write(saved: Saved, text: string, version = this.#draft?.version ?? saved.stored.version): void {
    if (text === saved.text) this.#discard();
    else this.workspace.drafts.configs.set(this.tenant.id, { text, version });
    this.#checkSoon();
    this.requestUpdate();
  }

  #discard(): void {
    this.workspace.drafts.configs.delete(this.tenant.id);
    this.#check = this.#overtaken = this.#overlaps = undefined;
    this.#saving.clear();
  }

  async #save(): Promise<void> {
    const draft = this.#draft;
    if (!draft) return;
    const { admin, drafts } = this.workspace;
    const { readYaml, written } = await yaml();
    const { value, errors, mark } = readYaml(draft.text);
    let marks = errors;
    if (marks.length === 0) {
      await this.#saving.run(async () => {
        try {
          // The server checks the shape, and its problems are shown in place.
          const { version } = await admin.tenants.put(this.tenant.id, value as TenantConfigInput, {
            ifVersion: draft.version,
          });
          await this.#saved.reload();
          const now = this.#draft;
          this.#discard();
          if (now && now.text !== draft.text) drafts.configs.set(this.tenant.id, { text: now.text, version });
          toast(`Saved as version ${version}`);
        } catch (error) {
          marks = problemsOf(error).map((problem) => mark(problem, 'error'));
          if (failedWith(error, 'conflict')) {
            const base = await written(admin, await admin.tenants.get(this.tenant.id, { version: draft.version }));
            await this.#saved.reload();
            this.#overtaken = base;
            this.#overlaps = undefined;
          } else if (marks.length === 0) throw error;
        }
      });
    }
    if (!marks[0]) return;
    this.#check = { text: draft.text, marks };
    this.requestUpdate();
    goToLine(this, marks[0].line);
  }

  async #merge(saved: Saved): Promise<void> {
    const { readYaml, toYaml } = await yaml();
    const mine = readYaml(this.#draft?.text ?? '');
    if (mine.errors[0]) return goToLine(this, mine.errors[0].line);
    const { value, overlaps } = merged(this.#overtaken, mine.value, saved.config);
    this.#overlaps = overlaps;
    this.#write(saved, toYaml(value), saved.stored.version);
  }

  #conflict(saved: Saved): unknown {
    if (this.#overlaps) {
      const both =
        this.#overlaps.length > 0
          ? html` You both changed <code>${this.#overlaps.join(', ')}</code>; yours stands there.`
          : nothing;
      return notice(
        this.#overlaps.length > 0 ? 'warn' : 'info',
        html`Their changes are in your draft now.${both} Check it, then save.`,
      );
    }
    if (this.#overtaken === undefined) return nothing;
    const controls = html`<div class="row wrap">${button('Discard mine', () => this.#discard(), { look: 'small' })}
      ${button('Merge with mine', () => this.#merge(saved), { look: 'small primary' })}</div>`;
    return notice(
      'bad',
      html`<b>Someone else saved version ${saved.stored.version} while you were editing.</b> Nothing of yours was saved, or lost.`,
      controls,
    );
  }

  #problems(marks: Mark[]): TemplateResult {
    const errors = marks.filter(({ severity }) => severity === 'error').length;
    const checked = !this.#draft || this.#check?.text === this.#draft.text;
    const state =
      errors > 0
        ? badge('bad', plural(errors, 'error'))
        : checked
          ? badge('good', 'No errors', 'check')
          : badge('plain', 'Checking');
    const entry = ({
      line,
      path,
      message,
      severity,
    }: Mark): TemplateResult => html`<li><button class="bare mark-link ${severity === 'error' ? 'bad' : 'warn'}"
      @click=${() => goToLine(this, line)}>
      ${icon('alert')}<span class="grow"><small class="clip">Line ${line}${path ? ` · ${path}` : ''}</small>${message}</span></button></li>`;
    const content =
      marks.length > 0
        ? html`<ul>${marks.map(entry)}</ul>`
        : html`<p class="body muted">The server checks the config as you type. Settings at their default are left out.</p>`;
    return card('Problems', content, { controls: html`<span id="config-state" role="status">${state}</span>` });
  }

  #content(saved: Saved): TemplateResult {
    const draft = this.#draft;
    const marks = (draft ? this.#check?.marks.toSorted((a, b) => a.line - b.line) : saved.marks) ?? [];
    const names = Object.entries(saved.status.available).filter(([, list]) => list.length > 0);
    const available = html`<div class="body stack">${names.map(
      ([kind, list]) =>
        html`<div><small>${humanise(kind)}</small>
          <div class="row wrap names">${list.map((name) => html`<code class="chip">${name}</code>`)}</div></div>`,
    )}</div>`;
    const shortcut = (event: KeyboardEvent): void => {
      if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      void this.#save();
    };
    return html`${this.#conflict(saved)}${failure(this.#saving.error)}
      <div class="columns">
        <div class="card" @keydown=${shortcut}>${editor(draft?.text ?? saved.text, marks, (text) => this.#write(saved, text))}
          <footer><span class="grow">${
            draft ? badge('warn', 'Unsaved changes') : html`<small>Version ${saved.stored.version}</small>`
          }</span>
            ${button('Discard', () => this.#discard(), { look: 'quiet', disabled: !draft })}
            ${button('Save', () => this.#save(), { look: 'primary', busy: this.#saving.busy, disabled: !draft })}</footer>
        </div>
        <div class="stack">
          ${
            this.#overtaken === undefined
              ? nothing
              : card('What they changed', differenceList(differences(this.#overtaken, saved.config)))
          }
          ${this.#problems(marks)}
          ${unguarded((draft && this.#check?.unguarded) ?? saved.status.rules.unguarded)}
          ${
            names.length > 0
              ? card('Names you can use', available, { about: 'Registered on the server, and granted to this tenant.' })
              : nothing
          }
        </div>
      </div>`;
  }

  protected override render(): unknown {
    return loaded(this.#saved, (saved) => this.#content(saved), 'card');
  }
}
