import { randomUUID } from 'node:crypto';
import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';
import { stringifyExact } from '../../../shared/long-numbers.js';
import { type Binding, type BodyBinding, type FieldEncoding, mediaKind } from './binding.js';
import { joinPairs, namedValues, type Pair, plain } from './styles.js';

export interface Body {
  contentType: string;
  text: string;
}

export function bodyOf({ body, parameters = [] }: Binding, args: JsonObject): Body | undefined {
  if (!body) return undefined;
  const value = valueIn(body, args, new Set(parameters.map(({ argument }) => argument)));
  if (value === undefined) return undefined;
  const contentType = body.media_type;
  const kind = mediaKind(contentType);
  if (kind === 'json') return { contentType, text: stringifyExact(value) };
  if (kind === 'other' || !isJsonObject(value)) return { contentType, text: plain(value) };

  const encodings = new Map(Object.entries(body.encoding ?? {}));
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  if (kind === 'form') {
    const pairs = fields.flatMap(([name, field]) => pairsOf(name, field, encodings.get(name) ?? {}));
    return { contentType, text: joinPairs(pairs, '&') };
  }
  const boundary = `foyer-${randomUUID()}`;
  const parts = fields.flatMap(([name, field]) => partsOf(name, field, encodings.get(name) ?? {}));
  return {
    contentType: `multipart/form-data; boundary=${boundary}`,
    text: `${parts.map((part) => `--${boundary}\r\n${part}\r\n`).join('')}--${boundary}--\r\n`,
  };
}

function valueIn(body: BodyBinding, args: JsonObject, claimed: Set<string>): Json | undefined {
  if (body.argument !== undefined) return Object.hasOwn(args, body.argument) ? args[body.argument] : undefined;
  const names = new Map(Object.entries(body.fields ?? {}));
  const extra = Object.entries(args).filter(([name]) => body.open && !names.has(name) && !claimed.has(name));
  const known = Object.entries(args).flatMap(([argument, value]): [string, Json][] => {
    const name = names.get(argument);
    return name === undefined ? [] : [[name, value]];
  });
  return body.optional && extra.length + known.length === 0 ? undefined : Object.fromEntries([...extra, ...known]);
}

function hasStyle({ style, explode, allow_reserved }: FieldEncoding): boolean {
  return (style ?? explode ?? allow_reserved) !== undefined;
}

/** With no style, an object goes as JSON under its own name, so that two objects' fields cannot run together. */
function pairsOf(name: string, value: Json, encoding: FieldEncoding): Pair[] {
  if (hasStyle(encoding)) return namedValues(name, value, { ...encoding, media_type: undefined });
  return namedValues(name, isJsonObject(value) && !encoding.media_type ? plain(value) : value, encoding);
}

/** `FormData` is of no use here: it cannot give a part a content type without making it a file. */
function partsOf(name: string, value: Json, encoding: FieldEncoding): string[] {
  if (!encoding.file && hasStyle(encoding)) {
    return namedValues(name, value, encoding, (text) => text).map(([key, text]) => part(key, text));
  }
  const declared = encoding.media_type;
  const asJson = declared !== undefined && mediaKind(declared) === 'json' && !encoding.file;
  if (asJson) return [part(name, stringifyExact(value), declared)];
  return (Array.isArray(value) ? value : [value]).map((item) => {
    if (encoding.file) return part(name, plain(item), declared ?? 'application/octet-stream', name);
    return part(name, plain(item), typeof item === 'object' ? 'application/json' : declared);
  });
}

function part(name: string, text: string, contentType?: string, filename?: string): string {
  const quoted = (raw: string): string => `"${raw.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
  const disposition = `Content-Disposition: form-data; name=${quoted(name)}`;
  return [
    filename === undefined ? disposition : `${disposition}; filename=${quoted(filename)}`,
    ...(contentType ? [`Content-Type: ${contentType.replace(/[\r\n]/g, '')}`] : []),
    '',
    text,
  ].join('\r\n');
}
