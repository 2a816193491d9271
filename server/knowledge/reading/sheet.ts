import { literal, oneLine, tableOf } from './markup.js';

const MAX_HEADER_ROWS = 4;
const MAX_GAPS = 10;
const UNIT = /^([([].*[)\]]|(in |per )?.{0,4}|\S+\/\S+)$/;

/** A row of a spreadsheet. A CSV file has only the cells. */
export interface SheetRow {
  cells: string[];
  /** All of its text is bold, or it is declared a header. */
  isBold?: boolean;
  /** It has a merged cell, whose text is in each column that it covers. */
  spansColumns?: boolean;
  /** It shares a merged cell with the next row. */
  spansDown?: boolean;
}

/** A sheet's tables as Markdown, each under its title rows. */
export function sheetMarkdown(rows: SheetRow[]): string {
  return sideBySide(rows)
    .flatMap(stacked)
    .map((table) => tableMarkdown(withoutEmptyColumns(table)))
    .join('\n\n');
}

/** An empty column also stands inside a table, so it parts two only where the right one has rows of its own. */
function sideBySide(rows: SheetRow[]): SheetRow[][] {
  const used = [...usedColumns(rows)].sort((one, other) => one - other);
  const gaps = used.filter((column, at) => at > 1 && at < used.length - 1 && used[at - 1] !== column - 1);
  const between = (from: number, to?: number): SheetRow[] =>
    rows.map((row) => ({ ...row, cells: row.cells.slice(from, to) }));
  const tables: SheetRow[][] = [];
  let from = 0;
  for (const gap of gaps.slice(0, MAX_GAPS)) {
    const [left, right] = [between(from, gap), between(gap)];
    const [top, besideTop] = [headerAt(left), headerAt(right)];
    const lastOf = (side: SheetRow[]): number => side.findLastIndex((row) => filled(row) > 0);
    const isAskew = top !== besideTop && !hasFigures(right[besideTop]) && !hasFigures(left[top]);
    const overhang = lastOf(right) - lastOf(left);
    if (overhang <= 1 && !(isAskew && overhang < -1)) continue;
    tables.push(left);
    from = gap;
  }
  return [...tables, between(from)];
}

function stacked(rows: SheetRow[]): SheetRow[][] {
  const tables: SheetRow[][] = [];
  for (const block of blocksOf(rows)) {
    const last = tables.at(-1);
    if (!last || startsTable(block, last)) tables.push(block);
    else for (const row of block) last.push(row);
  }
  return tables;
}

/** The runs of rows between empty ones. A title stays with what follows it. */
function blocksOf(rows: SheetRow[]): SheetRow[][] {
  const blocks: SheetRow[][] = [];
  let block: SheetRow[] = [];
  let hasTable = false;
  for (const row of rows) {
    const count = filled(row);
    if (count > 0) block.push(row);
    hasTable ||= count > 1;
    if (count > 0 || !hasTable) continue;
    blocks.push(block);
    [block, hasTable] = [[], false];
  }
  return block.length > 0 ? [...blocks, block] : blocks;
}

/** Empty rows also stand inside a table, so another starts only with something that must be a header. */
function startsTable(block: SheetRow[], before: SheetRow[]): boolean {
  const at = block.findIndex((row) => filled(row) > 1);
  const [first, second] = [block[at], block[at + 1]];
  if (!first || !second) return false;
  if (first.isBold && block.slice(at + 1, at + 1 + MAX_HEADER_ROWS).some(({ isBold }) => !isBold)) return true;
  if (!standsOverFigures(first, second) || filled(first) < filled(second)) return false;
  const earlier = before.slice(0, 20);
  const header = earlier[headerAt(earlier)] ?? first;
  const sharesName = first.cells.some((cell) => cell.trim() !== '' && header.cells.includes(cell));
  return sharesName || filled(first) !== filled(header) || (at > 0 && !first.cells.some(isMissingValue));
}

function isMissingValue(cell: string): boolean {
  return /^\s*(n\/?a|tb[acd]|none|free|[^\p{L}\s]+)\s*$/iu.test(cell);
}

function usedColumns(rows: SheetRow[]): Set<number> {
  const used = new Set<number>();
  for (const { cells } of rows) for (const [column, cell] of cells.entries()) if (cell.trim() !== '') used.add(column);
  return used;
}

