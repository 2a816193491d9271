import type { OutputHints } from '../../../shared/config/output-hints.js';
import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';
import type { Action } from '../../../shared/messages.js';
import { valueAt as valueOnPath } from '../../../shared/paths.js';
import type { LabelledCell, ResultItem, ResultView } from '../../../shared/results.js';
import { humanise, shorten } from '../../../shared/words.js';
import { lengthOf } from '../../tools/contracts/abridge.js';

export const MAX_ENTRIES = 20;
export const MAX_CELL_CHARS = 1000;
const MAX_ACTIONS = 6;
const MAX_URL_CHARS = 2000;
const PLACEHOLDER_IN_TEXT = /\{[^{}"]+\}/;
const PLACEHOLDER = /\{([^{}]+)\}/g;

/** Draws a result from the fields that its hints name, and from no others. */
export function hintedView(result: Json, hints: OutputHints): ResultView | undefined {
  const subject = valueAt(result, hints.path ?? '');
  if (subject === undefined || subject === null) return undefined;
  if (hints.kind === 'record') return { kind: 'record', ...itemOf(subject, hints) };
  if (hints.kind === 'link' || hints.kind === 'image') {
    const { title, subtitle, url, image } = itemOf(subject, hints);
    const address = hints.kind === 'image' ? (image ?? url) : url;
    return address ? { kind: hints.kind, title, subtitle, url: address } : undefined;
  }
  const all = Array.isArray(subject) ? subject : [subject];
  const entries = all.slice(0, MAX_ENTRIES);
  if (entries.length === 0) return undefined;
  const frame = { title: fill(hints.heading, result), more: lengthOf(all) - entries.length || undefined };
  if (hints.kind === 'list') return { kind: 'list', ...frame, items: entries.map((entry) => itemOf(entry, hints)) };
  const columns = cellsOf(null, hints).map(({ label }) => label);
  return {
    kind: 'table',
    ...frame,
    columns,
    rows: entries.map((entry) => cellsOf(entry, hints).map(({ label: _, ...cell }) => cell)),
  };
}

/** The follow-up buttons for a result. `grantedName` gives a tool's name for this agent, if the agent may call it. */
export function hintedActions(
  result: Json,
  hints: OutputHints,
  grantedName: (tool: string) => string | undefined,
): Action[] {
  const subject = valueAt(result, hints.path ?? '') ?? null;
  const entries = Array.isArray(subject) ? subject.slice(0, MAX_ENTRIES) : [subject];
  const actions = entries.flatMap((entry) =>
    (hints.actions ?? []).flatMap((action): Action[] => {
      const applies = Object.entries(action.when ?? {}).every(([path, wanted]) =>
        [wanted].flat().includes(valueAt(entry, path) ?? null),
      );
      // Several items would share a fixed label, so each button also names its item.
      const named =
        entries.length > 1 &&
        !action.label.includes('{') &&
        JSON.stringify([action.message, action.arguments]).match(PLACEHOLDER_IN_TEXT);
      const label = applies
        ? fill(named ? `${action.label}: ${hints.title ?? named[0]}` : action.label, entry)
        : undefined;
      if (!label) return [];
      if (action.tool === undefined) return [{ label, message: fill(action.message, entry) ?? label }];
      const tool = grantedName(action.tool);
      return tool ? [{ label, tool, arguments: fillArguments(action.arguments ?? {}, entry) }] : [];
    }),
  );
  const distinct = [...new Map(actions.map((action) => [JSON.stringify(action), action])).values()].slice(
    0,
    MAX_ACTIONS,
  );
  return distinct.map((action) => {
    const namesakes = distinct.filter(({ label }) => label === action.label);
    return namesakes.length > 1 ? { ...action, label: `${action.label} (${namesakes.indexOf(action) + 1})` } : action;
  });
}

export function webAddress(text: string | undefined): string | undefined {
  return text && text.length <= MAX_URL_CHARS && /^https?:\/\/\S+$/i.test(text) ? text : undefined;
}

/** `orders.length` counts the items that a large result has lost, too. */
function valueAt(root: Json, path: string): Json | undefined {
  const list = /(^|\.)length$/.test(path) ? valueOnPath(root, path.replace(/\.?length$/, '')) : undefined;
  return Array.isArray(list) ? lengthOf(list) : valueOnPath(root, path);
}

function itemOf(entry: Json, hints: OutputHints): ResultItem {
  return {
    title: fill(hints.title, entry),
    subtitle: fill(hints.subtitle, entry),
    image: fillAddress(hints.image, entry),
    url: fillAddress(hints.url, entry),
    fields: cellsOf(entry, hints).filter(({ value }) => value !== null),
  };
}

function cellsOf(entry: Json, hints: OutputHints): LabelledCell[] {
  return (hints.fields ?? []).map((hint) => {
    const { path, label, format, currency } = typeof hint === 'string' ? { path: hint } : hint;
    return {
      label: label ?? humanise(path),
      value: plainValue(valueAt(entry, path)),
      format,
      currency: fill(currency, entry),
    };
  });
}

/** An object is never shown whole: a hint that names it does not name what is inside. */
function plainValue(value: Json | undefined): LabelledCell['value'] {
  if (Array.isArray(value))
    return shorten(value.filter((item) => typeof item !== 'object').join(', '), MAX_CELL_CHARS) || null;
  if (value === undefined || isJsonObject(value)) return null;
  return typeof value === 'string' ? shorten(value, MAX_CELL_CHARS) : value;
}

function fill(template: string | undefined, entry: Json, maxChars = MAX_CELL_CHARS): string | undefined {
  const text = template?.replace(PLACEHOLDER, (_match, path: string) => {
    const value = valueAt(entry, path);
    return typeof value === 'string' ? value : String(plainValue(value) ?? '');
  });
  return text?.trim() ? shorten(text.trim(), maxChars) : undefined;
}

/** A value in an address's query stays one value. One before that may be a path, or the whole address. */
function fillAddress(template: string | undefined, entry: Json): string | undefined {
  const address = template?.replace(PLACEHOLDER, (placeholder, _path, at: number) => {
    const text = (fill(placeholder, entry, MAX_URL_CHARS) ?? '').toWellFormed();
    return /\?.*=$/.test(template.slice(0, at)) ? encodeURIComponent(text) : text.replaceAll(' ', '%20');
  });
  return webAddress(address?.trim());
}

function fillArguments(template: JsonObject, entry: Json): JsonObject {
  const filled = Object.entries(template).map(([name, value]) => [name, fillArgument(value, entry)] as const);
  return Object.fromEntries(filled.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
}

function fillArgument(template: Json, entry: Json): Json | undefined {
  if (Array.isArray(template)) return template.map((item) => fillArgument(item, entry) ?? null);
  if (isJsonObject(template)) return fillArguments(template, entry);
  if (typeof template !== 'string') return template;
  const whole = /^\{([^{}]+)\}$/.exec(template)?.[1];
  return whole ? valueAt(entry, whole) : fill(template, entry, Number.POSITIVE_INFINITY);
}
