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
export type { DocumentSummary, KnowledgeDocument, NamespaceSummary, Passage } from '../../server/knowledge/shapes.js';
export type { Page, Principal, TenantKey } from '../../server/management/admin/shapes.js';
export type { UserErasure, UserExport } from '../../server/management/erasure.js';
export type {
  ConfigCheck,
  ConversationsApi,
  Operator,
  TenantApi,
  TenantStatus,
  TenantsApi,
  WebhooksApi,
} from '../../server/management/operator.js';
export type { TenantConfig, TenantConfigInput } from '../../server/platform/config/config.js';
export type { Grants, GrantsInput } from '../../server/platform/config/grants.js';
export type { AuditEntry, AuditQuery } from '../../server/platform/events/audit.js';
export type { FoyerEvent, FoyerEvents } from '../../server/platform/events/event.js';
export type { StoredTenant, TenantConfigPatch } from '../../server/tenants/tenants.js';
export type { Delivery, NewWebhook, Webhook } from '../../server/tenants/webhooks/shapes.js';
export type { AgentContract, AgentContractTool, Finding } from '../../server/tools/contracts/contract.js';
export type { ContractSummary, ContractVersion } from '../../server/tools/contracts/registry/catalogue.js';
export type { ContractDiff } from '../../server/tools/contracts/review/diff.js';
export type { ApproveOptions, SubmitRequest } from '../../server/tools/contracts/review/requests.js';
export { type ErrorCode, FoyerError, type Problem } from '../../shared/errors.js';
export type { Message, Part } from '../../shared/messages.js';
export { type Admin, createAdmin } from './create-admin.js';
export type { AdminOptions } from './request.js';
