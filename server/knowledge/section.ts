export const MAX_CHUNK_CHARS = 1200;
/** Where to cut a long section, best first: a paragraph, a line, a sentence, a clause, a word. */
const BREAKS = [/\n\s*\n/g, /\n/g, /[.!?؟।]["'”’)]?\s|[。！？]/g, /[,;:،]\s|[，、；]/g, /\s/g];
const STRIKE = '~~';
const TABLE_RULE = /^[\s>]*\|?(\s*:?-+:?\s*\|)*\s*:?-+:?\s*(\|\s*)?$/;
const MAX_CAPTION_CHARS = 200;
const MAX_LABEL_CHARS = 200;
/** A longer line is no row of a table. */
const MAX_ROW_CHARS = 100_000;

interface Table {
  /** The short paragraph above it, with the blank line after that. */
  caption: string;
  header: string;
  /** The header and its rule. */
  head: string;
  /** Whether the text that is held ends inside this table, under its head. */
  isOpen: boolean;
  hasRows: boolean;
}

/**
 * Cuts the text under one heading into pieces, as its lines arrive. Every piece of a table has the table's header.
 * A stretch of blank space gives empty pieces, so that the caller can pause in it too.
 */
export class Section {
  #held = '';
  /** How much of `#held` must stay in one piece, because it ends with a table. */
  #whole = 0;
  #table: Table | undefined;
  #lastLine = '';

  *add(line: string, inCode: boolean): Generator<string> {
    const mayBeRow = !inCode && line.length < MAX_ROW_CHARS && line.includes('|');
    if (this.#table && mayBeRow) return yield* this.#addRow(this.#table, compact(line));
    this.#endTable();
    if (mayBeRow && this.#lastLine !== '' && TABLE_RULE.test(compact(line))) return this.#startTable(line);
    // A possible header waits, so that no cut goes through it.
    this.#held += this.#lastLine;
    this.#lastLine = mayBeRow ? `${line}\n` : '';
    if (!mayBeRow) this.#held += `${line}\n`;
    if (this.#held.length > 4 * MAX_CHUNK_CHARS) yield* this.#cut(2 * MAX_CHUNK_CHARS);
  }

  *end(): Generator<string> {
    this.#endTable();
    this.#held += this.#lastLine;
    this.#lastLine = '';
    yield* this.#cut(0);
  }

  #startTable(rule: string): void {
    const header = compact(this.#lastLine);
    const above = this.#held.trimEnd();
    const paragraph = above.slice(above.lastIndexOf('\n') + 1);
    const isCaption =
      paragraph !== '' &&
      paragraph.length <= MAX_CAPTION_CHARS &&
      above.length > this.#whole &&
      !/^\s*(```|~~~)/.test(paragraph);
    if (isCaption) this.#held = above.slice(0, -paragraph.length);
    const head = `${header}\n${compact(rule).replace(/-{4,}/g, '---')}\n`;
    this.#table = { caption: isCaption ? `${paragraph}\n\n` : '', header, head, isOpen: false, hasRows: false };
    this.#lastLine = '';
  }

  *#addRow(table: Table, row: string): Generator<string> {
    const lead = table.caption + table.head;
    table.hasRows = true;
    if (this.#held.length + (table.isOpen ? 0 : lead.length) + row.length > MAX_CHUNK_CHARS) {
      yield* this.#cut(0);
      table.isOpen = false;
    }
    if (lead.length + row.length > MAX_CHUNK_CHARS) return yield* labelled(table, row);
    this.#held += `${table.isOpen ? '' : lead}${row}\n`;
    this.#whole = this.#held.length;
    table.isOpen = true;
  }

  #endTable(): void {
    if (this.#table && !this.#table.hasRows) this.#held += this.#table.caption + this.#table.head;
    this.#table = undefined;
  }

  /** Gives up pieces until no more than `keep` characters are held. */
  *#cut(keep: number): Generator<string> {
    if (this.#whole > 0 && (keep > 0 || this.#held.trimEnd().length > MAX_CHUNK_CHARS)) {
      yield this.#held.slice(0, this.#whole).trim();
      this.#held = this.#held.slice(this.#whole);
    }
    this.#whole = 0;
    this.#held = yield* pieces(keep === 0 ? this.#held.trim() : this.#held, MAX_CHUNK_CHARS, keep);
  }
}

/** A row without the padding that lines up its source. */
function compact(row: string): string {
  return row.replace(/\s+/g, ' ').trim();
}

/** A row too long to share a piece with the header. Each cell follows its column's name, and each piece the first cell. */
function* labelled({ caption, header }: Table, row: string): Generator<string> {
  const cellsOf = (line: string): string[] => line.replace(/^\| ?| ?\|$/g, '').split(/ ?(?<!\\)\| ?/);
  const names = cellsOf(header);
  const lines = cellsOf(row).flatMap((cell, at) => (cell === '' ? [] : names[at] ? `${names[at]}: ${cell}` : cell));
  const [first = ''] = lines;
  const isLabel = lines.length > 1 && first.length <= MAX_LABEL_CHARS;
  const lead = caption + (isLabel ? `${first}\n` : '');
  for (const piece of pieces(lines.slice(Number(isLabel)).join('\n'), MAX_CHUNK_CHARS - lead.length, 0))
    yield lead + piece;
}

/** Returns the end that it did not cut, which is at most about `keep` long. */
function* pieces(text: string, max: number, keep: number): Generator<string, string> {
  let start = 0;
  let reopened = '';
  while (text.length - start > keep) {
    const left = text.length - start;
    const most = max - 2 * STRIKE.length;
    // The last two pieces share what is left, so that neither is a scrap.
    const room = left < 2 * most ? Math.min(most, Math.ceil(left * 0.7)) : most;
    const length = left + reopened.length <= max ? left : cutPoint(text.slice(start, start + room));
    const piece = reopened + text.slice(start, start + length).trim();
    start += length;
    reopened = endsStruck(piece) && /^[^\n]*?\S~~/.test(text.slice(start, start + 4 * max)) ? STRIKE : '';
    yield piece + reopened;
  }
  return reopened + text.slice(start);
}

function endsStruck(piece: string): boolean {
  return (piece.slice(piece.lastIndexOf('\n') + 1).match(/(?<!~)~~(?!~)/g)?.length ?? 0) % 2 === 1;
}

function cutPoint(window: string): number {
  if (window.trim() === '') return window.length;
  for (const pattern of BREAKS) {
    const last = [...window.matchAll(pattern)].at(-1);
    if (last && last.index > window.length / 3) return last.index + last[0].length;
  }
  return /[\ud800-\udbff]$/.test(window) ? window.length - 1 : window.length;
}
