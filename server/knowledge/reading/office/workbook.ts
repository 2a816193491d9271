import type { Element } from 'domhandler';
import { findAll } from 'domutils';
import type { Cell, MergeRange, Sheet } from 'hucre';
import { readXlsx } from 'hucre/xlsx';
import { literal, oneLine } from '../markup.js';
import { type Reading, unreadable } from '../reading.js';
import { type SheetRow, sheetMarkdown } from '../sheet.js';
import { type Parts, parseXml, repack } from './archive.js';
import { cellText } from './cell-text.js';

const MAX_CELLS = 1_000_000;
/** People format whole rows and columns, which a file may hold as millions of these. */
const EMPTY_CELL = /<c r="[^<>]*(\/>|><\/c>)/g;
const FILLED_CELL = /<(\w+:)?(v|is)>/g;
const USUAL_NAME = /^(sheet|tabelle|feuil|hoja|foglio|blad|planilha|folha|arkusz|лист|工作表|シート) ?\d*$/i;

/** The sheets that are not hidden, each under its name. */
export async function readWorkbook(parts: Parts): Promise<Reading> {
  let cells = 0;
  for (const [path, xml] of parts) {
    if (!/worksheets\/[^/]+$/.test(path)) continue;
    for (const _ of xml.matchAll(FILLED_CELL)) cells += 1;
    if (cells > MAX_CELLS) throw unreadable('It has over a million cells. Split it into several.');
    parts.set(path, xml.replace(EMPTY_CELL, ''));
  }
  const isGrid = gridSheets(parts);
  const { sheets, dateSystem } = await readXlsx(await repack(parts), {
    readStyles: true,
    sheets: ({ index, hidden, veryHidden }) => isGrid[index] !== false && !hidden && !veryHidden,
  }).catch((error: unknown) => {
    const isSpread = /spans \d+ rows/.test(String(error));
    throw isSpread ? unreadable('A sheet has cells far outside its table. Delete them, or split it.') : error;
  });

  const uncalculated = withoutPlaceholders(
    sheets,
    /fullCalcOnLoad="(1|true)"/.test(parts.get('xl/workbook.xml') ?? ''),
  );
  const text = sheets
    .map((sheet) => ({ name: oneLine(sheet.name), body: bodyOf(sheet, dateSystem === '1904') }))
    .filter(({ body }) => body !== '')
    .map(({ name, body }, _, { length }) => (length === 1 && USUAL_NAME.test(name) ? body : `## ${name}\n\n${body}`))
    .join('\n\n');
  const warnings = sheets.filter(hidesRows).map(({ name }) => `Sheet "${name}" has hidden rows, which are left out.`);
  if (uncalculated)
    warnings.push('Some formulas have no saved result, and are left out. Open it in Excel and save it.');
  return { format: 'xlsx', text, warnings };
}

/** For each sheet, whether it has cells. The library fails on one that is only a chart. */
function gridSheets(parts: Parts): boolean[] {
  const named = (path: string, name: string): Element[] =>
    findAll((one) => one.name.replace(/^\w+:/, '') === name, parseXml(parts.get(path)).children);
  const links = named('xl/_rels/workbook.xml.rels', 'Relationship');
  const others = new Set(links.flatMap(({ attribs }) => (attribs.Type?.endsWith('/worksheet') ? [] : attribs.Id)));
  return named('xl/workbook.xml', 'sheet').map(({ attribs }) => !others.has(attribs['r:id'] ?? ''));
}

/**
 * A program that writes a formula cannot work it out. It leaves the result empty, or writes 0 for all of them and asks
 * Excel to calculate on opening. Empties those, and says whether there were any.
 */
function withoutPlaceholders(sheets: Sheet[], asksToCalculate: boolean): boolean {
  const formulas = sheets.flatMap(({ cells = new Map<string, Cell>() }) =>
    [...cells.values()].filter(({ formula }) => formula !== undefined),
  );
  const isZero = ({ value }: Cell): boolean => (value instanceof Date ? value.getUTCFullYear() < 1900 : !value);
  if (asksToCalculate && formulas.every(isZero)) for (const cell of formulas) cell.value = null;
  return formulas.some(({ value }) => value === null);
}

function hidesRows({ rows, rowDefs = new Map() }: Sheet): boolean {
  return [...rowDefs].some(([row, { hidden }]) => hidden && rows[row]?.some((value) => value !== null));
}

function bodyOf(sheet: Sheet, from1904: boolean): string {
  const rows = sheet.rows.map((values, row): SheetRow => {
    const details = values.map((_, column) => sheet.cells?.get(`${row},${column}`));
    const cells = values.map((value, at) => cellText(details[at] ? details[at].value : value, details[at], from1904));
    return { cells, isBold: cells.every((text, at) => text === '' || details[at]?.style?.font?.bold) };
  });
  for (const { range } of [...(sheet.tables ?? []), sheet.autoFilter ?? { range: '' }]) {
    const header = rows[Number(/\d+/.exec(range ?? '')?.[0]) - 1];
    if (header) header.isBold = true;
  }
  spread(sheet.merges ?? [], rows);
  const shown = rows
    .filter((_, row) => !sheet.rowDefs?.get(row)?.hidden)
    .map((row) => ({ ...row, cells: row.cells.filter((_, column) => !sheet.columns?.[column]?.hidden) }));
  const boxes = sheet.textBoxes?.map(({ text }) => literal(text.trim())) ?? [];
  return [sheetMarkdown(shown), ...boxes].filter(Boolean).join('\n\n');
}

/** Puts a merged cell's text in each row and column that it covers. A title across the table stays one cell. */
function spread(merges: MergeRange[], rows: SheetRow[]): void {
  const isUsed = (text: string): boolean => text !== '';
  const left = rows.reduce((least, { cells }) => {
    const first = cells.findIndex(isUsed);
    return first < 0 ? least : Math.min(least, first);
  }, Number.POSITIVE_INFINITY);
  for (const { startRow, endRow, startCol, endCol } of merges.toSorted((a, b) => a.startRow - b.startRow)) {
    const top = rows[startRow];
    const text = top?.cells[startCol];
    if (!top || !text) continue;
    const isWide = endCol > startCol;
    const isTitle = isWide && startCol <= left && !top.cells.slice(endCol + 1).some(isUsed);
    for (const [below, row] of rows.slice(startRow, endRow + 1).entries()) {
      row.cells.fill(isTitle ? '' : text, startCol, endCol + 1);
      if (isTitle) continue;
      row.spansColumns ||= isWide;
      row.spansDown ||= startRow + below < endRow;
    }
    top.cells[startCol] = text;
    top.isBold ||= isTitle;
  }
}
