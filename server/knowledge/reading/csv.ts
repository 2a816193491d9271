import Papa from 'papaparse';
import { type Reading, unreadable } from './reading.js';
import { sheetMarkdown } from './sheet.js';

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
  return { format: 'csv', text: sheetMarkdown(data.map((cells) => ({ cells }))) };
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
