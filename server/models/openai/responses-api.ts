import type { Endpoint } from '../endpoints.js';
import { endedEarly, isRefusal } from '../failure.js';
import type { ModelReply, ModelRequest, ModelSettings, ModelStream } from '../model.js';
import { post } from '../post.js';
import { eventFeed } from '../read-body.js';
import { callIds } from '../wire/history.js';
import { textOf } from '../wire/json.js';
import { wireOutput } from '../wire/output.js';
import { type InputSchemas, WireTools } from '../wire/tools.js';
import type { Body } from './request.js';
import { StreamedResponse } from './response.js';
import { responsesRequest, withoutRefused } from './responses-request.js';

/** OpenAI's Responses API, the only one on which its recent models both reason and call tools. */
export class ResponsesApi {
  readonly #endpoint: Endpoint;
  readonly #inputs: InputSchemas;

  constructor(endpoint: Endpoint, inputs: InputSchemas) {
    this.#endpoint = endpoint;
    this.#inputs = inputs;
  }

  async generate(
    model: string,
    request: ModelRequest,
    settings: ModelSettings,
    stream: ModelStream,
  ): Promise<ModelReply> {
    const tools = new WireTools(request.tools ?? [], this.#inputs);
    const output = request.schema && wireOutput(request.schema);
    const body = responsesRequest(model, request, { dialect: this.#endpoint.dialect, settings, tools, output });
    const response = await this.#respond(body, stream);
    const { text, items, usage } = response;
    const made = items.filter(({ type }) => type === 'function_call');
    const stop = stopOf(response, made.length > 0);
    const idOf = callIds(request.messages);
    const calls = (stop === 'tools' ? made : []).map((call) =>
      tools.fromWire(idOf(textOf(call.call_id)), textOf(call.name), textOf(call.arguments)),
    );
    const raw = { model, content: { output: stop === 'tools' ? items : [] } };
    return { model, text: output ? output.read(text) : text, calls, stop, raw, usage };
  }

  async #respond(body: Body, stream: ModelStream): Promise<StreamedResponse> {
    const response = new StreamedResponse((text) => stream.onText?.(text));
    const feed = eventFeed((data) => response.add(data));
    try {
      const whole = await post(this.#endpoint, { path: '/responses', body, signal: stream.signal, feed });
      if (whole) response.add(whole);
    } catch (error) {
      const simpler = isRefusal(error) && !response.text && withoutRefused(body, error.message);
      if (simpler) return this.#respond(simpler, stream);
      throw error;
    }
    if (!response.ending) throw endedEarly();
    return response;
  }
}

function stopOf({ ending, refused }: StreamedResponse, hasCalls: boolean): ModelReply['stop'] {
  if (refused || ending === 'content_filter') return 'refusal';
  if (ending !== 'completed') return 'length';
  return hasCalls ? 'tools' : 'end';
}
