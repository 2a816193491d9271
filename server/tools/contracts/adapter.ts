import type { Logger } from 'pino';
import type { CardAnswer, Preview } from '../../../shared/cards.js';
import type { AgentContract, AgentContractAuth, AgentContractTool, Finding } from '../../../shared/contract.js';
import type { Json, JsonObject, JsonSchema } from '../../../shared/json.js';
import type { Credential } from '../../platform/outbound/credential.js';
import type { Outbound } from '../../platform/outbound/outbound.js';

export type { Credential };

export interface DiscoveryRequest {
  agentId?: string;
  url?: string;
  /** In place of `url`: a parsed document, or its JSON or YAML text. */
  document?: unknown;
  baseUrl?: string;
  /** Replaces what the agent says about its own authentication. */
  auth?: AgentContractAuth;
  /** The issuer that an authorization server's metadata must name. Default: the address that it is published for. */
  expectedIssuer?: string;
  credential?: Credential;
  /** Whose turn it takes, when its answer is read in another process. */
  tenant?: string;
  signal: AbortSignal;
}

export interface Discovery {
  /** Risks and confirmations in it are the agent's own proposals. */
  contract: AgentContract;
  findings: Finding[];
}

/** An agent's question for the customer, which becomes a form card. */
export interface InputRequest {
  message: string;
  /** An object schema. */
  schema: JsonSchema;
  url?: string;
}

export interface ToolCall {
  contract: AgentContract;
  tool: AgentContractTool;
  /** Already checked against the tool's input schema. Long numbers are marked, here and in a result. */
  arguments: JsonObject;
  credential?: Credential;
  /** Whose turn it takes, when its answer is read in another process. */
  tenant?: string;
  conversationId?: string;
  /** What the customer saw on the confirm card. */
  preview?: Preview;
  /** Tenant, user and contract in one opaque string. A protocol session is never shared between two of these. */
  sessionKey: string;
  /** The same for every attempt at one action. */
  idempotencyKey: string;
  /** W3C `traceparent` and `tracestate`, while the turn is traced. */
  traceHeaders?: Record<string, string>;
  signal: AbortSignal;
  /** What this contract's last outcome in this conversation asked to have kept. */
  memory?: Json;
  /** Continues a call that ended with a `state`. `answer` is absent after a connect card. */
  resume?: { state: Json; answer?: CardAnswer };
  onProgress(progress: { message?: string; fraction?: number }): void;
  /** Asks while the request stays open. The card lasts five minutes and dies with the process; prefer `input_required`. */
  ask(request: InputRequest): Promise<CardAnswer>;
}

export type CallOutcome = { memory?: Json } & (
  | { status: 'done'; result: Json }
  /** It certainly had no effect. `unreachable`: the agent never saw it, so trying later may help. `forbidden`: a 403. */
  | { status: 'refused'; reason: string; unreachable?: boolean; forbidden?: boolean }
  /** It may have had an effect. */
  | { status: 'unknown'; reason: string }
  /** It lacked a valid credential or these scopes, and had no effect unless its work had `started` by then. */
  | { status: 'unauthorized'; scopes?: string[]; state?: Json; started?: boolean }
  | { status: 'input_required'; request: InputRequest; state: Json }
);

/** What a protocol's `createAdapter` is given. Every request goes through `outbound`. */
export interface AdapterOptions {
  outbound: Outbound;
  log: Logger;
}

/** One protocol. It sends a call at most once, and reports every failure of `call` as an outcome. */
export interface ProtocolAdapter {
  /** Throws a `FoyerError` that says what was found, when that is not this protocol. */
  discover(request: DiscoveryRequest): Promise<Discovery>;
  call(call: ToolCall): Promise<CallOutcome>;
  close(): Promise<void>;
}
