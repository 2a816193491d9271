import { isJsonObject, type Json } from '../../../shared/json.js';
import { digitsOf, stringifyExact } from '../../../shared/long-numbers.js';
import { mediaKind, type Serialisation } from './binding.js';

export type Pair = [name: string, value: string];
type Escape = (text: string) => string;

const DELIMITERS: Record<string, string> = { spaceDelimited: ' ', pipeDelimited: '|', tabDelimited: '\t' };

export function percentEncode(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** For `allowReserved`. `&`, `;`, `=`, `+` and `#` stay encoded, since they would end or change the value. */
function keepReserved(text: string): string {
  return percentEncode(text).replace(/%(3A|2F|3F|40|21|24|28|29|2A|2C|5B|5D)/g, decodeURIComponent);
}

export function plain(value: Json): string {
  if (value === null) return '';
  return typeof value === 'object' ? stringifyExact(value) : digitsOf(String(value));
}

function asMedia(value: Json, { media_type }: Serialisation): Json {
  if (!media_type) return value;
  return mediaKind(media_type) === 'json' ? stringifyExact(value) : plain(value);
}

/** The members of a value: an array's items, or an object's keys and values, which exploding joins with `=`. */
function members(value: Json, explode: boolean, encode: Escape): string[] {
  if (!isJsonObject(value)) return (Array.isArray(value) ? value : [value]).map((item) => encode(plain(item)));
  const entries = Object.entries(value).map(([key, item]) => [encode(key), encode(plain(item))]);
  return explode ? entries.map((entry) => entry.join('=')) : entries.flat();
}

function delimiter(style: string | undefined, encode: Escape): string {
  const special = DELIMITERS[style ?? ''];
  return special ? encode(special) : ',';
}

/** The `simple`, `label` and `matrix` styles, for a path or a header. */
export function inlineValue(name: string, given: Json, how: Serialisation, encode: Escape): string {
  const value = asMedia(given, how);
  const explode = how.explode ?? false;
  const parts = members(value, explode, encode);
  if (how.style === 'label') return `.${parts.join(explode ? '.' : ',')}`;
  if (how.style !== 'matrix') return parts.join(delimiter(how.style, encode));
  const named = (part: string): string => `;${encode(name)}${part && `=${part}`}`;
  if (!explode) return named(parts.join(','));
  return parts.map((part) => (isJsonObject(value) ? `;${part}` : named(part))).join('');
}

/** The `form`, delimited and `deepObject` styles, for a query, a cookie or a form. Both halves come back escaped. */
export function namedValues(name: string, given: Json, how: Serialisation, encode: Escape = percentEncode): Pair[] {
  if (given === null && !how.media_type) return [];
  const value = asMedia(given, how);
  const { style = 'form', explode = style === 'form' } = how;
  const encodeValue = how.allow_reserved && encode === percentEncode ? keepReserved : encode;
  const pair = (key: string, item: Json): Pair => [encode(key), encodeValue(plain(item))];
  if (style === 'deepObject') return bracketed(name, value).map(([key, item]) => pair(key, item));
  if (typeof value !== 'object' || value === null) return [pair(name, value)];
  if (!explode) return [[encode(name), members(value, false, encodeValue).join(delimiter(style, encode))]];
  if (Array.isArray(value)) return value.map((item) => pair(name, item));
  return Object.entries(value).flatMap(([key, item]) => [item].flat().map((each) => pair(key, each)));
}

/** OpenAPI defines one level. Deeper ones follow the convention of PHP, Rails and Stripe: `a[b][0][c]`. */
function bracketed(name: string, value: Json): [string, Json][] {
  if (typeof value !== 'object' || value === null) return [[name, value]];
  return Object.entries(value).flatMap(([key, item]) => bracketed(`${name}[${key}]`, item));
}

export function joinPairs(pairs: Pair[], separator: string): string {
  return pairs.map((pair) => pair.join('=')).join(separator);
}
