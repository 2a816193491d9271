import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';
import type { Usage } from '../../../shared/usage.js';
import { httpFailure, notJson, ProviderFailure } from '../failure.js';
import { ENTRY_CHARS, ReplySize } from '../replies/limits.js';
import { countOf, listOf, objectOf, readJson, textOf } from '../wire/json.js';

const LASTING_ERRORS = /^(invalid|insufficient_quota|context_length|image_|unsupported)/;

/** Gathers a reply of the Responses API from its events. */
export class StreamedResponse {
  text = '';
  refused = false;
  /** `completed`, or why it is not. Empty until the response ends. */
  ending = '';
  readonly items: JsonObject[] = [];
  readonly usage: Usage = { input: 0, output: 0 };
  readonly #onText: (text: string) => void;
  readonly #streamed = new ReplySize();
  readonly #kept = new ReplySize();

  constructor(onText: (text: string) => void) {
    this.#onText = onText;
  }

  add(data: string): void {
    if (this.ending || data.trim() === '[DONE]') return;
    const event = readJson(data);
    if (!isJsonObject(event)) throw notJson();
    // Some gateways answer every path with a chat completion.
    if (event.choices) throw httpFailure(404, 'it has no /responses');
    const delta = textOf(event.delta);
    this.#streamed.add(delta.length);
    switch (event.type) {
      case 'response.refusal.delta':
      case 'response.output_text.delta':
        this.refused ||= event.type === 'response.refusal.delta';
        this.#say(delta);
        break;
      case 'response.output_item.added':
        this.#streamed.add(ENTRY_CHARS);
        if (this.text && objectOf(event.item).type === 'message') this.#say('\n\n');
        break;
      case 'response.output_item.done':
        this.#keep(event.item);
        break;
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        this.#end(objectOf(event.response));
        break;
      default:
        if (event.object === 'response') this.#end(event);
        else if (event.type === 'error' || event.error) throw failureOf(objectOf(event.error ?? event));
    }
  }

  #say(text: string): void {
    this.text += text;
    if (text) this.#onText(text);
  }

  #keep(item: Json | undefined): void {
    if (!isJsonObject(item)) return;
    this.#kept.add(ENTRY_CHARS + JSON.stringify(item).length);
    this.items.push(item);
  }

  #end({ status, error, output, usage, incomplete_details }: JsonObject): void {
    if (status === 'failed') throw failureOf(objectOf(error));
    if (this.items.length === 0) for (const item of listOf(output)) this.#keep(item);
    const parts = this.items.flatMap(({ type, content }) => (type === 'message' ? listOf(content).map(objectOf) : []));
    this.refused ||= parts.some(({ type }) => type === 'refusal');
    if (!this.text) this.#say(parts.map(({ text }) => textOf(text)).join(''));
    this.usage.input = countOf(objectOf(usage).input_tokens);
    this.usage.output = countOf(objectOf(usage).output_tokens);
    this.ending = status === 'incomplete' ? textOf(objectOf(incomplete_details).reason) || status : 'completed';
  }
}

function failureOf({ code, message }: JsonObject): ProviderFailure {
  const retryable = !LASTING_ERRORS.test(textOf(code));
  return new ProviderFailure(`${textOf(message) || textOf(code)} (in mid-stream)`, {
    retryable,
    status: retryable ? undefined : 400,
  });
}
