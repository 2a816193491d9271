import { isJsonObject, type JsonObject } from '../../../shared/json.js';
import { ENTRY_CHARS, type ReplySize } from '../replies/limits.js';
import { listOf, textOf } from '../wire/json.js';

/** DeepSeek and llama.cpp use the first; Ollama, vLLM and OpenRouter the second. */
const TEXT_FIELDS = ['reasoning_content', 'reasoning'];
export const REASONING_FIELDS = [...TEXT_FIELDS, 'reasoning_details'];
/** The kinds of OpenRouter's entries that come in pieces, and the field that grows. */
const GROWING = new Map([
  ['reasoning.text', 'text'],
  ['reasoning.summary', 'summary'],
]);

/** A completion's reasoning, under the names that it came in, which are those that it goes back under. */
export class Reasoning {
  readonly fields: JsonObject = {};
  readonly #details: JsonObject[] = [];
  readonly #size: ReplySize;

  constructor(size: ReplySize) {
    this.#size = size;
  }

  add(delta: JsonObject): void {
    for (const name of TEXT_FIELDS) {
      const text = textOf(delta[name]);
      this.#size.add(text.length);
      if (text) this.fields[name] = textOf(this.fields[name]) + text;
    }
    for (const piece of listOf(delta.reasoning_details)) if (isJsonObject(piece)) this.#addDetail(piece);
  }

  /** A signature covers its entry's whole text, so the pieces are joined, and it ends the entry. */
  #addDetail(piece: JsonObject): void {
    const last = this.#details.at(-1);
    const field = GROWING.get(textOf(piece.type));
    const isSame = (key: string): boolean => piece[key] == null || last?.[key] == null || piece[key] === last[key];
    if (field && last && !last.signature && ['type', 'index', 'id'].every(isSame)) {
      last[field] = textOf(last[field]) + textOf(piece[field]);
      this.#size.add(textOf(piece[field]).length);
      for (const [key, value] of Object.entries(piece)) {
        if (key === field || !value || last[key]) continue;
        last[key] = value;
        this.#size.add(key.length + JSON.stringify(value).length);
      }
      return;
    }
    this.#size.add(ENTRY_CHARS + JSON.stringify(piece).length);
    this.#details.push(piece);
    this.fields.reasoning_details = this.#details;
  }
}
