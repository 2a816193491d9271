import type { Part } from '../../shared/messages.js';
import type { Cell, ResultItem, ResultView } from '../../shared/results.js';
import { statusLabel } from '../cards/status.js';
import { formatCell } from './formats.js';
import { explain, type Language } from './language.js';

export const lines = (...all: (string | undefined)[]): string => all.filter(Boolean).join('\n');

/** A part in words, for a screen reader or a downloaded transcript. */
export function plainText(part: Part, language: Language): string {
  const { t, reword } = language;
  switch (part.type) {
    case 'text':
      return part.text;
    case 'card': {
      if (part.kind === 'page') return '';
      const rows = 'rows' in part ? part.rows.map(({ label, value }) => `${reword(label)}: ${value}`) : [];
      return lines(`${statusLabel(part, t)}: ${reword(part.title)}`, ...rows);
    }
    case 'error':
      return part.reason ? reword(part.reason) : explain(t, part.code);
    case 'file':
      return part.name;
    case 'result':
      return resultText(part.view, language);
    default:
      return '';
  }
}

/** Without the Markdown marks, which a screen reader would spell out. The rest of a very long text is in the log. */
export function spoken(parts: Part[], language: Language): string {
  return lines(...parts.map((part) => plainText(part, language).replace(/^(.{2000}\S{0,40}).+/s, '$1…')))
    .replace(/!?\[([^\][]*)\]\([^()]*\)/g, '$1')
    .replace(/[*`|]+|^[#>-]+ |-{3,}/gm, '');
}

function resultText(view: ResultView, language: Language): string {
  const cell = (one: Cell): string => formatCell(one, language);
  const item = ({ title, subtitle, fields }: ResultItem): string =>
    lines(title, subtitle, ...fields.map((field) => `${language.reword(field.label)}: ${cell(field)}`));
  if (view.kind === 'record') return item(view);
  if (view.kind === 'list') return lines(view.title, ...view.items.map(item));
  if (view.kind !== 'table') return lines(view.title, view.url);
  return lines(view.title, view.columns.join(', '), ...view.rows.map((row) => row.map(cell).join(', ')));
}
