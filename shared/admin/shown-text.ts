import type { CardPart } from '../cards.js';
import type { Message, Part } from '../messages.js';
import type { Cell, ResultItem, ResultView } from '../results.js';

/** What a customer can read in these parts, as plain lines. */
export function shownText(parts: Part[]): string {
  return parts.flatMap(linesOf).filter(Boolean).join('\n');
}

/** A conversation as its customer saw it, with how each card stands. */
export function shownConversation(messages: Message[]): string {
  const withStatus = (part: Part): string =>
    part.type === 'card' ? `[${part.kind} card, ${part.status}] ${shownText([part])}` : shownText([part]);
  return messages
    .map(
      ({ role, parts }) =>
        `${role === 'user' ? 'Customer' : 'Assistant'}: ${parts.map(withStatus).filter(Boolean).join('\n')}`,
    )
    .join('\n');
}

function linesOf(part: Part): (string | undefined)[] {
  if (part.type === 'text') return [part.text];
  if (part.type === 'error') return [part.message];
  if (part.type === 'actions') return part.actions.map(({ label }) => label);
  if (part.type === 'result') return resultLines(part.view);
  return part.type === 'card' ? cardLines(part) : [];
}

function cardLines(card: CardPart): (string | undefined)[] {
  return [
    'title' in card ? card.title : undefined,
    'description' in card ? card.description : undefined,
    'reason' in card ? card.reason : undefined,
    ...('rows' in card ? card.rows.map(({ label, value }) => `${label}: ${value}`) : []),
    ...('fields' in card ? card.fields.map(({ label }) => label) : []),
  ];
}

function resultLines(view: ResultView): (string | undefined)[] {
  const cell = ({ value, currency }: Cell): string => [value ?? '', currency ?? ''].join(' ').trim();
  const item = ({ title, subtitle, fields }: ResultItem): (string | undefined)[] => [
    title,
    subtitle,
    ...fields.map((field) => `${field.label}: ${cell(field)}`),
  ];
  if (view.kind === 'record') return item(view);
  if (view.kind === 'list') return [view.title, ...view.items.flatMap(item)];
  if (view.kind === 'table')
    return [view.title, view.columns.join(' | '), ...view.rows.map((row) => row.map(cell).join(' | '))];
  return [view.title, view.url];
}
