import type { CardPart } from '../../../shared/cards.js';
import type { Message, Part } from '../../../shared/messages.js';
import type { LabelledCell, ResultItem, ResultView } from '../../../shared/results.js';
import { isSecretField } from '../../../shared/secret-fields.js';
import { isSecretName } from '../call-lines.js';

/** All that someone can read in a message. */
export function textsOf({ parts, author, feedback }: Message): string[] {
  return valuesIn([parts.map(shownIn), author, feedback?.comment]);
}

/** The values of a message's secret fields and arguments. */
export function secretsOf({ parts }: Message): string[] {
  return parts.flatMap((part) => {
    if (part.type !== 'card') return [];
    const fields = part.kind === 'form' ? part.fields.filter(isSecretField) : [];
    const typed = fields.map(({ name, value }) => [value, part.values?.[name]]);
    return valuesIn([typed, underSecretNames([part.values, part.arguments]).map(({ value }) => value)]);
  });
}

function shownIn(part: Part): unknown {
  if (part.type === 'text') return part.text;
  if (part.type === 'card') return shownOnCard(part);
  if (part.type === 'result') return shownInResult(part.view);
  if (part.type === 'file') return part.name;
  if (part.type === 'sources') return part.sources.map(({ title }) => title);
  return part.type === 'error' ? [part.subject, part.reason] : undefined;
}

function shownOnCard(card: CardPart): unknown {
  switch (card.kind) {
    case 'confirm':
      return [card.title, card.description, card.rows, card.arguments];
    case 'approval':
      return [card.title, card.description, card.rows, card.arguments, card.reason, card.message];
    case 'form': {
      const fields = card.fields.map(({ name, label, value, options = [] }) => {
        const given = [card.values?.[name] ?? value].flat();
        return [label, given, options.filter((option) => given.includes(option.value))];
      });
      return [card.title, card.description, fields];
    }
    case 'install':
    case 'connect':
      return card.title;
    default:
      return undefined;
  }
}

function shownInResult(view: ResultView): unknown {
  const cellValue = ({ value }: Pick<LabelledCell, 'value'>): unknown => value;
  const item = ({ title, subtitle, fields }: ResultItem): unknown => [title, subtitle, fields.map(cellValue)];
  if (view.kind === 'record') return item(view);
  if (view.kind === 'list') return [view.title, view.items.map(item)];
  return [view.title, view.kind === 'table' && view.rows.flat().map(cellValue)];
}

export function underSecretNames(value: unknown): { name: string; value: unknown }[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    isSecretName(name) || isSecretField({ name, label: '' }) ? { name, value: inner } : underSecretNames(inner),
  );
}

/** Its texts and numbers at any depth, without the names that they stand under. */
export function valuesIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(valuesIn) : [];
}
