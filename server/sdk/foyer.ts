import type { Server } from 'node:http';
import type { TenantContracts } from '../contracts/registry/tenant-contracts.js';
import type { AuditEntry, AuditQuery } from '../events/audit.js';
import type { Events } from '../events/events.js';
import type { UserProfile } from '../identity/identity.js';
import type { KnowledgeBase } from '../knowledge/knowledge-base.js';
import type { Tenants } from '../tenants/tenants.js';
import type { UserExport } from './erasure.js';
import type { Registrations } from './options.js';

export interface TenantsApi extends Pick<Tenants, 'put' | 'patch' | 'get' | 'list' | 'versions'> {
  /** Removes the tenant and everything that it holds. Resolves to whether there was one. */
  delete(id: string): Promise<boolean>;
  /** The tenant's main model, and whether that is `offline/keywords`. */
  status(id: string): Promise<{ model: string; offline: boolean }>;
}

export interface TenantApi {
  readonly id: string;
  /** A token for `Foyer('identify')`. `expiresInSeconds` defaults to 3600. */
  signUser(user: UserProfile, options?: { expiresInSeconds?: number }): Promise<string>;
  readonly identity: {
    /** The HS256 secret, for a site that signs its users itself. */
    secret(): Promise<string>;
    /** Resolves to a new secret. The old one is accepted for `graceSeconds` more; default one day. */
    rotate(options?: { graceSeconds?: number }): Promise<string>;
  };
  readonly users: {
    /** Everything that is stored about one user, without their credentials. */
    export(userId: string): Promise<UserExport>;
    /** Removes all of it: messages, turns, files, knowledge, installs, connections and audit entries. */
    erase(userId: string): Promise<void>;
  };
  readonly audit: {
    /** Review decisions, card answers and side effects, the newest first. */
    list(query?: AuditQuery): Promise<AuditEntry[]>;
  };
  readonly contracts: TenantContracts;
  readonly knowledge: KnowledgeBase;
}

export interface Foyer {
  readonly tenants: TenantsApi;
  tenant(id: string): TenantApi;
  /** Knowledge that every tenant can read. */
  readonly knowledge: KnowledgeBase;
  /** Hears the events that happen on this process. Returns a function that stops listening. */
  on: Events['on'];
  /** Encrypts everything stored again under `secret`, after which `previousSecrets` are needed only for visitors' tokens. */
  reseal(): Promise<void>;
  /** Adds code after the start. A name that is already registered is replaced. */
  register(code: Registrations): void;
  /** Defaults: port 3000, on every interface. Port 0 takes a free one. */
  listen(options?: { port?: number; host?: string }): Promise<{ url: string; port: number }>;
  /** Serves Foyer from an existing server, under `path`. Every other request is left to that server. */
  attach(server: Server, options?: { path?: string }): void;
  /** Lets running turns finish, for up to `drainSeconds`, then stops everything that Foyer started. */
  close(): Promise<void>;
}
