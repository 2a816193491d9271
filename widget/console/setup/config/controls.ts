import { html, nothing, type TemplateResult } from 'lit';
import type { Problem } from '../../../../shared/errors.js';
import { humanise, sentence } from '../../../../shared/words.js';
import { choiceField, field, isAbout, linesOf, tickField } from '../../ui/fields.js';
import { count } from '../../ui/format.js';
import { button } from '../../ui/pieces.js';
import type { ConfigDraft } from './draft.js';
import { FORGOTTEN, HIDDEN } from './key-marks.js';
import { listIn, type Path, textIn, valueAt } from './paths.js';
import { schemaAt } from './schema.js';
import { type Words, wordsFor } from './words.js';

/** How a field's text and a config's value stand for each other. */
export interface Spelling {
  show(value: unknown): string;
  read(text: string): unknown;
}

const TEXT: Spelling = { show: textIn, read: (text) => text.trim() || undefined };
const LINES: Spelling = {
  show: (value) => listIn(value).map(textIn).join('\n'),
  read: (text) => (text.trim() ? linesOf(text) : undefined),
};

/** `1,000` and `1.000` mean different numbers in different countries. What is unclear stays text, and is refused. */
export function numberIn(text: string): number | undefined {
  const plain = text.trim().replace(/(?<=\d)[\s_'’](?=\d{3})/g, '');
  if (/^\d{1,3}(,\d{3}){2,}$/.test(plain)) return Number(plain.replaceAll(',', ''));
  const isClear = /^-?(\d+([.,]\d*)?|\.\d+)$/.test(plain) && !/^-?[1-9]\d{0,2}[.,]\d{3}$/.test(plain);
  return isClear ? Number(plain.replace(',', '.')) : undefined;
}

export const NOT_A_NUMBER = 'Give a number in digits, with no unit and no thousands mark, such as 1500 or 2.5.';

function numbers(per: number, isWhole: boolean): Spelling {
  return {
    show: (value) =>
      typeof value === 'number' ? String(Number((value / per).toPrecision(per === 1 ? 15 : 4))) : textIn(value),
    read: (text) => {
      const number = numberIn(text);
      // The server reads a quoted number too, so an unclear one is marked.
      if (number === undefined) return text.trim() ? `${text.trim()}?` : undefined;
      return isWhole && per !== 1 ? Math.round(number * per) : Number((number * per).toPrecision(15));
    },
  };
}

export function problemsAt(draft: ConfigDraft, path: Path): Problem[] {
  const name = path.join('.');
  return draft.problems.filter((one) => isAbout(one, name)).map(({ message }) => ({ path: name, message }));
}

export interface TextOptions extends Partial<Words> {
  spelling?: Spelling;
  type?: 'password';
  /** In place of what the server says of it. */
  problem?: string;
}

export function textControl(draft: ConfigDraft, path: Path, options: TextOptions = {}): TemplateResult {
  const { spelling = TEXT, problem, ...words } = options;
  const name = path.join('.');
  const [typing, value] = [draft.typing.get(name), draft.at(path)];
  const input = (text: string): void => {
    const meant = spelling.read(text);
    draft.set(path, meant);
    draft.typing.set(name, { text, value: meant });
  };
  const found = problemsAt(draft, path);
  const missing = value === undefined && found.length > 0 ? 'Fill this in.' : undefined;
  const message = problem ?? missing;
  return field({
    placeholder: spelling.show(schemaAt(draft.schema, path).default),
    autocomplete: words.type ? 'new-password' : undefined,
    ...wordsFor(path),
    ...words,
    name,
    value: typing && textIn(typing.value) === textIn(value) ? typing.text : spelling.show(value),
    problems: message ? [{ path: name, message }] : found,
    input,
  });
}

export function linesControl(draft: ConfigDraft, path: Path, words: Partial<Words> = {}): TemplateResult {
  return textControl(draft, path, {
    rows: 3,
    hint: wordsFor(path).hint ?? 'One to a line.',
    spelling: LINES,
    ...words,
  });
}

export function numberControl(draft: ConfigDraft, path: Path, words: Partial<Words> = {}): TemplateResult {
  const { per = 1, placeholder } = { ...wordsFor(path), ...words };
  const { type, default: usual } = schemaAt(draft.schema, path);
  const spelling = numbers(per, type === 'integer');
  const isUnclear = typeof draft.at(path) === 'string' && problemsAt(draft, path).length > 0;
  const shown = typeof usual === 'number' ? count(usual / per).replaceAll(',', ' ') : placeholder;
  return textControl(draft, path, {
    ...words,
    spelling,
    placeholder: shown,
    problem: isUnclear ? NOT_A_NUMBER : undefined,
  });
}

export function tickControl(draft: ConfigDraft, path: Path, words: Partial<Words> = {}): TemplateResult {
  const usual = schemaAt(draft.schema, path).default === true;
  const isHeir = draft.saved.stored.overrides !== undefined;
  return tickField({
    ...wordsFor(path),
    ...words,
    name: path.join('.'),
    checked: /^(true|yes|on)$/i.test(textIn(draft.at(path) ?? usual)),
    problems: problemsAt(draft, path),
    change: (checked) => draft.set(path, checked === usual && !isHeir ? undefined : checked),
  });
}

/** A choice whose words are empty is another spelling of one that is offered. */
export function choiceControl(draft: ConfigDraft, path: Path, given: Partial<Words> = {}): TemplateResult {
  const schema = schemaAt(draft.schema, path);
  const { choices: labels = {}, ...words } = { ...wordsFor(path), ...given };
  const value = textIn(draft.at(path) ?? schema.default);
  const values = schema.enum ?? (schema.type === 'boolean' ? [true, false] : []);
  const offered = values.map(textIn).filter((one) => labels[one] !== '');
  const all = [...new Set([...(schema.default === undefined ? [''] : []), ...offered, value])];
  const plain: Record<string, string> = { '': 'Automatic', true: 'Yes', false: 'No' };
  return choiceField({
    ...words,
    name: path.join('.'),
    choices: all.map((one) => [one, labels[one] || plain[one] || humanise(one)]),
    value,
    problems: problemsAt(draft, path),
    choose: (chosen) =>
      draft.set(
        path,
        values.find((one) => textIn(one) === chosen && one !== schema.default),
      ),
  });
}

/** Left empty, it keeps the stored key. */
export function keyControl(draft: ConfigDraft, path: Path, words: Partial<Words> = {}): TemplateResult {
  const stored = valueAt(draft.saved.stored.config, path);
  const isKept = draft.at(path) === HIDDEN;
  const spelling: Spelling = {
    show: (value) => (value === HIDDEN || value === FORGOTTEN ? '' : textIn(value)),
    read: (text) => text.trim() || stored,
  };
  const placeholder = isKept ? 'Saved. Enter another to replace it' : '';
  return html`<div class="row inline">${textControl(draft, path, { ...words, type: 'password', spelling, placeholder })}
    ${isKept ? button('Remove', () => draft.set(path, undefined), { name: `Remove the key of ${path.at(-2)}` }) : nothing}</div>`;
}

interface TicksOptions {
  legend: string;
  choices: { value: string; label: unknown; hint?: unknown }[];
  chosen: string[];
  choose(values: string[]): void;
  hint?: unknown;
}

/** Any number of these. One that is chosen and no longer offered stays until it is unticked. */
export function ticksControl(draft: ConfigDraft, path: Path, options: TicksOptions): TemplateResult {
  const { legend, choices, chosen, choose } = options;
  const strays = chosen.filter((value) => !choices.some((choice) => choice.value === value));
  const all = [
    ...choices,
    ...strays.map((value) => ({ value, label: value === '*' ? 'All tools' : value, hint: undefined })),
  ];
  const tick = ({ value, label, hint }: TicksOptions['choices'][number]): TemplateResult =>
    tickField({
      name: `${path.join('.')}:${value}`,
      label,
      hint,
      checked: chosen.includes(value),
      change: (isOn) => choose(isOn ? [...chosen, value] : chosen.filter((other) => other !== value)),
    });
  const [problem] = problemsAt(draft, path);
  return html`<fieldset class="field" name=${path.join('.')}><legend>${legend}</legend>
    <div class="ticks">${all.map(tick)}</div>${options.hint ? html`<small>${options.hint}</small>` : nothing}
    ${problem ? html`<small class="problem">${chosen.length > 0 ? sentence(problem.message) : 'Choose at least one.'}</small>` : nothing}
  </fieldset>`;
}
