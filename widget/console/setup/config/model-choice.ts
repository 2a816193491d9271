import type { ModelCheck } from 'foyer-chat/admin';
import { html, nothing, type ReactiveControllerHost, type TemplateResult } from 'lit';
import { Action } from '../../ui/action.js';
import { choiceField } from '../../ui/fields.js';
import { button, notice } from '../../ui/pieces.js';
import { failure } from '../../ui/states.js';
import { keyControl, problemsAt, textControl } from './controls.js';
import type { ConfigDraft } from './draft.js';
import { namesIn, textIn, valueAt } from './paths.js';

const MODEL = ['defaults', 'llm', 'model'];
const OFFLINE = 'offline/keywords';

const PROVIDERS: Record<string, { label: string; model: string; address?: string }> = {
  offline: { label: 'No language model', model: 'keywords' },
  anthropic: { label: 'Anthropic (Claude)', model: 'claude-sonnet-5-6' },
  openai: { label: 'OpenAI (GPT)', model: 'gpt-5.4' },
  google: { label: 'Google (Gemini)', model: 'gemini-flash-latest' },
  ollama: { label: 'Ollama', model: '', address: 'http://127.0.0.1:11434' },
  custom: { label: 'Another service, with an OpenAI-style API', model: '', address: 'https://…/v1' },
};

export function providerOf(draft: ConfigDraft): string {
  return textIn(draft.at(MODEL)).split('/')[0] ?? '';
}

function settingsOf(draft: ConfigDraft): string {
  return JSON.stringify([draft.at(['defaults', 'llm']), draft.at(['providers'])]);
}

/** Which model answers, with its key, and a button that tries them. */
export class ModelChoice {
  readonly #checking: Action;
  #check: (ModelCheck & { of: string }) | undefined;

  constructor(host: ReactiveControllerHost) {
    this.#checking = new Action(host);
  }

  render(draft: ConfigDraft): TemplateResult {
    const provider = providerOf(draft);
    const { available, offlineModel, model } = draft.saved.status;
    const usual = draft.saved.stored.config.defaults.llm.model
      ? 'The first that has a key'
      : offlineModel
        ? 'None yet'
        : `Automatic (${model})`;
    const others = [...available.providers, ...namesIn(draft.at(['providers']))].filter((name) => name !== 'gemini');
    const names = [...new Set([...Object.keys(PROVIDERS), ...others, provider])].filter(Boolean);
    const isKeyless = provider === 'offline' || (provider === '' && offlineModel);
    const chooser = choiceField({
      name: 'provider',
      label: 'Language model',
      choices: [['', usual], ...names.map((name) => [name, PROVIDERS[name]?.label ?? name] as const)],
      value: provider,
      hint: isKeyless
        ? 'Without one, the assistant answers by quoting your pages, at no cost. With one, it writes its own answers and follows your instructions.'
        : undefined,
      choose: (name) => this.#choose(draft, name),
    });
    return html`<div class="stack">${chooser}${provider && !isKeyless ? this.#settings(draft, provider) : nothing}
      ${isKeyless ? nothing : this.#trial(draft)}</div>`;
  }

  /** Tests a model that has just been chosen, once. Resolves to false if that has brought a problem to light. */
  async holdsUp(draft: ConfigDraft): Promise<boolean> {
    const isNew = draft.at(MODEL) !== draft.saved.stored.config.defaults.llm.model;
    if (!isNew || this.#check?.of === settingsOf(draft)) return true;
    // A draft that cannot be tested cannot be saved either, and saving says why.
    if (!(await this.#test(draft))) this.#checking.clear();
    return !this.#check?.problem;
  }

  #test(draft: ConfigDraft): Promise<boolean> {
    const of = settingsOf(draft);
    return this.#checking.run(async () => {
      this.#check = undefined;
      this.#check = { of, ...(await draft.admin.tenant(draft.id).setup.checkModel(draft.config)) };
    });
  }

  #choose(draft: ConfigDraft, name: string): void {
    const left = ['providers', providerOf(draft)];
    const { config } = draft.saved.stored;
    // A key that was typed for the provider that is left would otherwise be saved, and used.
    if (draft.at(left) && !valueAt(config, left)) draft.set(left, undefined);
    const saved = config.defaults.llm.model;
    const model = saved?.startsWith(`${name}/`) ? saved : `${name}/${PROVIDERS[name]?.model ?? ''}`;
    draft.set(MODEL, name ? model : undefined);
    draft.typing.clear();
  }

  #settings(draft: ConfigDraft, provider: string): TemplateResult {
    const at = ['providers', provider];
    const isUnnamed = draft.at(MODEL) === `${provider}/` && problemsAt(draft, MODEL).length > 0;
    const { address } = PROVIDERS[provider] ?? { address: 'https://…/v1' };
    const hasAddress = draft.at([...at, 'base_url']) !== undefined;
    const needsAddress = provider === 'custom' && !hasAddress;
    return html`<div class="form-grid">
      ${textControl(draft, MODEL, {
        label: 'Model name',
        placeholder: '',
        hint: 'As the provider spells it.',
        spelling: {
          show: (value) => textIn(value).slice(provider.length + 1),
          read: (text) => `${provider}/${text.trim().replace(`${provider}/`, '')}`,
        },
        problem: isUnnamed
          ? 'Give the model’s name.'
          : needsAddress && draft.problems.length > 0
            ? 'Give its address too.'
            : undefined,
      })}
      ${address || hasAddress ? textControl(draft, [...at, 'base_url'], { placeholder: address }) : nothing}
      ${keyControl(draft, [...at, 'api_key'], { hint: 'From your account with the provider. It is stored encrypted, and never shown again. Leave it empty to use the server’s own.' })}
    </div>`;
  }

  #trial(draft: ConfigDraft): TemplateResult {
    const of = settingsOf(draft);
    const run = (): unknown => this.#test(draft);
    const check = this.#check?.of === of ? this.#check : undefined;
    const verdict = ({ model, problem }: ModelCheck): TemplateResult => {
      if (problem) return notice('bad', html`<span class="verbatim">${problem}</span>`);
      return model === OFFLINE
        ? notice('info', 'No provider has a key, so the assistant quotes your pages.')
        : notice('good', `${model} answered.`);
    };
    return html`<div class="stack tight"><div>${button('Test the model', run, { look: 'small', busy: this.#checking.busy })}</div>
      <div role="status">${check ? verdict(check) : nothing}</div>${failure(this.#checking.error)}</div>`;
  }
}
