import Papa from 'papaparse';
import { literal, oneLine, tableOf } from './markup.js';
import { type Reading, unreadable } from './reading.js';

/** Excel reads and writes this first line. */
const NAMED_DELIMITER = /^"?sep=(.)"?\n/i;

/** A spreadsheet's export as a Markdown table, with any title rows above it. Cells keep their spelling. */
export function readCsv(pasted: string): Reading {
  const source = pasted.replace(/^\s*```\w*\n([\s\S]*)\n```\s*$/, '$1');
  const [line = '', named] = NAMED_DELIMITER.exec(source) ?? [];
  const text = source.slice(line.length);
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: named ?? delimiterOf(text), newline: '\n' });
  const open = errors.find(({ code }) => code === 'MissingQuotes');
  if (open) throw unreadable(`A quotation mark in row ${(open.row ?? 0) + 1} is never closed.`);

  const used = new Set<number>();
  for (const row of data) for (const [column, cell] of row.entries()) if (cell.trim() !== '') used.add(column);
  const rows = data.filter((row) => filled(row) > 0).map((row) => row.filter((_, column) => used.has(column)));
  const widest = rows.reduce((most, row) => Math.max(most, filled(row)), 0);
  const widestAt = rows.findIndex((row) => filled(row) > widest / 2);
  if (widestAt < 0) return { format: 'csv', text: '' };
  const start = widestAt - Number(namesGroups(rows[widestAt - 1]));
  const isStacked = start === widestAt && qualifies(rows.slice(start, start + 3));
  const end = widestAt + 1 + Number(isStacked);

  const titles = rows.slice(0, start).map((row) => literal(oneLine(row.join(' '))));
  return {
    format: 'csv',
    text: `${titles.join('\n')}\n\n${tableOf(headerOf(rows.slice(start, end)), rows.slice(end))}`.trim(),
  };
}

function filled(row: string[]): number {
  return row.filter((cell) => cell.trim() !== '').length;
}

/** A spreadsheet writes a merged cell in its first column, and leaves the others empty. */
function namesGroups(row: string[] = []): boolean {
  return filled(row) > 1 && filled(row) < row.length && !/[\d:]/.test(row.join(''));
}

/** Whether the second row belongs to the header, as units or the parts of a group do: words over figures. */
function qualifies([first = [], second = [], third = []]: string[][]): boolean {
  const hasGaps = second[0]?.trim() === '' || filled(first) < first.length - 1 || first.at(-1)?.trim() === '';
  return (
    hasGaps &&
    !/\d/.test(second.join('')) &&
    second.some((cell, at) => cell.trim() !== '' && /\d/.test(third[at] ?? ''))
  );
}

function headerOf([upper = [], lower]: string[][]): string[] {
  let group = '';
  return (lower ?? upper).map((cell, at) => {
    group = (lower && upper[at]?.trim()) || group;
    return [group, cell.trim()].filter(Boolean).join(' / ');
  });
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
