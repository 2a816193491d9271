export type { Page, Principal, TenantKey } from '../../server/admin/shapes.js';
export type { AgentContract, AgentContractTool, Finding } from '../../server/contracts/contract.js';
export type { ContractSummary, ContractVersion } from '../../server/contracts/registry/catalogue.js';
export type { ContractDiff } from '../../server/contracts/review/diff.js';
export type { ApproveOptions, SubmitRequest } from '../../server/contracts/review/requests.js';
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
} from '../../server/conversations/operator-shapes.js';
export type { AuditEntry, AuditQuery } from '../../server/events/audit.js';
export type { FoyerEvent, FoyerEvents } from '../../server/events/event.js';
export type { DocumentSummary, KnowledgeDocument, NamespaceSummary, Passage } from '../../server/knowledge/shapes.js';
export type { UserErasure, UserExport } from '../../server/sdk/erasure.js';
export type {
  ConfigCheck,
  ConversationsApi,
  Operator,
  TenantApi,
  TenantStatus,
  TenantsApi,
  WebhooksApi,
} from '../../server/sdk/operator.js';
export type { TenantConfig, TenantConfigInput } from '../../server/tenants/config.js';
export type { Grants, GrantsInput } from '../../server/tenants/grants.js';
export type { StoredTenant, TenantConfigPatch } from '../../server/tenants/tenants.js';
export type { Delivery, NewWebhook, Webhook } from '../../server/webhooks/shapes.js';
export { type ErrorCode, FoyerError, type Problem } from '../../shared/errors.js';
export type { Message, Part } from '../../shared/messages.js';
export { type Admin, createAdmin } from './create-admin.js';
export type { AdminOptions } from './request.js';
