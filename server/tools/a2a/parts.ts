import type { Part } from '@a2a-js/sdk';
import { isRecord, type Json, type JsonObject, type JsonSchema } from '../../../shared/json.js';

export function textIn(parts: Part[] = []): string {
  return parts.flatMap(({ content }) => (content?.$case === 'text' ? [content.value] : [])).join('\n');
}

/** A form that the peer sent with its question: an object schema, bare or under `form` or `schema`. */
export function formIn(parts: Part[] = []): JsonSchema | undefined {
  return dataIn(parts)
    .flatMap((data): unknown[] => (isRecord(data) ? [data, data.form, data.schema] : []))
    .filter(isRecord)
    .find((schema) => schema.type === 'object' && isRecord(schema.properties));
}

/** `{ text, data, files }`, each only if there is any. `data` is a list when there were several data parts. */
export function resultOf(groups: Part[][]): JsonObject {
  const parts = groups.flat();
  const text = [...new Set(groups.map((group) => textIn(group)))].filter(Boolean).join('\n\n');
  const data = dataIn(parts);
  const files = parts.flatMap(fileIn);
  return {
    ...(text && { text }),
    ...(data.length > 0 && { data: data.length === 1 ? (data[0] ?? null) : data }),
    ...(files.length > 0 && { files }),
  };
}

/** Adds a streamed chunk. Text carries on from the text before it, with nothing in between. */
export function appendParts(parts: Part[], chunk: Part[]): void {
  for (const part of chunk) {
    const last = parts.at(-1)?.content;
    if (last?.$case === 'text' && part.content?.$case === 'text') last.value += part.content.value;
    else parts.push(part);
  }
}

function dataIn(parts: Part[]): Json[] {
  return parts.flatMap(({ content }): Json[] => (content?.$case === 'data' ? [content.value ?? null] : []));
}

/** A file sent as bytes is named but not carried: its base64 would only fill the model's context. */
function fileIn({ content, filename, mediaType }: Part): JsonObject[] {
  if (content?.$case !== 'url' && content?.$case !== 'raw') return [];
  const place: JsonObject = content.$case === 'url' ? { url: content.value } : { bytes: content.value.length };
  return [{ ...(filename && { name: filename }), ...(mediaType && { media_type: mediaType }), ...place }];
}
