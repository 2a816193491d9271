import type { Collection, Db, Filter } from 'mongodb';
import type { StandIns } from '../../../shared/admin/trials.js';
import type { ApprovedContract } from '../../../shared/contract.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Usage } from '../../../shared/usage.js';
import { ANONYMOUS_PREFIX, type Caller, type User } from '../../../shared/user.js';
import { limited } from '../../models/confinement.js';
import type { Keyring } from '../../platform/identity/keyring.js';
import type { Draft } from '../../tenants/draft.js';
import { openRevision, type Revision, sealRevision } from '../../tenants/records.js';
import type { Tenant } from '../../tenants/tenants.js';
import { setOwner } from '../../tools/contracts/registry/snapshots.js';

export const TRIAL_LIFE_SECONDS = 2 * 60 * 60;

/** How a draft's tools differ from those that the tenant has. */
export interface DraftTools {
  /** The MCP servers that are new or changed, as they listed themselves. */
  foreseen: ApprovedContract[];
  /** The `agent_id` of each approved MCP server that the draft still has. */
  keptServers: string[];
  /** The draft calls these reads, and their code or the live config does not. See `toolKey`. */
  doubtedReads: string[];
}

/** What a trial runs on, fixed at its start. */
export interface Setup extends DraftTools {
  /** Also the id of its conversation. */
  id: string;
  tenant: Tenant;
  caller: Caller;
  /** Whom the tenant's real stores are asked about: someone who has nothing in any of them. */
  nobody: Caller;
}

/** What a trial gathers as it goes. */
export interface Progress {
  standIns: StandIns;
  /** By `agent_id`. */
  installed: string[];
  connected: string[];
  notices: string[];
  usage: Usage;
}

interface TrialRecord extends Omit<Progress, 'standIns'> {
  _id: string;
  tenant: string;
  userId: string;
  expiresAt: Date;
  revision: Revision;
  /** JSON, since their keys come from tools and testers. */
  setup: string;
  standIns: string;
}

export type TrialFilter = Pick<Filter<TrialRecord>, '_id' | 'tenant' | 'userId' | 'expiresAt'>;

export function noSuchTrial(): FoyerError {
  return new FoyerError('not_found', 'There is no such trial. One lasts two hours; start another.');
}

export function visitorOf(id: string): User {
  return { id: `${ANONYMOUS_PREFIX}trial-${id}`, signedIn: false, attributes: {} };
}

/** The open trials. They are few and brief, so the collection has no index and is made at its first write. */
export class TrialRecords {
  readonly #records: Collection<TrialRecord>;
  readonly #keyring: Keyring;

  constructor(db: Db, keyring: Keyring) {
    this.#records = db.collection('trials');
    this.#keyring = keyring;
  }

  async add(
    id: string,
    { tenant, user }: Caller,
    { draft, tools, standIns, notices }: { draft: Draft; tools: DraftTools } & Pick<Progress, 'standIns' | 'notices'>,
  ): Promise<void> {
    await this.#records.insertOne({
      _id: id,
      tenant,
      userId: user.id,
      expiresAt: new Date(Date.now() + TRIAL_LIFE_SECONDS * 1000),
      revision: sealRevision(this.#keyring, tenant, 0, draft),
      setup: JSON.stringify({ user, ...tools }),
      standIns: JSON.stringify(standIns),
      installed: [],
      connected: [],
      notices,
      usage: { input: 0, output: 0 },
    });
  }

  /** Another tenant's trial is reported exactly as one that does not exist. */
  async setup(tenant: string, id: string): Promise<Setup> {
    const record = await this.#records.findOne({ _id: id, tenant, expiresAt: { $gt: new Date() } });
    if (!record) throw noSuchTrial();
    const draft = openRevision(this.#keyring, tenant, record.revision);
    draft.config.providers = limited(draft.config.providers, draft);
    const { user, ...tools }: DraftTools & { user: User } = JSON.parse(record.setup);
    for (const { contract } of tools.foreseen) setOwner(contract, tenant);
    const nobody = { tenant, user: visitorOf(id) };
    return { ...tools, id, tenant: { ...draft, id: tenant, version: 0 }, caller: { tenant, user }, nobody };
  }

  async progress(id: string): Promise<Progress> {
    const record = await this.#records.findOne({ _id: id }, { projection: { revision: 0, setup: 0 } });
    if (!record) throw noSuchTrial();
    return { ...record, standIns: JSON.parse(record.standIns) };
  }

  async note(id: string, list: 'installed' | 'connected' | 'notices', entry: string): Promise<void> {
    await this.#records.updateOne({ _id: id }, { $addToSet: { [list]: entry } });
  }

  async spend(id: string, { input, output }: Usage): Promise<void> {
    if (input + output > 0)
      await this.#records.updateOne({ _id: id }, { $inc: { 'usage.input': input, 'usage.output': output } });
  }

  async setStandIns(id: string, standIns: StandIns): Promise<void> {
    await this.#records.updateOne({ _id: id }, { $set: { standIns: JSON.stringify(standIns) } });
  }

  /** The newest first. */
  async find(filter: TrialFilter, skip = 0): Promise<{ id: string; tenant: string; userId: string }[]> {
    const found = this.#records.find(filter, { projection: { tenant: 1, userId: 1 }, sort: { expiresAt: -1 }, skip });
    return (await found.toArray()).map(({ _id, tenant, userId }) => ({ id: _id, tenant, userId }));
  }

  async remove(id: string): Promise<void> {
    await this.#records.deleteOne({ _id: id });
  }
}
