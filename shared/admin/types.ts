// The public types of the SDK, which `foyer-chat` and `foyer-chat/admin` both export.

export type { TenantConfig, TenantConfigInput } from '../config/config.js';
export type { Grants, GrantsInput } from '../config/grants.js';
export type { OutputHints } from '../config/output-hints.js';
export type {
  AgentContract,
  AgentContractAuth,
  AgentContractCapabilities,
  AgentContractLocator,
  AgentContractTool,
  AgentToolDiscovery,
  Confirmation,
  Finding,
} from '../contract.js';
export type { WireError } from '../errors.js';
export type { Handoff } from '../events.js';
export type { JsonSchema } from '../json.js';
export type * from '../message-types.js';
export type { Protocol } from '../protocols.js';
export type { PageContext } from '../requests.js';
export type { Usage } from '../usage.js';
export type { User, UserProfile } from '../user.js';
export type { Actor, Page, TenantKey } from './access.js';
export type { Management, TenantApi } from './api.js';
export type {
  Approval,
  ApprovalDecision,
  ApprovalPage,
  ApprovalQuery,
  ApprovalReason,
  ApprovalStatus,
  ApprovalsApi,
} from './approvals.js';
export type { ContractChange, ContractDiff, ContractSummary, ContractVersion, TenantContracts } from './contracts.js';
export type {
  Colleague,
  ConversationDetail,
  ConversationPage,
  ConversationQuery,
  ConversationSummary,
  ConversationsApi,
  DeleteOptions,
  FollowUp,
  HandBackOptions,
  NewPost,
  PeriodStats,
  Stats,
  TakeOverOptions,
  Timeline,
  TimelineStep,
  UnknownOutcome,
  UnknownOutcomePage,
} from './conversations.js';
export type {
  ApprovalCsvQuery,
  AuditCsvQuery,
  ConversationCsvQuery,
  CsvApi,
  GapCsvQuery,
  UnknownOutcomeCsvQuery,
  UserCsvQuery,
} from './csv.js';
export type {
  UserAction,
  UserConnection,
  UserDetail,
  UserFilter,
  UserPage,
  UserQuery,
  UserSummary,
} from './customers.js';
export type {
  AuditEntry,
  AuditQuery,
  ConversationEvents,
  EventHeading,
  FoyerEvent,
  FoyerEvents,
  TenantEvents,
  TurnStats,
} from './events.js';
export type {
  AssignOptions,
  InboxApi,
  InboxEntry,
  InboxEvent,
  InboxWatch,
  NewNote,
  Note,
  SavedRepliesApi,
  SavedReply,
  TypingOptions,
  Typist,
} from './inbox.js';
export type {
  ConversationOutcome,
  Gap,
  GapAnswer,
  GapDetail,
  GapPage,
  GapQuery,
  GapQuestion,
  GapReason,
  GapStatus,
  GapsApi,
  NewGapAnswer,
  OutcomeFigures,
  OutcomeQuery,
  OutcomeReport,
} from './insights.js';
export type {
  DocumentDeleteOptions,
  DocumentPage,
  DocumentPutOptions,
  DocumentQuery,
  DocumentSummary,
  ExportedDocument,
  FileUpload,
  KnowledgeBase,
  KnowledgeDocument,
  NamespaceSummary,
  Passage,
  PutResult,
  SearchOptions,
  StoredDocument,
  UploadOptions,
  UploadResult,
} from './knowledge.js';
export type { ManagedEntry } from './managed.js';
export type { NoticeSettings, NoticesApi } from './notices.js';
export type { Prompt, PromptMessage, PromptTool } from './prompts.js';
export type {
  ApproveOptions,
  ContractQuery,
  ContractStatus,
  DecisionOptions,
  RefreshOptions,
  RevokeOptions,
  SubmitRequest,
} from './reviews.js';
export type { Role } from './roles.js';
export type { RememberedAction, RulesStatus, RuleVerdict } from './rules.js';
export type {
  ConfigChoices,
  FoundSite,
  ModelCheck,
  SetupApi,
  TagCheck,
  TagFault,
  TagSighting,
  ToolChoice,
} from './setup.js';
export type {
  KnowledgeSource,
  SourceDeleteOptions,
  SourceInput,
  SourcesApi,
  SyncOptions,
  SyncResult,
  TenantKnowledge,
} from './sources.js';
export type { Invitation, StaffApi, StaffMember } from './staff.js';
export type {
  ConfigCheck,
  ConfigWithText,
  MergePatch,
  PutOptions,
  StoredTenant,
  TenantConfigPatch,
  TenantStatus,
  TenantsApi,
} from './tenants.js';
export type {
  ConversationTest,
  Expectation,
  StoredTest,
  TestFailure,
  TestInput,
  TestMistake,
  TestReport,
  TestResult,
  TestRun,
  TestRunOptions,
  TestRunSettings,
  TestStatus,
  TestStep,
  TestSummary,
  TestsApi,
  TestVerdict,
} from './tests.js';
export type {
  StandIn,
  StandIns,
  Trial,
  TrialAnswer,
  TrialCall,
  TrialMessage,
  TrialOptions,
  TrialsApi,
  TrialTurn,
} from './trials.js';
export type { UserErasure, UserExport } from './user-data.js';
export type { Delivery, DeliveryQuery, NewWebhook, Webhook, WebhooksApi } from './webhooks.js';
