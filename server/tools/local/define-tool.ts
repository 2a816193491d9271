import type { FromSchema, JSONSchema } from 'json-schema-to-ts';
import type { Preview, Risk } from '../../../shared/cards.js';
import type { OutputHints } from '../../../shared/config/output-hints.js';
import type { Confirmation } from '../../../shared/contract.js';
import type { JsonObject, JsonSchema } from '../../../shared/json.js';
import type { User } from '../../../shared/user.js';

/** Thrown by a tool or its preview to refuse. It promises that nothing was changed; the model reads the message. */
export class ToolError extends Error {
  override readonly name: string = 'ToolError';
}

/** Also by name, since a tool's module may have loaded its own copy of the package. */
export function isToolError(error: unknown): error is Error {
  return error instanceof ToolError || (error instanceof Error && error.name === 'ToolError');
}

export interface PreviewContext {
  tenant: string;
  user: User;
  conversationId: string;
  /** Aborts at the time limit and, for a read, when the customer presses Stop. */
  signal: AbortSignal;
}

export interface ToolContext extends PreviewContext {
  /** What the customer saw on the confirm card, if the tool has a preview. */
  preview?: Preview;
  /** The same for every attempt at one action. */
  idempotencyKey: string;
}

export interface Tool<Arguments = JsonObject> {
  name: string;
  /** For the model. */
  description: string;
  /** For customers. Default: made from the name. */
  title?: string;
  /** Things that customers say when they want this tool. */
  intents?: string[];
  /** Default: no arguments. */
  input_schema?: JsonSchema;
  output_schema?: JsonSchema;
  /** The only fields of the result that reach the browser, and how to draw them. */
  output_hints?: OutputHints;
  /** Default: `write`. */
  risk?: Risk;
  /** Default: `none` for `read`, `type_to_confirm` for `admin`, otherwise `confirm`. */
  confirmation?: Confirmation;
  /** Running it again with the same `idempotencyKey` is harmless, so it may be resent after an unknown outcome. */
  idempotent?: boolean;
  require_sign_in?: boolean;
  /** Writes results to the conversation's knowledge, for `rag_ttl` seconds. */
  inject_to_rag?: boolean;
  rag_ttl?: number;
  /** Fills the confirm card. It must change nothing. */
  preview?(args: Arguments, context: PreviewContext): Preview | Promise<Preview>;
  /** Returns anything that JSON can hold. */
  run(args: Arguments, context: ToolContext): unknown;
}

export type ArgumentsOf<Schema extends JSONSchema> = FromSchema<Schema, { keepDefaultedPropertiesOptional: true }>;

/** Describes an in-process tool, and types its arguments from its schema. */
export function defineTool<const Schema extends JSONSchema = { type: 'object' }, Arguments = ArgumentsOf<Schema>>(
  tool: Omit<Tool<NoInfer<Arguments>>, 'input_schema'> & { input_schema?: Schema },
): Tool {
  // The gateway checks arguments against the schema before either function sees them.
  return tool as unknown as Tool;
}
