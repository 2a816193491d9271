import { setImmediate } from 'node:timers/promises';
import type { Collection } from 'mongodb';
import type { Logger } from 'pino';
import type { Grants } from '../../shared/config/grants.js';
import { FoyerError, messageOf } from '../../shared/errors.js';
import { isDuplicateKey } from '../platform/database/errors.js';
import type { Keyring } from '../platform/identity/keyring.js';
import { invalidConfig } from './check/check-config.js';
import { type Finding, quote } from './check/findings.js';
import type { Registered } from './check/references.js';
import { type Draft, type Drafted, draftOf, staffUrlsOf, type Template, templateNameIn } from './draft.js';
import { newIdentitySecret } from './identity-secrets.js';
import { withoutKeys } from './provider-keys.js';
import {
  openRevision,
  type PastRevision,
  type Revision,
  sealRevision,
  shownDraft,
  type TenantRecord,
} from './records.js';
import { checkTenantId, isTenantId, unknownTenant } from './requests.js';
import type { TenantRules } from './rules/tenant-rules.js';

const MAX_HEIR_ERRORS = 20;

export interface Change {
  /** The new config as it is written, given the live one as written and as in force. Default: the live one. */
  write?(live: object | undefined, inForce: Draft | undefined): unknown;
  /** Default: that of `keysOf`, or else the live one. */
  text?: string;
  /** Default: the live ones. */
  grants?: Grants;
  /** The version whose keys stand for the hidden ones. Default: the live one. */
  keysOf?: Revision;
  ifVersion?: number;
  /** It comes from the tenant's own key or staff, who can neither create the tenant nor choose its template. */
  byTenant?: boolean;
}

export interface ChangesOptions {
  tenants: Collection<TenantRecord>;
  past: Collection<PastRevision>;
  keyring: Keyring;
  log: Logger;
  registered(): Registered;
  rules: Pick<TenantRules, 'check'>;
  /** A template's change has given this tenant a new version. */
  onInherited?(tenant: string): Promise<void>;
}

interface Plan extends Drafted {
  record: TenantRecord | null;
  template?: Template;
  version: number;
  isNew: boolean;
}

/** Makes tenants' new versions. A template's change is tried on every heir first, and then gives each a version too. */
export class Changes {
  readonly #options: ChangesOptions;

  constructor(options: ChangesOptions) {
    this.#options = options;
  }

