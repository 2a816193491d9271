import type { ConversationSummary, UserAction, UserConnection, UserDetail } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { humanise } from '../../../shared/words.js';
import { lastWords, mailLink, statusBadges, titleOf } from '../conversations/customer.js';
import { href } from '../shell/route.js';
import { ago, count } from '../ui/format.js';
import { badge, card, emblem, facts } from '../ui/pieces.js';
import { revealed } from '../ui/text.js';

const METHODS: Record<string, string> = { oauth2: 'Signed in', api_key: 'Gave a key' };

export function none(text: string): TemplateResult {
  return html`<p class="body muted">${text}</p>`;
}

/** Named values that a site or a model wrote. */
function namedValues(values: object): [unknown, unknown][] {
  return Object.entries(values).map(([name, value]) => [
    revealed(name),
    revealed(typeof value === 'string' ? value : JSON.stringify(value)),
  ]);
}

export function profileCard(user: UserDetail): TemplateResult {
  const { id, email, leftEmail, conversations, firstAt, lastAt, attributes } = user;
  const left = leftEmail !== email && leftEmail;
  const known = facts([
    ['Email', email && mailLink(email)],
    ['Left in the chat', left && html`${mailLink(left)}<small class="clip">As they typed it</small>`],
    ['Id', html`<code>${revealed(id)}</code>`],
    ['Conversations', count(conversations)],
    ['First wrote', firstAt && ago(firstAt)],
    ['Last message', lastAt && ago(lastAt)],
  ]);
  const given = namedValues(attributes);
  return card(
    'Details',
    html`<div class="body stack">${known}
      ${given.length > 0 ? html`<div class="stack tight"><h3>From your site</h3>${facts(given)}</div>` : nothing}</div>`,
  );
}

export function conversationEntry(tenant: string, conversation: ConversationSummary): TemplateResult {
  return html`<li>
    <div class="grow"><a class="cover" href=${href([tenant, 'conversations', conversation.id])}><span
      class="clip">${titleOf(conversation)}</span></a>
      <small class="clip"><bdi>${lastWords(conversation)}</bdi></small></div>
    <div class="row wrap">${statusBadges(conversation)}<small>${ago(conversation.updatedAt)}</small></div>
  </li>`;
}

export function actionsCard(tenant: string, actions: UserAction[]): TemplateResult {
  const entry = ({ tool, source, arguments: given, at, conversationId, turnId }: UserAction): TemplateResult =>
    html`<li>${emblem('plain', 'tool')}
      <div class="grow stack tight">
        <div><a class="cover" href=${href([tenant, 'conversations', conversationId], { turn: turnId })}><bdi>${humanise(tool)}</bdi></a>
          ${source ? html`<small class="clip">Through <bdi>${source}</bdi></small>` : nothing}</div>
        ${Object.keys(given).length > 0 ? facts(namedValues(given)) : nothing}</div>
      <small>${ago(at)}</small>
    </li>`;
  return card(
    'Actions',
    actions.length > 0 ? html`<ul class="records">${actions.map(entry)}</ul>` : none('Nothing has been done for them.'),
    {
      about: `What was done for them, or may have been, in the last 90 days${actions.length < 100 ? '' : ': the latest 100'}.`,
    },
  );
}

export function connectionsCard(connections: UserConnection[]): TemplateResult {
  const entry = ({
    agentId,
    installedAt,
    connectedAt,
    method = '',
    provider,
    scopes = [],
  }: UserConnection): TemplateResult =>
    html`<li>${emblem(connectedAt ? 'good' : 'plain', 'plug')}
      <div class="grow stack tight"><div><b><bdi>${agentId}</bdi></b>
        ${installedAt ? html`<small class="clip">Added ${ago(installedAt)}</small>` : nothing}
        ${connectedAt ? html`<small class="clip">${METHODS[method] ?? 'Connected'} ${ago(connectedAt)} · <bdi>${provider}</bdi></small>` : nothing}</div>
        ${scopes.length > 0 ? html`<div class="row wrap">${scopes.map((scope) => badge('plain', scope))}</div>` : nothing}</div>
    </li>`;
  return card(
    'Connections',
    connections.length > 0
      ? html`<ul class="records">${connections.map(entry)}</ul>`
      : none('They have added no agent, and connected no account.'),
  );
}
