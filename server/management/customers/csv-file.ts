import { shorten } from '../../../shared/words.js';

/** A Date is written in UTC, in the form that spreadsheets read as a time. */
export type Cell = string | number | boolean | Date | undefined;
export type Columns<Row> = Record<string, (row: Row) => Cell>;

/** Excel breaks the row at a longer cell. */
const MAX_CELL_CHARS = 32_000;
const BYTE_ORDER_MARK = '\ufeff';
const FORMULA = /^[\s\p{C}]*[=+\-@＝＋－＠]|^[\t\r]/u;
/** `00123`, `12e5`, `3-4`, `5pm`, or more digits than a spreadsheet shows. It leaves `42` as it is. */
const NUMBER_LIKE = /^(?![1-9]\d{0,10}$|0$)\s*[(\p{Sc}.]?\p{Nd}[\p{Nd}\s.,:/%)-]*(?:e[+-]?\d+|\p{Sc}|[ap]m)?$/iu;
const MONTH =
  '(?:jan|feb)(?:r?uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?';
/** `MAR1` or `5 May 2024`. */
const DATE_LIKE = new RegExp(`^(?=.*\\d)[\\d\\s./-]*(?:${MONTH})[\\d\\s.,/-]*$`, 'i');
const CONSTANT = /^(?:true|false|#n\/a|#[a-z/0]+[!?])$/i;
/** A spreadsheet would run or change these. One that begins with an apostrophe gets another, so that a reader can always take one off. */
const NOT_PLAIN = [FORMULA, NUMBER_LIKE, DATE_LIKE, CONSTANT, /^'/];
/** A spreadsheet may split at all of these, whichever the file uses. */
const DELIMITERS = /[,;\t]/;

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
    `${Papa.unparse(rows, { delimiter, quotes: (cell) => DELIMITERS.test(cell) })}\r\n`;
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
  if (typeof cell !== 'string') return cell ?? '';
  const text = shorten(cell, MAX_CELL_CHARS);
  return NOT_PLAIN.some((pattern) => pattern.test(text)) ? `'${text}` : text;
}
