import { setImmediate as breathe } from 'node:timers/promises';
import type { JsonObject } from '../../../shared/json.js';
import { findPii } from './pii.js';

/** An attached file can hold megabytes, so a text is searched a piece at a time, and other work runs in between. */
const PIECE_CHARS = 8192;
/** Longer than anything that is looked for, so that nothing is missed or misread at a piece's edge. */
const MARGIN_CHARS = 700;

/** `text` with the personal data that a `pii_detection` rule names replaced by the name of its kind. */
export async function redactPii(text: string, { entities }: JsonObject = {}, signal?: AbortSignal): Promise<string> {
  const kinds = Array.isArray(entities) ? entities.map(String) : undefined;
  let redacted = '';
  let copied = 0;
  for (let from = 0; from < text.length; from += PIECE_CHARS) {
    if (from > 0) await breathe(undefined, { signal });
    const offset = Math.max(0, from - MARGIN_CHARS);
    for (const { entity, start, end } of findPii(text.slice(offset, from + PIECE_CHARS + MARGIN_CHARS), kinds)) {
      if (offset + start < Math.max(from, copied) || offset + start >= from + PIECE_CHARS) continue;
      redacted += `${text.slice(copied, offset + start)}[${entity.toUpperCase()}]`;
      copied = offset + end;
    }
  }
  return redacted + text.slice(copied);
}
