import type { ApprovedContract } from '../../../../shared/contract.js';
import { UNLISTED, viewName } from '../../mcp/own-view.js';
import type { Credential } from '../adapter.js';
import { originOf } from '../review/findings.js';
import { awaitsSignIn } from '../review/sign-in-tool.js';
import { type AgentRecord, isShared, servingVersion, type VersionRecord } from './agent-records.js';
import type { Parts } from './parts.js';
import { currentSource, type Rediscovery } from './rediscovery.js';
import { ownerOf, releaseOf, viewId } from './snapshots.js';

/** How the list that a server gave to one connection compares with an approved version. It holds no text of either. */
export interface OwnListing {
  version: string;
  view: string;
}

/** The tools of servers that list them only after a sign-in, as each customer may see them. */
export class OwnListings {
  readonly #parts: Pick<Parts, 'records' | 'snapshots'>;
  readonly #rediscovery: Rediscovery;

  constructor(parts: Pick<Parts, 'records' | 'snapshots'>, rediscovery: Rediscovery) {
    this.#parts = parts;
    this.#rediscovery = rediscovery;
  }

  /** A contract that serves, as it is offered to the customer whose listing `read` gives. */
  async offered(approved: ApprovedContract, read: () => Promise<OwnListing | undefined>): Promise<ApprovedContract> {
    if (!approved.listedAfterSignIn) return approved;
    const { records, snapshots } = this.#parts;
    const owner = ownerOf(approved.contract);
    const agent = await records.get(owner, approved.contract.agent_id);
    const version = agent && versionOf(agent, approved.id);
    if (version && isShared(version)) return approved;
    const own = await read();
    return snapshots.approved([owner], viewId(approved.id, own && own.version === version?.id ? own.view : UNLISTED));
  }

  /**
   * Lists the tools with a customer's credential, which is not kept. The first list becomes a version; a later one is
   * only compared with it. Gives what their connection is to remember, unless `known` still holds.
   */
  async list(signIn: ApprovedContract, credential: Credential, known?: OwnListing): Promise<OwnListing | undefined> {
    const { records, snapshots } = this.#parts;
    const { contract } = signIn;
    const owner = ownerOf(contract);
    const agent = await this.#agentFor(signIn);
    if (!agent?.serving) return undefined;
    const isFirst =
      awaitsSignIn((await snapshots.approved([owner], agent.serving)).contract) &&
      !agent.versions.some(({ status }) => status === 'pending');
    const byCustomer = contract.auth.type !== 'api_key' || contract.auth.owner === 'user';
    const found = isFirst ? await this.#rediscovery.look(agent, { credential, byCustomer }) : undefined;

    const now = isFirst ? await records.get(owner, contract.agent_id) : agent;
    const version = now && servingVersion(now);
    if (!version || isShared(version) || known?.version === version.id) return undefined;
    const view = found === version.id ? '' : await this.#compare(agent, version, credential);
    // With no tool in common, the next `sign_in` looks again.
    return view === UNLISTED ? undefined : { version: version.id, view };
  }

  /** Nothing if the contract was revoked or is listed elsewhere: a credential goes only to the origin that it is for. */
  async #agentFor({ id, contract }: ApprovedContract): Promise<AgentRecord | undefined> {
    const agent = await this.#parts.records.get(ownerOf(contract), contract.agent_id);
    const url = agent && versionOf(agent, id) && currentSource(agent)?.url;
    return agent && url && new URL(url).origin === originOf(contract) ? agent : undefined;
  }

  async #compare(agent: AgentRecord, version: VersionRecord, credential: Credential): Promise<string> {
    const own = await this.#rediscovery.discover(agent, credential);
    const approved = await this.#parts.snapshots.read(agent.tenant, version.snapshot);
    return viewName(approved.contract, own.contract, agent.tenant);
  }
}

function versionOf({ versions }: AgentRecord, id: string): VersionRecord | undefined {
  return versions.find(({ callable }) => callable.includes(releaseOf(id)));
}
