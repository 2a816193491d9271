import type { Keyring } from '../identity/keyring.js';
import { type TenantConfig, tenantConfigSchema } from './config.js';
import { hideKeys } from './provider-keys.js';

/** One version of a tenant's config, as stored. */
export interface Revision {
  version: number;
  /** JSON, with the providers' keys hidden. */
  config: string;
  /** The config's `providers` with their keys, as sealed JSON. Absent when there is no key. */
  providers?: string;
  createdAt: Date;
}

/**
 * A tenant with its live revision, so that one write changes the config. A deleted tenant keeps only `version`:
 * were its numbers used again, another process could serve the old config from its cache.
 */
export interface TenantRecord {
  _id: string;
  version: number;
  live?: Revision;
  /** Sealed. The first signs; the others are accepted `until` then. */
  identity?: { secret: string; until?: Date }[];
}

/** A revision that has been replaced. It is written before the change that replaces it. */
export interface PastRevision extends Revision {
  tenant: string;
}

export function sealRevision(keyring: Keyring, tenant: string, version: number, config: TenantConfig): Revision {
  const hasKey = Object.values(config.providers).some((provider) => provider.api_key);
  return {
    version,
    config: JSON.stringify(hideKeys(config)),
    providers: hasKey ? keyring.seal(JSON.stringify(config.providers), providersContext(tenant)) : undefined,
    createdAt: new Date(),
  };
}

/** Parsing fills in the defaults of keys that are newer than the revision. */
export function shownConfig(revision: Revision): TenantConfig {
  return tenantConfigSchema.parse(JSON.parse(revision.config));
}

export function openRevision(keyring: Keyring, tenant: string, revision: Revision): TenantConfig {
  const config = shownConfig(revision);
  if (!revision.providers) return config;
  return { ...config, providers: JSON.parse(keyring.open(revision.providers, providersContext(tenant))) };
}

export function providersContext(tenant: string): string {
  return `tenant/${tenant}/providers`;
}

export function identityContext(tenant: string): string {
  return `tenant/${tenant}/identity`;
}
