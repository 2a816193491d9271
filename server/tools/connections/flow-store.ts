import { randomBytes } from 'node:crypto';
import type { Collection } from 'mongodb';
import type { Caller } from '../../../shared/user.js';
import type { Collections } from '../../platform/database/collections.js';
import type { Keyring } from '../../platform/identity/keyring.js';
import { digest } from './connection-store.js';

interface Stored {
  _id: string;
  tenant: string;
  user: string;
  sealed: string;
  expires_at: Date;
}

/** Sign-ins under way. Each step is kept under the hash of secrets that only its browser has, and is taken once. */
export class FlowStore {
  readonly #flows: Collection<Stored>;
  readonly #keyring: Keyring;

  constructor(collections: Collections, keyring: Keyring) {
    this.#flows = collections.get('oauth_flows', [
      { key: { expires_at: 1 }, expireAfterSeconds: 0 },
      { key: { tenant: 1, user: 1 } },
    ]);
    this.#keyring = keyring;
  }

  async put(secrets: string[], step: { caller: Caller }, seconds: number): Promise<void> {
    const _id = digest('flow', ...secrets);
    await this.#flows.insertOne({
      _id,
      tenant: step.caller.tenant,
      user: step.caller.user.id,
      sealed: this.#keyring.seal(JSON.stringify(step), _id),
      expires_at: new Date(Date.now() + seconds * 1000),
    });
  }

  async take<Step>(secrets: string[]): Promise<Step | undefined> {
    const _id = digest('flow', ...secrets);
    const stored = await this.#flows.findOneAndDelete({ _id, expires_at: { $gt: new Date() } });
    return stored ? JSON.parse(this.#keyring.open(stored.sealed, _id)) : undefined;
  }

  async remove(filter: { tenant: string; user?: string }): Promise<void> {
    await this.#flows.deleteMany(filter);
  }
}

export function randomSecret(): string {
  return randomBytes(32).toString('base64url');
}