  /** What a change would come to. It stores nothing. */
  async plan(id: string, change: Change, { isSave = false } = {}): Promise<Plan> {
    checkTenantId(id);
    const record = await this.#options.tenants.findOne({ _id: id });
    const live = record?.live;
    if (!live && (change.byTenant || !change.write)) throw unknownTenant(id);
    if (change.ifVersion !== undefined && change.ifVersion !== (live?.version ?? 0)) {
      const state = live ? `is at version ${live.version}` : 'does not exist';
      throw new FoyerError(
        'conflict',
        `Tenant "${id}" ${state}, and "ifVersion" was ${change.ifVersion}. Get it again.`,
      );
    }
    const earlier = live && this.#openIfPossible(id, live);
    const before = live && writtenOf(live);
    const written = change.write ? change.write(before, live && shownDraft(live)) : before;
    const name = templateNameIn(written);
    if (change.byTenant && name !== earlier?.config.extends) {
      const advice = earlier?.config.extends ? `Keep it as ${quote(earlier.config.extends)}.` : 'Leave it out.';
      const problems = [{ path: 'extends', message: `only the admin may set it. ${advice}` }];
      throw new FoyerError('forbidden', `Only the admin may set "extends". ${advice}`, { problems });
    }

    const template = await this.#template(name);
    const ownGrants = change.grants ?? earlier?.ownGrants;
    const { draft, findings } = draftOf(id, written, {
      template,
      earlier: change.keysOf ? this.#openIfPossible(id, change.keysOf) : earlier,
      ownGrants,
      registered: this.#options.registered(),
    });
    if (draft) {
      const past = change.keysOf && shownDraft(change.keysOf);
      draft.text = change.text === undefined ? (past ?? earlier)?.text : withoutKeys(change.text, draft.config);
      // The admin's rollback does not vouch for an address that staff wrote, and staff's gets none back that the admin took out.
      const known = [live && shownDraft(live), template, change.byTenant ? undefined : past];
      draft.staffUrls = staffUrlsOf(draft, known, change.byTenant);
    }
    const isNew = contentOf(draft) !== contentOf(earlier) || template?.version !== live?.template?.version;
    if (draft) {
      const { errors, warnings } = await this.#options.rules.check(
        id,
        draft,
        earlier,
        isSave && change.write !== undefined,
      );
      // A rule that a contract's new version has broken does not stop a start, a grant or a template's change.
      (isNew && change.write ? findings.errors : findings.warnings).push(...errors);
      findings.warnings.push(...warnings);
    }
    const version = (record?.version ?? 0) + (isNew ? 1 : 0);
    if (draft && live && isNew) {
      const was = { ...shownDraft(live), id, version: live.version };
      findings.errors.push(...(await this.#harmToHeirs({ ...draft, id, version }, was)));
    }
    return { draft: findings.errors.length > 0 ? undefined : draft, findings, record, template, version, isNew };
  }

  /** Starts again from the new live version whenever another writer got there first. */
  async apply(id: string, change: Change): Promise<Plan & { draft: Draft }> {
    for (;;) {
      const plan = await this.plan(id, change, { isSave: true });
      const { draft, findings, record, template, version } = plan;
      if (!draft) throw invalidConfig(id, findings.errors);
      const basis = template && { id: template.id, version: template.version };
      const revision = { ...sealRevision(this.#options.keyring, id, version, draft), template: basis };
      if (plan.isNew && !(await this.#advance(id, record, revision))) continue;
      await this.#passDown(id, version);
      return { ...plan, draft };
    }
  }

  /** Finishes passing down the changes that a crash, or a race with an heir's own change, left behind. */
  async catchUp(): Promise<void> {
    const { tenants } = this.#options;
    const ids = await tenants.distinct('live.template.id', { 'live.template.id': { $exists: true } });
    if (ids.length === 0) return;
    const templates = tenants.find({ _id: { $in: ids }, live: { $exists: true } }, { projection: { version: 1 } });
    for (const { _id, version } of await templates.toArray()) await this.#passDown(_id, version);
  }

  async #passDown(id: string, version: number): Promise<void> {
    const { tenants, log, onInherited } = this.#options;
    const behind = { 'live.template.id': id, 'live.template.version': { $lt: version } };
    for (const { _id: heir } of await tenants.find(behind, { projection: { _id: 1 } }).toArray()) {
      try {
        await this.apply(heir, {});
        await onInherited?.(heir);
      } catch (error) {
        log.error(
          { tenant: heir, template: id, reason: messageOf(error) },
          "A template's change has not reached a tenant",
        );
      }
    }
  }

  async #harmToHeirs(template: Template, before: Template): Promise<Finding[]> {
    const harm: Finding[] = [];
    for await (const { _id: id, live } of this.#options.tenants.find({ 'live.template.id': template.id })) {
      if (!live || harm.length >= MAX_HEIR_ERRORS) break;
      // Hundreds of checks in a row would hold up every turn.
      await setImmediate();
      // A check needs no keys, so an heir whose keys no longer open holds up nobody.
      const earlier = shownDraft(live);
      const sources = { earlier, ownGrants: earlier.ownGrants, registered: this.#options.registered() };
      const under = (basis: Template): Drafted => draftOf(id, writtenOf(live), { ...sources, template: basis });
      const { draft, findings } = under(template);
      const { version } = live;
      if (draft) {
        harm.push(...(await this.#harmToHeirs({ ...draft, id, version }, { ...earlier, id, version })));
        continue;
      }
      // Nor does one that was broken already, as by code that is no longer registered.
      const known = new Set(under(before).findings.errors.map(({ at }) => at.join('.')));
      for (const { at, message } of findings.errors) {
        if (!known.has(at.join('.')))
          harm.push({ at, message: `in tenant ${quote(id)}, which extends this one: ${message}` });
      }
    }
    return harm;
  }

  async #template(id: string | undefined): Promise<Template | undefined> {
    if (!isTenantId(id)) return undefined;
    const live = (await this.#options.tenants.findOne({ _id: id }))?.live;
    return live && { ...openRevision(this.#options.keyring, id, live), id, version: live.version };
  }

  /** Makes `live` the live revision, unless the tenant has changed since `record` was read. */
  async #advance(id: string, record: TenantRecord | null, live: Revision): Promise<boolean> {
    const { tenants, past } = this.#options;
    const { version } = live;
    try {
      if (record?.live)
        await past.updateOne({ tenant: id, version: record.version }, { $setOnInsert: record.live }, { upsert: true });
      const identity = record?.live ? undefined : [{ secret: newIdentitySecret(this.#options.keyring, id) }];
      const filter = { _id: id, version: version - 1, live: { $exists: Boolean(record?.live) } };
      // When the filter misses, the upsert collides with the tenant's id.
      await tenants.updateOne(filter, { $set: { version, live, identity } }, { upsert: true });
      return true;
    } catch (error) {
      if (isDuplicateKey(error)) return false;
      throw error;
    }
  }

  /** Keys sealed under a lost secret must not stand in the way of putting new ones. They count as never given. */
  #openIfPossible(id: string, revision: Revision): Draft {
    try {
      return openRevision(this.#options.keyring, id, revision);
    } catch {
      const draft = shownDraft(revision);
      return { ...draft, config: { ...draft.config, providers: {} } };
    }
  }
}

/** The order of a config's agents and tools counts, so this compares text. */
function contentOf(draft: Draft | undefined): string {
  return JSON.stringify([draft?.config, draft?.overrides, draft?.ownGrants, draft?.grants, draft?.text]);
}

export function writtenOf(revision: Revision): object {
  const { overrides, config } = shownDraft(revision);
  return overrides ?? config;
}
