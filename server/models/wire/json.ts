import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';

/** Far more than any tool takes, and far less than overflows the stack of the code that walks a value. */
const MAX_DEPTH = 100;

/** What a provider sent, if it is JSON that is safe to walk. */
export function readJson(text: string): Json | undefined {
  try {
    const value = JSON.parse(text);
    return isTooDeep(value) ? undefined : value;
  } catch {
    return undefined;
  }
}

export function isTooDeep(value: unknown, room = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return room === 0 || Object.values(value).some((child) => isTooDeep(child, room - 1));
}

/** The message in an error body, which Gemini wraps in an array and Ollama gives as a bare string. */
export function errorMessage(body: string): string {
  const parsed = readJson(body);
  const { error, message, detail } = objectOf(Array.isArray(parsed) ? parsed[0] : parsed);
  // OpenRouter passes on the words of the provider behind it.
  const passedOn = textOf(objectOf(objectOf(error).metadata).raw);
  const own = textOf(objectOf(error).message) || textOf(error) || textOf(message) || textOf(detail);
  return `${own} ${passedOn}`.trim();
}

export function objectOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function textOf(value: Json | undefined): string {
  return typeof value === 'string' ? value : '';
}

/** A number of tokens. Anything else counts as none, so that no reply can lower a tenant's spending. */
export function countOf(value: unknown): number {
  const count = Number(value);
  return Number.isSafeInteger(count) && count > 0 ? count : 0;
}
