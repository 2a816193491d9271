import type Anthropic from '@anthropic-ai/sdk';
import { isRecord, type Json } from '../../../shared/json.js';
import type { WireMessage } from '../wire/history.js';
import { systemPrompt } from '../wire/output.js';
import type { WireRequest } from '../wire/provider.js';
import type { WireTools } from '../wire/tools.js';

type Block = Anthropic.ContentBlockParam;
export type Params = Anthropic.MessageCreateParamsStreaming;

/** Thinking counts against it, so it is far above the length of a chat reply. */
const DEFAULT_MAX_TOKENS = 16_000;
const CACHED = { type: 'ephemeral' } as const;

/** Sends no temperature, `thinking` setting, forced tool or prefill: current models answer each with a 400. */
export function anthropicRequest({ model, settings, history, tools, output, ...request }: WireRequest): Params {
  const params: Params = {
    model,
    stream: true,
    max_tokens: settings.max_tokens ?? DEFAULT_MAX_TOKENS,
    messages: messagesOf(history, tools),
  };
  const system = systemPrompt(request.system, output?.strict ? undefined : output);
  // This mark covers the tools and the system prompt, which conversations share.
  if (system) params.system = [{ type: 'text', text: system, cache_control: CACHED }];
  if (tools.list.length > 0) {
    params.tools = tools.list.map(({ name, description, schema }) => ({
      name,
      description,
      input_schema: { ...schema, type: 'object' },
    }));
    // Writing to the cache costs extra, so messages are marked only where another round can follow.
    if (request.purpose.kind !== 'plan') params.cache_control = CACHED;
  }
  if (output?.strict) params.output_config = { format: { type: 'json_schema', schema: output.strict } };
  if (settings.effort) params.output_config = { ...params.output_config, effort: settings.effort };
  return params;
}

/** Undefined when there is no thinking to remove. */
export function withoutThinking(params: Params): Params | undefined {
  let removed = false;
  const messages = params.messages.flatMap((message): Anthropic.MessageParam | [] => {
    if (message.role !== 'assistant' || typeof message.content === 'string') return message;
    const content = message.content.filter(({ type }) => type !== 'thinking' && type !== 'redacted_thinking');
    removed ||= content.length < message.content.length;
    return content.length > 0 ? { ...message, content } : [];
  });
  return removed ? { ...params, messages } : undefined;
}

function messagesOf(history: WireMessage[], tools: WireTools): Anthropic.MessageParam[] {
  const messages: { role: 'user' | 'assistant'; content: Block[] }[] = [];
  const add = (role: 'user' | 'assistant', content: Block[]): void => {
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) messages.push({ role, content: [...content] });
  };
  for (const message of history) {
    const text: Block[] = message.text ? [{ type: 'text', text: message.text }] : [];
    if (message.role === 'user') {
      const images = message.images.map(
        ({ mediaType, base64 }): Block => ({
          type: 'image',
          source: { type: 'base64', media_type: mediaType, data: base64 },
        }),
      );
      add('user', [...images, ...text]);
      continue;
    }
    const { calls, raw } = message;
    const uses = (): Block[] => calls.map((call) => ({ type: 'tool_use', id: call.id, ...tools.toWire(call) }));
    add('assistant', ownBlocks(raw, calls) ?? [...text, ...uses()]);
    add(
      'user',
      calls.map(({ id, result, failed }) => ({
        type: 'tool_result',
        tool_use_id: id,
        content: result,
        ...(failed && { is_error: true }),
      })),
    );
  }
  return messages;
}

/** The model's own blocks, as long as they hold exactly the calls that are being answered. */
function ownBlocks(raw: Json | undefined, calls: { id: string }[]): Block[] | undefined {
  if (!Array.isArray(raw) || raw.length === 0) return undefined;
  const used = raw.flatMap((block) => (isRecord(block) && block.type === 'tool_use' ? [block.id] : []));
  const same = used.length === calls.length && calls.every(({ id }, index) => id === used[index]);
  // They came from this API, and were stored as JSON.
  return same ? (raw as unknown as Block[]) : undefined;
}
