import { html, nothing, type TemplateResult } from 'lit';
import { FoyerError } from '../../../../shared/errors.js';
import { sentence } from '../../../../shared/words.js';
import { href } from '../../shell/route.js';
import { ask } from '../../ui/dialog.js';
import { field } from '../../ui/fields.js';
import { button, iconButton } from '../../ui/pieces.js';
import {
  choiceControl,
  keyControl,
  linesControl,
  numberControl,
  problemsAt,
  textControl,
  tickControl,
} from './controls.js';
import type { ConfigDraft } from './draft.js';
import { listIn, namesIn, type Path, textIn } from './paths.js';
import { type Schema, schemaAt } from './schema.js';
import { type Words, wordsFor } from './words.js';

/** The control that the config's schema asks for at `path`. So a new key has a form before anyone writes one. */
export function control(draft: ConfigDraft, path: Path, words: Partial<Words> = {}): unknown {
  const schema = schemaAt(draft.schema, path);
  if (path.at(-1) === 'api_key' && path[0] === 'providers') return keyControl(draft, path, words);
  if (schema.enum) return choiceControl(draft, path, words);
  if (schema.type === 'boolean')
    return (schema.default === undefined ? choiceControl : tickControl)(draft, path, words);
  if (schema.type === 'number' || schema.type === 'integer') return numberControl(draft, path, words);
  if (schema.type === 'string') return textControl(draft, path, words);
  if (schema.items?.type === 'string') return linesControl(draft, path, words);
  if (schema.properties) return group(wordsFor(path).label, controls(draft, path));
  if (schema.items?.properties || entryOf(schema).properties) return group(wordsFor(path).label, entries(draft, path));
  return entryOf(schema).type === 'string' ? namedTexts(draft, path) : inYaml(draft, path);
}

/** For the keys named, or else for all of that section's. Short fields stand side by side. */
export function controls(draft: ConfigDraft, path: Path, keys = keysAt(draft, path)): TemplateResult {
  return html`<div class="form-grid">${keys.map((key) => control(draft, [...path, ...key.split('.')]))}</div>`;
}

export function keysAt(draft: ConfigDraft, path: Path, except: string[] = []): string[] {
  return namesIn(schemaAt(draft.schema, path).properties).filter((key) => !except.includes(key));
}

/** A map of texts, whose names may be any words. */
export function namedTexts(draft: ConfigDraft, path: Path): TemplateResult {
  const spelling = { show: textIn, read: (text: string) => text.trim() };
  const { label, value = 'Value' } = wordsFor(path);
  const draw = (at: Path): TemplateResult =>
    textControl(draft, at, { label: value, hint: '', placeholder: '', rows: 0, spelling });
  return group(label, entries(draft, path, { first: '', draw, isFreelyNamed: true }));
}

interface EntryOptions {
  /** Default: all of its controls. */
  draw?(at: Path): unknown;
  except?: string[];
  /** What a new one holds. Default: nothing. */
  first?: unknown;
  isFreelyNamed?: boolean;
}

/** The items of a list or a map, each of which can be removed, and a button for another. */
export function entries(draft: ConfigDraft, path: Path, options: EntryOptions = {}): TemplateResult {
  const { draw = (at) => controls(draft, at), except = [], first = {} } = options;
  const { entry: noun = 'entry' } = wordsFor(path);
  const isList = schemaAt(draft.schema, path).type === 'array';
  const value = draft.at(path);
  const keys = isList ? [...listIn(value).keys()] : namesIn(value).filter((name) => !except.includes(name));
  const add = async (): Promise<void> => {
    const key = isList ? keys.length : await askName(noun, namesIn(value), options.isFreelyNamed);
    if (key !== undefined) draft.set([...path, key], first);
  };
  const one = (key: string | number): TemplateResult => {
    const at = [...path, key];
    return entry(
      typeof key === 'number' ? sentence(`${noun} ${key + 1}`) : key,
      () => draft.set(at, undefined),
      html`${draw(at)}${ownProblem(draft, at)}`,
    );
  };
  return html`<div class="stack tight">${keys.map(one)}
    <div>${button(`Add ${/^[aeiou]/.test(noun) ? 'an' : 'a'} ${noun}`, add, { look: 'small', icon: 'plus' })}</div></div>`;
}

export function entry(title: string, remove: () => unknown, content: unknown): TemplateResult {
  return html`<div class="form-entry stack" role="group" aria-label=${title}>
    <div class="row"><b class="grow clip"><bdi>${title}</bdi></b>${iconButton('trash', `Remove ${title}`, remove)}</div>${content}</div>`;
}

/** What is wrong with an entry as a whole, which none of its fields shows. */
export function ownProblem(draft: ConfigDraft, path: Path): unknown {
  const own = draft.problems.filter((problem) => problem.path === path.join('.'));
  return own.map(({ message }) => html`<small class="problem">${sentence(message)}</small>`);
}

export function group(legend: string, content: unknown): TemplateResult {
  return html`<fieldset class="whole"><legend>${legend}</legend>${content}</fieldset>`;
}

export function folded(summary: string, content: unknown): TemplateResult {
  return html`<details class="folded"><summary>${summary}</summary><div class="stack">${content}</div></details>`;
}

/** For a shape that only YAML can hold. It shows only where there is something. */
export function inYaml(draft: ConfigDraft, path: Path): unknown {
  if (/^(|\[\]|\{\})$/.test(textIn(draft.at(path)))) return nothing;
  const [problem] = problemsAt(draft, path);
  return html`<div class="field" name=${path.join('.')}><span class="caption">${wordsFor(path).label}</span>
    <a href=${href([draft.id, 'setup', 'config'], { view: 'yaml' })}>Change it in the YAML</a>
    ${problem ? html`<small class="problem">${problem.message}</small>` : nothing}</div>`;
}

function entryOf({ additionalProperties }: Schema): Schema {
  return typeof additionalProperties === 'object' ? additionalProperties : {};
}

async function askName(noun: string, taken: string[], isFree = false): Promise<string | undefined> {
  let chosen: string | undefined;
  await ask({
    title: `New ${noun}`,
    fields: (problems) =>
      field({
        name: 'name',
        label: 'Name',
        required: true,
        hint: isFree ? '' : 'Letters, digits and _, with no spaces.',
        problems,
      }),
    confirm: 'Add',
    submit: async ({ name = '' }) => {
      const message = taken.includes(name)
        ? 'That name is taken.'
        : isFree || /^[a-z][\w-]{0,63}$/i.test(name)
          ? ''
          : 'Start with a letter, and use only letters, digits, _ and -.';
      if (message) throw new FoyerError('invalid_request', message, { problems: [{ path: 'name', message }] });
      chosen = name;
    },
  });
  return chosen;
}
