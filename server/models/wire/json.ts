import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';
import { parseExact } from '../../../shared/long-numbers.js';

/** Far more than any tool takes, and far less than overflows the stack of the code that walks a value. */
export const MAX_DEPTH = 100;
/** Objects, lists and keys. They are what makes JSON slow to parse and to copy. */
const MAX_PARTS = 30_000;
/** Looking for long numbers is slow, and no call's arguments may be as long as this. */
const MAX_EXACT_CHARS = 400_000;

/** What a provider sent, if it is JSON that is quick to parse and safe to walk. */
export function readJson(text: string, parse: (text: string) => Json = JSON.parse): Json | undefined {
  try {
    return isWithinLimits(text) ? parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** For JSON that may hold a model's arguments. A number that JavaScript would round becomes a marked string. */
export function readExact(text: string): Json | undefined {
  return readJson(text, text.length > MAX_EXACT_CHARS ? JSON.parse : parseExact);
}

function isWithinLimits(json: string): boolean {
  // Most of a stream's events are too short to nest so deeply.
  if (json.length <= 2 * MAX_DEPTH) return true;
  let depth = 0;
  let parts = 0;
  return !findOutsideStrings(json, 0, (char) => {
    if (char === '}' || char === ']') depth--;
    else if (char === '{' || char === '[') return ++depth > MAX_DEPTH || ++parts > MAX_PARTS;
    return char === ':' && ++parts > MAX_PARTS;
  });
}

/** The position after the first character that passes `test` and is in no JSON string; undefined if there is none. */
export function findOutsideStrings(text: string, start: number, test: (char?: string) => boolean): number | undefined {
  let isQuoted = false;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (char === '"') isQuoted = !isQuoted;
    else if (isQuoted) at += char === '\\' ? 1 : 0;
    else if (test(char)) return at + 1;
  }
  return undefined;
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
