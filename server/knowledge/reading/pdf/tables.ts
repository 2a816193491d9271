import { readsAsHeader } from '../markup.js';
import { isSameLine } from './flows.js';
import type { Phrase } from './page.js';
import { unwrapped } from './phrases.js';

/** In ems: the most space between two rows of one table. */
const MAX_ROW_GAP = 3.5;
/** In points. */
const ALIGNED = 1.5;

export interface Table {
  rows: string[][];
  isHeaded: boolean;
}

type Span = Pick<Phrase, 'left' | 'right'>;

/** Lines that leave the same gutters free, as a table or columns of text do. */
export interface Band {
  lines: Phrase[][];
  columns: Span[];
}

/** The band that begins with line `start`. At the least, that one line. */
export function bandAt(all: Phrase[][], start: number): Band {
  const lines = all.slice(start, start + 1);
  let columns = merged(lines.flat());
  for (let at = start + 1; at < all.length && columns.length > 1; at++) {
    const drawn = all[at] ?? [];
    const line = drawn.flatMap((phrase) => split(phrase, columns, drawn.length > 1));
    const [above, first] = [all[at - 1]?.[0], line[0]];
    if (!above || !first) break;
    const drop = (first.y - above.y) / Math.min(first.size, above.size);
    const isHeading = line.length === 1 && first.size > above.size * 1.1 && above.font !== '';
    if (drop > MAX_ROW_GAP || isHeading || line.some((phrase) => bridges(phrase, columns))) break;
    columns = merged([...columns, ...line]);
    lines.push(line);
  }
  // What follows a table in its first column is the next paragraph.
  const isAfter = ([only, ...rest]: Phrase[] = []): boolean =>
    !!only && rest.length === 0 && columnOf(only, columns) === 0;
  while (lines.length > 1 && isAfter(lines.at(-1))) lines.pop();
  const isTable = lines.filter((line) => line.length > 1).length > 1;
  return { lines: isTable ? lines : lines.slice(0, 1), columns: merged(lines.flat()) };
}

export function columnOf(phrase: Phrase, columns: Span[]): number {
  return columns.findIndex((column) => overlap(phrase, column));
}

export function tableOfBand({ lines, columns }: Band): Table {
  const byCells = rowsAsDrawn(lines.flat(), columns);
  const groups = byCells.length > 1 && byCells.every((row, at) => isBelow(row, byCells[at - 1])) ? byCells : lines;
  const rows = groups.map((row) =>
    columns.map((_, column) =>
      row
        .filter((phrase) => columnOf(phrase, columns) === column)
        .reduce((cell, { text }) => unwrapped(cell, text.trim()), ''),
    ),
  );
  const [first = [], second = []] = groups;
  const hasOwnFont = first.filter(({ font }) => !second.some((other) => other.font === font)).length > first.length / 2;
  const isForm = lines.flat().some(({ font }) => font === '');
  return { rows, isHeaded: (hasOwnFont && !isForm) || readsAsHeader(rows) };
}

/** Most files draw a table cell by cell. That tells a wrapped cell from the next row, which starts further left. */
function rowsAsDrawn(phrases: Phrase[], columns: Span[]): Phrase[][] {
  const rows: Phrase[][] = [];
  for (const phrase of phrases.toSorted((one, other) => one.order - other.order)) {
    const row = rows.at(-1);
    const last = row?.at(-1);
    const step = last ? columnOf(phrase, columns) - columnOf(last, columns) : -1;
    const wraps = last && (isSameLine(last, phrase) || phrase.y - last.y < phrase.size * 1.45);
    if (row && (step > 0 || (step === 0 && wraps))) row.push(phrase);
    else rows.push([phrase]);
  }
  return rows;
}

function isBelow(row: Phrase[], above: Phrase[] = []): boolean {
  return row.every((phrase) => above.every(({ y }) => y < phrase.y));
}

/** Cells that nearly touch were taken for one phrase. They part where a run starts at a column's edge. */
function split(phrase: Phrase, columns: Span[], isInRow: boolean): Phrase[] {
  if (!bridges(phrase, columns)) return [phrase];
  const own = columnOf(phrase, columns);
  const [column, next] = [columns[own], columns[own + 1]];
  if (!column || !next) return [phrase];
  const seam = phrase.seams?.find(({ left, gap }) =>
    gap > phrase.size / 2 ? left > column.right && left < next.right : isInRow && Math.abs(left - next.left) < ALIGNED,
  );
  if (!seam) return [phrase];
  const seams = phrase.seams?.filter(({ at }) => at > seam.at).map((one) => ({ ...one, at: one.at - seam.at }));
  return [
    {
      ...phrase,
      text: phrase.text.slice(0, seam.at),
      right: Math.min(seam.left - seam.gap, seam.left - ALIGNED, next.left - ALIGNED),
    },
    ...split({ ...phrase, text: phrase.text.slice(seam.at), left: seam.left, seams }, columns, isInRow),
  ];
}

function bridges(phrase: Phrase, columns: Span[]): boolean {
  return columns.filter((column) => overlap(phrase, column)).length > 1;
}

function merged(spans: Span[]): Span[] {
  const columns: Span[] = [];
  for (const { left, right } of spans.toSorted((one, other) => one.left - other.left)) {
    const last = columns.at(-1);
    if (last && left <= last.right) last.right = Math.max(last.right, right);
    else columns.push({ left, right });
  }
  return columns;
}

function overlap(one: Span, other: Span): boolean {
  return one.left <= other.right && other.left <= one.right;
}
