export type * from '../shared/admin/types.js';
export type { Preview } from '../shared/cards.js';
export type { AgentConfig } from '../shared/config/config.js';
export { FoyerError } from '../shared/errors.js';
export { createFoyer } from './app/create-foyer.js';
export type { Foyer } from './app/foyer.js';
export type { FoyerOptions, Registrations } from './app/options.js';
export { Agent, type AgentClass, type AgentOptions } from './assistant/agents/agent.js';
export type { AgentModelRequest, AgentTurn } from './assistant/agents/agent-turn.js';
export { GenericAgent } from './assistant/agents/generic-agent.js';
export type { Strategy, StrategyContext } from './assistant/agents/strategies.js';
export type { CallResult } from './assistant/gateway/call-request.js';
export type { Guardrail, GuardrailContext, GuardrailVerdict } from './assistant/guardrails/guardrails.js';
export type { SearchServerOptions } from './knowledge/indexes/options.js';
export type { OidcOptions } from './management/staff/oidc-options.js';
export type { ProviderAddress } from './models/endpoints.js';
export type { ProviderOptions } from './models/models.js';
export type * from './models/types.js';
export type { EmailOptions } from './platform/mail/options.js';
export type { ArgumentsOf } from './tools/local/define-tool.js';
export {
  defineTool,
  type PreviewContext,
  type Tool,
  type ToolContext,
  ToolError,
} from './tools/local/define-tool.js';
export type { SocketAdapter } from './transport/relay.js';
