import type { Logger } from 'pino';
import type { ContractDiff } from '../../../../shared/admin/contracts.js';
import type { TenantEvents } from '../../../../shared/admin/events.js';
import { messageOf } from '../../../../shared/errors.js';

export interface ContractAuditEvent extends Omit<TenantEvents['contract_reviewed'], 'agentId' | 'contractId'> {
  tenant: string;
  agent_id: string;
  id?: string;
  /** ISO 8601. */
  at: string;
}

/** An approved agent now describes itself differently, and the new version waits for review. */
export interface ContractDriftEvent {
  tenant: string;
  agent_id: string;
  id: string;
  diff: ContractDiff;
}

export interface RegistryListeners {
  onAudit?(event: ContractAuditEvent): void | Promise<void>;
  onDrift?(event: ContractDriftEvent): void | Promise<void>;
}

/** Tells the listeners. One that throws cannot undo a decision that is already stored. */
export class Announcer {
  readonly #listeners: RegistryListeners;
  readonly #log: Logger;

  constructor(listeners: RegistryListeners, log: Logger) {
    this.#listeners = listeners;
    this.#log = log;
  }

  async audit(event: Omit<ContractAuditEvent, 'at'>): Promise<void> {
    const { tenant, action, agent_id, id } = event;
    this.#log.info({ tenant, action, agent_id, id }, 'contract changed');
    const whole: ContractAuditEvent = JSON.parse(JSON.stringify({ ...event, at: new Date() }));
    await this.#tell(() => this.#listeners.onAudit?.(whole));
  }

  async drift(event: ContractDriftEvent): Promise<void> {
    const { tenant, agent_id, id, diff } = event;
    await this.audit({ tenant, action: 'drift', agent_id, id, details: { changes: diff.changes.length } });
    await this.#tell(() => this.#listeners.onDrift?.(event));
  }

  async #tell(listener: () => void | Promise<void>): Promise<void> {
    try {
      await listener();
    } catch (error) {
      this.#log.error({ reason: messageOf(error) }, 'a contract listener failed');
    }
  }
}
