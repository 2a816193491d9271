import { isRecord } from '../../../../shared/json.js';

export type Path = readonly (string | number)[];

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (inner, key) =>
      Object(inner) === inner && Object.hasOwn(Object(inner), key) ? Reflect.get(Object(inner), key) : undefined,
    value,
  );
}

/** A copy with `value` at `path`. Undefined removes the key, or the list's item. */
export function withValue(target: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValue(valueAt(target, [key]), rest, value);
  if (typeof key === 'number') return listIn(target).toSpliced(key, 1, ...(inner === undefined ? [] : [inner]));
  const entries = Object.entries({ ...(isRecord(target) && target), [key]: inner });
  return Object.fromEntries(entries.filter(([, kept]) => kept !== undefined));
}

export function listIn(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function namesIn(value: unknown): string[] {
  return isRecord(value) ? Object.keys(value) : [];
}

export function textIn(value: unknown): string {
  return value === undefined || value === null ? '' : typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** A name for a config, made from someone's words, that is not `taken`. */
export function nameFrom(words: string, fallback: string, taken: string[]): string {
  const plain = words.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const stem =
    plain
      .replace(/[^a-z\d]+/g, '_')
      .replace(/^[^a-z]+|_$/g, '')
      .slice(0, 56) || fallback;
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = `${stem}_${number}`;
  return name;
}
