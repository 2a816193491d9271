import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { repeat } from 'lit/directives/repeat.js';
import type { Problem } from '../../../shared/errors.js';
import { sentence } from '../../../shared/words.js';
import { icon } from './icons.js';

interface FieldOptions {
  /** Also the path of the problems that are shown under it. */
  name: string;
  label: string;
  hint?: unknown;
  value?: string;
  placeholder?: string;
  type?: 'text' | 'url' | 'email' | 'password' | 'number' | 'date' | 'time';
  /** It is never kept as a draft. A password is secret already. */
  secret?: boolean;
  disabled?: boolean;
  autocomplete?: string;
  required?: boolean;
  maxLength?: number;
  /** Makes it a text area. */
  rows?: number;
  problems?: Problem[];
  input?(value: string): void;
}

export type Choices<Value extends string> = readonly (readonly [value: Value, label: string])[];

export function typed({ target }: Event): string {
  return target instanceof HTMLElement && 'value' in target ? String(target.value) : '';
}

export function isAbout({ path }: Problem, name: string): boolean {
  return path === name || path.startsWith(`${name}.`);
}

/** What stands under a control, which is its problem or else its hint, and what ties the two together. */
function noted({ name, hint, problems = [] }: Pick<FieldOptions, 'name' | 'hint' | 'problems'>): {
  id: string;
  isInvalid: boolean;
  described: unknown;
  note: unknown;
} {
  const id = `field-${name}`;
  const problem = problems.flatMap((one) => (isAbout(one, name) ? sentence(one.message) : [])).join(' ');
  const text = problem || hint;
  return {
    id,
    isInvalid: problem !== '',
    described: text ? `${id}-note` : nothing,
    note: text ? html`<small id="${id}-note" class=${problem ? 'problem' : ''}>${text}</small>` : nothing,
  };
}

export function field(options: FieldOptions): TemplateResult {
  const { name, label, value = '', placeholder = '', required = false, rows } = options;
  const { id, isInvalid, described, note } = noted(options);
  const input = (event: Event): void => options.input?.(typed(event));
  return html`<div class="field">
    <label for=${id}>${label}</label>
    ${
      rows
        ? html`<textarea id=${id} name=${name} rows=${rows} .value=${value} placeholder=${placeholder} ?required=${required}
            ?data-secret=${options.secret} ?disabled=${options.disabled} aria-invalid=${isInvalid} aria-describedby=${described} @input=${input}></textarea>`
        : html`<input id=${id} name=${name} type=${options.type ?? 'text'} .value=${value} placeholder=${placeholder}
          ?required=${required}
            maxlength=${options.maxLength ?? nothing} autocomplete=${options.autocomplete ?? 'off'}
              ?data-secret=${options.secret} ?disabled=${options.disabled} aria-invalid=${isInvalid} aria-describedby=${described} @input=${input}>`
    }
    ${note}
  </div>`;
}

interface ChoiceOptions<Value extends string>
  extends Pick<FieldOptions, 'name' | 'label' | 'hint' | 'problems' | 'disabled'> {
  choices: Choices<Value>;
  value?: string;
  choose?(value: Value): void;
}

/** A labelled list to choose from, with its message beside it. */
export function choiceField<Value extends string>(options: ChoiceOptions<Value>): TemplateResult {
  const { name, label, choices } = options;
  const { id, isInvalid, described, note } = noted(options);
  const change = (event: Event): void => {
    const choice = choices.find(([value]) => value === typed(event));
    if (choice) options.choose?.(choice[0]);
  };
  return html`<div class="field"><label for=${id}>${label}</label>
    <select id=${id} name=${name} ?disabled=${options.disabled} aria-invalid=${isInvalid}
      aria-describedby=${described} @change=${change}>
      ${repeat(
        choices,
        ([value]) => value,
        ([value, text]) => html`<option value=${value} .selected=${value === options.value}>${text}</option>`,
      )}
    </select>
    ${note}
  </div>`;
}

interface TickOptions extends Pick<FieldOptions, 'name' | 'hint' | 'problems' | 'disabled'> {
  label: unknown;
  checked?: boolean;
  change?(checked: boolean): void;
}

/** A check box, with its message beside it. Ticked, it submits `on`. */
export function tickField(options: TickOptions): TemplateResult {
  const { name, label, checked = false } = options;
  const { id, isInvalid, described, note } = noted(options);
  const change = ({ target }: Event): void => options.change?.(target instanceof HTMLInputElement && target.checked);
  return html`<div class="tick-field">
    <input type="checkbox" id=${id} name=${name} .checked=${checked} ?disabled=${options.disabled}
      aria-invalid=${isInvalid} aria-describedby=${described} @change=${change}>
    <label for=${id}>${label}</label>
    ${note}
  </div>`;
}

export function select<Value extends string>(
  label: string,
  choices: Choices<Value>,
  chosen: string,
  choose: (value: Value) => void,
  disabled = false,
): TemplateResult {
  const change = (event: Event): void => {
    const choice = choices.find(([value]) => value === typed(event));
    if (choice) choose(choice[0]);
  };
  return html`<select aria-label=${label} ?disabled=${disabled} @change=${change}>
    ${choices.map(([value, text]) => html`<option value=${value} .selected=${live(value === chosen)}>${text}</option>`)}
  </select>`;
}

export function segments<Value extends string>(
  label: string,
  choices: Choices<Value>,
  chosen: string,
  choose: (value: Value) => void,
): TemplateResult {
  return html`<div class="segments" role="radiogroup" aria-label=${label}>
    ${choices.map(
      ([value, text]) =>
        html`<label><input type="radio" name=${label} .checked=${live(value === chosen)}
          @change=${() => choose(value)}>${text}</label>`,
    )}
  </div>`;
}

/** A caption for a control that carries its own accessible name. */
export function captioned(caption: string, control: unknown, hint?: unknown): TemplateResult {
  return html`<div class="field"><span class="caption" aria-hidden="true">${caption}</span>
    ${control}${hint ? html`<small>${hint}</small>` : nothing}</div>`;
}

export function searchBox(label: string, value: string, input: (value: string) => void): TemplateResult {
  return html`<div class="search">${icon('search')}
    <input type="search" aria-label=${label} placeholder=${label} maxlength="200" .value=${value}
      @input=${(event: Event) => input(typed(event))}></div>`;
}

/** A submit handler that is given the form's text fields, trimmed. */
export function submitted(act: (values: Record<string, string>) => unknown): (event: SubmitEvent) => void {
  return (event) => {
    event.preventDefault();
    if (!(event.target instanceof HTMLFormElement)) return;
    const texts = [...new FormData(event.target)].flatMap(([name, value]) =>
      typeof value === 'string' ? [[name, value.trim()]] : [],
    );
    act(Object.fromEntries(texts));
  };
}

export function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}
