import type { Phrase } from './page.js';

/** In ems. A cell's text may wrap this far before the next cell starts at the top again. */
const MAX_CELL_HEIGHT = 10;
const PROSE_CHARS = 25;

/**
 * Splits a page into what is read from top to bottom. A file mostly draws one column and then the next, so a long
 * jump upwards starts a flow, unless what follows fills in the lines that are there, as a table's next column does.
 */
export function flowsOf(phrases: Phrase[]): Phrase[][] {
  const drawn: Phrase[][] = [];
  for (const phrase of phrases) {
    const flow = drawn.at(-1);
    const last = flow?.at(-1);
    if (flow && last && phrase.font !== '' && last.y - phrase.y < last.size * MAX_CELL_HEIGHT) flow.push(phrase);
    else drawn.push([phrase]);
  }
  const flows: Phrase[][] = [];
  for (const flow of drawn) {
    const host = flows.findLast((other) => fillsIn(flow, other));
    const below = flows.findIndex((other) => isAbove(flow, other));
    if (host) for (const phrase of flow) host.push(phrase);
    else flows.splice(below < 0 ? flows.length : below, 0, flow);
  }
  return flows;
}

/** Whether these read as the lines of a column of text: most are long, and about as wide as one another. */
export function isProse(phrases: Phrase[]): boolean {
  const long = phrases.filter(({ left, right, size }) => right - left > (size * PROSE_CHARS) / 2.5);
  return long.length >= 2 && long.length > phrases.length / 2;
}

export function isSameLine(one: Phrase, other: Phrase): boolean {
  return Math.abs(one.y - other.y) < Math.min(one.size, other.size) * 0.6;
}

function fillsIn(flow: Phrase[], host: Phrase[]): boolean {
  const [inner, outer] = [boundsOf(flow), boundsOf(host)];
  if (inner.top > outer.bottom + 10 || inner.bottom < outer.top - 10) return false;
  if (flow[0]?.font === '') return true;
  if (isProse(flow) && flow.length > 3) return !isProse(host) && isOnLinesOf(host, flow);
  return isOnLinesOf(flow, host);
}

function isOnLinesOf(flow: Phrase[], host: Phrase[]): boolean {
  const sample = flow.slice(0, 100);
  return sample.filter((phrase) => host.some((other) => isSameLine(phrase, other))).length >= sample.length * 0.8;
}

function isAbove(flow: Phrase[], other: Phrase[]): boolean {
  const [one, two] = [boundsOf(flow), boundsOf(other)];
  return one.bottom < two.top && one.left < two.right;
}

function boundsOf(phrases: Phrase[]): Record<'top' | 'bottom' | 'left' | 'right', number> {
  const bounds = { top: Infinity, bottom: -Infinity, left: Infinity, right: -Infinity };
  for (const { y, left, right } of phrases) {
    bounds.top = Math.min(bounds.top, y);
    bounds.bottom = Math.max(bounds.bottom, y);
    bounds.left = Math.min(bounds.left, left);
    bounds.right = Math.max(bounds.right, right);
  }
  return bounds;
}
