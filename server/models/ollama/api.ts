import { isJsonObject } from '../../../shared/json.js';
import type { Usage } from '../../../shared/usage.js';
import type { Endpoint } from '../endpoints.js';
import { endedEarly, httpFailure, isRefusal, notJson, transientFailure } from '../failure.js';
import type { ModelStream } from '../model.js';
import type { Body } from '../openai/request.js';
import { post } from '../post.js';
import { lineFeed } from '../read-body.js';
import { ENTRY_CHARS, ReplySize } from '../replies/limits.js';
import { countOf, errorMessage, listOf, objectOf, readExact, textOf } from '../wire/json.js';
import type { WireReply, WireRequest } from '../wire/provider.js';
import { ollamaRequest } from './request.js';

interface Streamed {
  text: string;
  thinking: string;
  calls: { id: string; name: string; json: string }[];
  /** Empty until the reply ends. */
  ending: string;
  usage: Usage;
}

/** Ollama's own API. Its copy of OpenAI's can neither size the context nor refuse a prompt that overflows it. */
export async function askOllama(endpoint: Endpoint, request: WireRequest, stream: ModelStream): Promise<WireReply> {
  const url = new URL(endpoint.baseUrl);
  url.pathname = url.pathname.replace(/\/v1$/, '');
  const root = { ...endpoint, baseUrl: url.href };
  const body = ollamaRequest(request, endpoint.contextTokens);
  const streamed = await chat(root, body, stream).catch((error: unknown) => {
    if (!(body.think && isRefusal(error) && /think/i.test(error.message))) throw error;
    return chat(root, { ...body, think: undefined }, stream);
  });
  const { text, thinking, ending, usage } = streamed;
  const made = ending === 'stop' ? streamed.calls : [];
  const calls = made.map(({ id, name, json }) => request.tools.fromWire(request.idOf(id), name, json));
  const stop = calls.length > 0 ? 'tools' : ending === 'stop' ? 'end' : 'length';
  return { text, calls, stop, raw: calls.length > 0 && thinking ? { thinking } : null, usage };
}

async function chat(endpoint: Endpoint, body: Body, { signal, onText }: ModelStream): Promise<Streamed> {
  const reply: Streamed = { text: '', thinking: '', calls: [], ending: '', usage: { input: 0, output: 0 } };
  const size = new ReplySize();
  const add = (line: string): void => {
    // Some gateways answer every path with a chat completion.
    if (line.startsWith('data:')) throw httpFailure(404, 'it has no /api/chat');
    const chunk = readExact(line);
    if (!isJsonObject(chunk)) throw notJson();
    if (chunk.error) throw transientFailure(`${errorMessage(line)} (in mid-stream)`);
    const { content, thinking, tool_calls } = objectOf(chunk.message);
    size.add(textOf(content).length + textOf(thinking).length);
    reply.thinking += textOf(thinking);
    reply.text += textOf(content);
    if (textOf(content)) onText?.(textOf(content));
    for (const call of listOf(tool_calls).map(objectOf)) {
      const { name, arguments: input } = objectOf(call.function);
      const json = typeof input === 'string' ? input : JSON.stringify(input ?? {});
      size.add(ENTRY_CHARS + textOf(name).length + json.length);
      reply.calls.push({ id: textOf(call.id), name: textOf(name), json });
    }
    if (!chunk.done) return;
    reply.ending = textOf(chunk.done_reason) || 'stop';
    reply.usage = { input: countOf(chunk.prompt_eval_count), output: countOf(chunk.eval_count) };
  };
  const feed = lineFeed(add);
  const whole = await post(endpoint, { path: '/api/chat', body, signal, feed });
  feed(`${whole}\n`);
  if (!reply.ending) throw endedEarly();
  return reply;
}
