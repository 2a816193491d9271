import type { Grants, GrantsInput } from '../config/grants.js';
import type { UserProfile } from '../user.js';
import type { Page, TenantKey } from './access.js';
import type { ApprovalsApi } from './approvals.js';
import type { TenantContracts } from './contracts.js';
import type { ConversationsApi, Stats } from './conversations.js';
import type { CsvApi } from './csv.js';
import type { UserDetail, UserPage, UserQuery } from './customers.js';
import type { AuditEntry, AuditQuery } from './events.js';
import type { InboxApi, SavedRepliesApi } from './inbox.js';
import type { GapsApi, OutcomeQuery, OutcomeReport } from './insights.js';
import type { KnowledgeBase } from './knowledge.js';
import type { NoticesApi } from './notices.js';
import type { SetupApi } from './setup.js';
import type { TenantKnowledge } from './sources.js';
import type { StaffApi } from './staff.js';
import type { TenantsApi } from './tenants.js';
import type { TestsApi } from './tests.js';
import type { TrialsApi } from './trials.js';
import type { UserErasure, UserExport } from './user-data.js';
import type { WebhooksApi } from './webhooks.js';

/** Managing tenants and their data. `createFoyer` gives it in process, and `createAdmin` over HTTP. */
export interface Management {
  readonly tenants: TenantsApi;
  tenant(id: string): TenantApi;
  /** Knowledge that every tenant can read. */
  readonly knowledge: KnowledgeBase;
}

export interface TenantApi {
  readonly id: string;
  /** A token for `Foyer('identify')`. `expiresInSeconds` defaults to 3600. */
  signUser(user: UserProfile, options?: { expiresInSeconds?: number }): Promise<string>;
  /** Figures by day, up to and with today. Default: 30 days. */
  stats(query?: { days?: number }): Promise<Stats>;
  /** How conversations ended, by day and by agent. `conversations.list` opens any figure. Default: 30 days. */
  outcomes(query?: OutcomeQuery): Promise<OutcomeReport>;
  readonly gaps: GapsApi;
  readonly identity: {
    /** The HS256 secret, for a site that signs its users itself. */
    secret(): Promise<string>;
    /** Resolves to a new secret. The old one is accepted for `graceSeconds` more; default one day. */
    rotate(options?: { graceSeconds?: number }): Promise<string>;
  };
  readonly users: {
    /** Those who have a conversation, the latest to write first. */
    list(query?: UserQuery): Promise<UserPage>;
    /** Who they are, with their actions and connections. `conversations.list({ userId })` gives the rest. */
    get(userId: string): Promise<UserDetail>;
    /** Everything that is stored about one user, without their credentials. */
    export(userId: string): Promise<UserExport>;
    /**
     * Removes all of it: messages, turns, files, knowledge, installs, connections, audit entries and deliveries, and
     * says how much there was. This and `export` throw `not_found` when given a user's email address in place of their id.
     */
    erase(userId: string): Promise<UserErasure>;
  };
  readonly audit: {
    /** What staff and keys changed, review decisions, card answers, approvals and side effects, the newest first. */
    list(query?: AuditQuery): Promise<AuditEntry[]>;
  };
  readonly keys: {
    /** A key to this tenant alone, shown only here. From its first key on, a tenant is confined to its grants. */
    create(options: { name: string }): Promise<TenantKey & { key: string }>;
    list(page?: Page): Promise<TenantKey[]>;
    /** Also ends the console sessions that it opened. */
    revoke(id: string): Promise<boolean>;
  };
  readonly grants: {
    /** With its templates' grants. Null for a tenant that is not confined, and may use all that the process has. */
    get(): Promise<Grants | null>;
    /** Confines the tenant to these. Refused if its config uses more. */
    set(grants: GrantsInput): Promise<Grants>;
  };
  readonly csv: CsvApi;
  readonly staff: StaffApi;
  readonly contracts: TenantContracts;
  readonly knowledge: TenantKnowledge;
  readonly setup: SetupApi;
  readonly conversations: ConversationsApi;
  readonly inbox: InboxApi;
  readonly notices: NoticesApi;
  readonly savedReplies: SavedRepliesApi;
  readonly approvals: ApprovalsApi;
  readonly tests: TestsApi;
  readonly trials: TrialsApi;
  readonly webhooks: WebhooksApi;
}
