import type { Json } from '../../../shared/json.js';
import { NUMBER_MARK } from '../../../shared/long-numbers.js';
import { shorten } from '../../../shared/words.js';

/** A value of up to this many characters of JSON is kept whole. It is more than a model is given. */
export const WHOLE_CHARS = 32_000;
/** Past that, a sample of everything is kept up to the first of these, and of what is wanted up to the second. */
const SAMPLE_CHARS = 100_000;
const WANTED_CHARS = 500_000;
/** No less than a card can draw. */
const SAMPLE_ITEMS = 20;
const SAMPLE_TEXT_CHARS = 2100;
/** A value costs time however short it is. */
const LEAST_SAMPLE_COST = 16;
const MAX_DEPTH = 500;
const REST = /^…and (\d+) more$/;

/**
 * Any value as JSON of bounded size and depth, in time that does not grow with what is left out. Its start is kept
 * whole, for the model, and of the rest enough to draw a card. `wanted` is text that names the fields to keep at all
 * costs, such as a tool's output hints. A shortened array ends with a note, which `lengthOf` reads.
 */
export function abridge(root: unknown, wanted = ''): Json {
  const ancestors: object[] = [];
  let used = 0;
  const spend = (chars: number): void => {
    used += used > WHOLE_CHARS ? Math.max(chars, LEAST_SAMPLE_COST) : chars;
  };
  const hasRoom = (isWanted: boolean): boolean => used <= (isWanted ? WANTED_CHARS : SAMPLE_CHARS);

  function copyText(text: string): string {
    const kept = shorten(text, Math.max(WHOLE_CHARS - used, SAMPLE_TEXT_CHARS));
    spend(kept.length + 1);
    return kept;
  }

  function copyItems(items: unknown[], isWanted: boolean): Json[] {
    const kept: Json[] = [];
    for (const item of items) {
      if (used > WHOLE_CHARS && (kept.length >= SAMPLE_ITEMS || !hasRoom(isWanted))) {
        return [...kept, `…and ${lengthOf(items) - kept.length} more`];
      }
      kept.push(copy(item, isWanted) ?? null);
    }
    return kept;
  }

  function copyFields(record: object): Json {
    const kept: [string, Json][] = [];
    for (const key of Object.keys(record)) {
      if (!hasRoom(true)) break;
      const isWanted = wanted.includes(key);
      const value = hasRoom(isWanted) ? copy(Reflect.get(record, key), isWanted) : undefined;
      if (value !== undefined) kept.push([copyText(key), value]);
    }
    return kept.length > 0 ? Object.fromEntries(kept) : {};
  }

  function copy(given: unknown, isWanted: boolean): Json | undefined {
    const value = hasToJson(given) ? given.toJSON() : given;
    if (typeof value === 'string') return copyText(value);
    if (value === undefined || typeof value === 'function' || typeof value === 'symbol') return undefined;
    spend(typeof value === 'object' ? 2 : String(value).length);
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? `${value}` : NUMBER_MARK + value;
    if (typeof value === 'number') return Number.isFinite(value) ? value : null;
    if (typeof value !== 'object' || value === null) return typeof value === 'boolean' ? value : null;
    if (ancestors.includes(value)) return '[circular]';
    if (ancestors.length === MAX_DEPTH) return '[nested too deeply]';
    ancestors.push(value);
    const opened = contentsOf(value);
    const kept = Array.isArray(opened) ? copyItems(opened, isWanted) : copyFields(opened);
    ancestors.pop();
    return kept;
  }

  return copy(root, true) ?? null;
}

/** How many items an array had before it was abridged. */
export function lengthOf(items: unknown[]): number {
  const last = items.at(-1);
  const rest = typeof last === 'string' ? REST.exec(last)?.[1] : undefined;
  return rest ? items.length - 1 + Number(rest) : items.length;
}

function hasToJson(value: unknown): value is { toJSON(): unknown } {
  return typeof value === 'object' && value !== null && 'toJSON' in value && typeof value.toJSON === 'function';
}

/** The contents of what `JSON.stringify` would write as `{}`. */
export function contentsOf(value: object): object {
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  return value instanceof Error ? { error: value.message } : value;
}

/** Whether `abridge` may have left out part of this value. It leaves out nothing before this much has been kept. */
export function isAbridged(value: Json): boolean {
  return JSON.stringify(value).length >= WHOLE_CHARS;
}
