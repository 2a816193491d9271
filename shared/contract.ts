import type { Risk } from './cards.js';
import type { OutputHints } from './config/output-hints.js';
import type { JsonObject, JsonSchema } from './json.js';
import type { Protocol } from './protocols.js';

export const CONTRACT_VERSION = '2026-05-20';

export type Confirmation = 'none' | 'confirm' | 'type_to_confirm';

/** How an agent learns who is calling. Never holds a secret. */
export type AgentContractAuth =
  | { type: 'none' }
  | {
      type: 'api_key';
      /** Whose key it is: one for the whole tenant, or each customer's own. */
      owner: 'tenant' | 'user';
      in: 'header' | 'query' | 'cookie';
      name: string;
      /** Written before the key in a header, such as `Bearer`. */
      scheme?: string;
    }
  | {
      type: 'oauth2';
      /** The name on the connect card. Default: the host of `authorization_url`. */
      provider?: string;
      issuer?: string;
      authorization_url: string;
      token_url: string;
      registration_url?: string;
      revocation_url?: string;
      /** RFC 8707. */
      resource?: string;
      /** Scope names, each with words for the connect card. */
      scopes: Record<string, string>;
      /** Between the scopes of an authorization request. Default: a space. */
      scope_separator?: ' ' | ',';
      /** Added to the authorization request. `false` leaves out one that Foyer would add. */
      authorization_params?: Record<string, string | false>;
      /** The authorization server's own metadata, where it was discovered. */
      metadata?: JsonObject;
    }
  | { type: 'user_jwt' }
  | { type: 'token_exchange'; token_url: string };

export type OAuthAuth = Extract<AgentContractAuth, { type: 'oauth2' }>;

/** Where calls go. Credentials are sent only to the origin of `url`. */
export type AgentContractLocator =
  | { type: 'local' }
  | { type: 'http'; url: string }
  | { type: 'mcp'; url: string; transport: 'streamable_http' | 'sse' }
  | { type: 'a2a'; url: string; card: JsonObject };

export interface AgentToolDiscovery {
  type: 'local' | 'manifest' | 'openapi' | 'mcp_tools_list' | 'agent_card';
  /** Absent when the document was handed over directly. */
  url?: string;
}

export interface AgentContractCapabilities {
  /** It reports progress during a call. */
  progress: boolean;
  /** It may ask the customer for more in mid-call. */
  input_requests: boolean;
}

export interface AgentContractTool {
  name: string;
  description: string;
  /** For customers. */
  title: string;
  /** Always an object. */
  input_schema: JsonSchema;
  output_schema?: JsonSchema;
  output_hints?: OutputHints;
  risk: Risk;
  confirmation: Confirmation;
  scopes: string[];
  idempotent: boolean;
  /** Things that customers say when they want this tool. */
  intents?: string[];
  require_sign_in?: boolean;
  /** A `read` tool of the same contract whose result fills the confirm card. It gets the arguments that its schema names. */
  preview_tool?: string;
  /** Results are written to the conversation's knowledge, for `rag_ttl` seconds. */
  inject_to_rag?: boolean;
  rag_ttl?: number;
  /** What the protocol's adapter needs to make the call, such as a method and a path. */
  binding?: JsonObject;
}

export interface AgentContract {
  contract_version: '2026-05-20';
  agent_id: string;
  version: string;
  protocol: Protocol;
  display_name: string;
  description: string;
  /** Who runs the agent, by its own account. */
  publisher?: string;
  categories: string[];
  intents: string[];
  auth: AgentContractAuth;
  locator: AgentContractLocator;
  tool_discovery: AgentToolDiscovery;
  capabilities: AgentContractCapabilities;
  tools: AgentContractTool[];
}

/** Something that a reviewer should know. An `error` names what was left out of the contract. */
export interface Finding {
  severity: 'error' | 'warning' | 'info';
  code: string;
  message: string;
  tool?: string;
}

/** A snapshot as it serves customers: with the reviewer's decisions applied, and only the chosen tools. */
export interface ApprovedContract {
  /** Names this content for good, so that a turn can pin it. */
  id: string;
  contract: AgentContract;
  install: 'required' | 'automatic';
  /** Set when it came from an agent's `mcp_servers`: it then serves that agent, and is no agent of its own. */
  configured?: { agent: string; server: string };
  /** A configured server that signs customers in and showed these tools only then. They may be worded for one person. */
  listedAfterSignIn?: boolean;
}

export function defaultConfirmation(risk: Risk): Confirmation {
  if (risk === 'read') return 'none';
  return risk === 'admin' ? 'type_to_confirm' : 'confirm';
}
