import { html, type TemplateResult } from 'lit';
import { OPEN_PAGE } from '../../../../shared/page-tools.js';
import { href } from '../../shell/route.js';
import { card } from '../../ui/pieces.js';
import type { ConfigDraft } from './draft.js';
import { type ModelChoice, providerOf } from './model-choice.js';
import type { Path } from './paths.js';
import { control, controls, entries, folded, group, keysAt } from './schema-form.js';
import { wordsFor } from './words.js';

/** Those that have a form of their own, here or on another page, and those that only a developer sets. */
const ELSEWHERE = [
  'extends',
  'origins',
  'defaults',
  'providers',
  'supervisor',
  'agents',
  'skills',
  'tools',
  'rules',
  'widget',
  'limits',
  'guardrails',
  'page_tools',
  'handoff',
  'attachments',
];
const SPENDING = ['tokens_per_day', 'token_warning_fraction', 'max_model_calls_per_turn', 'free_models'];
const WAITING = ['card_ttl_seconds', 'approval_ttl_seconds', 'tool_timeout_seconds'];

function section(title: string, about: unknown, content: unknown): TemplateResult {
  return card(title, html`<div class="body stack">${content}</div>`, { about });
}

export function modelsForm(draft: ConfigDraft, choice: ModelChoice): TemplateResult {
  const tuning = keysAt(draft, ['defaults', 'llm'], ['model']).map((key) => `defaults.llm.${key}`);
  const others = entries(draft, ['providers'], { except: [providerOf(draft)] });
  return html`${section('Model and key', 'It reads each message, and writes the answers.', choice.render(draft))}
    ${section(
      'Fine-tuning',
      'Most sites leave these as they are.',
      html`${controls(draft, [], [...tuning, 'supervisor.routing_model', 'defaults.rag.embedding_model'])}
      ${group(wordsFor(['providers']).label, others)}`,
    )}`;
}

export function limitsForm(draft: ConfigDraft): TemplateResult {
  const limits = (keys: string[]): TemplateResult => controls(draft, ['limits'], keys);
  return html`${section('Spending', 'An empty field keeps the figure that it shows.', limits(SPENDING))}
    ${section('Abuse', 'Past one of these, a customer is asked to wait or to write less.', limits(keysAt(draft, ['limits'], [...SPENDING, ...WAITING])))}
    ${section('Waiting', 'What waits longer than this is given up.', limits(WAITING))}`;
}

export function pagesForm(draft: ConfigDraft): TemplateResult {
  const main = (at: Path): string[] =>
    at[1] === OPEN_PAGE
      ? ['pages']
      : [
          'description',
          'title',
          'risk',
          'confirmation',
          draft.at([...at, 'input_schema']) ? 'input_schema' : 'parameters',
        ];
  const more = (at: Path): string[] => keysAt(draft, at, [...main(at), 'pages', 'parameters', 'output_hints']);
  const tools = entries(draft, ['page_tools'], {
    draw: (at) => html`${controls(draft, at, main(at))}${folded('More settings', controls(draft, at, more(at)))}`,
  });
  return html`${section('Greetings by page', 'Say something else on some pages of your site. The first that fits a page is used.', entries(draft, ['widget', 'pages']))}
    ${section('Page tools', 'Things that the assistant can do in the customer’s page, such as fill a basket. Your site’s code supplies each one. Then give it to an agent.', tools)}`;
}

export function generalForm(draft: ConfigDraft): TemplateResult {
  const hours = html`<small>Set when your team is there under <a href=${href([draft.id, 'inbox', 'hours'])}>Office hours</a>.</small>`;
  const memory = ['history_summary_enabled', 'history_summary_recent_turns', 'speculation', 'user_attributes'];
  return html`${section('Customers', 'Who may chat, and what is kept.', html`${control(draft, ['supervisor', 'assistant_name'])}${controls(draft, [], keysAt(draft, [], ELSEWHERE))}`)}
    ${section('Hand-off to a person', 'They wait in the Inbox.', html`${controls(draft, ['handoff'], keysAt(draft, ['handoff'], ['hours']))}${hours}`)}
    ${section('Files from customers', 'The assistant reads them in that conversation alone.', controls(draft, ['attachments']))}
    ${section('Memory and speed', 'Most sites leave these as they are.', controls(draft, ['supervisor'], memory))}`;
}
