import type { Cell, CellValue, FontStyle } from 'hucre';
import { format, getFormatDateInfo, isValidFormat } from 'numfmt';
import { scripted, struck } from '../markup.js';

const DAY_MS = 86_400_000;
/** Each computer shows these in its own way, so 3/4/2026 would be March to one reader and April to another. */
const LOCAL_DATES = new Map([
  ['m/d/yyyy', 'yyyy-mm-dd'],
  ['mm-dd-yy', 'yyyy-mm-dd'],
  ['m/d/yyyy h:mm', 'yyyy-mm-dd hh:mm'],
  ['m/d/yy h:mm', 'yyyy-mm-dd hh:mm'],
]);

/** A cell as Excel shows it in a column that is wide enough. Old Macs' workbooks count their days `from1904`. */
export function cellText(value: CellValue, cell: Cell | undefined, from1904: boolean): string {
  const { font, numFmt = 'General' } = cell?.style ?? {};
  if (cell?.richText) return cell.richText.map((run) => marked(run.text, run.font ?? font)).join('');
  if (value === null) return '';
  return marked(formatted(value, LOCAL_DATES.get(numFmt) ?? numFmt, from1904).trim(), font);
}

function formatted(value: NonNullable<CellValue>, pattern: string, from1904: boolean): string {
  const isGeneral = /^(general|@)$/i.test(pattern) || !isValidFormat(pattern);
  if (value instanceof Date) {
    const days = daysOf(value, from1904);
    const shown = isGeneral ? `yyyy-mm-dd${Number.isInteger(days) ? '' : ' hh:mm'}` : pattern;
    const { year, month, day } = getFormatDateInfo(shown);
    return format(shown, from1904 && (year || month || day) ? days + 1462 : days);
  }
  // Excel would show a barcode as 4.00638E+12, by which nobody could find it.
  if (isGeneral && (typeof value === 'string' || Number.isSafeInteger(value))) return String(value);
  return format(isGeneral ? 'General' : pattern, value, { throws: false });
}

/** The number that the file holds. Excel's calendar has a 29 February 1900. */
function daysOf(date: Date, from1904: boolean): number {
  const days = (date.getTime() - (from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 31))) / DAY_MS;
  return !from1904 && days >= 60 ? days + 1 : days;
}

function marked(text: string, { strikethrough, vertAlign }: FontStyle = {}): string {
  const isScripted = vertAlign === 'superscript' || vertAlign === 'subscript';
  const placed = isScripted ? scripted(text, vertAlign === 'superscript' ? 'super' : 'sub') : text;
  return strikethrough ? struck(placed) : placed;
}
