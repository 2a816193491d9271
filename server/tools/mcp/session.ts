import type { JsonObject, JsonSchema } from '../../../shared/json.js';
import type { Line } from './line.js';

export const CLIENT_INFO = { name: 'foyer', version: '1' };
export const CLIENT_CAPABILITIES = { elicitation: { form: {}, url: {} } };
/** As revision 2025-06-18 wrote it, which means forms only. */
export const OLDER_CAPABILITIES = { elicitation: {} };

export interface ServerIdentity {
  name?: string;
  title?: string;
  version?: string;
  description?: string;
  websiteUrl?: string;
  instructions?: string;
}

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** The customer's answer to one question, as MCP words it. */
export type Reply = { action: 'accept' | 'decline' | 'cancel'; content?: JsonObject };

export interface SessionCall {
  name: string;
  arguments: JsonObject;
  inputSchema: JsonSchema;
  /** Sent as `_meta`. */
  meta?: Record<string, string>;
  /** 2026-07-28: what the last attempt at this call asked for. */
  continuation?: { inputResponses?: Record<string, Reply>; requestState?: string };
  signal: AbortSignal;
  onProgress(progress: Progress): void;
  /** The older era: a question that arrives while the request is open. */
  onQuestion(params: unknown): Promise<Reply>;
}

/** A connection to one server, in whichever era it speaks. It serves one request at a time; results are unparsed. */
export interface Session {
  era: 'handshake' | 'stateless';
  line: Line;
  server: ServerIdentity;
  offersTools: boolean;
  listTools(cursor: string | undefined, signal: AbortSignal): Promise<unknown>;
  callTool(call: SessionCall): Promise<unknown>;
  close(): Promise<void>;
}

/** A JSON-RPC error that the server sent. */
export class RpcFailure extends Error {
  override readonly name = 'RpcFailure';
  readonly code: number;
  readonly data: unknown;

  constructor({ code, message, data }: { code: number; message: string; data?: unknown }) {
    super(message.replace(/^(MCP error -?\d+: )+/, ''));
    this.code = code;
    this.data = data;
  }
}
