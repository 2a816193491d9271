const SUPERSCRIPTS = '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾';
const SUBSCRIPTS = '₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎';
const ON_THE_LINE = '0123456789+-−=()';
/** These mean the same on the line: an ordinal's ending, a footnote in brackets, a sign such as ® or *. */
const NEEDS_NO_MARK = /^(st|nd|rd|th|e|er|re|ème|o|a|\[.*\]|[^\p{L}\p{N}]*)$/iu;
const FIGURE = /^[^\p{L}\d]*\d\P{L}*$/u;
const LONG_TABLE_ROWS = 8;

/** Raised or lowered text, written so that 10² does not become 102. */
export function scripted(text: string, position: 'super' | 'sub'): string {
  return text.replace(/\S(?:.*\S)?/, (inner) => {
    const forms = position === 'super' ? SUPERSCRIPTS : SUBSCRIPTS;
    const places = [...inner].map((character) => ON_THE_LINE.indexOf(character));
    if (!places.includes(-1)) return places.map((place) => forms[place]).join('');
    if (position === 'super' && NEEDS_NO_MARK.test(inner)) return inner;
    return `${position === 'super' ? '^' : '_'}${inner.length > 1 ? `(${inner})` : inner}`;
  });
}

/** Each line marked as struck out. */
export function struck(text: string): string {
  return text.replace(/\S(?:.*\S)?/g, '~~$&~~');
}

/** Text in which no line can be taken for a heading or the start of code. */
export function literal(text: string, mark = '\\'): string {
  return text.replace(/^( *)(#{1,6}\s|```|~~~|={3}|-{3})/gm, `$1${mark}$2`);
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

export function withoutTrailingSpaces(text: string): string {
  return text.replace(/(?<![ \t])[ \t]+$/gm, '');
}

/** A Markdown table. With no `header`, it is only the rows. */
export function tableOf(header: string[] | undefined, rows: string[][]): string {
  const all = header ? [header, header.map(() => '---'), ...rows] : rows;
  return all.map((cells) => `| ${cells.map((cell) => oneLine(cell).replaceAll('|', '\\|')).join(' | ')} |`).join('\n');
}

/** Whether a first row that nothing marks as a header reads as one, as words over a column of figures do. */
export function readsAsHeader([first = [], ...rest]: string[][]): boolean {
  const [corner, ...names] = first;
  const isLong = rest.length >= LONG_TABLE_ROWS;
  // A few rows of two cells are more often names with their values.
  if (rest.length === 0 || (names.length < 2 && !isLong) || names.includes('')) return false;
  if (corner === '') return true;
  const standsOver = (pattern: RegExp): boolean =>
    !names.some((name) => pattern.test(name)) &&
    first.some(
      (cell, column) =>
        !pattern.test(cell) && rest.filter((row) => pattern.test(row[column] ?? '')).length > rest.length * 0.8,
    );
  return standsOver(/\d/) || standsOver(FIGURE) || (isLong && names.length > 1 && !/\d/.test(first.join('')));
}
