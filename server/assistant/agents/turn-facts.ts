import type { Logger } from 'pino';
import type { TenantConfig } from '../../../shared/config/config.js';
import type { ApprovedContract } from '../../../shared/contract.js';
import type { Caller } from '../../../shared/user.js';
import type { CallNotes, History, TurnInput, TurnLedger } from '../../conversations/conversation.js';
import type { PromptLog } from '../../conversations/prompts/prompt-log.js';
import type { LateTools } from './late-tools.js';

/** What a turn runs on. Apart from `providers`, `currentRules`, `ledger` and `log`, it is the same at every replay. */
export interface TurnFacts {
  id: string;
  caller: Caller;
  conversationId: string;
  createdAt: string;
  input: TurnInput;
  history: History;
  notes: CallNotes;
  config: TenantConfig;
  contracts: ApprovedContract[];
  /** The `agent_id` of each contract that is no agent of its own. */
  toolsOnly: string[];
  lateTools: LateTools;
  providers: TenantConfig['providers'];
  currentRules: TenantConfig['rules'];
  ledger: TurnLedger;
  prompts: PromptLog;
  log: Logger;
}
