import type { Element, ParentNode } from 'domhandler';
import { append, appendChild, prependChild, removeElement } from 'domutils';
import type { Styles } from './styles.js';
import { child, childrenNamed, descendants, element, isOn, valueAt } from './xml.js';

/** In the older form of `w:tblLook`. */
const FIRST_ROW_BIT = 0x20;

/** Marks the rows that look like a header. Word's own mark means "repeat on each page", and few people set it. */
export function settleTables(document: ParentNode, styles: Styles): void {
  for (const table of descendants(document, 'w:tbl')) {
    const rows = childrenNamed(table, 'w:tr').filter((row) => !child(row, 'w:trPr', 'w:del'));
    const [first, second] = rows;
    let isHeader =
      first !== undefined &&
      second !== undefined &&
      (stylesFirstRow(table, styles) || isShadedAlone(first, second) || (hasSpan(first) && continuesCells(second)));
    for (const [at, row] of rows.entries()) {
      const properties = child(row, 'w:trPr') ?? element('w:trPr');
      const mark = child(properties, 'w:tblHeader');
      isHeader = isOn(mark) || (isHeader && (at === 0 || continuesCells(row)));
      if (mark) removeElement(mark);
      if (isHeader) appendChild(properties, element('w:tblHeader'));
      prependChild(row, properties);
      // A row may start some columns in.
      const skipped = valueAt(properties, 'w:gridBefore') ?? '0';
      if (skipped === '0') continue;
      append(properties, element('w:tc', undefined, element('w:tcPr', undefined, element('w:gridSpan', skipped))));
    }
  }
}

function stylesFirstRow(table: Element, styles: Styles): boolean {
  const look = child(table, 'w:tblPr', 'w:tblLook')?.attribs ?? {};
  const bit = Number.parseInt(look['w:val'] ?? '0', 16) & FIRST_ROW_BIT;
  if (!(look['w:firstRow'] ? /^(1|true|on)$/.test(look['w:firstRow']) : bit)) return false;
  return styles
    .lineage(valueAt(table, 'w:tblPr', 'w:tblStyle'))
    .some((style) => childrenNamed(style, 'w:tblStylePr').some(({ attribs }) => attribs['w:type'] === 'firstRow'));
}

function isShadedAlone(first: Element, second: Element): boolean {
  const fillOf = (row: Element): string => {
    const fill = child(childrenNamed(row, 'w:tc').at(-1), 'w:tcPr', 'w:shd')?.attribs['w:fill'] ?? '';
    return fill.replace(/^(auto|ffffff)$/i, '');
  };
  return fillOf(first) !== '' && fillOf(first) !== fillOf(second);
}

function hasSpan(row: Element): boolean {
  return childrenNamed(row, 'w:tc').some((cell) => Number(valueAt(cell, 'w:tcPr', 'w:gridSpan')) > 1);
}

/** Whether a cell of the row above reaches down into this one. */
function continuesCells(row: Element): boolean {
  return childrenNamed(row, 'w:tc').some(
    (cell) => child(cell, 'w:tcPr', 'w:vMerge') && valueAt(cell, 'w:tcPr', 'w:vMerge') !== 'restart',
  );
}
