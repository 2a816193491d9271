import { flowsOf, isProse, isSameLine } from './flows.js';
import type { Phrase } from './page.js';
import { bandAt, columnOf, type Table, tableOfBand } from './tables.js';

const RIGHT_TO_LEFT = /[\p{sc=Hebrew}\p{sc=Arabic}]/u;

/** A whole line of text, or a table. */
export type Block = Phrase | Table;

/** A page's lines and tables, in the order in which a person reads them. */
export function blocksOf(phrases: Phrase[]): Block[] {
  return flowsOf(phrases).flatMap((flow) => {
    const lines = linesOf(flow);
    const blocks: Block[][] = [];
    for (let start = 0; start < lines.length; ) {
      const band = bandAt(lines, start);
      const inColumns = band.columns.map((_, at) =>
        band.lines.flat().filter((one) => columnOf(one, band.columns) === at),
      );
      const isText = inColumns.every((column) => isProse(column) && runsOn(column));
      if (band.lines.length < 2) blocks.push(band.lines.map(joined));
      else blocks.push(isText ? inColumns.flatMap((column) => linesOf(column).map(joined)) : [tableOfBand(band)]);
      start += band.lines.length;
    }
    return blocks.flat();
  });
}

function linesOf(phrases: Phrase[]): Phrase[][] {
  const lines: Phrase[][] = [];
  for (const phrase of phrases.toSorted((one, other) => one.y - other.y)) {
    const line = lines.at(-1);
    if (line?.[0] && isSameLine(line[0], phrase)) line.push(phrase);
    else lines.push([phrase]);
  }
  return lines.map((line) => line.sort((one, other) => one.left - other.left));
}

function joined(line: Phrase[]): Phrase {
  const texts = line.map(({ text }) => text.trim());
  if (texts.every((text) => RIGHT_TO_LEFT.test(text))) texts.reverse();
  const main = line.reduce((one, other) => (other.font !== '' && other.text.length > one.text.length ? other : one));
  return {
    ...main,
    text: texts.join(' '),
    right: line.at(-1)?.right ?? main.right,
    isField: line.some(({ font }) => font === ''),
  };
}

/** Whether sentences go on from line to line, as they do not from one cell to the next. */
function runsOn(lines: Phrase[]): boolean {
  return (
    lines.filter(({ text }) => !/^[\p{Lu}\p{N}\p{Sc}]/u.test(text) && text.includes(' ') === /[a-z]/.test(text))
      .length >
    lines.length / 3
  );
}
