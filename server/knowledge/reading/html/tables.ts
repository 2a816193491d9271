import type { Element } from 'domhandler';
import { findAll, findOne, textContent } from 'domutils';
import { oneLine, readsAsHeader, tableOf } from '../markup.js';
import { type GridRow, isHeaderCell, isTable } from './table-grid.js';

const MAX_DATA_CELL_CHARS = 1000;

/** Each cell's content as Markdown, in the page's order. */
type Contents = Map<Element, string>;

/**
 * A table in which each row can be read alone: a spanning cell is repeated, and stacked headers are joined. A row that
 * names a group, or a second header, starts another table. One that only lays out the page gives its cells as blocks.
 */
export function tableMarkdown(table: Element, caption: string, grid: GridRow[], contents: Contents): string {
  const texts = new Map([...contents].map(([cell, content]) => [cell, flattened(content)]));
  const textOf = (cell: Element | undefined): string => (cell && texts.get(cell)) ?? '';
  const rows = withoutEmpty(grid, textOf);
  const width = rows[0]?.slots.length ?? 0;
  const cells = ({ slots }: GridRow): string[] => slots.map(textOf);
  const isBanner = ({ slots }: GridRow): boolean => slots.every((cell) => cell === slots[0]);
  const isMarked = (row: GridRow): boolean => {
    const isNamed = (cell: Element | undefined): boolean => cell !== undefined && isHeaderCell(cell);
    // Further down, an empty cell is more likely a value that is missing.
    const mayHaveGaps = row === rows[0] && new Set(row.slots.filter(isNamed)).size > 1;
    return (
      row.inHead || row.slots.every((cell, column) => isNamed(cell) || ((column === 0 || mayHaveGaps) && !textOf(cell)))
    );
  };

  const full = rows.filter((row) => !isBanner(row));
  const [first] = full;
  const isHeaded = full.some(isMarked);
  if (!first || (!isHeaded && isLayout(table, full, contents))) return [caption, ...contents.values()].join('\n\n');
  const isImplied = !isHeaded && (readsAsHeader(full.map(cells)) || isBoldAlone(first, full[1]));
  const hasBody = !full.every(isMarked);
  const isHeader = (row: GridRow): boolean => (hasBody && isMarked(row)) || (row === first && (isImplied || !hasBody));

  const blocks: string[] = [];
  let title = caption;
  let group = '';
  let heads: GridRow[] = [];
  let body: string[][] = [];
  let headsAreUsed = false;
  const endTable = (): void => {
    const header = heads.length > 0 ? Array.from({ length: width }, (_, at) => stacked(heads, at, textOf)) : undefined;
    blocks.push([title, group].filter(Boolean).join(': '), tableOf(header, body));
    [body, group] = [[], ''];
  };
  for (const row of rows) {
    const [cell] = row.slots;
    if (isBanner(row) && cell && (isMarked(row) || isBold(cell) || row === rows[0])) {
      if (body.length > 0) endTable();
      if (heads.length === 0 && row === rows[0] && isHeaded) title = oneLine(`${title} ${textOf(cell)}`);
      else group = [group, textOf(cell)].filter(Boolean).join(': ');
    } else if (isHeader(row)) {
      // A row of totals is often set in header cells too.
      if (headsAreUsed && row === rows.at(-1)) body.push(cells(row));
      else {
        if (body.length > 0) endTable();
        heads = headsAreUsed ? [row] : [...heads, row];
        headsAreUsed = false;
      }
    } else {
      body.push(isBanner(row) ? [textOf(cell)] : cells(row));
      headsAreUsed = true;
    }
  }
  endTable();
  return blocks.join('\n\n');
}

/** Without the rows and columns that only make space. Every row comes out as wide as the rest. */
function withoutEmpty(grid: GridRow[], textOf: (cell: Element | undefined) => string): GridRow[] {
  const used = new Set<number>();
  for (const { slots } of grid) {
    slots.forEach((cell, column) => {
      if (textOf(cell) !== '' && slots[column - 1] !== cell) used.add(column);
    });
  }
  const columns = [...used].sort((one, other) => one - other);
  return grid
    .map((row) => ({ ...row, slots: columns.map((column) => row.slots[column]) }))
    .filter(({ slots }) => slots.some((cell) => textOf(cell) !== ''));
}

function stacked(heads: GridRow[], column: number, textOf: (cell: Element | undefined) => string): string {
  return [...new Set(heads.map(({ slots }) => textOf(slots[column])))].filter(Boolean).join(' / ');
}

function isLayout(table: Element, rows: GridRow[], contents: Contents): boolean {
  if (/^(presentation|none)$/.test(table.attribs.role ?? '')) return true;
  const corner = rows[0]?.slots[0];
  const isBesideIcon = rows.every(({ slots }) => slots[0] === corner) && corner && oneLine(textContent(corner)) === '';
  if (isBesideIcon || (rows.length < 2 && findOne(isTable, table.children))) return true;
  return [...contents.values()].some((content) => {
    const text = content.trim();
    if (!text.includes('\n')) return false;
    return /^# /m.test(text) || (rows.length < 3 && (text.length > MAX_DATA_CELL_CHARS || /^(#+ |```)/m.test(text)));
  });
}

function isBoldAlone(row: GridRow, next: GridRow | undefined): boolean {
  const isAllBold = ({ slots }: GridRow): boolean => slots.every((cell) => !cell || isBold(cell));
  return next !== undefined && isAllBold(row) && !isAllBold(next);
}

function isBold(cell: Element): boolean {
  const bold = findAll(({ name }) => /^(b|strong|h\d)$/.test(name), cell.children);
  return textContent(bold).replace(/\s/g, '') === textContent(cell).replace(/\s/g, '');
}

/** A cell's blocks on one line. The rows of an inner table keep their headers, as in "Size: S, Price: 9". */
function flattened(content: string): string {
  const lines = content
    .split('\n')
    .map((line) =>
      line.trim().replace(/^(#+|-) (?=\S)/, (mark) => (content.includes('\n') || mark !== '- ' ? '' : mark)),
    )
    .filter((line) => line !== '' && !line.startsWith('```'));
  let header: string[] = [];
  const cellsOf = (line: string): string[] =>
    line
      .slice(1, -1)
      .split(/(?<!\\)\|/)
      .map(oneLine);
  const parts = lines.flatMap((line, at) => {
    if (!line.startsWith('| ')) return [line];
    if (line.startsWith('| --- ')) return [];
    if (!lines[at + 1]?.startsWith('| --- ')) {
      return cellsOf(line)
        .map((cell, column) => (header[column] ? `${header[column]}: ${cell}` : cell))
        .join(', ');
    }
    header = cellsOf(line);
    return lines[at + 2]?.startsWith('| ') ? [] : header.join(', ');
  });
  return parts.map((part, at) => (at === parts.length - 1 || /[.,;:!?。]$/.test(part) ? part : `${part};`)).join(' ');
}
