import { isRecord, type JsonSchema } from '../../../../shared/json.js';
import { type FieldEncoding, mediaKind, type Serialisation } from '../binding.js';
import { type ApiDocument, fieldsOf, isTrue, listOf, textOf, textsOf, Unusable } from './document.js';
import type { Fields } from './parse.js';

export interface BodyInput {
  mediaType: string;
  required: boolean;
  description?: string;
  /** As the document wrote it. */
  schema: unknown;
  /** The same with its `$ref` and `allOf` opened, where it describes an object. */
  object?: JsonSchema;
  encoding?: Record<string, FieldEncoding>;
}

const PREFERENCE = ['json', 'form', 'multipart', 'other'];
const TEXTUAL = /^text\/|[/+](xml|yaml|x-yaml|graphql|x-ndjson|sql|jwt)\b/i;

export function bodyInputOf(document: ApiDocument, requestBody: Fields | undefined): BodyInput | undefined {
  const rank = (type: string): number =>
    PREFERENCE.indexOf(mediaKind(type)) * 2 + (type === 'application/json' || TEXTUAL.test(type) ? 0 : 1);
  const [chosen] = Object.entries(fieldsOf(requestBody?.content)).sort(([a], [b]) => rank(a) - rank(b));
  if (!requestBody || !chosen) return undefined;
  const [declared, media] = chosen;
  const kind = mediaKind(declared);
  const mediaType = declared.includes('*') && kind === 'json' ? 'application/json' : declared;
  const { schema, encoding } = fieldsOf(media);
  const body = {
    mediaType,
    required: isTrue(requestBody.required),
    description: textOf(requestBody.description, 1000),
  };

  if (kind === 'other') {
    if (!TEXTUAL.test(mediaType)) {
      throw new Unusable(`its body is ${mediaType}, which a model cannot write`, 'unsupported_body');
    }
    const description = `${body.description ?? ''} The whole body, as ${mediaType} text.`.trim();
    return { ...body, description, schema: document.resolve(schema).type === 'string' ? schema : { type: 'string' } };
  }
  const object = opened(document, schema ?? { type: 'object' }, []);
  if (kind === 'json') return { ...body, schema, object };
  return { ...body, schema, object, encoding: encodingsOf(document, fieldsOf(object?.properties), fieldsOf(encoding)) };
}

/** Merges the parts of an `allOf` into one object schema. Undefined when the schema may be something else. */
function opened(document: ApiDocument, source: unknown, within: unknown[]): JsonSchema | undefined {
  const { allOf, ...merged } = document.resolve(source);
  if (within.includes(source) || within.length > 20) return undefined;
  if (merged.type !== undefined && !textsOf(merged.type).includes('object')) return undefined;
  for (const entry of listOf(allOf)) {
    const part = opened(document, entry, [...within, source]);
    if (!part) return undefined;
    const { properties, required, title, description, example, examples, type, ...rest } = part;
    const all = new Map(Object.entries(fieldsOf(merged.properties)));
    for (const [name, schema] of Object.entries(fieldsOf(properties))) {
      all.set(name, all.has(name) ? { allOf: [all.get(name), schema] } : schema);
    }
    merged.properties = Object.fromEntries(all);
    merged.required = [...listOf(merged.required), ...listOf(required)];
    for (const [keyword, value] of Object.entries(rest)) {
      const clashes = /^(anyOf|oneOf|not|if)$/.test(keyword) && merged[keyword] !== undefined;
      if (clashes) return undefined;
      merged[keyword] ??= value;
    }
  }
  const branches = [...listOf(merged.anyOf), ...listOf(merged.oneOf)];
  const surely = merged.type !== undefined || merged.properties !== undefined;
  if (surely) return merged;
  if (branches.length > 0) {
    return branches.every((branch) => opened(document, branch, [...within, source])) ? merged : undefined;
  }
  // Inside an `allOf`, a part with no type only adds rules.
  return within.length > 0 || merged.required || merged.additionalProperties ? merged : undefined;
}

export function serialisationOf({ style, explode, allowReserved }: Fields): Serialisation {
  return {
    ...(typeof style === 'string' && { style }),
    ...(typeof explode === 'boolean' && { explode }),
    ...(allowReserved === true && { allow_reserved: true }),
  };
}

function encodingsOf(document: ApiDocument, properties: Fields, declared: Fields): Record<string, FieldEncoding> {
  const entries = [...new Set([...Object.keys(properties), ...Object.keys(declared)])].map((name) => {
    const property = document.resolve(properties[name]);
    const item = isRecord(property.items) ? document.resolve(property.items) : property;
    const file = item.format === 'binary' || item.type === 'file' || item.contentMediaType !== undefined;
    const given = fieldsOf(declared[name]);
    const mediaType = textOf(given.contentType ?? item.contentMediaType)?.split(',')[0];
    const encoding: FieldEncoding = serialisationOf(given);
    if (given.allowReserved === false) encoding.allow_reserved = false;
    if (file) encoding.file = true;
    if (mediaType && !mediaType.includes('*') && !encoding.style) encoding.media_type = mediaType;
    return [name, encoding] as const;
  });
  return Object.fromEntries(entries.filter(([, encoding]) => Object.keys(encoding).length > 0));
}
