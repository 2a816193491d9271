import { type Body, commonEffort, resultOf } from '../openai/request.js';
import { alternating, type WireMessage } from '../wire/history.js';
import { objectOf } from '../wire/json.js';
import { systemPrompt } from '../wire/output.js';
import type { WireRequest } from '../wire/provider.js';
import type { WireTools } from '../wire/tools.js';

/** Ollama's own default can be 4,096, which one long result fills. It lowers this to what a model was trained for. */
const DEFAULT_CONTEXT_TOKENS = 16_384;
/** Ollama sets no limit, and a small model can repeat itself for ever. */
const DEFAULT_MAX_TOKENS = 4096;

export function ollamaRequest(request: WireRequest, contextTokens = DEFAULT_CONTEXT_TOKENS): Body {
  const { model, settings, history, tools, output } = request;
  const withTools = tools.list.length > 0;
  const system = systemPrompt(request.system, output);
  return {
    model,
    stream: true,
    messages: [
      ...(system ? [{ role: 'system', content: system }] : []),
      ...alternating(history).flatMap((message) => messagesOf(message, tools)),
    ],
    tools: withTools
      ? tools.list.map(({ name, description, schema }) => ({
          type: 'function',
          function: { name, description, parameters: schema },
        }))
      : undefined,
    format: output?.strict,
    think: commonEffort(settings),
    // Else Ollama makes room in silence, before the reply and during it, and what goes may be the question.
    truncate: false,
    shift: false,
    options: {
      num_ctx: contextTokens,
      num_predict: settings.max_tokens ?? DEFAULT_MAX_TOKENS,
      temperature: settings.temperature,
    },
  };
}

function messagesOf(message: WireMessage, tools: WireTools): Body[] {
  const content = message.text;
  if (message.role === 'user') {
    const images = message.images.map(({ base64 }) => base64);
    return [{ role: 'user', content, images: images.length > 0 ? images : undefined }];
  }
  if (message.calls.length === 0) return [{ role: 'assistant', content }];
  const calls = message.calls.map((call) => ({ ...call, ...tools.toWire(call) }));
  const tool_calls = calls.map(({ id, name, input }, index) => ({ id, function: { index, name, arguments: input } }));
  return [
    { role: 'assistant', content, thinking: objectOf(message.raw).thinking, tool_calls },
    ...calls.map((call) => ({ role: 'tool', tool_name: call.name, tool_call_id: call.id, content: resultOf(call) })),
  ];
}
