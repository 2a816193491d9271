import { createParser } from 'eventsource-parser';
import { z } from 'zod';
import type { JsonObject } from '../../../shared/json.js';
import type { Endpoint } from '../endpoints.js';
import { ProviderFailure, transientFailure } from '../failure.js';
import type { ModelProvider, ModelReply, ModelRequest, ModelSettings, ModelStream } from '../model.js';
import { distinctId } from '../wire/history.js';
import { OutputSchemas, type WireOutput } from '../wire/output.js';
import { InputSchemas, readJson, WireTools } from '../wire/tools.js';
import { Completion } from './completion.js';
import { post } from './post.js';
import { type Body, chatRequest, withoutImages, withoutRefused } from './request.js';

const embeddingsSchema = z.object({
  data: z.array(z.object({ index: z.number().nullish(), embedding: z.array(z.number()).min(1) })),
});

/** Chat completions and embeddings at OpenAI, Gemini, Ollama and any server that copies them. */
export class OpenAiProvider implements ModelProvider {
  readonly #endpoint: Endpoint;
  readonly #stallMs: number;
  readonly #inputs: InputSchemas;
  readonly #outputs = new OutputSchemas();

  constructor(endpoint: Endpoint, stallMs: number) {
    this.#endpoint = endpoint;
    this.#stallMs = stallMs;
    this.#inputs = new InputSchemas(['google', 'ollama'].includes(endpoint.dialect) ? 'basic' : 'full');
  }

  async generate(
    model: string,
    request: ModelRequest,
    settings: ModelSettings,
    stream: ModelStream,
  ): Promise<ModelReply> {
    const tools = new WireTools(request.tools ?? [], this.#inputs);
    const output = request.schema && this.#outputs.of(request.schema);
    const body = chatRequest(model, request, { dialect: this.#endpoint.dialect, settings, tools, output });
    const completion = await this.#complete(body, stream, output);
    const stop = stopOf(completion);

    const earlier = request.messages.flatMap((message) => (message.role === 'assistant' ? (message.calls ?? []) : []));
    const ids = new Set(earlier.map(({ id }) => id));
    const extras: JsonObject = {};
    const calls = (stop === 'tools' ? completion.calls : []).map(({ id, name, json, extra }) => {
      const call = tools.fromWire(distinctId(id, ids), name, json);
      if (extra) extras[call.id] = extra;
      return call;
    });
    const { text, reasoning, usage } = completion;
    const content = { extra_content: extras, ...(reasoning && { reasoning_content: reasoning }) };
    return { model, text: output ? output.read(text) : text, calls, stop, raw: { model, content }, usage };
  }

  async embed(model: string, texts: string[], signal: AbortSignal): Promise<number[][]> {
    // An empty text fails the whole request.
    const input = texts.map((text) => (text.trim() ? text.toWellFormed() : '.'));
    const body = { model, input, encoding_format: 'float' };
    const answer = await post(this.#endpoint, { path: '/embeddings', body, signal, stallMs: this.#stallMs });
    const data = embeddingsSchema.safeParse(readJson(answer)).data?.data ?? [];
    const vectors = data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
    if (vectors.length !== texts.length || vectors.some((vector) => vector.length !== vectors[0]?.length)) {
      throw new ProviderFailure('it did not return one vector of numbers for each text', { retryable: false });
    }
    return vectors;
  }

  async #complete(body: Body, stream: ModelStream, output?: WireOutput): Promise<Completion> {
    const completion = new Completion((text) => stream.onText?.(text));
    let done = false;
    const parser = createParser({
      onEvent: ({ data }) => {
        if (data.trim() === '[DONE]') done = true;
        else if (data && !done) completion.add(data);
      },
    });
    try {
      const whole = await post(this.#endpoint, {
        path: '/chat/completions',
        body,
        signal: stream.signal,
        stallMs: this.#stallMs,
        onEvents: (text) => parser.feed(text),
      });
      if (whole) completion.add(whole);
    } catch (error) {
      if (!(error instanceof ProviderFailure) || completion.text) throw error;
      const { status = 0, message } = error;
      // llama.cpp refuses an image with a 500.
      const simpler =
        ([400, 422].includes(status) && withoutRefused(body, message, output)) ||
        ([400, 422, 500].includes(status) && withoutImages(body, message));
      if (simpler) return this.#complete(simpler, stream, output);
      throw error;
    }
    if (!done && !completion.finishReason) throw transientFailure('the stream ended before the reply did');
    return completion;
  }
}

function stopOf({ finishReason, refused, calls, text }: Completion): ModelReply['stop'] {
  if (refused || /content_filter|safety|prohibited|recitation|blocklist/.test(finishReason)) {
    if (!finishReason.includes('malformed')) return 'refusal';
  }
  if (/length|max_tokens/.test(finishReason)) return 'length';
  // Gemini says `stop` even when the reply holds calls.
  if (['', 'stop', 'tool_calls', 'function_call'].includes(finishReason)) return calls.length > 0 ? 'tools' : 'end';
  if (text && calls.length === 0 && !/error|malformed/.test(finishReason)) return 'end';
  throw transientFailure(`it stopped with "${finishReason}"`);
}
