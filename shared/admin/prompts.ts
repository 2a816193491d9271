import type { JsonObject, JsonSchema } from '../json.js';

export type PromptMessage =
  /** An image is named by its type and size. The conversation holds the file. */
  | { role: 'user'; text: string; images?: { mediaType: string; bytes: number }[] }
  | { role: 'assistant'; text: string; calls?: { id: string; name: string; arguments: JsonObject }[] }
  | { role: 'tool'; results: { callId: string; content: string }[] };

export interface PromptTool {
  name: string;
  description: string;
  input_schema: JsonSchema;
}

/** What one model call was sent, before it was put into its provider's format. */
export interface Prompt {
  system: string;
  messages: PromptMessage[];
  tools: PromptTool[];
  /** The shape that the answer was asked to have. */
  schema?: JsonSchema;
}
