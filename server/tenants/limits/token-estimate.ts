import type { ModelRequest } from '../../models/model.js';
import { charsOf } from '../../models/replies/smaller-request.js';

const CHARS_PER_TOKEN = 4;
/** About the most that providers charge for one scaled image. */
const TOKENS_PER_IMAGE = 1600;

export function tokensInChars(chars: number): number {
  return Math.ceil(chars / CHARS_PER_TOKEN);
}

/** For a call whose provider has not said what it cost: one that is running, was cut off, or reports nothing. */
export function tokensInRequest({ system, messages, tools }: ModelRequest): number {
  const images = messages.flatMap((message) => (message.role === 'user' && message.images) || []);
  const calls = messages.flatMap((message) => (message.role === 'assistant' && message.calls) || []);
  const chars = system.length + charsOf(messages) + JSON.stringify([calls, tools]).length;
  return tokensInChars(chars) + images.length * TOKENS_PER_IMAGE;
}
