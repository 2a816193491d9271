import { type TenantConfig, tenantConfigSchema } from '../../shared/config/config.js';
import type { Keyring } from '../platform/identity/keyring.js';
import type { Draft } from './draft.js';
import { hideKeys } from './provider-keys.js';

/** One version of a tenant's config, as stored. */
export interface Revision {
  version: number;
  /** JSON, with the providers' keys hidden. */
  config: string;
  /** The config's `providers` with their keys, as sealed JSON. Absent when there is no key. */
  providers?: string;
  /** The rest of its `Draft`, as JSON: overrides, lineage and grants. */
  standing?: string;
  /** The version of its template that it was made from. */
  template?: { id: string; version: number };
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
  /** The config that `foyer serve` last put from files, as JSON with its keys hidden. */
  filed?: string;
  /** Where browsers have loaded its tag, the newest first. */
  seen?: { origin: string; at: Date }[];
  /** Sealed. The first signs; the others are accepted `until` then. */
  identity?: { secret: string; until?: Date }[];
}

/** A revision that has been replaced. It is written before the change that replaces it. */
export interface PastRevision extends Revision {
  tenant: string;
}

export function sealRevision(
  keyring: Keyring,
  tenant: string,
  version: number,
  { config, ...standing }: Draft,
): Revision {
  const hasKey = Object.values(config.providers).some((provider) => provider.api_key);
  return {
    version,
    config: JSON.stringify(hideKeys(config)),
    providers: hasKey ? keyring.seal(JSON.stringify(config.providers), providersContext(tenant)) : undefined,
    standing: JSON.stringify(standing),
    createdAt: new Date(),
  };
}

/** Parsing fills in the defaults of keys that are newer than the revision. */
function shownConfig(revision: Revision): TenantConfig {
  return tenantConfigSchema.parse(JSON.parse(revision.config));
}

/** With its providers' keys hidden. */
export function shownDraft(revision: Revision): Draft {
  return {
    config: shownConfig(revision),
    lineage: { templates: [], inheritedServers: {} },
    ...JSON.parse(revision.standing ?? '{}'),
  };
}

export function openRevision(keyring: Keyring, tenant: string, revision: Revision): Draft {
  const draft = shownDraft(revision);
  if (revision.providers)
    draft.config.providers = JSON.parse(keyring.open(revision.providers, providersContext(tenant)));
  return draft;
}

export function providersContext(tenant: string): string {
  return `tenant/${tenant}/providers`;
}

export function identityContext(tenant: string): string {
  return `tenant/${tenant}/identity`;
}
