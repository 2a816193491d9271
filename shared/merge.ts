import { differences } from './differences.js';
import { isRecord } from './json.js';

export interface Merged<Value = unknown> {
  value: Value;
  /** The dotted paths that both sides changed, in different ways. Mine stands there. */
  overlaps: string[];
}

type Sides<Value> = [base: Value, mine: Value, theirs: Value];

/** The maps whose entries someone names. Elsewhere, an absent section is one that holds only defaults. */
const MAPS = ['agents', 'skills', 'tools', 'page_tools', 'providers'];

/** `mine`, with what `theirs` changed since `base`. */
export function merged(base: unknown, mine: unknown, theirs: unknown, path: string[] = []): Merged {
  const sides: Sides<unknown> = [base, mine, theirs];
  const isEntry = MAPS.includes(path.at(-2) ?? '');
  return settled(sides) ?? (isEntry && isRemoved(sides) ? overlap(mine, path) : combined(sides, path));
}

/** Both sides' additions and removals. Items with a `name` are matched by it, and merged. */
export function mergedList<Item>(sides: Sides<Item[]>, path: string[] = []): Merged<Item[]> {
  const [was, own, other] = [byKey(sides[0]), byKey(sides[1]), byKey(sides[2])];
  const isReordered = (side: Map<string, Item>): boolean =>
    !same(
      [...side.keys()].filter((key) => was.has(key)),
      [...was.keys()].filter((key) => side.has(key)),
    );
  // An item with no name cannot be followed through an edit. If both sides edited it, keeping both would double it.
  const bothEdited = [...was].some(([key, item]) => isRecord(item) && !item.name && !own.has(key) && !other.has(key));
  const repeats = [was, own, other].some(({ size }, index) => size !== sides[index]?.length);
  if (bothEdited || repeats) return overlap(sides[1], path);

  const order = isReordered(own) ? woven(own, other) : woven(other, own);
  const parts = order.map((key) => {
    const item: Sides<unknown> = [was.get(key), own.get(key), other.get(key)];
    const at = [...path, key];
    return settled(item) ?? (isRemoved(item) ? overlap(own.get(key), at) : combined(item, at));
  });
  return {
    // Each part is one side's item, or a merge of two.
    value: parts.flatMap(({ value }) => (value === undefined ? [] : [value as Item])),
    overlaps: [
      ...(isReordered(own) && isReordered(other) ? [path.join('.')] : []),
      ...parts.flatMap(({ overlaps }) => overlaps),
    ],
  };
}

/** The result, where at most one side has changed anything. */
function settled([base, mine, theirs]: Sides<unknown>): Merged | undefined {
  if (same(base, mine)) return { value: theirs, overlaps: [] };
  return same(base, theirs) || same(mine, theirs) ? { value: mine, overlaps: [] } : undefined;
}

function combined(sides: Sides<unknown>, path: string[]): Merged {
  const [base = [], mine = [], theirs = []] = sides;
  if (Array.isArray(base) && Array.isArray(mine) && Array.isArray(theirs))
    return mergedList([base, mine, theirs], path);
  const [was, own, other] = sides.map((side = {}) => (isRecord(side) ? new Map(Object.entries(side)) : undefined));
  if (!was || !own || !other) return overlap(sides[1], path);
  const parts = [...new Set([...own.keys(), ...other.keys()])].map((key) => ({
    key,
    ...merged(was.get(key), own.get(key), other.get(key), [...path, key]),
  }));
  const kept = parts.flatMap(({ key, value }) => (value === undefined ? [] : [[key, value]]));
  return {
    value: kept.length === 0 && sides[1] === undefined ? undefined : Object.fromEntries(kept),
    overlaps: parts.flatMap(({ overlaps }) => overlaps),
  };
}

/** The keys of `frame`, with each other key of `rest` before the one that follows it there. */
function woven(frame: Map<string, unknown>, rest: Map<string, unknown>): string[] {
  const order = [...frame.keys()];
  let next = order.length;
  for (const key of [...rest.keys()].reverse()) {
    if (frame.has(key)) next = order.indexOf(key);
    else order.splice(next, 0, key);
  }
  return order;
}

function byKey<Item>(items: Item[]): Map<string, Item> {
  const keyOf = (item: unknown): string => {
    const name = isRecord(item) ? item.name : item;
    return typeof name === 'string' ? name : JSON.stringify(item);
  };
  return new Map(items.map((item) => [keyOf(item), item]));
}

function isRemoved([base, mine, theirs]: Sides<unknown>): boolean {
  return base !== undefined && (mine === undefined || theirs === undefined);
}

function overlap<Value>(mine: Value, path: string[]): Merged<Value> {
  return { value: mine, overlaps: [path.join('.')] };
}

function same(a: unknown, b: unknown): boolean {
  return differences(a, b).length === 0;
}
