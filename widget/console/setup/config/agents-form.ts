import type { NamespaceSummary } from 'foyer-chat/admin';
import { html, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { humanise } from '../../../../shared/words.js';
import { href, setQuery } from '../../shell/route.js';
import { ask } from '../../ui/dialog.js';
import { choiceField, field } from '../../ui/fields.js';
import { plural } from '../../ui/format.js';
import { button, card, notice } from '../../ui/pieces.js';
import { blank } from '../../ui/states.js';
import { readerOf } from '../knowledge/readers.js';
import { problemsAt } from './controls.js';
import type { ConfigDraft } from './draft.js';
import { guardrailList } from './guardrails-form.js';
import { nameFrom, namesIn, textIn } from './paths.js';
import { control, controls, folded, group, inYaml, keysAt, ownProblem } from './schema-form.js';
import { toolPicker, toolsOf } from './tool-picker.js';
import { wordsFor } from './words.js';

const PLACED = [
  'title',
  'description',
  'prompt',
  'intents',
  'tools',
  'rag',
  'llm',
  'guardrails',
  'class',
  'skills',
  'mcp_servers',
];

export function agentsForm(draft: ConfigDraft, wanted: string, collections: NamespaceSummary[]): TemplateResult {
  const names = namesIn(draft.at(['agents']));
  const chosen = names.includes(wanted) ? wanted : names[0];
  const add = button('Add an agent', () => addAgent(draft, names), {
    icon: 'plus',
    look: chosen ? 'small' : 'primary',
  });
  if (!chosen)
    return html`<div class="card">${blank('spark', 'No agents yet', 'An agent answers one kind of question, from its own instructions, knowledge and tools. One is enough to start.', add)}</div>`;
  const link = (name: string): TemplateResult =>
    html`<a class="pill" href=${href([draft.id, 'setup', 'config'], { view: 'agents', agent: name })} aria-current=${name === chosen}><bdi>${titleOf(draft, name)}</bdi></a>`;
  return html`<div class="row wrap" role="group" aria-label="Agents">${names.map(link)}${add}</div>
    ${unread(draft, names, collections)}${keyed(chosen, agentCard(draft, chosen, collections))}`;
}

function titleOf(draft: ConfigDraft, name: string): string {
  return textIn(draft.at(['agents', name, 'title'])) || humanise(name);
}

function collectionOf(draft: ConfigDraft, agent: string): string {
  const at = (key: string): unknown => draft.at(['agents', agent, 'rag', key]) ?? draft.at(['defaults', 'rag', key]);
  return at('enabled') === false ? '' : textIn(at('namespace'));
}

function unread(draft: ConfigDraft, agents: string[], collections: NamespaceSummary[]): unknown {
  const idle = collections.filter(({ namespace }) => !agents.some((agent) => collectionOf(draft, agent) === namespace));
  return idle.map(({ namespace }) => {
    const fix = (): void => {
      const agent = nameFrom(namespace, 'help', agents);
      draft.set(['agents', agent], readerOf(namespace));
      setQuery({ agent });
    };
    return notice(
      'warn',
      html`No agent reads “<bdi>${namespace}</bdi>”. Choose it under Knowledge below, or give it an agent of its own.`,
      button('Add an agent for it', fix, { look: 'small' }),
    );
  });
}

function agentCard(draft: ConfigDraft, name: string, collections: NamespaceSummary[]): TemplateResult {
  const at = ['agents', name];
  const tools = toolPicker(draft, [...at, 'tools'], {
    legend: 'Tools that it may use',
    tools: toolsOf(draft).filter(({ ofAgent }) => !ofAgent),
    choose: (names) => draft.set([...at, 'tools'], names.length > 0 ? names : undefined),
  });
  const more = html`${controls(draft, at, ['llm.model', 'llm.effort', 'rag.k', ...keysAt(draft, at, PLACED)])}
    ${group('Its own checks on what customers write', guardrailList(draft, [...at, 'guardrails', 'input']))}
    ${group('Its own checks on its answers', guardrailList(draft, [...at, 'guardrails', 'output']))}
    ${['skills', 'mcp_servers', 'class'].map((key) => inYaml(draft, [...at, key]))}`;
  return card(
    html`<bdi>${titleOf(draft, name)}</bdi>`,
    html`<div class="body stack">${control(draft, [...at, 'title'], { placeholder: humanise(name) })}
      ${controls(draft, at, ['description', 'prompt', 'intents'])}
      ${knowledgeChoice(draft, name, collections)}${tools}${folded('More settings', more)}${ownProblem(draft, at)}</div>`,
    {
      controls: button('Remove', () => draft.set(at, undefined), {
        look: 'quiet small',
        icon: 'trash',
        name: `Remove ${titleOf(draft, name)}`,
      }),
    },
  );
}

function knowledgeChoice(draft: ConfigDraft, agent: string, collections: NamespaceSummary[]): TemplateResult {
  const at = ['agents', agent, 'rag'];
  const value = collectionOf(draft, agent);
  const counted = collections.map(
    ({ namespace, documents }) => [namespace, `${namespace} (${plural(documents, 'document')})`] as const,
  );
  const isListed = value === '' || collections.some(({ namespace }) => namespace === value);
  const choose = (namespace: string): void => {
    draft.set([...at, 'namespace'], namespace || undefined);
    draft.set([...at, 'enabled'], undefined);
    // The defaults say otherwise.
    if (collectionOf(draft, agent) !== namespace) draft.set([...at, 'enabled'], namespace !== '');
  };
  return choiceField({
    name: [...at, 'namespace'].join('.'),
    label: 'Knowledge',
    choices: [['', 'None'], ...counted, ...(isListed ? [] : [[value, value] as const])],
    value,
    hint: html`The collection that it answers from. <a href=${href([draft.id, 'setup', 'knowledge'])}>Add pages and files</a>.`,
    problems: problemsAt(draft, [...at, 'namespace']),
    choose,
  });
}

async function addAgent(draft: ConfigDraft, taken: string[]): Promise<void> {
  await ask({
    title: 'New agent',
    fields: () => html`${field({ name: 'title', label: 'Name', placeholder: 'Orders', required: true })}
      ${field({ ...wordsFor(['agents', '', 'description']), name: 'description', placeholder: 'Order status, changes and returns', required: true })}`,
    confirm: 'Add agent',
    submit: async ({ title = '', description }) => {
      const agent = nameFrom(title, 'agent', taken);
      draft.set(['agents', agent], { title, description });
      setQuery({ agent });
    },
  });
}
