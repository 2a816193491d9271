import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import type { Problem } from '../../../shared/errors.js';
import { icon } from './icons.js';

interface FieldOptions {
  /** Also the path of the problems that are shown under it. */
  name: string;
  label: string;
  hint?: unknown;
  value?: string;
  placeholder?: string;
  type?: 'text' | 'url' | 'password';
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

export function field(options: FieldOptions): TemplateResult {
  const { name, label, hint, value = '', placeholder = '', required = false, rows } = options;
  const id = `field-${name}`;
  const problem = options.problems
    ?.filter((one) => isAbout(one, name))
    .map(({ message }) => message)
    .join(' ');
  const input = (event: Event): void => options.input?.(typed(event));
  const note = problem || hint;
  const described = note ? `${id}-note` : nothing;
  return html`<div class="field">
    <label for=${id}>${label}</label>
    ${
      rows
        ? html`<textarea id=${id} name=${name} rows=${rows} .value=${value} placeholder=${placeholder} ?required=${required}
            aria-invalid=${Boolean(problem)} aria-describedby=${described} @input=${input}></textarea>`
        : html`<input id=${id} name=${name} type=${options.type ?? 'text'} .value=${value} placeholder=${placeholder}
          ?required=${required}
            maxlength=${options.maxLength ?? nothing} autocomplete=${options.autocomplete ?? 'off'}
              aria-invalid=${Boolean(problem)} aria-describedby=${described} @input=${input}>`
    }
    ${note ? html`<small id="${id}-note" class=${problem ? 'problem' : ''}>${note}</small>` : nothing}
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
