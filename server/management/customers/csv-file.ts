import { shorten } from '../../../shared/words.js';

/** A Date is written in UTC, in the form that spreadsheets read as a time. */
export type Cell = string | number | boolean | Date | undefined;
export type Columns<Row> = Record<string, (row: Row) => Cell>;

/** Excel breaks the row at a longer cell. */
const MAX_CELL_CHARS = 32_000;
const BYTE_ORDER_MARK = '\ufeff';
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/;
/** What a spreadsheet would change: `00123`, `12e5`, `3-4`, or more digits than it shows. It leaves `42` as it is. */
const NUMBER_LIKE = /^(?![1-9]\d{0,10}$|0$|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$)\s*[($€£.]?\d[\d\s.,:/%)-]*(?:e[+-]?\d+)?$/;
const NEEDS_APOSTROPHE = new RegExp(`${FORMULA.source}|${NUMBER_LIKE.source}`, 'i');

interface Sheet<Row> {
  /** Begins the file's name. */
  name: string;
  delimiter: string;
  columns: Columns<Row>;
  batches: AsyncIterable<Row[]> | Iterable<Row[]>;
}

/** The mark at its start tells Excel that it is UTF-8, and an apostrophe before a cell keeps that cell text. */
export async function csvFile<Row>({ name, delimiter, columns, batches }: Sheet<Row>): Promise<File> {
  const { default: Papa } = await import('papaparse');
  const lines = (rows: unknown[][]): string =>
    `${Papa.unparse(rows, { delimiter, escapeFormulae: NEEDS_APOSTROPHE })}\r\n`;
  const readers = Object.values(columns);
  const parts = [new Blob([BYTE_ORDER_MARK, lines([Object.keys(columns)])])];
  for await (const rows of batches) {
    if (rows.length > 0) parts.push(new Blob([lines(rows.map((row) => readers.map((read) => written(read(row)))))]));
  }
  return new File(parts, `${name}-${new Date().toISOString().slice(0, 10)}.csv`, { type: 'text/csv' });
}

function written(cell: Cell): string | number {
  if (cell instanceof Date) return cell.toISOString().slice(0, 19).replace('T', ' ');
  if (typeof cell === 'boolean') return cell ? 'yes' : 'no';
  return typeof cell === 'string' && cell.length > MAX_CELL_CHARS ? shorten(cell, MAX_CELL_CHARS) : (cell ?? '');
}
