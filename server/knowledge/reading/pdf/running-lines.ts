import type { PageText, Phrase } from './page.js';

const MARGIN_SHARE = 0.1;
const MIN_PAGES = 3;

/** Each page's phrases, without the headers, footers and page numbers that repeat. A header's words are kept once. */
export function withoutRunningLines(pages: PageText[]): Phrase[][] {
  const keyed = pages.map((page, at) => new Map(inMargins(page).map((phrase) => [phrase, keysOf(phrase, at)])));
  const counts = new Map<string, number>();
  for (const key of keyed.flatMap((page) => [...new Set([...page.values()].flat())])) {
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  const seen = new Set<string>();
  return pages.map(({ phrases }, at) =>
    phrases.filter((phrase) => {
      const key = keyed[at]?.get(phrase)?.find((one) => (counts.get(one) ?? 0) >= MIN_PAGES);
      if (key === undefined) return true;
      const isFirst = !seen.has(key);
      seen.add(key);
      return isFirst && /\p{L}/u.test(phrase.text);
    }),
  );
}

/** The top and bottom lines, where they stand apart from the text. */
function inMargins({ phrases, height }: PageText): Phrase[] {
  const lines = [...new Set(phrases.map(({ y }) => Math.round(y)))].sort((one, other) => one - other);
  return phrases.filter(({ y, size }) => {
    if (y > height * MARGIN_SHARE && y < height * (1 - MARGIN_SHARE)) return false;
    const inward = y < height / 2 ? lines.find((line) => line > y + size) : lines.findLast((line) => line < y - size);
    const isOutermost = Math.min(y - (lines[0] ?? 0), (lines.at(-1) ?? 0) - y) < size;
    return isOutermost && (inward === undefined || Math.abs(inward - y) > size * 2);
  });
}

/** A line repeats if it is the same, or if its one changing number goes up with the pages. */
function keysOf({ text, y }: Phrase, page: number): string[] {
  const numbered = [...text.matchAll(/\d+/g)].map(
    ({ 0: digits, index }) => `${text.slice(0, index)}\n${Number(digits) - page}\n${text.slice(index + digits.length)}`,
  );
  return [text, ...numbered.slice(0, 8)].map((key) => `${Math.round(y)} ${key}`);
}
