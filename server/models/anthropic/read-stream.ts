import type Anthropic from '@anthropic-ai/sdk';
import { isJsonObject } from '../../../shared/json.js';
import { unmarked } from '../../../shared/long-numbers.js';
import type { Usage } from '../../../shared/usage.js';
import { endedEarly, notJson, ProviderFailure } from '../failure.js';
import type { ModelStream } from '../model.js';
import { eventFeed, readBody } from '../read-body.js';
import { ENTRY_CHARS, MAX_ARGUMENT_CHARS, ReplySize } from '../replies/limits.js';
import { countOf, readExact, readJson } from '../wire/json.js';

export interface StreamedMessage {
  /** Ready to be sent back: whole, in order, and without the blank text blocks that the API refuses. */
  blocks: Anthropic.ContentBlock[];
  text: string;
  calls: { id: string; name: string; json: string }[];
  stopReason: string;
  usage: Usage;
}

const LASTING_ERRORS = /^(invalid_request|authentication|permission|not_found|billing)_error$/;

/** The SDK's own helper completes arguments that were cut off, and its iterator costs several promises a token. */
export async function readStream(
  response: Response,
  watchdog: NodeJS.Timeout,
  { onText }: ModelStream,
): Promise<StreamedMessage> {
  const open = new Map<number, { block: Anthropic.ContentBlock; json: string }>();
  const tokens = { input_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 0 };
  const count = (usage: Anthropic.MessageDeltaUsage | undefined): void => {
    for (const key of Object.keys(tokens) as (keyof typeof tokens)[])
      tokens[key] = countOf(usage?.[key]) || tokens[key];
  };
  const size = new ReplySize();
  let stopReason = '';
  let complete = false;

  const take = (event: Anthropic.RawMessageStreamEvent | Anthropic.ErrorResponse): void => {
    if (event.type === 'content_block_delta') {
      const entry = open.get(event.index);
      if (!entry) return;
      const { block } = entry;
      const { delta } = event;
      size.add(
        delta.type === 'text_delta'
          ? String(delta.text).length
          : Object.values(delta).join('').length - delta.type.length,
      );
      if (delta.type === 'text_delta' && block.type === 'text') {
        block.text += delta.text;
        if (delta.text) onText?.(delta.text);
      } else if (delta.type === 'input_json_delta') entry.json += delta.partial_json;
      else if (delta.type === 'thinking_delta' && block.type === 'thinking') block.thinking += delta.thinking;
      else if (delta.type === 'signature_delta' && block.type === 'thinking') block.signature = delta.signature;
    } else if (event.type === 'content_block_start') {
      const block = event.content_block;
      size.add(ENTRY_CHARS + JSON.stringify(block).length);
      open.set(event.index, { block, json: '' });
      if (block.type === 'text' && block.text) onText?.(block.text);
    } else if (event.type === 'message_start') count(event.message.usage);
    else if (event.type === 'message_delta') {
      stopReason = event.delta.stop_reason ?? stopReason;
      count(event.usage);
    } else if (event.type === 'message_stop') complete = true;
    else if (event.type === 'error') {
      const type = event.error?.type ?? 'error';
      throw new ProviderFailure(`${type} in mid-stream`, { retryable: !LASTING_ERRORS.test(type) });
    }
  };
  const feed = eventFeed((data) => {
    const event = readJson(data);
    if (!isJsonObject(event)) throw notJson();
    // The API's version fixes the shape of its events.
    take(event as unknown as Anthropic.RawMessageStreamEvent);
  });
  await readBody(response, feed, watchdog);
  if (!complete) throw endedEarly();

  const input = tokens.input_tokens + tokens.cache_creation_input_tokens + tokens.cache_read_input_tokens;
  const usage = { input, output: tokens.output_tokens };
  const message: StreamedMessage = { blocks: [], text: '', calls: [], stopReason, usage };
  for (const { block, json } of open.values()) {
    if (block.type === 'text') message.text += block.text;
    if (block.type === 'tool_use') {
      const whole = json || JSON.stringify(block.input ?? {});
      const parsed = whole.length > MAX_ARGUMENT_CHARS ? undefined : readExact(whole);
      block.input = isJsonObject(parsed) ? unmarked(parsed).value : {};
      message.calls.push({ id: block.id, name: block.name, json: whole });
    }
    if (block.type !== 'text' || block.text.trim()) message.blocks.push(block);
  }
  return message;
}
