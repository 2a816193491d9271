import { FoyerError } from '../../../shared/errors.js';
import { isJsonObject, type Json } from '../../../shared/json.js';
import { digitsOf, mayHoldLongNumber, parseJsonExact } from '../../../shared/long-numbers.js';
import { shorten } from '../../../shared/words.js';
import { TINY_JSON } from '../../platform/offload/offload.js';
import type { Job } from '../../platform/offload/process-pool.js';
import { abridge, WHOLE_CHARS } from '../contracts/abridge.js';
import { type Arrival, jsonText } from '../remote/messages.js';

/** Lists of parts and artifacts end here. That is far more than a model is given, even of parts of one letter. */
const MAX_CHARS = 1_000_000;
const OBJECT_COST = 24;
/** The protocol's own structure is flatter than this in every version and binding. */
const MAX_DEPTH = 12;
const UNREAD = new Set(['history', 'metadata']);
/** Foyer reports a file's size, so its bytes are kept. */
const BYTES = new Set(['raw', 'bytes', 'fileWithBytes']);

export const READ_MESSAGE: Job<Arrival, string> = { module: import.meta.url, run: readMessage };

/** A peer's message, made small enough for the library to parse on the server's thread, and with its numbers safe. */
export function readMessage({ json, wanted }: Arrival): string {
  const text = jsonText(json);
  if (text.length <= TINY_JSON && !mayHoldLongNumber(text)) return text;
  const message = parseJsonExact(text);
  if (message === undefined) return text.slice(0, TINY_JSON);
  let used = 0;

  function slim(value: Json, key: string, depth: number): Json {
    if (used > 2 * MAX_CHARS) throw new FoyerError('too_large', 'The answer has too many parts to read.');
    if (key === 'data') {
      // Over 0.3 HTTP+JSON, a part's data is wrapped in a second `data`.
      const data = abridge(value, `data ${wanted}`);
      used += JSON.stringify(data).length;
      return data;
    }
    if (typeof value === 'string') {
      const kept = BYTES.has(key) ? value : shorten(digitsOf(value), WHOLE_CHARS);
      used += Math.min(kept.length, WHOLE_CHARS) + 1;
      return kept;
    }
    used += OBJECT_COST;
    if (typeof value !== 'object') return value;
    if (depth > MAX_DEPTH) return null;
    if (Array.isArray(value)) {
      const kept: Json[] = [];
      for (const item of value) if (kept.length === 0 || used < MAX_CHARS) kept.push(slim(item, '', depth + 1));
      return kept;
    }
    if (!isJsonObject(value)) return value;
    const fields = Object.entries(value).filter(([name]) => !UNREAD.has(name));
    return Object.fromEntries(fields.map(([name, inner]) => [name, slim(inner, name, depth + 1)]));
  }

  return JSON.stringify(slim(message, '', 0));
}
