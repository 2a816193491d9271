import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';
import type { LabelledCell } from '../../../shared/results.js';
import { humanise, shorten } from '../../../shared/words.js';
import { MAX_CELL_CHARS, MAX_ENTRIES } from './hinted-view.js';

const MAX_FIELDS = 16;
const MAX_DEPTH = 3;
const SECRET_NAME = /passw|secret|token|api.?key|authori[sz]ation|credential/i;

/** An object's values under readable labels, without those whose names say that they are secrets. */
export function fieldsOf(record: JsonObject, prefix = '', depth = 1): LabelledCell[] {
  const fields = Object.entries(record).flatMap(([name, value]): LabelledCell[] => {
    if (value === null || SECRET_NAME.test(name)) return [];
    if (isJsonObject(value)) return depth < MAX_DEPTH ? fieldsOf(value, `${prefix} ${name}`, depth + 1) : [];
    const label = humanise(`${prefix} ${name}`);
    return [{ label, value: typeof value === 'string' || Array.isArray(value) ? inline(value, depth) : value }];
  });
  return fields.slice(0, MAX_FIELDS);
}

function inline(value: Json, depth = 1): string {
  if (typeof value !== 'object' || value === null) return shorten(String(value ?? ''), MAX_CELL_CHARS);
  if (depth > MAX_DEPTH) return '…';
  const pieces = Array.isArray(value)
    ? value.slice(0, MAX_ENTRIES).map((entry) => inline(entry, depth + 1))
    : [
        fieldsOf(value, '', depth)
          .map((field) => field.value)
          .join(' · '),
      ];
  return shorten(pieces.join(', '), MAX_CELL_CHARS);
}
