import type { Prompt, PromptMessage, PromptTool } from '../../shared/admin/prompts.js';
import type { ModelMessage, ModelRequest, ModelTool } from './model.js';

// A request for people to read: all that a language model is told, without images' bytes or a provider's own blocks.

export function promptOf({ system, messages, tools = [], schema }: ModelRequest): Prompt {
  return { system, messages: messages.map(promptMessage), tools: tools.map(promptTool), schema };
}

export function promptMessage(message: ModelMessage): PromptMessage {
  if (message.role === 'tool')
    return { role: 'tool', results: message.results.map(({ callId, content }) => ({ callId, content })) };
  if (message.role === 'assistant') {
    const calls = message.calls?.map((call) => ({ id: call.id, name: call.name, arguments: call.arguments }));
    return { role: 'assistant', text: message.text, calls };
  }
  const images = message.images?.map(({ mediaType, base64 }) => ({
    mediaType,
    bytes: Buffer.byteLength(base64, 'base64'),
  }));
  return { role: 'user', text: message.text, images };
}

export function promptTool({ name, description, input_schema }: ModelTool): PromptTool {
  return { name, description, input_schema };
}
