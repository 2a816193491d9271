import type { ContractDiff } from '../review/diff.js';
import type { ApproveOptions, ListOptions, RefreshOptions, Signature, SubmitRequest } from '../review/requests.js';
import type { ContractSummary, ContractVersion } from './catalogue.js';

/** One tenant's contracts. An `id` names a version; an `agent_id` stands for that agent's approved version. */
export interface TenantContracts {
  /** Reads an agent into a pending version. If nothing has changed, it is the same version as before. */
  submit(request: SubmitRequest): Promise<ContractVersion>;
  /** Serves this version, with the earlier decisions and these. On the approved version, amends them. */
  approve(id: string, options?: ApproveOptions): Promise<ContractVersion>;
  reject(id: string, options?: Signature): Promise<ContractVersion>;
  /** On the approved version, stops the agent and every call that waits on a card. On an earlier one, only its calls. */
  revoke(id: string, options?: Signature): Promise<ContractVersion>;
  /** Serves the earlier version that `id` names. Given the approved one, serves the one before it. */
  rollback(id: string, options?: Signature): Promise<ContractVersion>;
  /** Looks for drift now, and gives the version that the agent describes. `changed`: that is not the approved one. */
  refresh(id: string, options?: RefreshOptions): Promise<ContractVersion & { changed: boolean }>;
  get(id: string): Promise<ContractVersion>;
  /** Newest first; 100 at a time unless `limit` says otherwise. */
  list(options?: ListOptions): Promise<ContractSummary[]>;
  /** Default for `against`: the agent's approved version or, for that one, the version before it. */
  diff(id: string, against?: string): Promise<ContractDiff>;
}
