import type { Part } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import type { CardPart, CardStatus } from '../../../shared/cards.js';
import type { ActivityPart, FilePart } from '../../../shared/messages.js';
import type { Cell, ResultItem, ResultView } from '../../../shared/results.js';
import { humanise } from '../../../shared/words.js';
import { plural } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { badge, button, facts, type Tone } from '../ui/pieces.js';
import { prose } from './prose.js';

const CARD_TONES: Record<CardStatus, Tone> = {
  pending: 'info',
  accepted: 'good',
  declined: 'plain',
  superseded: 'plain',
  expired: 'plain',
};
const ACTIVITY_TONES: Record<ActivityPart['status'], Tone> = {
  running: 'info',
  done: 'good',
  refused: 'warn',
  failed: 'bad',
  unknown: 'bad',
  stopped: 'plain',
};

const APPROVAL_WORDS: Record<CardStatus, string> = {
  pending: 'Waiting for staff',
  accepted: 'Approved by staff',
  declined: 'Declined by staff',
  superseded: 'Cancelled',
  expired: 'Expired',
};

export function cardBadge(card: CardPart): TemplateResult {
  const { status } = card;
  if (card.kind !== 'approval') return badge(CARD_TONES[status], humanise(status));
  return badge(CARD_TONES[status], card.withdrawn ? 'Withdrawn' : APPROVAL_WORDS[status]);
}

export function cardFacts(card: CardPart): TemplateResult {
  const text = (value: unknown): TemplateResult =>
    html`<bdi>${typeof value === 'string' ? value : JSON.stringify(value)}</bdi>`;
  if (card.kind === 'confirm' || card.kind === 'approval')
    return facts(card.rows.map(({ label, value }) => [text(label), text(value)]));
  if (card.kind === 'install')
    return facts([
      ['Agent', card.agentId],
      ['Host', card.host],
    ]);
  if (card.kind === 'connect')
    return facts([
      ['Provider', text(card.provider)],
      ['Scopes', card.scopes.map(({ name }) => name).join(', ')],
    ]);
  if (card.kind === 'page') return facts([]);
  return facts(card.fields.map(({ label, name }) => [text(label), text(card.values?.[name] ?? '–')]));
}

function cell({ value, format, currency = '' }: Cell): TemplateResult {
  return html`<bdi>${
    format === 'money' && typeof value === 'number' ? `${value.toFixed(2)} ${currency}` : String(value ?? '–')
  }</bdi>`;
}

function entry({ title, subtitle, fields }: ResultItem): TemplateResult {
  return html`${title || subtitle ? html`<p><b><bdi>${title}</bdi></b> <small><bdi>${subtitle}</bdi></small></p>` : nothing}
    ${fields.length > 0 ? facts(fields.map((field) => [field.label, cell(field)])) : nothing}`;
}

function result(view: ResultView): TemplateResult {
  if (view.kind === 'record') return html`<div class="slip">${entry(view)}</div>`;
  if (view.kind === 'link' || view.kind === 'image') {
    return html`<div class="slip">${entry({
      title: view.title ?? humanise(view.kind),
      fields: [{ label: 'Address', value: view.url }],
    })}</div>`;
  }
  const items =
    view.kind === 'list'
      ? view.items
      : view.rows.map((row) => ({ fields: row.map((one, index) => ({ ...one, label: view.columns[index] ?? '' })) }));
  return html`<details class="slip"><summary><bdi>${view.title ?? 'Result'}</bdi> · ${plural(items.length + (view.more ?? 0), 'item')}</summary>
    <ul class="stack tight">${items.map((item) => html`<li>${entry(item)}</li>`)}</ul></details>`;
}

interface PartOptions {
  markdown: boolean;
  save(file: FilePart): unknown;
  /** Where staff decide on this approval card, or '' for nowhere. */
  approvalLink(card: CardPart): string;
}

function cardSlip(card: CardPart, { approvalLink }: PartOptions): TemplateResult {
  const waits = card.kind === 'approval' && card.status === 'pending' && approvalLink(card) !== '';
  return html`<div class="slip"><div class="row"><b class="grow"><bdi>${card.title}</bdi></b>${cardBadge(card)}
    ${waits ? html`<a href=${approvalLink(card)}>Decide</a>` : nothing}</div>${cardFacts(card)}</div>`;
}

/** One part, as a record of what the customer saw. Nothing in it can act for them. */
export function part(shown: Part, options: PartOptions): unknown {
  switch (shown.type) {
    case 'text':
      return html`<div class="bubble">${
        options.markdown ? prose(shown.text) : html`<p class="verbatim" dir="auto">${shown.text}</p>`
      }</div>`;
    case 'activity': {
      if (!shown.tool) return nothing;
      const tone = ACTIVITY_TONES[shown.status];
      const status = shown.status === 'unknown' ? 'Outcome unknown' : humanise(shown.status);
      return html`<p class="row aside">${icon('tool')}<bdi>${shown.title}</bdi>${shown.status === 'done' ? nothing : badge(tone, status)}</p>`;
    }
    case 'card':
      return shown.kind === 'page' ? nothing : cardSlip(shown, options);
    case 'result':
      return result(shown.view);
    case 'actions':
      return html`<p class="row wrap aside">Offered ${shown.actions.map(({ label }) => html`<bdi class="chip">${label}</bdi>`)}</p>`;
    case 'sources':
      return html`<p class="row wrap aside">${icon('book')}${shown.sources.map(
        ({ number, title }) => html`<span class="chip">${number} · <bdi>${title}</bdi></span>`,
      )}</p>`;
    case 'file':
      return html`<div class="slip row">${icon('file')}<bdi class="grow clip">${shown.name}</bdi>
        ${button('Save', () => options.save(shown), { look: 'small', name: `Save ${shown.name}` })}</div>`;
    case 'error':
      return html`<p class="notice bad">${icon('alert')}<bdi>${shown.message}</bdi></p>`;
  }
}
