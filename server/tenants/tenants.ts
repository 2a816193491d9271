import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Collection, Db } from 'mongodb';
import type { Logger } from 'pino';
import { FoyerError, type Problem } from '../../shared/errors.js';
import { isDuplicateKey } from '../database/errors.js';
import type { Keyring } from '../identity/keyring.js';
import { checkConfig, excessOf, invalidConfig } from './check/check-config.js';
import { toProblem } from './check/findings.js';
import type { Registered } from './check/references.js';
import type { TenantConfig, TenantConfigInput } from './config.js';
import { mergePatch } from './merge-patch.js';
import { hideKeys, keepHiddenKeys } from './provider-keys.js';
import {
  identityContext,
  openRevision,
  type PastRevision,
  providersContext,
  type Revision,
  sealRevision,
  shownConfig,
  type TenantRecord,
} from './records.js';
import { checkPage, checkTenantId, isTenantId, unknownTenant } from './requests.js';

const DAY_SECONDS = 24 * 60 * 60;
const CACHE_CHARS = 50_000_000;

/** A tenant as a turn uses it: provider keys are in the clear. The object is shared, so do not change it. */
export interface Tenant {
  id: string;
  version: number;
  config: TenantConfig;
}

/** A tenant as its operator sees it: each provider key reads `[hidden]`. */
export interface StoredTenant extends Tenant {
  /** What `put` or `patch` ignored. Absent when it was nothing. */
  warnings?: Problem[];
}

export interface PutOptions {
  /** Fail with `conflict` unless this is the live version. 0 means that the tenant must not exist. */
  ifVersion?: number;
}

export type TenantConfigPatch = Patch<TenantConfigInput>;
type Patch<T> = T extends readonly unknown[] ? T : T extends object ? { [K in keyof T]?: Patch<T[K]> | null } : T;

export interface TenantsOptions {
  db: Db;
  keyring: Keyring;
  log: Logger;
  registered(): Registered;
}

/** Every tenant's config, with its earlier versions, and its identity secrets. */
export class Tenants {
  readonly #options: TenantsOptions;
  readonly #tenants: Collection<TenantRecord>;
  readonly #past: Collection<PastRevision>;
  readonly #cache = new LRUCache<string, Tenant>({ maxSize: CACHE_CHARS });

  private constructor(options: TenantsOptions) {
    this.#options = options;
    this.#tenants = options.db.collection('tenants');
    this.#past = options.db.collection('tenant_versions');
  }

  static async open(options: TenantsOptions): Promise<Tenants> {
    const tenants = new Tenants(options);
    await tenants.#past.createIndex({ tenant: 1, version: -1 }, { unique: true });
    return tenants;
  }

  /** Creates the tenant or replaces its config. The same config again makes no new version. */
  put(id: string, config: TenantConfigInput, options: PutOptions = {}): Promise<StoredTenant> {
    return this.#change(id, () => config, options);
  }

  /** Applies a JSON merge patch: objects merge, `null` restores a default or removes an entry, and a list replaces. */
  patch(id: string, patch: TenantConfigPatch, options: PutOptions = {}): Promise<StoredTenant> {
    const patched = (live: Revision | undefined): unknown => {
      if (!live) throw unknownTenant(id);
      if (excessOf(patch)) return patch;
      const config = shownConfig(live);
      // `parameters` is stored as `input_schema`, so new parameters replace that.
      for (const [name, tool] of Object.entries(config.tools))
        if (patch?.tools?.[name]?.parameters) delete tool.input_schema;
      return mergePatch(config, patch);
    };
    return this.#change(id, patched, options);
  }

  /** The live config, or an earlier `version`. Throws `unknown_tenant`. */
  async get(id: string, { version }: { version?: number } = {}): Promise<StoredTenant> {
    const revision = await this.#revision(id, version);
    return { id, version: revision.version, config: shownConfig(revision) };
  }

  /** In order of id. For the next page, pass the last id as `after`. Default: all of them. */
  async list(page: { after?: string; limit?: number } = {}): Promise<StoredTenant[]> {
    const { after = '', limit = 0 } = checkPage(page);
    const filter = { _id: { $gt: after }, live: { $exists: true } };
    const records = await this.#tenants.find(filter, { sort: { _id: 1 }, limit }).toArray();
    return records.flatMap(({ _id: id, version, live }) => (live ? [{ id, version, config: shownConfig(live) }] : []));
  }

  /** The newest first. */
  async versions(id: string): Promise<{ version: number; createdAt: Date }[]> {
    const live = await this.#revision(id);
    const past = await this.#past
      .find({ tenant: id, version: { $lt: live.version } }, { projection: { config: 0 }, sort: { version: -1 } })
      .toArray();
    return [live, ...past].map(({ version, createdAt }) => ({ version, createdAt }));
  }

