export type { Preview, Risk } from '../shared/cards.js';
export { type ErrorCode, FoyerError, type Problem } from '../shared/errors.js';
export type { Json, JsonObject, JsonSchema } from '../shared/json.js';
export type { Message, Part } from '../shared/messages.js';
export type { Page, TenantKey } from './admin/shapes.js';
export { Agent, type AgentClass, type AgentOptions } from './agents/agent.js';
export type { AgentModelRequest, AgentTurn } from './agents/agent-turn.js';
export { GenericAgent } from './agents/generic-agent.js';
export type { Strategy, StrategyContext } from './agents/strategies.js';
export type {
  AgentContract,
  AgentContractAuth,
  AgentContractCapabilities,
  AgentContractLocator,
  AgentContractTool,
  AgentToolDiscovery,
  Finding,
} from './contracts/contract.js';
export {
  defineTool,
  type PreviewContext,
  type Tool,
  type ToolContext,
  ToolError,
} from './contracts/local/define-tool.js';
export type { OutputHints } from './contracts/output-hints.js';
export type { ContractSummary, ContractVersion } from './contracts/registry/catalogue.js';
export type { TenantContracts } from './contracts/registry/tenant-contracts.js';
export type { ContractDiff } from './contracts/review/diff.js';
export type { ApproveOptions, SubmitRequest } from './contracts/review/requests.js';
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
export { createFoyer } from './create-foyer.js';
export type { AuditEntry, AuditQuery } from './events/audit.js';
export type { FoyerEvent, FoyerEvents } from './events/event.js';
export type { CallResult } from './gateway/grant.js';
export type { Guardrail, GuardrailContext, GuardrailVerdict } from './guardrails/guardrails.js';
export type { UserProfile } from './identity/identity.js';
export type { User } from './identity/user.js';
export type { KnowledgeBase } from './knowledge/knowledge-base.js';
export type { KnowledgeDocument, Passage } from './knowledge/shapes.js';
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
export type { UserErasure, UserExport } from './sdk/erasure.js';
export type { Foyer } from './sdk/foyer.js';
export type {
  ConfigCheck,
  ConversationsApi,
  Operator,
  TenantApi,
  TenantStatus,
  TenantsApi,
  WebhooksApi,
} from './sdk/operator.js';
export type { FoyerOptions } from './sdk/options.js';
export type { AgentConfig, TenantConfig, TenantConfigInput } from './tenants/config.js';
export type { Grants, GrantsInput } from './tenants/grants.js';
export type { StoredTenant, TenantConfigPatch } from './tenants/tenants.js';
export type { Delivery, NewWebhook, Webhook } from './webhooks/shapes.js';
