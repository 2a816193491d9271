export type { Preview, Risk } from '../shared/cards.js';
export { type ErrorCode, FoyerError, type Problem } from '../shared/errors.js';
export type { Json, JsonObject, JsonSchema } from '../shared/json.js';
export type { Message, Part } from '../shared/messages.js';
export { createFoyer } from './app/create-foyer.js';
export type { Foyer } from './app/foyer.js';
export type { FoyerOptions } from './app/options.js';
export { Agent, type AgentClass, type AgentOptions } from './assistant/agents/agent.js';
export type { AgentModelRequest, AgentTurn } from './assistant/agents/agent-turn.js';
export { GenericAgent } from './assistant/agents/generic-agent.js';
export type { Strategy, StrategyContext } from './assistant/agents/strategies.js';
export type { CallResult } from './assistant/gateway/call-request.js';
export type { Guardrail, GuardrailContext, GuardrailVerdict } from './assistant/guardrails/guardrails.js';
export type {
  ConversationDetail,
  ConversationPage,
  ConversationQuery,
  ConversationSummary,
  PeriodStats,
  Stats,
  Timeline,
  TimelineStep,
  UnknownOutcome,
} from './conversations/operator-shapes.js';
export type { KnowledgeBase } from './knowledge/knowledge-base.js';
export type { KnowledgeDocument, Passage } from './knowledge/shapes.js';
export type { Page, TenantKey } from './management/admin/shapes.js';
export type { UserErasure, UserExport } from './management/erasure.js';
export type {
  ConfigCheck,
  ConversationsApi,
  Operator,
  TenantApi,
  TenantStatus,
  TenantsApi,
  WebhooksApi,
} from './management/operator.js';
export type {
  ModelMessage,
  ModelProvider,
  ModelReply,
  ModelRequest,
  ModelSettings,
  ModelStream,
  ModelTool,
  NumberedPassage,
  Purpose,
} from './models/model.js';
export type { AgentConfig, TenantConfig, TenantConfigInput } from './platform/config/config.js';
export type { Grants, GrantsInput } from './platform/config/grants.js';
export type { OutputHints } from './platform/config/output-hints.js';
export type { AuditEntry, AuditQuery } from './platform/events/audit.js';
export type { FoyerEvent, FoyerEvents } from './platform/events/event.js';
export type { UserProfile } from './platform/identity/identity.js';
export type { User } from './platform/identity/user.js';
export type { StoredTenant, TenantConfigPatch } from './tenants/tenants.js';
export type { Delivery, NewWebhook, Webhook } from './tenants/webhooks/shapes.js';
export type {
  AgentContract,
  AgentContractAuth,
  AgentContractCapabilities,
  AgentContractLocator,
  AgentContractTool,
  AgentToolDiscovery,
  Finding,
} from './tools/contracts/contract.js';
export type { ContractSummary, ContractVersion } from './tools/contracts/registry/catalogue.js';
export type { TenantContracts } from './tools/contracts/registry/tenant-contracts.js';
export type { ContractDiff } from './tools/contracts/review/diff.js';
export type { ApproveOptions, SubmitRequest } from './tools/contracts/review/requests.js';
export {
  defineTool,
  type PreviewContext,
  type Tool,
  type ToolContext,
  ToolError,
} from './tools/local/define-tool.js';
