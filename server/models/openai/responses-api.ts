import type { Endpoint } from '../endpoints.js';
import { endedEarly, isRefusal } from '../failure.js';
import type { ModelReply, ModelStream } from '../model.js';
import { post } from '../post.js';
import { eventFeed } from '../read-body.js';
import { textOf } from '../wire/json.js';
import type { WireReply, WireRequest } from '../wire/provider.js';
import type { Body } from './request.js';
import { StreamedResponse } from './response.js';
import { responsesRequest, withoutRefused } from './responses-request.js';

/** OpenAI's Responses API, the only one on which its recent models both reason and call tools. */
export async function askResponses(endpoint: Endpoint, request: WireRequest, stream: ModelStream): Promise<WireReply> {
  const response = await respond(endpoint, responsesRequest(request), stream);
  const { text, items, usage } = response;
  const made = items.filter(({ type }) => type === 'function_call');
  const stop = stopOf(response, made.length > 0);
  const calls = (stop === 'tools' ? made : []).map((call) =>
    request.tools.fromWire(request.idOf(textOf(call.call_id)), textOf(call.name), textOf(call.arguments)),
  );
  return { text, calls, stop, raw: { output: stop === 'tools' ? items : [] }, usage };
}

async function respond(endpoint: Endpoint, body: Body, stream: ModelStream): Promise<StreamedResponse> {
  const response = new StreamedResponse((text) => stream.onText?.(text));
  const feed = eventFeed((data) => response.add(data));
  try {
    const whole = await post(endpoint, { path: '/responses', body, signal: stream.signal, feed });
    if (whole) response.add(whole);
  } catch (error) {
    const simpler = isRefusal(error) && !response.text && withoutRefused(body, error.message);
    if (simpler) return respond(endpoint, simpler, stream);
    throw error;
  }
  if (!response.ending) throw endedEarly();
  return response;
}

function stopOf({ ending, refused }: StreamedResponse, hasCalls: boolean): ModelReply['stop'] {
  if (refused || ending === 'content_filter') return 'refusal';
  if (ending !== 'completed') return 'length';
  return hasCalls ? 'tools' : 'end';
}