  /** Removes the tenant's configs and secrets, and says whether there was such a tenant. */
  async delete(id: string): Promise<boolean> {
    if (!isTenantId(id)) return false;
    const before = await this.#tenants.findOneAndUpdate({ _id: id }, { $unset: { live: '', identity: '' } });
    if (before) await this.#past.deleteMany({ tenant: id, version: { $lte: before.version } });
    for (const key of [...this.#cache.keys()]) if (key.startsWith(`${id}/`)) this.#cache.delete(key);
    return before?.live !== undefined;
  }

  async current(id: string): Promise<Tenant> {
    const { version } = await this.#record(id, { version: 1 });
    return this.pinned(id, version);
  }

  async pinned(id: string, version: number): Promise<Tenant> {
    const key = `${id}/${version}`;
    const cached = this.#cache.get(key);
    if (cached) return cached;
    const revision = await this.#revision(id, version);
    const tenant = { id, version, config: openRevision(this.#options.keyring, id, revision) };
    this.#cache.set(key, tenant, { size: revision.config.length });
    return tenant;
  }

  async identitySecrets(id: string): Promise<[current: string, ...previous: string[]]> {
    const { identity = [] } = await this.#record(id, { identity: 1 });
    const [current, ...previous] = identity
      .filter(({ until }) => !until || until > new Date())
      .map(({ secret }) => this.#options.keyring.open(secret, identityContext(id)));
    if (!current) throw unknownTenant(id);
    return [current, ...previous];
  }

  /** Returns a new identity secret. The earlier ones are accepted for at most `graceSeconds` more; default one day. */
  async rotateIdentitySecret(id: string, { graceSeconds = DAY_SECONDS } = {}): Promise<string> {
    const end = new Date(Date.now() + graceSeconds * 1000);
    if (!(graceSeconds >= 0) || Number.isNaN(end.getTime())) {
      throw new FoyerError('invalid_request', '"graceSeconds" must be a number of seconds, 0 or more.');
    }
    for (;;) {
      const { identity = [] } = await this.#record(id, { identity: 1 });
      const previous = identity
        .map(({ secret, until }) => ({ secret, until: until && until < end ? until : end }))
        .filter(({ until }) => until > new Date());
      const secret = this.#newIdentitySecret(id);
      const filter = { _id: id, 'identity.0.secret': identity[0]?.secret };
      const { matchedCount } = await this.#tenants.updateOne(filter, { $set: { identity: [{ secret }, ...previous] } });
      if (matchedCount === 1) return this.#options.keyring.open(secret, identityContext(id));
    }
  }

  /** Encrypts everything again under the process's current secret, after which the previous ones can be dropped. */
  async reseal(): Promise<void> {
    const { keyring } = this.#options;
    const again = (sealed: string, context: string): string => keyring.seal(keyring.open(sealed, context), context);
    for await (const { _id, live, identity = [] } of this.#tenants.find({ live: { $exists: true } })) {
      const fields = identity.map(({ secret }, index) => [`identity.${index}.secret`, secret, identityContext(_id)]);
      if (live?.providers) fields.push(['live.providers', live.providers, providersContext(_id)]);
      for (const [field = '', sealed = '', context = ''] of fields) {
        await this.#tenants.updateOne({ _id, [field]: sealed }, { $set: { [field]: again(sealed, context) } });
      }
    }
    for await (const { _id, tenant, providers } of this.#past.find({ providers: { $exists: true } })) {
      await this.#past.updateOne(
        { _id },
        { $set: { providers: providers && again(providers, providersContext(tenant)) } },
      );
    }
  }

  /** Starts again from the new live version whenever another writer got there first. */
  async #change(id: string, documentFor: (live?: Revision) => unknown, options: PutOptions): Promise<StoredTenant> {
    checkTenantId(id);
    for (;;) {
      const record = await this.#tenants.findOne({ _id: id });
      const live = record?.live;
      if (options.ifVersion !== undefined && options.ifVersion !== (live?.version ?? 0)) {
        const state = live ? `is at version ${live.version}` : 'does not exist';
        throw new FoyerError(
          'conflict',
          `Tenant "${id}" ${state}, and "ifVersion" was ${options.ifVersion}. Get it again.`,
        );
      }
      const { config: checked, findings } = checkConfig(documentFor(live), this.#options.registered());
      if (!checked) throw invalidConfig(id, findings.errors);
      const earlier = live && this.#openIfPossible(id, live);
      const { config, errors } = keepHiddenKeys(checked, earlier?.providers ?? {});
      if (errors.length > 0) throw invalidConfig(id, errors);

      const unchanged = JSON.stringify(config) === JSON.stringify(earlier);
      const version = (record?.version ?? 0) + (unchanged ? 0 : 1);
      if (!unchanged && !(await this.#advance(id, record, sealRevision(this.#options.keyring, id, version, config))))
        continue;

      const warnings = findings.warnings.map(toProblem);
      for (const { path, message } of warnings) this.#options.log.warn({ tenant: id, path }, message);
      return { id, version, config: hideKeys(config), ...(warnings.length > 0 && { warnings }) };
    }
  }

  /** Makes `live` the live revision, unless the tenant has changed since `record` was read. */
  async #advance(id: string, record: TenantRecord | null, live: Revision): Promise<boolean> {
    const { version } = live;
    try {
      if (record?.live) {
        const key = { tenant: id, version: record.version };
        await this.#past.updateOne(key, { $setOnInsert: record.live }, { upsert: true });
      }
      const identity = record?.live ? undefined : [{ secret: this.#newIdentitySecret(id) }];
      const filter = { _id: id, version: version - 1, live: { $exists: Boolean(record?.live) } };
      // When the filter misses, the upsert collides with the tenant's id.
      await this.#tenants.updateOne(filter, { $set: { version, live, identity } }, { upsert: true });
      return true;
    } catch (error) {
      if (isDuplicateKey(error)) return false;
      throw error;
    }
  }

  /** Keys sealed under a lost secret must not stand in the way of putting new ones. */
  #openIfPossible(id: string, revision: Revision): TenantConfig | undefined {
    try {
      return openRevision(this.#options.keyring, id, revision);
    } catch {
      return undefined;
    }
  }

  #newIdentitySecret(id: string): string {
    return this.#options.keyring.seal(randomBytes(32).toString('hex'), identityContext(id));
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
