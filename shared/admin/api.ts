import type { KnowledgeBase } from '../../server/knowledge/knowledge-base.js';
import type { AuditEntry, AuditQuery } from '../../server/platform/events/audit.js';
import type { UserProfile } from '../../server/platform/identity/identity.js';
import type { PutOptions, StoredTenant, TenantConfigPatch } from '../../server/tenants/tenants.js';
import type { TenantConfig, TenantConfigInput } from '../config/config.js';
import type { Grants, GrantsInput } from '../config/grants.js';
import type { Problem } from '../errors.js';
import type { Message } from '../messages.js';
import type { Page, TenantKey } from './access.js';
import type { TenantContracts } from './contracts.js';
import type {
  ConversationDetail,
  ConversationPage,
  ConversationQuery,
  DeleteOptions,
  HandBackOptions,
  NewPost,
  Stats,
  TakeOverOptions,
  Timeline,
  UnknownOutcomePage,
} from './conversations.js';
import type { UserErasure, UserExport } from './user-data.js';
import type { Delivery, DeliveryQuery, NewWebhook, Webhook } from './webhooks.js';

/** What an operator can do. `createFoyer` gives it in process, and `createAdmin` over HTTP. */
export interface Operator {
  readonly tenants: TenantsApi;
  tenant(id: string): TenantApi;
  /** Knowledge that every tenant can read. */
  readonly knowledge: KnowledgeBase;
}

export interface ConfigCheck {
  /** With every default filled in. Absent when there are problems. */
  config?: TenantConfig;
  problems: Problem[];
  warnings: Problem[];
}

export interface TenantStatus {
  /** The main model, and whether that is `offline/keywords`. */
  model: string;
  offlineModel: boolean;
  /** Where browsers reach Foyer: `publicUrl`, or else where it listens. */
  url?: string;
  /** The names of the code and the providers that its config may use. */
  available: Omit<Grants, 'hosts'>;
  /** Why it cannot serve customers: its stored keys cannot be decrypted. */
  problem?: string;
}

export interface TenantsApi {
  /** Creates the tenant or replaces its config. The same config again makes no new version. */
  put(id: string, config: TenantConfigInput, options?: PutOptions): Promise<StoredTenant>;
  /** Applies a JSON merge patch: objects merge, `null` restores a default or removes an entry, and a list replaces. */
  patch(id: string, patch: TenantConfigPatch, options?: PutOptions): Promise<StoredTenant>;
  /** What `put` would say of this config. It stores nothing. */
  check(id: string, config: unknown): Promise<ConfigCheck>;
  /** The live config, or an earlier `version`. */
  get(id: string, options?: { version?: number }): Promise<StoredTenant>;
  /** In order of id. Without a `limit`, all of them. */
  list(page?: Page): Promise<StoredTenant[]>;
  /** The newest first, 100 at a time. `createdAt` is ISO 8601. */
  versions(id: string, page?: { after?: number; limit?: number }): Promise<{ version: number; createdAt: string }[]>;
  /** Puts an earlier version's config again, as a new version. */
  rollback(id: string, version: number, options?: PutOptions): Promise<StoredTenant>;
  /** Removes the tenant and everything that it holds. Resolves to whether there was one. */
  delete(id: string): Promise<boolean>;
  status(id: string): Promise<TenantStatus>;
}

export interface ConversationsApi {
  /** The most recently written to first. */
  list(query?: ConversationQuery): Promise<ConversationPage>;
  /** With its last 100 messages, or those before a position. */
  get(id: string, page?: { before?: number; limit?: number }): Promise<ConversationDetail>;
  /** Why the assistant wrote this reply. Throws `not_found` for a message that no turn wrote. */
  timeline(id: string, turnId: string): Promise<Timeline>;
  /** Adds a message, which starts no turn. It is an operator's if it has an author, and else the assistant's. */
  post(id: string, message: NewPost): Promise<Message>;
  /** Silences the assistant until `handBack`. If another operator has the conversation, it needs `force`. */
  takeOver(id: string, options: TakeOverOptions): Promise<void>;
  /** The assistant then answers what the customer wrote after the last operator's reply. */
  handBack(id: string, options?: HandBackOptions): Promise<void>;
  delete(id: string, options?: DeleteOptions): Promise<void>;
  /** `fileId` is the id of a `file` part. */
  attachment(id: string, fileId: string): Promise<File>;
  /** The newest first. */
  unknownOutcomes(query?: Page & { followedUp?: boolean }): Promise<UnknownOutcomePage>;
  /** Records that someone has looked into a turn's unknown outcome. */
  followUp(id: string, turnId: string, options?: { by?: string; note?: string; ifOpen?: boolean }): Promise<void>;
}

export interface WebhooksApi {
  /** `secret` is shown only here. */
  create(webhook: NewWebhook): Promise<Webhook & { secret: string }>;
  /** A tenant has at most 20. */
  list(): Promise<Webhook[]>;
  update(id: string, changes: Partial<NewWebhook>): Promise<Webhook>;
  delete(id: string): Promise<boolean>;
  /** The newest first. They are kept for a week. */
  deliveries(id: string, query?: DeliveryQuery): Promise<Delivery[]>;
  /** Tries a delivery again now. */
  redeliver(id: string, deliveryId: string): Promise<void>;
}

export interface TenantApi {
  readonly id: string;
  /** A token for `Foyer('identify')`. `expiresInSeconds` defaults to 3600. */
  signUser(user: UserProfile, options?: { expiresInSeconds?: number }): Promise<string>;
  /** Figures by day, up to and with today. Default: 30 days. */
  stats(query?: { days?: number }): Promise<Stats>;
  readonly identity: {
    /** The HS256 secret, for a site that signs its users itself. */
    secret(): Promise<string>;
    /** Resolves to a new secret. The old one is accepted for `graceSeconds` more; default one day. */
    rotate(options?: { graceSeconds?: number }): Promise<string>;
  };
  readonly users: {
    /** Everything that is stored about one user, without their credentials. */
    export(userId: string): Promise<UserExport>;
    /**
     * Removes all of it: messages, turns, files, knowledge, installs, connections, audit entries and deliveries, and
     * says how much there was. Both methods throw `not_found` when given a user's email address in place of their id.
     */
    erase(userId: string): Promise<UserErasure>;
  };
  readonly audit: {
    /** Review decisions, card answers and side effects, the newest first. */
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
  readonly contracts: TenantContracts;
  readonly knowledge: KnowledgeBase;
  readonly conversations: ConversationsApi;
  readonly webhooks: WebhooksApi;
}
