import type { ContractSummary, ContractVersion } from '../../server/tools/contracts/registry/catalogue.js';
import type { ContractDiff } from '../../server/tools/contracts/review/diff.js';
import type {
  ApproveOptions,
  DecisionOptions,
  ListOptions,
  RefreshOptions,
  RevokeOptions,
  SubmitRequest,
} from './reviews.js';

/** One tenant's contracts. An `id` names a version; an `agent_id` stands for that agent's approved version. */
export interface TenantContracts {
  /** Reads an agent into a pending version. If nothing has changed, it is the same version as before. */
  submit(request: SubmitRequest): Promise<ContractVersion>;
  /** Serves this version, with the earlier decisions and these. On the approved one, amends them. Never goes back. */
  approve(id: string, options?: ApproveOptions): Promise<ContractVersion>;
  reject(id: string, options?: DecisionOptions): Promise<ContractVersion>;
  /** Stops the agent, whichever of its versions serves now, and every call that waits on a card. */
  revoke(id: string, options?: RevokeOptions): Promise<ContractVersion>;
  /** Serves the earlier version that `id` names. Given the approved one, serves the one before it. */
  rollback(id: string, options?: DecisionOptions): Promise<ContractVersion>;
  /** Looks for drift now, and gives the version that the agent describes. `changed`: that is not the approved one. */
  refresh(id: string, options?: RefreshOptions): Promise<ContractVersion & { changed: boolean }>;
  get(id: string): Promise<ContractVersion>;
  /** Newest first; 100 at a time unless `limit` says otherwise. */
  list(options?: ListOptions): Promise<ContractSummary[]>;
  /** Default for `against`: the agent's approved version or, for that one, the version before it. */
  diff(id: string, against?: string): Promise<ContractDiff>;
}
