import type { Collection } from 'mongodb';
import type { Collections } from '../../platform/database/collections.js';

interface Install {
  tenant: string;
  user: string;
  agent_id: string;
  installed_at: Date;
}

/** Which agents each customer has agreed to use. An install outlasts the contract's versions. */
export class Installs {
  readonly #installs: Collection<Install>;

  constructor(collections: Collections) {
    this.#installs = collections.get('installs', [{ key: { tenant: 1, user: 1, agent_id: 1 }, unique: true }]);
  }

  async has(tenant: string, user: string, agentId: string): Promise<boolean> {
    return (await this.#installs.findOne({ tenant, user, agent_id: agentId })) !== null;
  }

  async add(tenant: string, user: string, agentId: string, at = new Date()): Promise<void> {
    const key = { tenant, user, agent_id: agentId };
    await this.#installs.updateOne(key, { $setOnInsert: { installed_at: at } }, { upsert: true });
  }

  ofUser(tenant: string, user: string): Promise<Install[]> {
    return this.#installs.find({ tenant, user }).toArray();
  }

  async remove(filter: { tenant: string; user?: string; agent_id?: string }): Promise<void> {
    await this.#installs.deleteMany(filter);
  }

  async moveUser(tenant: string, from: string, to: string): Promise<void> {
    for (const { agent_id, installed_at } of await this.ofUser(tenant, from)) {
      await this.add(tenant, to, agent_id, installed_at);
    }
    await this.remove({ tenant, user: from });
  }
}
