import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../../../shared/json.js';
import type { Endpoint } from '../endpoints.js';
import { endedEarly, isRefusal, transientFailure } from '../failure.js';
import type { ModelReply, ModelStream } from '../model.js';
import { post } from '../post.js';
import { eventFeed } from '../read-body.js';
import type { WireOutput } from '../wire/output.js';
import type { WireReply, WireRequest } from '../wire/provider.js';
import { Completion } from './completion.js';
import { type Body, chatRequest, withoutRefused } from './request.js';

export const POINTS_TO_RESPONSES = /\/responses|responses api/i;
const ABOUT_EFFORT = /reasoning.?effort|support thinking/i;
const ASKS_FOR_NONE = /\b(tools?|set|use)\b.{0,300}\bnone\b/is;

/** Chat completions. */
export class ChatApi {
  readonly #endpoint: Endpoint;
  /** Models that take tools only with reasoning turned off. */
  readonly #needNone = new LRUCache<string, true>({ max: 100 });

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  async generate(request: WireRequest, stream: ModelStream): Promise<WireReply> {
    const { model, tools, output, idOf } = request;
    const body = chatRequest({ ...request, dialect: this.#endpoint.dialect });
    if (body.tools && this.#needNone.has(model)) body.reasoning_effort = 'none';
    const completion = await this.#negotiate(body, stream, output);
    const stop = stopOf(completion);

    const extras: JsonObject = {};
    const calls = (stop === 'tools' ? completion.calls : []).map(({ id, name, json, extra }) => {
      const call = tools.fromWire(idOf(id), name, json);
      if (extra) extras[call.id] = extra;
      return call;
    });
    const { text, reasoning, usage } = completion;
    const raw = { extra_content: extras, ...(calls.length > 0 && reasoning.fields) };
    return { text, calls, stop, raw, usage };
  }

  /** Asks again with each setting changed that the server refuses. No effort is tried twice. */
  async #negotiate(first: Body, stream: ModelStream, output?: WireOutput): Promise<Completion> {
    const efforts = new Set<unknown>();
    let pointer: unknown;
    for (let body = first; ; ) {
      efforts.add(body.reasoning_effort);
      try {
        const completion = await this.#complete(body, stream);
        if (body.tools && body.reasoning_effort === 'none') this.#needNone.set(String(body.model), true);
        return completion;
      } catch (error) {
        if (!isRefusal(error)) throw error;
        if (POINTS_TO_RESPONSES.test(error.message)) pointer = error;
        const next = withoutRefused(body, error.message, output) ?? withOtherEffort(body, error.message, efforts);
        if (!next) throw ABOUT_EFFORT.test(error.message) ? (pointer ?? error) : error;
        body = next;
      }
    }
  }

  async #complete(body: Body, { signal, onText }: ModelStream): Promise<Completion> {
    const completion = new Completion((text) => onText?.(text));
    let done = false;
    const feed = eventFeed((data) => {
      if (data.trim() === '[DONE]') done = true;
      else if (!done) completion.add(data);
    });
    const whole = await post(this.#endpoint, { path: '/chat/completions', body, signal, feed }).catch((error) => {
      // Only a new attempt replaces text that has been shown, so this is no time to ask with other settings.
      throw completion.text && isRefusal(error) ? transientFailure(error.message) : error;
    });
    if (whole) completion.add(whole);
    if (!done && !completion.finishReason) throw endedEarly();
    return completion;
  }
}

function withOtherEffort(body: Body, complaint: string, tried: Set<unknown>): Body | undefined {
  if (!ABOUT_EFFORT.test(complaint)) return undefined;
  if (ASKS_FOR_NONE.test(complaint) && !tried.has('none')) return { ...body, reasoning_effort: 'none' };
  return tried.has(undefined) ? undefined : { ...body, reasoning_effort: undefined };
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
