import { isJsonObject, type Json, type JsonObject } from '../../shared/json.js';
import type { Cell, LabelledCell, ResultView } from '../../shared/results.js';
import { humanise, shorten } from '../../shared/words.js';
import { MAX_CELL_CHARS, MAX_ENTRIES, webAddress } from './hinted-view.js';

const MAX_FIELDS = 16;
const MAX_COLUMNS = 5;
const MAX_DEPTH = 3;
const SECRET_NAME = /passw|secret|token|api.?key|authori[sz]ation|credential/i;
const ISO_DATE = /^\d{4}-\d\d-\d\d(T\d\d:\d\d|$)/;

/** Draws a result that has no hints: an object as a record, objects as a table, anything else as a list. */
export function shapedView(result: Json, title: string): ResultView | undefined {
  const subject = unwrap(result);
  if (subject === null || subject === '') return undefined;
  if (isJsonObject(subject)) {
    const fields = fieldsOf(subject);
    return fields.length > 0 ? { kind: 'record', title, fields } : undefined;
  }
  if (!Array.isArray(subject))
    return { kind: 'record', title, subtitle: shorten(String(subject), MAX_CELL_CHARS), fields: [] };
  if (subject.length === 0) return undefined;
  const entries = subject.slice(0, MAX_ENTRIES);
  const more = subject.length - entries.length || undefined;
  if (!entries.every(isJsonObject))
    return { kind: 'list', title, more, items: entries.map((entry) => ({ title: inline(entry), fields: [] })) };
  const records = entries.map((entry) => fieldsOf(entry));
  const columns = [...new Set(records.flat().map(({ label }) => label))].slice(0, MAX_COLUMNS);
  const cellIn = (fields: LabelledCell[], column: string): Cell => {
    const { value = null, format } = fields.find(({ label }) => label === column) ?? {};
    return { value, format };
  };
  return {
    kind: 'table',
    title,
    more,
    columns,
    rows: records.map((fields) => columns.map((column) => cellIn(fields, column))),
  };
}

/** An object's values under readable labels, without those whose names say that they are secrets. */
export function fieldsOf(record: JsonObject, prefix = '', depth = 1): LabelledCell[] {
  const fields = Object.entries(record).flatMap(([name, value]): LabelledCell[] => {
    if (value === null || SECRET_NAME.test(name)) return [];
    if (isJsonObject(value)) return depth < MAX_DEPTH ? fieldsOf(value, `${prefix} ${name}`, depth + 1) : [];
    const label = humanise(`${prefix} ${name}`);
    if (typeof value !== 'string') return [{ label, value: Array.isArray(value) ? inline(value, depth) : value }];
    return [
      {
        label,
        value: shorten(value, MAX_CELL_CHARS),
        format: webAddress(value) ? 'link' : ISO_DATE.test(value) ? 'date' : undefined,
      },
    ];
  });
  return fields.slice(0, MAX_FIELDS);
}

/** `{ orders: [...] }` is about its orders, and `{ text }` is its text. */
function unwrap(result: Json): Json {
  if (!isJsonObject(result)) return result;
  const [only, ...others] = Object.entries(result);
  if (!only || others.length > 0 || SECRET_NAME.test(only[0])) return result;
  return typeof only[1] === 'object' || only[0] === 'text' ? only[1] : result;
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
