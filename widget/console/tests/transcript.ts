import type { Message, Part, TrialTurn } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { part } from '../conversations/parts.js';
import { icon } from '../ui/icons.js';
import { badge } from '../ui/pieces.js';

const AS_A_RECORD = { markdown: true, save: () => {}, approvalLink: () => '' };

/** Draws a part in place of its plain record, if it gives anything. */
type Live = (shown: Part, message: Message) => TemplateResult | undefined;

/** What the customer does not see: the actions that were held back, and the rules that refused. */
function backstage({ calls, refusals }: TrialTurn): unknown[] {
  return [
    ...calls
      .filter(({ isRead, tool }) => !isRead && tool !== 'ask_for_a_person')
      .map(
        ({ tool, arguments: args }) =>
          html`<p class="row wrap aside">${badge('special', 'Not really sent')}<code>${tool} ${JSON.stringify(args)}</code></p>`,
      ),
    ...refusals.map(
      ({ rule, error }) =>
        html`<p class="row wrap aside">${icon('shield')}Refused by the rule <code>${rule}</code>${error ?? nothing}</p>`,
    ),
  ];
}

/** A trial's messages, with the agent and the calls behind each reply. */
export function transcript(
  { messages, turns }: { messages: Message[]; turns: TrialTurn[] },
  live?: Live,
): TemplateResult {
  const item = (message: Message): TemplateResult => {
    const turn = turns.find(({ id }) => id === message.id);
    const isCustomers = message.role === 'user';
    return html`<li class="message ${message.role}">
      <div class="row byline"><b>${isCustomers ? 'Customer' : 'Assistant'}</b>
        ${turn?.agents.map((agent) => html`<span class="chip">${agent}</span>`)}</div>
      ${message.parts.map((one) => live?.(one, message) ?? part(one, { ...AS_A_RECORD, markdown: !isCustomers }))}
      ${turn ? backstage(turn) : nothing}
    </li>`;
  };
  return html`<ol class="messages tried">${repeat(messages, ({ id }) => id, item)}</ol>`;
}
