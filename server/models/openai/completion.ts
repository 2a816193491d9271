import { isJsonObject, type JsonObject } from '../../../shared/json.js';
import type { Usage } from '../../../shared/usage.js';
import { httpFailure, notJson, transientFailure } from '../failure.js';
import { CALL_MARKUP } from '../replies/held-text.js';
import { ENTRY_CHARS, ReplySize } from '../replies/limits.js';
import { countOf, errorMessage, objectOf, readExact, readJson, textOf } from '../wire/json.js';
import { Reasoning } from './reasoning.js';

export interface StreamedCall {
  id: string;
  index?: number;
  name: string;
  json: string;
  /** Gemini's thought signature, which must go back on the same call. */
  extra?: JsonObject;
}

/** Gathers a chat completion from its chunks. They are read field by field, since this runs once per token. */
export class Completion {
  text = '';
  refused = false;
  finishReason = '';
  readonly calls: StreamedCall[] = [];
  readonly usage: Usage = { input: 0, output: 0 };
  readonly #size = new ReplySize();
  readonly reasoning = new Reasoning(this.#size);
  #earlyExtra?: JsonObject;

  constructor(readonly onText: (text: string) => void) {}

  add(data: string): void {
    const parsed = readExact(data);
    const chunk = Array.isArray(parsed) ? parsed[0] : parsed;
    if (!isJsonObject(chunk)) throw notJson();
    if (chunk.error) {
      if (this.#takeUnparsed(textOf(objectOf(chunk.error).message))) return;
      const { code } = objectOf(chunk.error);
      const detail = errorMessage(data);
      throw typeof code === 'number' ? httpFailure(code, detail) : transientFailure(`${detail} (in mid-stream)`);
    }
    if (isJsonObject(chunk.usage)) {
      const { prompt_tokens, completion_tokens, total_tokens } = chunk.usage;
      this.usage.input = countOf(prompt_tokens);
      // Gemini counts its thinking only in the total.
      this.usage.output = Math.max(countOf(completion_tokens), countOf(total_tokens) - this.usage.input);
    }
    const choice = objectOf(Array.isArray(chunk.choices) ? chunk.choices[0] : undefined);
    const delta = objectOf(choice.delta ?? choice.message);
    const text = textOf(delta.content) + textOf(delta.refusal);
    if (text) {
      this.text += text;
      this.onText(text);
    }
    if (delta.refusal) this.refused = true;
    this.reasoning.add(delta);
    if (Array.isArray(delta.tool_calls)) for (const call of delta.tool_calls) this.#addCall(objectOf(call));
    this.finishReason = textOf(choice.finish_reason).toLowerCase() || this.finishReason;
  }

  /** llama.cpp ends with an error that quotes a call it cannot read, such as one to an invented tool. */
  #takeUnparsed(complaint: string): boolean {
    const start = complaint.startsWith('Failed to parse input') ? complaint.search(CALL_MARKUP) : -1;
    if (start < 0) return false;
    this.calls.length = 0;
    this.finishReason = 'stop';
    this.text += complaint.slice(start);
    this.onText(complaint.slice(start));
    return true;
  }

  #addCall(delta: JsonObject): void {
    const { name, arguments: fragment } = objectOf(delta.function);
    const part: StreamedCall = {
      id: textOf(delta.id),
      index: typeof delta.index === 'number' ? delta.index : undefined,
      name: textOf(name),
      json: isJsonObject(fragment) ? JSON.stringify(fragment) : textOf(fragment),
      extra: isJsonObject(delta.extra_content) ? delta.extra_content : undefined,
    };
    const call = this.#continued(part);
    const extraChars = part.extra ? JSON.stringify(part.extra).length : 0;
    this.#size.add(part.json.length + extraChars + (call ? 0 : ENTRY_CHARS + part.name.length));
    if (call) {
      call.name ||= part.name;
      call.json += part.json;
      call.extra = part.extra ?? call.extra;
    } else if (part.id || part.name || part.json) {
      this.calls.push({ ...part, extra: part.extra ?? this.#earlyExtra });
      this.#earlyExtra = undefined;
    } else this.#earlyExtra = part.extra ?? this.#earlyExtra;
  }

  /** A new id starts a new call; otherwise the index says which; otherwise it is the last. */
  #continued({ id, index, name, json }: StreamedCall): StreamedCall | undefined {
    const call = this.calls.findLast(
      (known) =>
        (!id || known.id === id) && (index === undefined || known.index === undefined || known.index === index),
    );
    // Some servers send whole calls that all have the same index, and the same id or none.
    if (!call?.name || !name || !json.trimStart().startsWith('{')) return call;
    // Counted, so that no stream can have the same text parsed again for every piece.
    this.#size.add(call.json.length);
    return isJsonObject(readJson(call.json)) ? undefined : call;
  }
}
