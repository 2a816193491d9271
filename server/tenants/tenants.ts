import { LRUCache } from 'lru-cache';
import type { Collection } from 'mongodb';
import type { Page } from '../../shared/admin/access.js';
import type { ConfigCheck, PutOptions, StoredTenant, TenantConfigPatch } from '../../shared/admin/tenants.js';
import type { Grants } from '../../shared/config/grants.js';
import { FoyerError } from '../../shared/errors.js';
import { limited } from '../models/confinement.js';
import { batched } from '../platform/database/batched.js';
import type { Collections } from '../platform/database/collections.js';
import { type Change, Changes, type ChangesOptions, writtenOf } from './changes.js';
import { excessOf, invalidConfig } from './check/check-config.js';
import { toProblem } from './check/findings.js';
import { type Draft, patchConfig, patchOverrides, templateNameIn } from './draft.js';
import { FiledConfigs } from './filed-configs.js';
import { IdentitySecrets } from './identity-secrets.js';
import { hideKeys } from './provider-keys.js';
import {
  identityContext,
  openRevision,
  type PastRevision,
  providersContext,
  type Revision,
  shownDraft,
  type TenantRecord,
} from './records.js';
import { isTenantId, unknownTenant } from './requests.js';
import { resealTenants } from './reseal.js';
import { withoutInherited } from './round-trip.js';
import { TenantRules, type ToolReaders } from './rules/tenant-rules.js';
import { unguardedTools } from './rules/unguarded.js';
import { Sightings } from './sightings.js';

const RECENT_MS = 10_000;
const CACHE_CHARS = 50_000_000;

/** A tenant as a turn uses it: provider keys are in the clear. The object is shared, so do not change it. */
export interface Tenant extends Draft {
  id: string;
  version: number;
}

export type TenantsOptions = Omit<ChangesOptions, 'tenants' | 'past' | 'rules'> &
  ToolReaders & { collections: Collections };

type Conditions = Pick<Change, 'ifVersion' | 'byTenant' | 'text'>;

