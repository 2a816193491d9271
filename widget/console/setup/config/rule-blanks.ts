import { html, nothing, type TemplateResult } from 'lit';
import { choiceField, field } from '../../ui/fields.js';
import { NOT_A_NUMBER, numberIn, problemsAt } from './controls.js';
import type { ConfigDraft } from './draft.js';
import { listIn, textIn } from './paths.js';
import { type Blank, type Blanks, isUnfinished, type RuleKind, UNCLEAR } from './rule-kinds.js';
import { toolsNamed, toolsOf } from './tool-picker.js';

const NUMBERS: Blank[] = ['amount', 'times', 'hours'];

export interface KnownRule {
  draft: ConfigDraft;
  index: number;
  kind: RuleKind;
  blanks: Blanks;
}

export function writeRule({ draft, index, kind, blanks }: KnownRule, tools = toolsOfRule(draft, index)): void {
  const at = ['rules', index];
  draft.set(at, { ...Object(draft.at(at)), tools, ...kind.write(blanks, tools) });
}

/** The fields of a common rule, in place of its expressions. */
export function blankControls(rule: KnownRule): TemplateResult {
  const { draft, index, kind } = rule;
  const ofServer = isUnfinished(draft.at(['rules', index]))
    ? []
    : ['require', 'facts', 'bind'].flatMap((key) => problemsAt(draft, ['rules', index, key]));
  return html`<div class="form-grid">${kind.blanks.map((blank) => blankControl(rule, blank))}</div>
    ${ofServer.map(({ message }) => html`<small class="problem">${message}</small>`)}`;
}

function toolsOfRule(draft: ConfigDraft, index: number): string[] {
  return listIn(draft.at(['rules', index, 'tools'])).map(textIn);
}

function blankControl(rule: KnownRule, blank: Blank): unknown {
  const { draft, index, kind, blanks } = rule;
  const name = `rules.${index}.${blank}`;
  const value = blanks[blank] ?? '';
  const tools = toolsNamed(draft, toolsOfRule(draft, index));
  const lookups = toolsOf(draft).filter(({ risk }) => risk === 'read');
  const lookup = lookups.find((tool) => tool.name === blanks.lookup);
  const fill = (more: Blanks): void => writeRule({ ...rule, blanks: { ...blanks, ...more } });
  const isAsked = value === '' && tools.length > 0 && draft.wasRefused;
  const message = value === UNCLEAR ? NOT_A_NUMBER : isAsked ? 'Fill this in.' : '';
  const shared = { name, problems: message ? [{ path: name, message }] : [] };

  const choice = (
    label: string,
    choices: [string, string][],
    choose = (chosen: string) => fill({ [blank]: chosen }),
  ): TemplateResult => {
    const isListed = choices.some(([one]) => one === value);
    return choiceField({
      ...shared,
      label,
      value,
      choose,
      choices: isListed ? choices : [[value, value || 'Choose…'], ...choices],
    });
  };
  const text = (label: string, more: { hint?: string; rows?: number; placeholder?: string } = {}): TemplateResult => {
    const typing = draft.typing.get(name);
    const input = (typed: string): void => {
      const lines = typed.split('\n').map((line) => line.trim());
      const meant =
        NUMBERS.includes(blank) && typed.trim() ? String(numberIn(typed) ?? UNCLEAR) : lines.filter(Boolean).join('\n');
      fill({ [blank]: meant });
      draft.typing.set(name, { text: typed, value: meant });
    };
    return field({ ...shared, ...more, label, input, value: typing?.value === value ? typing.text : value });
  };
  const named = (names: string[] = []): [string, string][] => names.map((one) => [one, one]);

  switch (blank) {
    case 'argument': {
      const common = tools[0]?.arguments.filter((one) => tools.every((tool) => tool.arguments.includes(one)));
      const label = kind.blanks.includes('amount')
        ? 'Which detail is the amount'
        : kind.blanks.includes('detail')
          ? 'Which detail to fill in'
          : 'Which detail names the record';
      return choice(label, named(common));
    }
    case 'lookup':
      return choice(
        'Look the record up with',
        lookups.map((tool) => [tool.name, tool.title]),
        (chosen) => {
          const wanted = lookups.find((tool) => tool.name === chosen)?.arguments ?? [];
          fill({ lookup: chosen, key: wanted.find((one) => one === blanks.argument) ?? wanted[0] });
        },
      );
    case 'key':
      return !blanks.lookup || (value && lookup?.arguments.length === 1)
        ? nothing
        : choice('Which of the lookup’s details gets it', named(lookup?.arguments));
    case 'field': {
      const label = kind.blanks.includes('values') ? 'The field with its state' : 'The field with the customer’s id';
      const hint = lookup?.fields.length ? `It has ${lookup.fields.join(', ')}.` : 'As the lookup’s result spells it.';
      return text(label, { hint });
    }
    case 'values':
      return text('Allowed states', { rows: 2, hint: 'One to a line, spelled exactly as your system does.' });
    case 'detail':
      return choice('With the customer’s', [
        ['id', 'Id'],
        ['email', 'Email address'],
        ['name', 'Name'],
      ]);
    case 'amount':
      return text('At most', { hint: 'In the unit that the tool takes.' });
    case 'times':
      return text('At most this many times');
    case 'hours':
      return text('Within this many hours', { hint: 'A day is 24, and a week 168.' });
  }
}
