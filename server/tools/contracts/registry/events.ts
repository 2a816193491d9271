import type { Logger } from 'pino';
import type { TenantEvents } from '../../../../shared/admin/events.js';
import type { Events } from '../../../platform/events/events.js';
import { defined } from '../review/decisions.js';

type Reviewed = TenantEvents['contract_reviewed'];

/** Tells the log, listeners, webhooks and the audit log of a decision that is already stored. */
export type Announce = (tenant: string, decision: Reviewed) => Promise<void>;

export function announcer(events: Pick<Events, 'raise'>, log: Logger): Announce {
  return (tenant, { action, agentId, ...rest }) => {
    log.info({ tenant, action, agent_id: agentId, id: rest.contractId }, 'contract changed');
    return events.raise(tenant, 'contract_reviewed', { action, agentId, ...defined(rest) });
  };
}
