import type { CardChange, ConfirmCardContent } from '../../../shared/cards.js';

type Wording = Pick<ConfirmCardContent, 'title' | 'description' | 'rows' | 'changes'>;

const UNIT = '(?:days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|ms|[dhms])(?![a-z])';
const SPAN = `\\d+(?:[.,]\\d+)? ?${UNIT}`;
/** "4 min 59 s" and "4:59" are one word each, since all their parts move together. */
const TIME = `${SPAN}(?:,? ?(?:and )?${SPAN})*(?![\\w-])|\\d+(?::\\d\\d)+(?![\\w.:])`;
const WORD = new RegExp(`${TIME}|[a-z\\p{Nd}]+(?:[.,:_/+-][a-z\\p{Nd}]+)*|\\S`, 'giu');
const IS_TIME = new RegExp(`^(?:${TIME})$`, 'i');

const CURRENCIES = new Set(Intl.supportedValuesOf('currency'));
const MONEY_UNIT = /^(?:[\p{Sc}%円元원]|dollars?|euros?|pounds?|cents?|yen|kr|points?|credits?|miles?)$/iu;
const MONEY_LABEL = /\b(?:price|total|amount|cost|fee|charge|refund|pay|balance|rate|tax|deposit|discount|fare)/i;
const TIME_LABEL = /\b(?:seconds|minutes|countdown|timer|expires)\b/i;
const NUMBER = /^\p{Nd}+(?:[.,]\p{Nd}+)*$/u;
/** Seconds or milliseconds since 1970. */
const EPOCH = /^1\d{9}(?:\d{3}|\.\d{3,})?$/;
const NAMES_AN_ID = /^(?:#|id|ref|reference|number)$/i;

/** How a card differs from the one that was shown, if it does. The order of rows does not count. */
export function changesBetween(shown: Wording, fresh: Wording): CardChange[] | undefined {
  const gone = without(shown.rows, fresh.rows, rowText);
  const changes: CardChange[] = (['title', 'description'] as const)
    .filter((key) => shown[key] !== fresh[key])
    .map((key) => ({ before: shown[key], after: fresh[key] }));
  for (const { label, value } of without(fresh.rows, shown.rows, rowText)) {
    const index = gone.findIndex((row) => row.label === label);
    changes.push({ label, before: index < 0 ? undefined : gone.splice(index, 1)[0]?.value, after: value });
  }
  changes.push(...gone.map(({ label, value }) => ({ label, before: value })));
  return changes.length > 0 ? changes : undefined;
}

/**
 * Whether a card may differ only in words that move by themselves, as a countdown or a quote's number does. That is
 * proved by `later`, a preview from a moment after `fresh`, in which each such word has moved on and nothing else has.
 * An amount never drifts, and anything but a countdown must have been shown to the customer as changed once.
 */
export function mayBeDrift(shown: Wording, fresh: Wording, later?: Wording): boolean {
  const [before, after] = [linesOf(shown), linesOf(fresh)];
  const next = later && linesOf(later);
  if (!isSameShape(before, after) || (next && !isSameShape(before, next))) return false;
  return before.every((words, line) =>
    words.every((word, index) => {
      const [second = '', third] = [after[line]?.[index], next?.[line]?.[index]];
      if (word === second && (third ?? word) === word) return true;
      if (word === second || third === second || third === word || isAmount(words, index)) return false;
      return shown.changes !== undefined || (IS_TIME.test(word) && IS_TIME.test(second));
    }),
  );
}

function isAmount(words: string[], index: number): boolean {
  const word = words[index] ?? '';
  if (hasUnit(words, index)) return true;
  if (!NUMBER.test(word) || EPOCH.test(word)) return false;
  if (/[.,]/.test(word)) return true;
  // In "Refund $5, quote 1043", "refund" is the label of the $5.
  const start = words.findLastIndex((_, at) => at < index && hasUnit(words, at)) + 1;
  const next = words.findIndex((_, at) => at > index && hasUnit(words, at));
  const near = words.slice(start, next < 0 ? undefined : index);
  if (NAMES_AN_ID.test(words.slice(start, index).findLast((other) => other !== ':') ?? '')) return false;
  const label = near.filter((other) => !IS_TIME.test(other)).join(' ');
  return MONEY_LABEL.test(label) && !TIME_LABEL.test(label);
}

/** It is a currency or a like unit, or has one beside it. */
function hasUnit(words: string[], index: number): boolean {
  const [before = '', word = '', after = ''] = [words[index - 1], words[index], words[index + 1]];
  const isUnit = (text: string): boolean => MONEY_UNIT.test(text) || CURRENCIES.has(text.toUpperCase());
  if (isUnit(word.replace(/^[\d.,]+|[\d.,]+$/g, '')) || /^\p{Sc}$/u.test(before)) return true;
  return NUMBER.test(word) && (isUnit(before) || isUnit(after));
}

function linesOf({ title, description = '', rows }: Wording): string[][] {
  return [title, description, ...rows.map(rowText)].map((text) => text.match(WORD) ?? []);
}

function isSameShape(some: string[][], others: string[][]): boolean {
  return some.length === others.length && some.every((words, line) => words.length === others[line]?.length);
}

function rowText({ label, value }: Wording['rows'][number]): string {
  return `${label}\n${value}`;
}

/** `items`, less one for each equal entry of `others`. */
function without<Item>(items: Item[], others: Item[], keyOf: (item: Item) => string): Item[] {
  const left = others.map(keyOf);
  return items.filter((item) => {
    const index = left.indexOf(keyOf(item));
    if (index >= 0) left.splice(index, 1);
    return index < 0;
  });
}
