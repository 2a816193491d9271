import { createHash, randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { Binary, type Collection } from 'mongodb';
import type { AgentContract, ApprovedContract } from '../../../../shared/contract.js';
import { FoyerError } from '../../../../shared/errors.js';
import { canonicalJson } from '../../../../shared/json.js';
import { readWording } from '../../../models/offline/rank.js';
import type { Collections } from '../../../platform/database/collections.js';
import { pacer } from '../../../platform/offload/pace.js';
import { viewOf } from '../../mcp/own-view.js';
import type { Discovery } from '../adapter.js';
import type { Decisions } from '../review/decisions.js';
import { effectiveContract } from '../review/effective.js';
import { isListedAfterSignIn } from '../review/sign-in-tool.js';
import { parseSnapshot, snapshotBytes } from './snapshot-text.js';

const OWNER = Symbol('owner');
const VIEW_MARK = '~';
const CHUNK_BYTES = 4 * 1024 * 1024;
const CACHED_CHARS = 256 * 1024 * 1024;

interface Chunk {
  tenant: string;
  snapshot: string;
  index: number;
  gzip: Binary;
}

/** A snapshot and the decisions that it was approved with. */
interface Release {
  _id: string;
  tenant: string;
  snapshot: string;
  /** `Decisions`, as JSON. */
  decisions: string;
  configured?: ApprovedContract['configured'];
}

/** What never changes once written: snapshots, and the releases that approvals make of them. */
export class Snapshots {
  readonly #chunks: Collection<Chunk>;
  readonly #releases: Collection<Release>;
  readonly #approved = new LRUCache<string, { approved: ApprovedContract; chars: number }>({
    maxSize: CACHED_CHARS,
    sizeCalculation: ({ chars }) => chars,
  });
  readonly #loading = new Map<string, Promise<ApprovedContract>>();

  constructor(collections: Collections) {
    this.#chunks = collections.get('contract_snapshots', [{ key: { tenant: 1, snapshot: 1, index: 1 }, unique: true }]);
    this.#releases = collections.get('contract_releases', [{ key: { tenant: 1 } }]);
  }

  async write(tenant: string, discovery: Discovery): Promise<string> {
    const snapshot = randomUUID();
    const bytes = await promisify(gzip)(await snapshotBytes(discovery, tenant));
    for (let index = 0; index * CHUNK_BYTES < bytes.length; index++) {
      const part = bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
      await this.#chunks.insertOne({ tenant, snapshot, index, gzip: new Binary(part) });
    }
    return snapshot;
  }

  async read(tenant: string, snapshot: string): Promise<Discovery> {
    return parseSnapshot(await this.#text(tenant, snapshot), tenant);
  }

  async discard(tenant: string, snapshots: string[]): Promise<void> {
    if (snapshots.length > 0) await this.#chunks.deleteMany({ tenant, snapshot: { $in: snapshots } });
  }

  async release(
    tenant: string,
    snapshot: string,
    decisions: Decisions,
    configured: ApprovedContract['configured'],
  ): Promise<string> {
    const _id = `rel_${randomUUID().replaceAll('-', '')}`;
    await this.#releases.insertOne({ _id, tenant, snapshot, decisions: JSON.stringify(decisions), configured });
    return _id;
  }

  async decisions(tenant: string, release: string): Promise<Decisions> {
    return JSON.parse((await this.#release({ _id: release, tenant })).decisions);
  }

  /** A release of one of these tenants, or a view of one. The same object each time, for as long as it stays in use. */
  async approved(owners: string[], release: string): Promise<ApprovedContract> {
    let loading = this.#approved.get(release)?.approved ?? this.#loading.get(release);
    if (!loading) {
      loading = this.#load(release).finally(() => this.#loading.delete(release));
      this.#loading.set(release, loading);
    }
    const approved = await loading;
    if (!owners.includes(ownerOf(approved.contract))) throw noSuchRelease(release);
    return approved;
  }

  async eraseTenant(tenant: string): Promise<void> {
    await Promise.all([this.#releases.deleteMany({ tenant }), this.#chunks.deleteMany({ tenant })]);
    for (const [id, { approved }] of [...this.#approved])
      if (ownerOf(approved.contract) === tenant) this.#approved.delete(id);
  }

  async #load(id: string): Promise<ApprovedContract> {
    const [_id = id, view] = id.split(VIEW_MARK);
    const release = await this.#release({ _id });
    const { tenant } = release;
    const text = await this.#text(tenant, release.snapshot);
    const decisions: Decisions = JSON.parse(release.decisions);
    const found = await parseSnapshot(text, tenant);
    const approved: ApprovedContract = {
      id,
      contract: view ? viewOf(found.contract, decisions, view) : effectiveContract(found.contract, decisions),
      install: decisions.install,
      ...(release.configured && { configured: release.configured }),
      ...(release.configured && isListedAfterSignIn(found) && { listedAfterSignIn: true }),
    };
    const pace = pacer(tenant);
    for (const tool of approved.contract.tools) {
      await pace();
      readWording(tool);
    }
    setOwner(approved.contract, tenant);
    this.#approved.set(id, { approved, chars: text.length });
    return approved;
  }

  async #release(filter: { _id: string; tenant?: string }): Promise<Release> {
    const release = await this.#releases.findOne(filter);
    if (!release) throw noSuchRelease(filter._id);
    return release;
  }

  async #text(tenant: string, snapshot: string): Promise<string> {
    const chunks = await this.#chunks.find({ tenant, snapshot }).sort({ index: 1 }).toArray();
    if (chunks.length === 0) throw new FoyerError('not_found', 'That version of the contract is no longer stored.');
    return (await promisify(gunzip)(Buffer.concat(chunks.map((chunk) => chunk.gzip.value())))).toString('utf8');
  }
}

export function setOwner(contract: AgentContract, tenant: string): void {
  Object.defineProperty(contract, OWNER, { value: tenant });
}

/** The tenant whose reviewer approved this contract, and whose credentials and host rules it has: the user's, or a template. */
export function ownerOf(contract: AgentContract): string {
  const owner: unknown = Reflect.get(contract, OWNER);
  if (typeof owner !== 'string')
    throw new FoyerError('internal', `"${contract.agent_id}" did not come from the registry.`);
  return owner;
}

/** Names one customer's view of a release for good, as the release's own id names the whole. */
export function viewId(release: string, view: string): string {
  return view ? release + VIEW_MARK + view : release;
}

export function releaseOf(id: string): string {
  return id.split(VIEW_MARK)[0] ?? id;
}

function noSuchRelease(id: string): FoyerError {
  return new FoyerError('not_found', `There is no approved contract "${id}".`);
}

/** SHA-256 of a contract's content, whatever the order of its keys and tools. */
export async function hashContract({ tools, ...rest }: AgentContract): Promise<string> {
  const hash = createHash('sha256').update(canonicalJson(rest));
  const pace = pacer();
  for (const tool of tools.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
    await pace();
    hash.update(canonicalJson(tool));
  }
  return hash.digest('hex');
}
