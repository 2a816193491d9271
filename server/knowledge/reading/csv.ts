import Papa from 'papaparse';
import { literal, oneLine, tableOf } from './markup.js';
import { type Reading, unreadable } from './reading.js';

/** Excel reads and writes this first line. */
const NAMED_DELIMITER = /^"?sep=(.)"?\n/i;

/** A spreadsheet's export as a Markdown table, with any title rows above it. Cells keep their spelling. */
export function readCsv(source: string): Reading {
  const [line = '', named] = NAMED_DELIMITER.exec(source) ?? [];
  const text = source.slice(line.length);
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: named ?? delimiterOf(text), newline: '\n' });
  const open = errors.find(({ code }) => code === 'MissingQuotes');
  if (open) throw unreadable(`A quotation mark in row ${(open.row ?? 0) + 1} is never closed.`);

  const filled = (row: string[]): number => row.filter((cell) => cell.trim() !== '').length;
  const used = new Set<number>();
  for (const row of data) for (const [column, cell] of row.entries()) if (cell.trim() !== '') used.add(column);
  const rows = data.filter((row) => filled(row) > 0).map((row) => row.filter((_, column) => used.has(column)));
  const widest = rows.reduce((most, row) => Math.max(most, filled(row)), 0);
  const start = rows.findIndex((row) => filled(row) > widest / 2);
  const titles = rows.slice(0, start).map((row) => literal(oneLine(row.join(' '))));
  const table = start < 0 ? '' : tableOf(rows[start], rows.slice(start + 1));
  return { format: 'csv', text: `${titles.join('\n')}\n\n${table}`.trim() };
}

/** The one that gives the most rows of one width. A comma comes last, since it also stands inside numbers. */
function delimiterOf(text: string): string {
  const scored = ['\t', ';', '|', ','].map((delimiter) => {
    const widths = Papa.parse<string[]>(text, { delimiter, preview: 50 }).data.map(({ length }) => length);
    const score = Math.max(...widths.map((width) => widths.filter((other) => other > 1 && other === width).length));
    return { delimiter, score };
  });
  return scored.sort((one, other) => other.score - one.score).find(({ score }) => score > 0)?.delimiter ?? ',';
}