/** Every tenant's config, with its earlier versions. */
export class Tenants {
  readonly filed: FiledConfigs;
  readonly identity: IdentitySecrets;
  readonly rules: TenantRules;
  readonly sightings: Sightings;
  readonly #options: TenantsOptions;
  readonly #tenants: Collection<TenantRecord>;
  readonly #past: Collection<PastRevision>;
  readonly #changes: Changes;
  readonly #cache = new LRUCache<string, Tenant>({ maxSize: CACHE_CHARS });
  readonly #settings = new LRUCache<string, Tenant>({ maxSize: CACHE_CHARS / 10 });
  readonly #recent = new LRUCache<string, number>({ max: 10_000, ttl: RECENT_MS });
  #presumed: Tenant | undefined;
  readonly #liveVersions = batched((ids: string[]) =>
    this.#tenants.find({ _id: { $in: ids }, live: { $exists: true } }, { projection: { version: 1 } }).toArray(),
  );

  constructor(options: TenantsOptions) {
    this.#options = options;
    this.#tenants = options.collections.get('tenants', [{ key: { 'live.template.id': 1 }, sparse: true }]);
    this.filed = new FiledConfigs(this.#tenants);
    this.identity = new IdentitySecrets(this.#tenants, options.keyring);
    this.sightings = new Sightings(this.#tenants);
    this.rules = new TenantRules({ ...options, live: (id) => this.settings(id) });
    this.#past = options.collections.get('tenant_versions', [{ key: { tenant: 1, version: -1 }, unique: true }]);
    this.#changes = new Changes({ ...options, tenants: this.#tenants, past: this.#past, rules: this.rules });
  }

  /** Creates the tenant or replaces its config. The same config again makes no new version. */
  put(id: string, config: unknown, options: Conditions = {}): Promise<StoredTenant> {
    return this.#change(id, { ...options, write: writing(config) });
  }

  /** Applies a JSON merge patch: objects merge, `null` restores a default or removes an entry, and a list replaces. */
  async patch(id: string, patch: TenantConfigPatch, options: Conditions = {}): Promise<StoredTenant> {
    const name = templateNameIn(writtenOf(await this.#revision(id)));
    const template = name === undefined ? undefined : (await this.get(name)).config;
    const write = (live: object | undefined): unknown => {
      if (!live) throw unknownTenant(id);
      if (excessOf(patch)) return patch;
      return template ? patchOverrides(live, patch, template) : patchConfig(live, patch);
    };
    return this.#change(id, { ...options, write });
  }

  /** Makes a new version from an earlier one, with the providers' keys that it had. */
  async rollback(id: string, version: number, options: Conditions = {}): Promise<StoredTenant> {
    const revision = await this.#revision(id, version);
    return this.#change(id, { ...options, keysOf: revision, write: () => writtenOf(revision) });
  }

  /** What `put` would say. */
  async check(id: string, config: unknown, options: Conditions): Promise<ConfigCheck> {
    const { draft, findings } = await this.#changes.plan(id, { ...options, write: writing(config) });
    const [problems, warnings] = [findings.errors.map(toProblem), findings.warnings.map(toProblem)];
    if (!draft) return { problems, warnings };
    const unguarded = unguardedTools(draft.config, await this.#options.sourcesOf(id, draft));
    return { config: hideKeys(draft.config), problems, warnings, unguarded };
  }

  /** What `put` would store, with its providers' keys. Throws as `put` does. */
  async draft(id: string, config: unknown, options: Conditions): Promise<Draft> {
    const { draft, findings } = await this.#changes.plan(id, { ...options, write: writing(config) }, { isSave: true });
    if (!draft) throw invalidConfig(id, findings.errors);
    return draft;
  }

  /** For a process that serves nobody: if the tenant is not stored, it is read from now on as if it had this config. */
  async presume(id: string, config: unknown): Promise<void> {
    const isStored = (await this.#liveVersions(id)).some(({ _id }) => _id === id);
    if (!isStored) this.#presumed = { ...(await this.draft(id, config, {})), id, version: 0 };
  }

  /** Grants are part of a version, so no config that exceeds them can be stored, whatever the order of writes. */
  async setGrants(id: string, grants: Grants, options: PutOptions = {}): Promise<void> {
    await this.#change(id, { ...options, grants });
  }

  /** See `Changes.catchUp`. */
  catchUp(): Promise<void> {
    return this.#changes.catchUp();
  }

  /** Throws `conflict` while any tenant extends this one. */
  async assertNoHeirs(id: string): Promise<void> {
    const heir = await this.#tenants.findOne({ 'live.template.id': String(id) }, { projection: { _id: 1 } });
    if (heir)
      throw new FoyerError('conflict', `Tenant "${heir._id}" extends "${id}". Change or delete its heirs first.`);
  }

  /** The live config, or an earlier `version`. Throws `unknown_tenant`. */
  async get(id: string, { version }: { version?: number } = {}): Promise<StoredTenant> {
    const revision = await this.#revision(id, version);
    return shown(id, revision.version, shownDraft(revision));
  }

  /** In order of id. For the next page, pass the last id as `after`. Default: all of them. */
  async list({ after = '', limit = 0 }: Page = {}): Promise<StoredTenant[]> {
    const filter = { _id: { $gt: after }, live: { $exists: true } };
    const listed: StoredTenant[] = [];
    const records = this.#tenants.find(filter, { sort: { _id: 1 }, batchSize: limit || undefined });
    for await (const { _id: id, version, live } of records) {
      try {
        if (live && listed.push(shown(id, version, shownDraft(live))) === limit) break;
      } catch (error) {
        this.#options.log.error(
          { tenant: id, err: error },
          "A tenant's stored config cannot be read, so it is not listed",
        );
      }
    }
    return listed;
  }

  ids(): Promise<string[]> {
    return this.#tenants.distinct('_id', { live: { $exists: true } });
  }

  /** The newest first. */
  async versions(
    id: string,
    { after = Number.POSITIVE_INFINITY, limit = 100 } = {},
  ): Promise<{ version: number; createdAt: Date }[]> {
    const live = await this.#revision(id);
    const past = await this.#past
      .find(
        { tenant: id, version: { $lt: Math.min(live.version, after) } },
        { projection: { version: 1, createdAt: 1 }, sort: { version: -1 }, limit },
      )
      .toArray();
    return [...(live.version < after ? [live] : []), ...past]
      .slice(0, limit)
      .map(({ version, createdAt }) => ({ version, createdAt }));
  }

  /** Removes the tenant's configs and secrets, and says whether there was such a tenant. */
  async delete(id: string): Promise<boolean> {
    if (!isTenantId(id)) return false;
    const before = await this.#tenants.findOneAndUpdate(
      { _id: id },
      { $unset: { live: '', identity: '', filed: '', seen: '' } },
    );
    if (before) await this.#past.deleteMany({ tenant: id, version: { $lte: before.version } });
    for (const cache of [this.#cache, this.#settings])
      for (const key of [...cache.keys()]) if (key.startsWith(`${id}/`)) cache.delete(key);
    this.#recent.delete(id);
    return before?.live !== undefined;
  }

  async current(id: string): Promise<Tenant> {
    if (this.#presumed && this.#presumed.id === id) return this.#presumed;
    return this.pinned(id, await this.#liveVersion(id));
  }

  /** As `current`, with the providers' keys hidden. Work that calls no model uses this, and so outlasts a lost secret. */
  async settings(id: string): Promise<Tenant> {
    if (this.#presumed && this.#presumed.id === id) return this.#presumed;
    const version = await this.#liveVersion(id);
    const key = `${id}/${version}`;
    const cached = this.#settings.get(key);
    if (cached) return cached;
    const revision = await this.#revision(id, version);
    const tenant = { id, version, ...shownDraft(revision) };
    this.#settings.set(key, tenant, { size: revision.config.length });
    return tenant;
  }

  /** Why the tenant's sealed keys do not open, if they do not. */
  async problem(id: string): Promise<string | undefined> {
    const { keyring } = this.#options;
    const { live, identity: [signing] = [] } = await this.#record(id, { 'live.providers': 1, identity: 1 });
    const lost = [
      live?.providers && !keyring.opens(live.providers, providersContext(id)) && "providers' keys (give them again)",
      signing && !keyring.opens(signing.secret, identityContext(id)) && 'identity secret (rotate it)',
    ].filter(Boolean);
    if (lost.length === 0) return undefined;
    return `The server cannot decrypt this tenant's ${lost.join(' or its ')}. Listing the old secret in "previousSecrets" also mends it.`;
  }

  /** As `current` last gave it, if that was within seconds. A turn's message has just asked, so this costs it no read. */
  recent(id: string): Promise<Tenant> {
    const version = this.#recent.get(id);
    return version === undefined ? this.current(id) : this.pinned(id, version);
  }

  async pinned(id: string, version: number): Promise<Tenant> {
    const key = `${id}/${version}`;
    const cached = this.#cache.get(key);
    if (cached) return cached;
    const revision = await this.#revision(id, version);
    const tenant = { id, version, ...openRevision(this.#options.keyring, id, revision) };
    tenant.config.providers = limited(tenant.config.providers, tenant);
    this.#cache.set(key, tenant, { size: revision.config.length });
    return tenant;
  }

  /** Encrypts everything again under the process's current secret, after which the previous ones can be dropped. */
  reseal(): Promise<void> {
    return resealTenants(this.#options.keyring, this.#tenants, this.#past);
  }

  async #change(id: string, change: Change): Promise<StoredTenant> {
    const { draft, version, findings } = await this.#changes.apply(id, change);
    const warnings = findings.warnings.map(toProblem);
    for (const { path, message } of warnings) this.#options.log.warn({ tenant: id, path }, message);
    return { ...shown(id, version, draft), ...(warnings.length > 0 && { warnings }) };
  }

  async #liveVersion(id: string): Promise<number> {
    const record = isTenantId(id) && (await this.#liveVersions(id)).find(({ _id }) => _id === id);
    if (!record) throw unknownTenant(id);
    this.#recent.set(id, record.version);
    return record.version;
  }

  async #record(id: string, projection: Record<string, 1>): Promise<TenantRecord> {
    const record =
      isTenantId(id) && (await this.#tenants.findOne({ _id: id, live: { $exists: true } }, { projection }));
    if (!record) throw unknownTenant(id);
    return record;
  }

  async #revision(id: string, version?: number): Promise<Revision> {
    const { live } = await this.#record(id, { live: 1 });
    if (live && (version === undefined || version === live.version)) return live;
    const past = await this.#past.findOne({ tenant: id, version: Number(version) });
    if (!past) throw new FoyerError('not_found', `Tenant "${id}" has no version ${version}.`);
    return past;
  }
}

function writing(config: unknown): Change['write'] {
  return (_live, inForce) => (inForce?.overrides && !excessOf(config) ? withoutInherited(config, inForce) : config);
}

function shown(id: string, version: number, { config, overrides }: Draft): StoredTenant {
  return { id, version, config: hideKeys(config), ...(overrides && { overrides }) };
}
