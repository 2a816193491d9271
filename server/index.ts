export type { Page, TenantKey } from '../shared/admin/access.js';
export type { Management, TenantApi } from '../shared/admin/api.js';
export type { Approval, ApprovalDecision, ApprovalPage, ApprovalStatus } from '../shared/admin/approvals.js';
export type { ContractDiff, ContractSummary, ContractVersion, TenantContracts } from '../shared/admin/contracts.js';
export type {
  ConversationDetail,
  ConversationPage,
  ConversationQuery,
  ConversationSummary,
  ConversationsApi,
  PeriodStats,
  Stats,
  Timeline,
  TimelineStep,
  UnknownOutcome,
} from '../shared/admin/conversations.js';
export type { AuditEntry, AuditQuery, FoyerEvent, FoyerEvents } from '../shared/admin/events.js';
export type { KnowledgeBase, KnowledgeDocument, Passage } from '../shared/admin/knowledge.js';
export type { ApproveOptions, SubmitRequest } from '../shared/admin/reviews.js';
export type {
  ConfigCheck,
  StoredTenant,
  TenantConfigPatch,
  TenantStatus,
  TenantsApi,
} from '../shared/admin/tenants.js';
export type { UserErasure, UserExport } from '../shared/admin/user-data.js';
export type { Delivery, NewWebhook, Webhook, WebhooksApi } from '../shared/admin/webhooks.js';
export type { Preview, Risk } from '../shared/cards.js';
export type { AgentConfig, TenantConfig, TenantConfigInput } from '../shared/config/config.js';
export type { Grants, GrantsInput } from '../shared/config/grants.js';
export type { OutputHints } from '../shared/config/output-hints.js';
export type {
  AgentContract,
  AgentContractAuth,
  AgentContractCapabilities,
  AgentContractLocator,
  AgentContractTool,
  AgentToolDiscovery,
  Finding,
} from '../shared/contract.js';
export { type ErrorCode, FoyerError, type Problem } from '../shared/errors.js';
export type { Json, JsonObject, JsonSchema } from '../shared/json.js';
export type { Message, Part } from '../shared/messages.js';
export type { User, UserProfile } from '../shared/user.js';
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
export {
  defineTool,
  type PreviewContext,
  type Tool,
  type ToolContext,
  ToolError,
} from './tools/local/define-tool.js';
