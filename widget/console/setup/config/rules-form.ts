import { html, nothing, type TemplateResult } from 'lit';
import { href, setQuery } from '../../shell/route.js';
import { ask } from '../../ui/dialog.js';
import { icon } from '../../ui/icons.js';
import { badge, button, card, iconButton, notice } from '../../ui/pieces.js';
import { blank } from '../../ui/states.js';
import { problemsAt, textControl } from './controls.js';
import type { ConfigDraft } from './draft.js';
import { listIn, type Path, textIn, valueAt } from './paths.js';
import { blankControls, writeRule } from './rule-blanks.js';
import { kindOf, RULE_KINDS } from './rule-kinds.js';
import { control, controls, entries, folded, group, namedTexts, ownProblem } from './schema-form.js';
import { toolPicker, toolsNamed, toolsOf } from './tool-picker.js';

const OWN = { title: 'Something else', about: 'Write the condition yourself, as an expression in CEL.' };

export function rulesForm(draft: ConfigDraft, open: string): TemplateResult {
  const rules = listIn(draft.at(['rules']));
  const add = button('Add a rule', () => addRule(draft), {
    icon: 'plus',
    look: rules.length > 0 ? 'small' : 'primary',
  });
  const about = 'Checked in this order before a tool runs, whatever anyone says.';
  const list =
    rules.length > 0
      ? card('Rules', html`<ol>${rules.map((_, index) => row(draft, index, open === String(index)))}</ol>`, {
          about,
          controls: add,
        })
      : html`<div class="card">${blank('shield', 'No rules yet', 'A rule limits what a tool may do: only a customer’s own orders, or refunds up to an amount.', add)}</div>`;
  return html`${unguarded(draft)}${list}${inherited(draft)}`;
}

function unguarded(draft: ConfigDraft): unknown {
  const tools = draft.unguarded;
  if (tools.length === 0) return nothing;
  const chips = html`<div id="unguarded" class="row wrap names">${tools.map((name) => html`<code class="chip">${name}</code>`)}</div>`;
  return notice(
    'warn',
    html`<b>Tools with no rule.</b> They change something, and only the tool itself checks who may.${chips}`,
  );
}

function inherited(draft: ConfigDraft): unknown {
  const { config, overrides } = draft.saved.stored;
  const own = listIn(overrides?.rules).map((rule) => valueAt(rule, ['name']));
  const names = overrides ? config.rules.map(({ name }) => name).filter((name) => !own.includes(name)) : [];
  return names.length > 0
    ? notice('info', `These rules of “${config.extends}” apply too: ${names.join(', ')}.`)
    : nothing;
}

function row(draft: ConfigDraft, index: number, isOpen: boolean): TemplateResult {
  const at = ['rules', index];
  const rules = listIn(draft.at(['rules']));
  const name = textIn(draft.at([...at, 'name'])) || `Rule ${index + 1}`;
  const listed = listIn(draft.at([...at, 'tools'])).map(textIn);
  const tools = listed.map((one) => (one.endsWith('*') ? one : (toolsNamed(draft, [one])[0]?.title ?? one)));
  const reorder = (list: unknown[], rule?: number): void => {
    draft.set(['rules'], list.length > 0 ? list : undefined);
    draft.typing.clear();
    setQuery({ rule: rule?.toString() });
  };
  const raise = (): void => reorder(rules.toSpliced(index - 1, 2, rules[index], rules[index - 1]), index - 1);
  return html`<li class="rule-row stack">
    <div class="row">
      <button type="button" class="bare grow row" aria-expanded=${isOpen} @click=${() => setQuery({ rule: isOpen ? undefined : String(index) })}>
        ${icon('next')}<span class="grow"><b class="clip"><bdi>${name}</bdi></b>
        <small class="clip">${[kindOf(draft.at(at))?.kind.title, tools.join(', ')].filter(Boolean).join(' · ')}</small></span></button>
      ${problemsAt(draft, at).length > 0 ? badge('bad', 'Unfinished') : nothing}
      ${draft.at([...at, 'mode']) === 'observe' ? badge('plain', 'Only records') : nothing}
      ${isOpen && index > 0 ? button('Move up', raise, { look: 'quiet small' }) : nothing}
      ${iconButton('trash', `Remove ${name}`, () => reorder(rules.toSpliced(index, 1)))}
    </div>${isOpen ? details(draft, index) : nothing}</li>`;
}

function details(draft: ConfigDraft, index: number): TemplateResult {
  const at = ['rules', index];
  const known = kindOf(draft.at(at));
  const rule = known && { ...known, draft, index };
  const picker = toolPicker(draft, [...at, 'tools'], {
    legend: 'Tools that it guards',
    tools: toolsOf(draft),
    choose: (tools) => (rule ? writeRule(rule, tools) : draft.set([...at, 'tools'], tools)),
  });
  const outcome = draft.at([...at, 'require']) === undefined && rule ? ['mode'] : ['otherwise', 'mode', 'message'];
  const link = href([draft.id, 'setup', 'config'], { view: 'yaml' });
  return html`${control(draft, [...at, 'name'])}${picker}${rule ? blankControls(rule) : expressions(draft, at)}
    ${controls(draft, at, outcome)}${ownProblem(draft, at)}
    ${rule ? html`<small>For a finer condition, <a href=${link}>change its expression in the YAML</a>.</small>` : nothing}`;
}

function expressions(draft: ConfigDraft, at: Path): TemplateResult {
  const fact = (path: Path): TemplateResult =>
    html`${controls(draft, path, ['tool', 'for_each'])}${namedTexts(draft, [...path, 'arguments'])}`;
  return html`${textControl(draft, [...at, 'require'])}
    ${folded('Lookups and other settings', html`${group('Lookups', entries(draft, [...at, 'facts'], { draw: fact }))}${textControl(draft, [...at, 'when'])}${namedTexts(draft, [...at, 'bind'])}`)}`;
}

async function addRule(draft: ConfigDraft): Promise<void> {
  const rules = listIn(draft.at(['rules']));
  await ask({
    title: 'What should the rule do?',
    fields: () =>
      html`<div class="options" role="radiogroup" aria-label="Kind of rule">${[...RULE_KINDS, OWN].map(
        ({ title, about }, index) =>
          html`<label><input type="radio" name="kind" value=${index} required><span><b>${title}</b><small>${about}</small></span></label>`,
      )}</div>`,
    confirm: 'Add rule',
    submit: async (values) => {
      const kind = RULE_KINDS[Number(values.kind)];
      const { name: stem, ...first } = kind?.first ?? { name: 'New rule' };
      const taken = [...rules, ...draft.saved.stored.config.rules].map((rule) => valueAt(rule, ['name']));
      let name = stem;
      for (let number = 2; taken.includes(name); number++) name = `${stem} ${number}`;
      draft.set(['rules', rules.length], { name, tools: [], ...kind?.write({}, []), ...first });
      setQuery({ rule: String(rules.length) });
    },
  });
}
