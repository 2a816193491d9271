import { literal, oneLine, tableOf } from '../markup.js';
import type { Block } from './layout.js';
import type { Phrase } from './page.js';
import { unwrapped } from './phrases.js';

const HEADING_SCALE = 1.15;
const MAX_HEADING_CHARS = 120;
/** In ems. */
const SHORT_BY = 8;
const LIST_ITEM = /^([•◦▪●■*-]|\d{1,2}[.)])\s/;

/** The pages' blocks as Markdown. Wrapped lines are joined, and short lines in larger type become headings. */
export function markdownOf(pages: Block[][]): string {
  const paragraphs: Block[] = [];
  for (const blocks of pages) {
    blocks.forEach((block, at) => {
      const last = paragraphs.at(-1);
      if (!last || !absorbs(last, block, at === 0)) paragraphs.push({ ...block });
    });
  }
  const headingSizes = headingSizesOf(pages.flat().filter((block) => 'text' in block));
  return paragraphs
    .map((block) => {
      if ('rows' in block)
        return block.isHeaded ? tableOf(block.rows[0], block.rows.slice(1)) : tableOf(undefined, block.rows);
      const level = block.text.length <= MAX_HEADING_CHARS ? Math.min(6, headingSizes.indexOf(block.size) + 1) : 0;
      return level > 0 ? `${'#'.repeat(level)} ${oneLine(block.text)}` : literal(block.text);
    })
    .join('\n\n')
    .normalize('NFC');
}

/** Adds `next` to `last` if it goes on from there. */
function absorbs(last: Block, next: Block, opensPage: boolean): boolean {
  if ('rows' in last && 'rows' in next) {
    const repeatsHeader = String(last.rows[0]) === String(next.rows[0]);
    if (!opensPage || last.rows[0]?.length !== next.rows[0]?.length || (next.isHeaded && !repeatsHeader)) return false;
    last.rows = [...last.rows, ...next.rows.slice(Number(repeatsHeader))];
    return true;
  }
  if ('rows' in last || 'rows' in next || last.size !== next.size || last.isField || next.isField) return false;
  const drop = opensPage ? 0 : next.y - last.y;
  const isNextLine = drop > 0 && drop < next.size * 1.7;
  const isNextColumn = drop <= 0 && /[\p{Ll},-]$/u.test(last.text.slice(-2)) && /^\p{Ll}/u.test(next.text);
  if (!isNextLine && !isNextColumn) return false;
  // A line that stops well short of the next was ended by its author.
  const isShort = isNextLine && next.right - last.right > next.size * SHORT_BY;
  const isCode = last.isMonospace && next.isMonospace && /^[ -~]+$/.test(next.text);
  const text =
    LIST_ITEM.test(next.text) || isShort || isCode ? `${last.text}\n${next.text}` : unwrapped(last.text, next.text);
  Object.assign(last, { text, y: next.y, right: next.right });
  return true;
}

/** Largest first. */
function headingSizesOf(lines: Phrase[]): number[] {
  const characters = new Map<number, number>();
  for (const { size, text } of lines) characters.set(size, (characters.get(size) ?? 0) + text.length);
  const [bodySize = 0] = [...characters].sort((one, other) => other[1] - one[1])[0] ?? [];
  return [...characters.keys()].filter((size) => size > bodySize * HEADING_SCALE).sort((one, other) => other - one);
}
