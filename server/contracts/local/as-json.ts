import type { Json } from '../../../shared/json.js';

/** A tool's return value as JSON. The tool has run by now, so as much of it is kept as can be, and nothing is a failure. */
export function asJson(value: unknown): Json {
  const ancestors: { source: unknown; written: unknown }[] = [];
  function replace(this: unknown, _key: string, source: unknown): unknown {
    if (typeof source === 'bigint') return String(source);
    if (typeof source !== 'object' || source === null) return source;
    while (ancestors.length > 0 && ancestors.at(-1)?.written !== this) ancestors.pop();
    if (ancestors.some((ancestor) => ancestor.source === source)) return '[circular]';
    const written = plain(source);
    ancestors.push({ source, written });
    return written;
  }
  try {
    return JSON.parse(JSON.stringify(value, replace) ?? 'null');
  } catch {
    return 'The tool ran, but its result cannot be written as JSON.';
  }
}

/** What `JSON.stringify` would write as `{}`. */
function plain(value: object): object {
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  return value instanceof Error ? { error: value.message } : value;
}
