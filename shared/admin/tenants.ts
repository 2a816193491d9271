import { z } from 'zod';
import type { TenantConfig, TenantConfigInput } from '../config/config.js';
import type { Grants } from '../config/grants.js';
import type { Problem } from '../errors.js';
import type { JsonObject } from '../json.js';
import type { Page } from './access.js';
import type { RulesStatus } from './rules.js';

export const putOptionsSchema = z.strictObject({ ifVersion: z.int().min(0).optional() });
export const versionSchema = z.int().min(1);
export const getOptionsSchema = z.strictObject({ version: versionSchema.optional() });
export const versionPageSchema = z.strictObject({
  /** The last version of the page before. */
  after: versionSchema.optional(),
  limit: z.int().min(1).max(500).default(100),
});
export const withTextSchema = z.strictObject({ config: z.unknown(), text: z.string().max(2_500_000) });
export const rotateSchema = z.strictObject({ graceSeconds: z.number().min(0).optional() });
export const idSchema = z.string().min(1);

/** A tenant as the SDK shows it: each provider key reads `[hidden]`. */
export interface StoredTenant {
  id: string;
  version: number;
  /** What is in force, with defaults and whatever it inherits. */
  config: TenantConfig;
  /** For a tenant that `extends` another: what it wrote itself. */
  overrides?: JsonObject;
  /** What `put` or `patch` ignored. Absent when it was nothing. */
  warnings?: Problem[];
}

export interface PutOptions {
  /** Fail with `conflict` unless this is the live version. 0 means that the tenant must not exist. */
  ifVersion?: number;
}

export type TenantConfigPatch = MergePatch<TenantConfigInput>;

export type MergePatch<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { [K in keyof T]?: MergePatch<T[K]> | null }
    : T;

export interface ConfigWithText {
  config: TenantConfigInput;
  /** The YAML that it was read from. It is kept for its comments and its layout, and never decides anything. */
  text: string;
}

export interface ConfigCheck {
  /** With every default filled in. Absent when there are problems. */
  config?: TenantConfig;
  problems: Problem[];
  warnings: Problem[];
  /** The tools that change something and have no enforced rule. Absent when there are problems. */
  unguarded?: string[];
}

export interface TenantStatus {
  /** The main model, and whether that is `offline/keywords`. */
  model: string;
  offlineModel: boolean;
  /** Where browsers reach Foyer: `publicUrl`, or else where it listens. */
  url?: string;
  /** The names of the code and the providers that its config may use. */
  available: Omit<Grants, 'hosts'>;
  rules: RulesStatus;
  /** Why it cannot serve customers: its stored keys cannot be decrypted. */
  problem?: string;
}

export interface TenantsApi {
  /** Creates the tenant or replaces its config. The same config again makes no new version. */
  put(id: string, config: TenantConfigInput, options?: PutOptions): Promise<StoredTenant>;
  /** As `put`, and keeps the text with the version. Another text makes a new version. */
  putWithText(id: string, written: ConfigWithText, options?: PutOptions): Promise<StoredTenant>;
  /** What `putWithText` last kept, or else `''`. A later `put` or `patch` leaves it as it is. */
  text(id: string): Promise<string>;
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
