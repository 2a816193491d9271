export type { Page, Principal, TenantKey } from '../../shared/admin/access.js';
export type { Management, TenantApi } from '../../shared/admin/api.js';
export type {
  Approval,
  ApprovalDecision,
  ApprovalPage,
  ApprovalStatus,
} from '../../shared/admin/approvals.js';
export type { ContractDiff, ContractSummary, ContractVersion } from '../../shared/admin/contracts.js';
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
} from '../../shared/admin/conversations.js';
export type { AuditEntry, AuditQuery, FoyerEvent, FoyerEvents } from '../../shared/admin/events.js';
export type { DocumentSummary, KnowledgeDocument, NamespaceSummary, Passage } from '../../shared/admin/knowledge.js';
export type { ApproveOptions, SubmitRequest } from '../../shared/admin/reviews.js';
export type {
  ConfigCheck,
  StoredTenant,
  TenantConfigPatch,
  TenantStatus,
  TenantsApi,
} from '../../shared/admin/tenants.js';
export type { UserErasure, UserExport } from '../../shared/admin/user-data.js';
export type { Delivery, NewWebhook, Webhook, WebhooksApi } from '../../shared/admin/webhooks.js';
export type { TenantConfig, TenantConfigInput } from '../../shared/config/config.js';
export type { Grants, GrantsInput } from '../../shared/config/grants.js';
export type { AgentContract, AgentContractTool, Finding } from '../../shared/contract.js';
export { type ErrorCode, FoyerError, type Problem } from '../../shared/errors.js';
export type { Message, Part } from '../../shared/messages.js';
export { type Admin, createAdmin } from './create-admin.js';
export type { AdminOptions } from './request.js';