function withoutEmptyColumns(rows: SheetRow[]): SheetRow[] {
  const used = usedColumns(rows);
  return rows.map((row) => ({ ...row, cells: row.cells.filter((_, column) => used.has(column)) }));
}

function tableMarkdown(rows: SheetRow[]): string {
  const lineOf = ({ cells, spansColumns }: SheetRow): string =>
    literal(oneLine((spansColumns ? [...new Set(cells)] : cells).join(' ')));
  const [start, end] = headerRange(rows);
  const header = headerOf(rows.slice(start, end));
  const blocks = [rows.slice(0, start).map(lineOf).join('\n')];
  // A row that names a group starts the table again, so that each passage has the group above its header.
  const body: string[][] = [];
  for (const [at, row] of rows.entries()) {
    if (at < end) continue;
    const namesGroup = row.isBold && header.length > 1 && filled(row) === 1 && row.cells[0] && at < rows.length - 1;
    if (namesGroup) blocks.push(body.length > 0 ? tableOf(header, body.splice(0)) : '', lineOf(row));
    else body.push(row.cells);
  }
  return [...blocks, tableOf(header, body)].filter(Boolean).join('\n\n');
}

/** The first row that fills over half of the table's width, unless a bold one of the full width follows soon. */
function headerAt(rows: SheetRow[]): number {
  const widest = rows.reduce((most, row) => Math.max(most, filled(row)), 0);
  const first = rows.findIndex((row) => filled(row) > widest / 2);
  const [candidate, ...next] = rows.slice(first, first + 10);
  if (!candidate || candidate.isBold) return first;
  return first + 1 + next.slice(0, -1).findIndex((row) => row.isBold && filled(row) === widest && !hasFigures(row));
}

function headerRange(rows: SheetRow[]): [start: number, end: number] {
  const widestAt = headerAt(rows);
  const above = rows[widestAt - 1];
  const start = widestAt - Number(above !== undefined && (above.spansColumns === true || namesGroups(above)));
  let end = widestAt + 1;
  if (start === widestAt && qualifies(rows.slice(start, start + 3))) end += 1;
  while (end - start < MAX_HEADER_ROWS && end < rows.length - 1 && continuesHeader(rows[end - 1], rows[end])) end += 1;
  return [start, end];
}

function continuesHeader(upper: SheetRow | undefined, lower: SheetRow | undefined): boolean {
  if (!upper || !lower || filled(lower) < 2) return false;
  const leavesCorner = upper.cells[0] === '' && lower.cells[0] === '';
  return Boolean(upper.spansDown || (upper.spansColumns && (lower.isBold || leavesCorner || !hasFigures(lower))));
}

function filled({ cells }: SheetRow): number {
  return cells.filter((cell) => cell.trim() !== '').length;
}

function hasFigures(row: SheetRow | undefined): boolean {
  return row?.cells.some((cell) => /\d/.test(cell)) ?? false;
}

function standsOverFigures(upper: SheetRow, lower: SheetRow): boolean {
  return !hasFigures(upper) && upper.cells.some((cell, at) => cell.trim() !== '' && /\d/.test(lower.cells[at] ?? ''));
}

/** A CSV file has a merged cell in its first column, and leaves the others empty. */
function namesGroups(row: SheetRow): boolean {
  return filled(row) > 1 && filled(row) < row.cells.length && !/[\d:]/.test(row.cells.join(''));
}

/** Whether the second row belongs to the header, as units or the parts of a group do: words over figures. */
function qualifies([first, second, third]: SheetRow[]): boolean {
  if (!first || !second || !third) return false;
  const { cells } = first;
  const namesUnits = second.cells.every((cell) => UNIT.test(cell.trim()));
  const hasGaps = filled(first) < cells.length - 1 || cells.at(-1)?.trim() === '';
  const hasParts = hasGaps && (second.isBold || !first.isBold);
  return (hasParts || (namesUnits && second.cells[0]?.trim() === '')) && standsOverFigures(second, third);
}

/** Stacked names are joined, as in "Price / Net". */
function headerOf(rows: SheetRow[]): string[] {
  const groups = rows.map(() => '');
  return (rows.at(-1)?.cells ?? []).map((_, column) => {
    for (const [at, { cells, spansColumns }] of rows.entries()) {
      const reachesOn = at < rows.length - 1 && !spansColumns;
      groups[at] = cells[column]?.trim() || (reachesOn && groups[at]) || '';
    }
    return [...new Set(groups)].filter(Boolean).join(' / ');
  });
}
