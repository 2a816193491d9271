import { readsAsHeader } from '../markup.js';
import { flowsOf, isProse, isSameLine } from './flows.js';
import type { Phrase } from './phrases.js';

/** In ems: the most space between two rows of one table. */
const MAX_ROW_GAP = 3.5;
const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}]/u;
const UNSPACED_END = /(\p{L}[-\u00ad]|[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}，])$/u;

export interface Table {
  rows: string[][];
  isHeaded: boolean;
}

/** A whole line of text, or a table. */
export type Block = Phrase | Table;

type Span = Pick<Phrase, 'left' | 'right'>;

/** A page's lines and tables, in the order in which a person reads them. */
export function blocksOf(phrases: Phrase[]): Block[] {
  const order = new Map(phrases.map((phrase, at) => [phrase, at]));
  return flowsOf(phrases).flatMap((flow) => {
    const lines = linesOf(flow);
    const blocks: Block[][] = [];
    for (let start = 0; start < lines.length; ) {
      const { band, columns } = bandAt(lines, start);
      const inColumns = columns.map((column) => band.flat().filter((phrase) => overlap(phrase, column)));
      if (band.length < 2) blocks.push(band.map(joined));
      else if (inColumns.every(isProse) && inColumns.every(runsOn))
        blocks.push(...inColumns.map((one) => linesOf(one).map(joined)));
      else blocks.push([tableOf(band, columns, order)]);
      start += band.length;
    }
    return blocks.flat();
  });
}

/** Two lines as they were before the page wrapped them. */
export function unwrapped(before: string, after: string): string {
  if (before === '' || after === '') return before + after;
  return before + (UNSPACED_END.test(before.slice(-3)) ? '' : ' ') + after;
}

function linesOf(phrases: Phrase[]): Phrase[][] {
  const lines: Phrase[][] = [];
  for (const phrase of phrases.toSorted((one, other) => one.y - other.y)) {
    const line = lines.at(-1);
    if (line?.[0] && isSameLine(line[0], phrase)) line.push(phrase);
    else lines.push([phrase]);
  }
  return lines.map((line) => line.sort((one, other) => one.left - other.left));
}

function joined(line: Phrase[]): Phrase {
  const texts = line.map(({ text }) => text.trim());
  if (texts.every((text) => RIGHT_TO_LEFT.test(text))) texts.reverse();
  const main = line.reduce((one, other) => (other.font !== '' && other.text.length > one.text.length ? other : one));
  return { ...main, text: texts.join(' '), isField: line.some(({ font }) => font === '') };
}

/** The lines from `start` on that leave the same gutters free. At the least, that one line. */
function bandAt(lines: Phrase[][], start: number): { band: Phrase[][]; columns: Span[] } {
  const band = lines.slice(start, start + 1);
  let columns = merged(band.flat());
  for (let at = start + 1; at < lines.length && columns.length > 1; at++) {
    const line = lines[at] ?? [];
    const [above, first] = [lines[at - 1]?.[0], line[0]];
    if (!above || !first) break;
    const drop = (first.y - above.y) / Math.min(first.size, above.size);
    const isHeading = line.length === 1 && first.size > above.size * 1.1 && above.font !== '';
    const bridges = line.some((phrase) => columns.filter((column) => overlap(phrase, column)).length > 1);
    if (drop > MAX_ROW_GAP || isHeading || bridges) break;
    columns = merged([...columns, ...line]);
    band.push(line);
  }
  // What follows a table in its first column is the next paragraph.
  const isAfter = (line: Phrase[] = []): boolean =>
    line.length === 1 && line.every((one) => columns[0] && overlap(one, columns[0]));
  while (band.length > 1 && isAfter(band.at(-1))) band.pop();
  const isTable = band.filter((line) => line.length > 1).length > 1;
  return { band: isTable ? band : band.slice(0, 1), columns: merged(band.flat()) };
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

/** Whether sentences go on from line to line, as they do not from one cell to the next. */
function runsOn(lines: Phrase[]): boolean {
  return (
    lines.filter(({ text }) => !/^[\p{Lu}\p{N}\p{Sc}]/u.test(text) && text.includes(' ') === /[a-z]/.test(text))
      .length >
    lines.length / 3
  );
}

function tableOf(band: Phrase[][], columns: Span[], order: Map<Phrase, number>): Table {
  const rows: { cells: string[]; lastDrawn: number }[] = [];
  for (const line of band) {
    const cells = columns.map((column) =>
      line
        .filter((one) => overlap(one, column))
        .map(({ text }) => text.trim())
        .join(' '),
    );
    const drawn = line.map((phrase) => order.get(phrase) ?? 0);
    const row = rows.at(-1);
    // A wrapped cell is drawn whole before the cells to its right. In a table drawn by columns, every line is.
    const isNear = row && row.lastDrawn - Math.min(...drawn) < band.length - 1;
    const wraps = row && ((isNear && Math.min(...drawn) < row.lastDrawn) || (line.length === 1 && cells.at(-1) !== ''));
    if (row && wraps) row.cells = row.cells.map((cell, column) => unwrapped(cell, cells[column] ?? ''));
    else rows.push({ cells, lastDrawn: Math.max(...drawn) });
  }
  const texts = rows.map(({ cells }) => cells);
  const [first = [], last = []] = [band[0], band.at(-1)];
  const hasOwnFont =
    first.every(({ font }) => !last.some((other) => other.font === font)) ||
    (band.length > 3 && first.every(({ font }) => !band.at(-2)?.some((other) => other.font === font)));
  return { rows: texts, isHeaded: texts.length > 1 && (hasOwnFont || readsAsHeader(texts)) };
}
