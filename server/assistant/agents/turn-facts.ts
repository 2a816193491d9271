import type { Logger } from 'pino';
import type { CallNotes, History, TurnInput, TurnLedger } from '../../conversations/conversation.js';
import type { TenantConfig } from '../../platform/config/config.js';
import type { Caller } from '../../platform/identity/user.js';
import type { ApprovedContract } from '../../tools/contracts/contract.js';
import type { LateTools } from './late-tools.js';

/** What a turn runs on. Apart from `providers`, `ledger` and `log`, it is the same at every replay. */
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
  lateTools: LateTools;
  providers: TenantConfig['providers'];
  ledger: TurnLedger;
  log: Logger;
}
