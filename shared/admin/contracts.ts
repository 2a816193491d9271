import type { AgentContract, Finding } from '../contract.js';
import type { Json } from '../json.js';
import type { Protocol } from '../protocols.js';
import type {
  ApproveOptions,
  ContractQuery,
  ContractStatus,
  DecisionOptions,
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
  list(options?: ContractQuery): Promise<ContractSummary[]>;
  /** Default for `against`: the agent's approved version or, for that one, the version before it. */
  diff(id: string, against?: string): Promise<ContractDiff>;
}

/** One version of an agent's contract, as `list` gives it. Times are ISO 8601. */
export interface ContractSummary {
  id: string;
  agent_id: string;
  status: ContractStatus;
  /** Changes with every decision that bears on this version. Give it back as `if_revision`. */
  revision: string;
  /** SHA-256 of the snapshot. */
  hash: string;
  display_name: string;
  version: string;
  protocol: Protocol;
  tool_count: number;
  cause: 'submitted' | 'drift' | 'config';
  created_at: string;
  decided_at?: string;
  by?: string;
  note?: string;
  /** Set when it came from an agent's `mcp_servers`. */
  configured?: { agent: string; server: string };
  /** The template whose contract this is. It is reviewed there. */
  inherited_from?: string;
  /** On the approved version: the last look for drift, and why it failed if it did. */
  last_check?: { at: string; error?: string };
}

export interface ContractVersion extends ContractSummary {
  /** The snapshot: what the agent says of itself. */
  contract: AgentContract;
  findings: Finding[];
  /** What it serves as, with the decisions applied. While pending: what a bare `approve` would serve. */
  effective: AgentContract;
  install: 'required' | 'automatic';
}

export interface ContractChange {
  kind: 'added' | 'removed' | 'changed';
  /** Absent for a change to the agent as a whole. */
  tool?: string;
  /** Dotted, such as `input_schema.properties.date`. Empty when a whole tool comes or goes. */
  path: string;
  before?: Json;
  after?: Json;
}

export interface ContractDiff {
  /** The ids of the two versions. `from` is null when nothing was approved before. */
  from: string | null;
  to: string;
  changes: ContractChange[];
  /** One line for each change, with invisible characters spelled out. */
  text: string;
}
