import { html, nothing, type TemplateResult } from 'lit';
import type { FormField } from '../../shared/cards.js';
import type { Json, JsonObject } from '../../shared/json.js';
import { isLongNumber, parseExact } from '../../shared/long-numbers.js';
import { icon } from '../chat/icons.js';
import type { View } from '../chat/view.js';

const INPUT_TYPES: Record<string, string> = {
  date: 'date',
  'date-time': 'datetime-local',
  time: 'time',
  email: 'email',
  uri: 'url',
  password: 'password',
};

/** One field. Its control is named by position, since a field's own name may be anything, `submit` included. */
export function formField(field: FormField, index: number, problem: string | undefined, view: View): TemplateResult {
  const { t, reword } = view;
  const { type, required, value, options = [] } = field;
  const name = `f${index}`;
  const label = html`<span class="label"><bdi>${reword(field.label)}</bdi>
    ${required || type === 'boolean' ? nothing : html`<small>${t('optional')}</small>`}</span>`;
  const help = field.description ? reword(field.description) : type === 'list' ? t('onePerLine') : '';
  const notes = html`${help ? html`<small><bdi>${help}</bdi></small>` : nothing}
    ${problem ? html`<small class="problem" role="alert">${problem}</small>` : nothing}`;
  if (type === 'boolean') {
    return html`<label class="tick"><input type="checkbox" name=${name} ?checked=${value === true} />
      <span class="field">${label}${notes}</span></label>`;
  }
  if (type === 'multiselect') {
    return html`<fieldset class="field"><legend>${label}</legend>
      ${options.map(
        (option, at) => html`<label class="tick"><input type="checkbox" name=${name} value=${at}
          ?checked=${Array.isArray(value) && value.includes(option.value)} /><bdi>${reword(option.label)}</bdi></label>`,
      )}
      ${notes}
    </fieldset>`;
  }
  return html`<label class="field">${label}${control(field, name, !!problem, view)}${notes}</label>`;
}

function control(field: FormField, name: string, invalid: boolean, { t, reword }: View): TemplateResult {
  const { type, format = '', required, value, options = [] } = field;
  if (type === 'select') {
    return html`<select name=${name} ?required=${required} aria-invalid=${invalid}>
      <option value="">${t('choose')}</option>
      ${options.map((option, at) => html`<option value=${at} ?selected=${option.value === value}>${reword(option.label)}</option>`)}
    </select>${icon('chevron')}`;
  }
  if (type === 'list' || type === 'json') {
    const text = type === 'list' && Array.isArray(value) ? value.join('\n') : (JSON.stringify(value, null, 2) ?? '');
    return html`<textarea name=${name} rows="3" dir="auto" ?required=${required} aria-invalid=${invalid}
      .defaultValue=${text}></textarea>`;
  }
  const numeric = type !== 'text';
  return html`<input name=${name} type=${numeric ? 'number' : (INPUT_TYPES[format] ?? 'text')} dir="auto" ?required=${required}
    step=${type === 'number' ? 'any' : nothing} min=${field.minimum ?? nothing} max=${field.maximum ?? nothing}
    maxlength=${field.maxLength ?? nothing} aria-invalid=${invalid} value=${shown(value, format)} />`;
}

/** Date and time controls take local time with no zone. */
function shown(value: Json | undefined, format: string): string {
  const text = `${value ?? ''}`;
  if (format === 'time') return text.slice(0, 5);
  const date = new Date(text);
  if (format !== 'date-time' || Number.isNaN(date.getTime())) return text;
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** The typed values of a form. An empty field is left out, or null if it came filled, and `unreadable` names those that hold no value of their type. */
export function readForm(fields: FormField[], data: FormData): { values: JsonObject; unreadable: string[] } {
  const entries: [string, Json][] = [];
  const unreadable: string[] = [];
  fields.forEach((field, index) => {
    try {
      const value = readField(field, data.getAll(`f${index}`).map(String));
      if ((value ?? field.value) !== undefined) entries.push([field.name, value ?? null]);
    } catch {
      unreadable.push(field.name);
    }
  });
  return { values: Object.fromEntries(entries), unreadable };
}

function readField({ type, format, options = [], required }: FormField, texts: string[]): Json | undefined {
  const text = texts[0]?.trim();
  const chosen = texts.flatMap((at) => (at ? (options[Number(at)]?.value ?? []) : []));
  if (type === 'boolean') return texts.length > 0;
  if (type === 'multiselect') return chosen.length > 0 || required ? chosen : undefined;
  if (!text) return undefined;
  if (type === 'select') return chosen[0];
  if (type === 'json') return parseExact(text, '');
  if (type === 'list') return text.split(/\s*\n\s*/);
  if (type !== 'text') return isLongNumber(text) ? text : Number(text);
  // The zone goes along, so that the agent reads the hour that the customer meant.
  if (format === 'date-time') return `${text.slice(0, 16)}:00${zoneOf(new Date(text))}`;
  return format === 'time' ? `${text.slice(0, 5)}:00${zoneOf(new Date())}` : text;
}

function zoneOf(date: Date): string {
  const minutes = date.getTimezoneOffset();
  return (minutes > 0 ? '-' : '+') + new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
}

/** An answered form, as rows. */
export function answeredRows(fields: FormField[], values: JsonObject, { t }: View): { label: string; value: string }[] {
  return fields
    .filter(({ name }) => values[name] !== undefined)
    .map(({ name, label, options }) => {
      const word = (value: Json | undefined): string =>
        options?.find((option) => option.value === value)?.label ??
        (typeof value === 'boolean'
          ? t(value ? 'yes' : 'no')
          : typeof value === 'object'
            ? JSON.stringify(value)
            : `${value}`);
      const value = values[name];
      return { label, value: Array.isArray(value) ? value.map(word).join(', ') : word(value) };
    });
}
