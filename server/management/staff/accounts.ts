import { randomUUID } from 'node:crypto';
import type { Collection } from 'mongodb';
import type { Collections } from '../../platform/database/collections.js';

/**
 * A way to sign in. An address may have several accounts: whoever is shown an invitation's link can open it, so the
 * address on an account proves nothing to another tenant. Only a password or a provider's subject says whose it is.
 */
export interface Account {
  _id: string;
  email: string;
  name: string;
  /** An Argon2id hash. */
  password?: string;
  /** The provider's issuer and its subject, as JSON. */
  sso?: string;
}

export class Accounts {
  readonly #accounts: Collection<Account>;

  constructor(collections: Collections) {
    this.#accounts = collections.get('staff_accounts', [{ key: { email: 1 } }]);
  }

  async create(details: Omit<Account, '_id'>): Promise<Account> {
    const account = { _id: randomUUID(), ...details };
    await this.#accounts.insertOne(account);
    return account;
  }

  async get(_id: string): Promise<Account | undefined> {
    return (await this.#accounts.findOne({ _id })) ?? undefined;
  }

  async exist(): Promise<boolean> {
    return (await this.#accounts.countDocuments({}, { limit: 1 })) > 0;
  }

  find(by: { email: string } | { sso: string } | { _id: { $in: string[] } }): Promise<Account[]> {
    return this.#accounts.find(by, { sort: { _id: 1 } }).toArray();
  }

  async change(_id: string, changes: Partial<Omit<Account, '_id' | 'email'>>): Promise<void> {
    await this.#accounts.updateOne({ _id }, { $set: changes });
  }

  async delete(_id: string): Promise<void> {
    await this.#accounts.deleteOne({ _id });
  }
}
