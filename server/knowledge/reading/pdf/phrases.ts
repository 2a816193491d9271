import { getResolvedPDFJS } from 'unpdf';
import { scripted, struck } from '../markup.js';
import { annotationsOf } from './annotations.js';
import type { Rule } from './drawing.js';
import type { PageText, PdfPage, Phrase } from './page.js';

/** In ems. A wider gap is between cells or columns, not words. */
const WORD_GAP = 0.9;
const LIST_MARKER = /^([•◦▪●■–*\uf0b7\uf0a7-]|\(?(\d{1,2}|[a-z])[.)])$/;
const UNSPACED_END = /(\p{L}[-\u00ad]|[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}，])$/u;
/** The dots that lead the eye to a price or a page number. */
const LEADER = /(?:[.·] ?){5,}/g;
const UNNAMED_LETTER = /[^\P{Cc}\s]|[\p{Co}\ufffd]/gu;

export async function textOf(page: PdfPage, drawnRules: Rule[]): Promise<PageText> {
  const { Util } = await getResolvedPDFJS();
  const { transform, height } = page.getViewport({ scale: 1 });
  const { items, styles } = await page.getTextContent();
  const annotations = await annotationsOf(page);
  const rules = [...drawnRules, ...annotations.rules];
  const runs = items.filter((item) => 'str' in item);
  const garbled = garbledFonts(runs);

  const phrases: Phrase[] = [];
  let isSpaced = false;
  for (const run of runs) {
    const text = run.str.replace(/[\uf0b7\uf0a7]/g, '•').replace(/\p{Cc}/gu, '');
    if (text.trim() === '' || garbled.has(run.fontName)) {
      isSpaced ||= text !== '';
      continue;
    }
    const style = styles[run.fontName];
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0]: number[] = Util.transform(transform, run.transform);
    // Sideways text and vertical writing are turned, so that every line runs to the right.
    const angle = (Math.round(Math.atan2(b, a) / (Math.PI / 2)) + Number(style?.vertical ?? 0)) * (Math.PI / 2);
    const left = x * Math.cos(angle) + y * Math.sin(angle);
    const next: Phrase = {
      text,
      left,
      right: left + Math.abs(style?.vertical ? run.height : run.width),
      y: y * Math.cos(angle) - x * Math.sin(angle),
      size: Math.round(Math.hypot(c, d) * 2) / 2 || 1,
      font: run.fontName,
      order: phrases.length,
      isMonospace: style?.fontFamily === 'monospace',
    };
    next.text = withStrikes(next, rules).replace(LEADER, '… ');
    const last = phrases.at(-1);
    if (last && continues(last, next)) append(last, next, isSpaced);
    else phrases.push(next);
    isSpaced = false;
  }
  return { phrases: [...phrases, ...annotations.phrases], height, isGarbled: garbled.size > 0 };
}

/** Two lines as they were before the page wrapped them. */
export function unwrapped(before: string, after: string): string {
  if (before === '' || after === '') return before + after;
  return before + (UNSPACED_END.test(before.slice(-3)) ? '' : ' ') + after;
}

function continues(last: Phrase, next: Phrase): boolean {
  const size = Math.max(last.size, next.size);
  const gap = Math.max(next.left - last.right, last.left - next.right);
  const isSameLine = Math.abs(next.y - last.y) < size * 0.6;
  return isSameLine && gap < size * (LIST_MARKER.test(last.text) ? 3 : WORD_GAP);
}

function append(last: Phrase, next: Phrase, isSpaced: boolean): void {
  const rise = (last.y - next.y) / last.size;
  const isScript = next.size < last.size * 0.9 && Math.abs(rise) > 0.1;
  const space = isSpaced || next.left - last.right > last.size * 0.2 ? ' ' : '';
  last.seams ??= [];
  last.seams.push({ at: last.text.length, left: next.left, gap: next.left - last.right });
  last.text += space + (isScript ? scripted(next.text, rise > 0 ? 'super' : 'sub') : next.text);
  last.left = Math.min(last.left, next.left);
  last.right = Math.max(last.right, next.right);
  last.isMonospace &&= next.isMonospace;
  if (next.size > last.size) Object.assign(last, { size: next.size, y: next.y });
}

/** Marks the words that a rule runs through. A word's place is reckoned from its share of the run. */
function withStrikes({ text, left, right, y, size }: Phrase, rules: Rule[]): string {
  const through = rules.filter(
    (rule) => y - rule.y > size * 0.15 && y - rule.y < size * 0.5 && rule.right > left && rule.left < right,
  );
  if (through.length === 0) return text;
  const marked = text.replace(/\S+/g, (word, at: number) => {
    const middle = left + ((at + word.length / 2) / text.length) * (right - left);
    return through.some((rule) => rule.left < middle && middle < rule.right) ? struck(word) : word;
  });
  return marked.replaceAll('~~ ~~', ' ');
}

/** With no table from glyphs to letters, a font's text comes out as control codes and private characters. */
function garbledFonts(runs: { str: string; fontName: string }[]): Set<string> {
  const texts = new Map<string, string>();
  for (const { str, fontName } of runs) texts.set(fontName, (texts.get(fontName) ?? '') + str.trim());
  // A font of bullets or icons has few different glyphs.
  const isGarbled = (text: string, unnamed = text.match(UNNAMED_LETTER) ?? []): boolean =>
    unnamed.length > text.length / 4 && new Set(unnamed).size > 5;
  return new Set([...texts].flatMap(([font, text]) => (isGarbled(text) ? [font] : [])));
}
