import { html, nothing, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import type { Problem } from '../../../../shared/errors.js';
import { sentence } from '../../../../shared/words.js';
import { setQuery } from '../../shell/route.js';
import { plural } from '../../ui/format.js';
import { icon } from '../../ui/icons.js';
import { badge, button, card, notice } from '../../ui/pieces.js';
import { Resource } from '../../ui/resource.js';
import { loaded } from '../../ui/states.js';
import { agentsForm } from './agents-form.js';
import type { Mark } from './config-text.js';
import type { ConfigDraft } from './draft.js';
import { DraftView } from './draft-view.js';
import { editor, goToLine } from './editor.js';
import { guardrailsForm } from './guardrails-form.js';
import { ModelChoice } from './model-choice.js';
import { placeOf, showField, VIEWS, type ViewName } from './places.js';
import { generalForm, limitsForm, modelsForm, pagesForm } from './plain-forms.js';
import { rulesForm } from './rules-form.js';
import { trialPanel } from './trial-panel.js';

/** The draft config, as forms or as YAML, beside a chat that tries it. The server checks it as it changes. */
export class ConfigPage extends DraftView {
  readonly #model = new ModelChoice(this);
  readonly #collections = new Resource(this, { read: () => this.tenant.knowledge.namespaces() });

  get #view(): ViewName {
    return VIEWS.find(([name]) => name === this.query('view'))?.[0] ?? 'agents';
  }

  #form(draft: ConfigDraft): unknown {
    if (this.#view === 'yaml')
      return html`<div class="card">${editor(draft.text, marksOf(draft), (text) => draft.type(text))}</div>`;
    if (draft.yaml.value === undefined)
      return notice(
        'warn',
        'The forms cannot read the YAML of your draft. Mend it, or discard the draft.',
        button('Open the YAML', () => setQuery({ view: 'yaml' }), { look: 'small' }),
      );
    const forms = {
      agents: () => agentsForm(draft, this.query('agent'), this.#collections.value ?? []),
      models: () => modelsForm(draft, this.#model),
      rules: () => rulesForm(draft, this.query('rule')),
      guardrails: () => guardrailsForm(draft),
      limits: () => limitsForm(draft),
      pages: () => pagesForm(draft),
      general: () => generalForm(draft),
    };
    return keyed(this.#view, forms[this.#view]());
  }

  async #save(draft: ConfigDraft): Promise<void> {
    if (await draft.save()) return this.changed();
    await this.updateComplete;
    const [first] = marksOf(draft).filter(({ severity }) => severity === 'error');
    if (first) await this.#show(first);
    else this.querySelector('.notice.bad')?.scrollIntoView({ block: 'nearest' });
  }

  /** Goes to a problem's field, or else to its line. */
  async #show(mark: Mark): Promise<void> {
    const go = async (query: Record<string, string | undefined>): Promise<void> => {
      setQuery(query);
      // The address changes in a task of its own, and then the shell draws this page again.
      await new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve)));
    };
    const place = this.#view === 'yaml' ? undefined : placeOf(mark.path);
    if (place) await go(place.query);
    if (place && showField(this, mark.path)) return;
    await go({ view: 'yaml' });
    goToLine(this, mark.line);
  }

  #problems(marks: Mark[]): unknown {
    const where = ({ line, path }: Mark): string => {
      const place = this.#view === 'yaml' ? undefined : placeOf(path);
      return place ? place.title : [`Line ${line}`, path].filter(Boolean).join(' · ');
    };
    const entry = (
      mark: Mark,
    ): TemplateResult => html`<li><button class="bare mark-link ${mark.severity === 'error' ? 'bad' : 'warn'}"
      @click=${() => this.#show(mark)}>${icon('alert')}<span class="grow"><small class="clip">${where(mark)}</small>${sentence(mark.message)}</span></button></li>`;
    return marks.length > 0 ? card('Problems', html`<ul>${marks.map(entry)}</ul>`) : nothing;
  }

  #saveBar(draft: ConfigDraft, errors: number): TemplateResult {
    const { isChanged } = draft;
    const state =
      errors > 0
        ? badge('bad', plural(errors, 'error'))
        : draft.isChecked
          ? badge('good', 'No errors', 'check')
          : badge('plain', 'Checking');
    return html`<div class="card save-bar row wrap ${isChanged ? 'changed' : ''}">
      ${isChanged ? badge('warn', 'Unsaved changes') : html`<small>Version ${draft.saved.stored.version} is live</small>`}
      <span class="grow" id="config-state" role="status">${isChanged ? state : nothing}</span>
      ${button('Discard', () => draft.discard(), { look: 'quiet', disabled: !isChanged })}
      ${button('Save', () => this.#save(draft), { look: 'primary', busy: draft.saving.busy, disabled: !isChanged })}</div>`;
  }

  #content(draft: ConfigDraft): TemplateResult {
    const marks = marksOf(draft);
    const isBesideField = ({ severity, path }: Mark): boolean =>
      severity === 'error' && placeOf(path)?.query.view === this.#view;
    const shortcut = (event: KeyboardEvent): void => {
      if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      void this.#save(draft);
    };
    const links = VIEWS.map(
      ([view, label]) =>
        html`<a href=${this.link(['setup', 'config'], { view })} aria-current=${view === this.#view}>${label}</a>`,
    );
    return html`<nav class="views" aria-label="Assistant">${links}</nav>${this.news(draft)}
      <div class="columns workbench">
        <div class="stack" @keydown=${shortcut}>${this.#form(draft)}${this.#saveBar(draft, marks.filter(({ severity }) => severity === 'error').length)}</div>
        <div class="stack sticky">${this.#problems(marks.filter((mark) => draft.wasRefused || !isBesideField(mark)))}
          ${trialPanel(this.tenant, draft)}</div>
      </div>`;
  }

  protected override render(): unknown {
    return loaded(this.draft, (draft) => this.#content(draft), 'card');
  }
}

function marksOf({ yaml, problems, warnings }: ConfigDraft): Mark[] {
  if (yaml.value === undefined) return yaml.errors;
  const marked = (list: Problem[], severity: Mark['severity']): Mark[] => list.map((one) => yaml.mark(one, severity));
  return [...marked(problems, 'error'), ...marked(warnings, 'warning')].sort((one, other) => one.line - other.line);
}
