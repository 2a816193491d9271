import { html, nothing, type TemplateResult } from 'lit';
import { humanise } from '../../../../shared/words.js';
import { button, card } from '../../ui/pieces.js';
import { numberControl, problemsAt, ticksControl } from './controls.js';
import type { ConfigDraft } from './draft.js';
import { listIn, type Path, textIn } from './paths.js';
import { control, entry, inYaml } from './schema-form.js';

const KINDS: Record<string, string> = {
  credit_card: 'Card numbers',
  iban: 'Bank accounts (IBAN)',
  ssn: 'US Social Security numbers',
  email: 'Email addresses',
  phone: 'Phone numbers',
  ip_address: 'IP addresses',
};

const BUILT_IN: Record<string, { title: string; first: object }> = {
  pii_detection: {
    title: 'Personal data',
    first: { fail_action: 'redact', config: { entities: ['credit_card', 'iban', 'ssn'] } },
  },
  max_length: { title: 'Too much text', first: { config: { max_characters: 2000 } } },
};

export function guardrailsForm(draft: ConfigDraft): TemplateResult {
  const side = (key: string): TemplateResult =>
    html`<div class="body">${guardrailList(draft, ['guardrails', key])}</div>`;
  return html`${card('What customers write', side('input'), { about: 'Checked before a message is stored, and before any model reads it.' })}
    ${card('What the assistant writes', side('output'), { about: 'Checked before the customer sees it. With a check here, answers appear whole, not word by word.' })}`;
}

export function guardrailList(draft: ConfigDraft, path: Path): TemplateResult {
  const list = listIn(draft.at(path));
  const titleOf = (type: string): string => BUILT_IN[type]?.title ?? humanise(type);
  const one = (index: number): TemplateResult => {
    const at = [...path, index];
    const type = textIn(draft.at([...at, 'type']));
    const [problem] = problemsAt(draft, [...at, 'type']);
    const remove = (): void => (list.length > 1 ? draft.set(at, undefined) : draft.set(path, undefined));
    return entry(
      titleOf(type),
      remove,
      html`${settings(draft, [...at, 'config'], type)}${control(draft, [...at, 'fail_action'])}
      ${problem ? html`<small class="problem">${problem.message}</small>` : nothing}`,
    );
  };
  const add = (type: string): TemplateResult =>
    button(
      `Check for ${titleOf(type).toLowerCase()}`,
      () => draft.set([...path, list.length], { type, ...BUILT_IN[type]?.first }),
      { look: 'small', icon: 'plus' },
    );
  const types = [...new Set([...Object.keys(BUILT_IN), ...draft.saved.status.available.guardrails])];
  return html`<div class="stack tight">${[...list.keys()].map(one)}<div class="row wrap">${types.map(add)}</div></div>`;
}

function settings(draft: ConfigDraft, at: Path, type: string): unknown {
  if (type === 'max_length') return numberControl(draft, [...at, 'max_characters']);
  if (type !== 'pii_detection') return inYaml(draft, at);
  const path = [...at, 'entities'];
  return ticksControl(draft, path, {
    legend: 'Look for',
    choices: Object.entries(KINDS).map(([value, label]) => ({ value, label })),
    chosen: listIn(draft.at(path) ?? Object.keys(KINDS)).map(textIn),
    choose: (kinds) => draft.set(path, kinds),
  });
}
