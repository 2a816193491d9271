import { createHash, randomUUID } from 'node:crypto';
import type { Collection } from 'mongodb';
import type { AgentContract } from '../../../shared/contract.js';
import type { Caller } from '../../../shared/user.js';
import type { Collections } from '../../platform/database/collections.js';
import { forEvery } from '../../platform/database/every.js';
import type { Keyring } from '../../platform/identity/keyring.js';
import type { OwnListing } from '../contracts/registry/own-listings.js';
import { originOf } from '../contracts/review/findings.js';
import type { OAuthPeer } from './oauth-requests.js';

/** Whose connection it is, and what it may be sent to. */
export interface ConnectionKey {
  tenant: string;
  user: string;
  agent_id: string;
  /** The contract's origin and its way of signing in. A contract that changes either finds no connection. */
  audience: string;
}

export interface ConnectionSecret {
  /** An access token, or the customer's API key. */
  token: string;
  refresh_token?: string;
  /** Who issued the tokens. They are refreshed and revoked there, whatever the contract says later. */
  peer?: OAuthPeer;
}

export interface ConnectionState {
  method: 'oauth2' | 'api_key' | 'token_exchange';
  provider: string;
  /** As the authorization server listed them. */
  scopes: string[];
  /** What the sign-in asked for, less what the service has since refused. */
  asked?: string[];
  account: string;
  connected_at: Date;
  expires_at?: Date;
  /** A little before `expires_at`, so that a token does not run out on its way. */
  refresh_at?: Date;
  /** The agent refused the token. */
  rejected?: boolean;
  /** When a refresh last replaced a refused token. */
  recovered_at?: Date;
  listed?: OwnListing;
}

interface Stored extends ConnectionKey {
  _id: string;
  /** New with each token. */
  revision: string;
  state: ConnectionState;
  sealed: string;
  lease?: { holder: string; until: Date };
  /** Set where the token is only a cached copy. */
  discard_at?: Date;
}

export type Connection = Omit<Stored, 'sealed'> & { secret: ConnectionSecret };

export function connectionKey({ tenant, user }: Caller, contract: AgentContract): ConnectionKey {
  const { auth, agent_id } = contract;
  const audience = [auth.type, originOf(contract), 'token_url' in auth ? auth.token_url : ''].join(' ').trim();
  return { tenant, user: user.id, agent_id, audience };
}

/** Customers' tokens and keys, encrypted so that each opens only in its own record. */
export class ConnectionStore {
  readonly #connections: Collection<Stored>;
  readonly #keyring: Keyring;

  constructor(collections: Collections, keyring: Keyring) {
    this.#connections = collections.get('connections', [
      { key: { tenant: 1, user: 1 } },
      { key: { discard_at: 1 }, expireAfterSeconds: 0 },
    ]);
    this.#keyring = keyring;
  }

  async get(key: ConnectionKey): Promise<Connection | undefined> {
    const stored = await this.#connections.findOne({ _id: idOf(key) });
    return stored ? this.#opened(stored) : undefined;
  }

  ofUser(tenant: string, user: string): Promise<Omit<Connection, 'secret'>[]> {
    return this.#connections.find({ tenant, user }, { projection: { sealed: 0 } }).toArray();
  }

  async put(key: ConnectionKey, state: ConnectionState, secret: ConnectionSecret): Promise<void> {
    await this.#connections.replaceOne({ _id: idOf(key) }, this.#sealed(key, state, secret), { upsert: true });
  }

  /** Stores refreshed tokens, unless the customer has disconnected or signed in again meanwhile. */
  async renew(old: Connection, state: ConnectionState, secret: ConnectionSecret): Promise<boolean> {
    return (await this.#connections.replaceOne(exactly(old), this.#sealed(old, state, secret))).matchedCount === 1;
  }

  async markRejected(connection: Connection): Promise<void> {
    await this.#connections.updateOne(exactly(connection), { $set: { 'state.rejected': true } });
  }

  async markListed(connection: Connection, listed: OwnListing): Promise<void> {
    await this.#connections.updateOne(exactly(connection), { $set: { 'state.listed': listed } });
  }

  /** Opens no secret, so a turn can start even if this one was sealed under a key that is gone. */
  async listed(key: ConnectionKey): Promise<OwnListing | undefined> {
    return (await this.#connections.findOne({ _id: idOf(key) }, { projection: { state: 1 } }))?.state.listed;
  }

  async markWithheld(connection: Connection, scopes: string[]): Promise<void> {
    if (!scopes.some((scope) => connection.state.asked?.includes(scope))) return;
    await this.#connections.updateOne(exactly(connection), { $pullAll: { 'state.asked': scopes } });
  }

  /** Takes the sole right to refresh these tokens, and gives the way to hand it back. */
  async lease(connection: Connection, ms: number): Promise<(() => Promise<unknown>) | undefined> {
    const holder = randomUUID();
    // The database's clock decides, since the processes' clocks may differ.
    const { matchedCount } = await this.#connections.updateOne(
      { ...exactly(connection), $expr: { $lt: [{ $ifNull: ['$lease.until', new Date(0)] }, '$$NOW'] } },
      [{ $set: { lease: { holder, until: { $add: ['$$NOW', ms] } } } }],
    );
    if (matchedCount === 0) return undefined;
    return () => this.#connections.updateOne({ _id: connection._id, 'lease.holder': holder }, { $unset: { lease: 1 } });
  }

  async drop(connection: Connection): Promise<void> {
    await this.#connections.deleteOne(exactly(connection));
  }

  /** Deletes a user's connections, and gives the secrets that can still be opened, to be revoked. */
  async take(filter: { tenant: string; user: string; agent_id?: string }): Promise<ConnectionSecret[]> {
    const secrets: ConnectionSecret[] = [];
    for (;;) {
      const stored = await this.#connections.findOneAndDelete(filter);
      if (!stored) return secrets;
      try {
        secrets.push(this.#opened(stored).secret);
      } catch {
        // Sealed under a secret that is gone. The customer can still be rid of it.
      }
    }
  }

  /** Where both users have a connection to one agent, the one that `to` has stays. */
  async moveUser(tenant: string, from: string, to: string): Promise<void> {
    for (const stored of await this.#connections.find({ tenant, user: from }).toArray()) {
      if (stored.state.method !== 'token_exchange') {
        const key = { ...stored, user: to };
        const moved = this.#sealed(key, stored.state, this.#opened(stored).secret);
        await this.#connections.updateOne({ _id: idOf(key) }, { $setOnInsert: moved }, { upsert: true });
      }
      await this.#connections.deleteOne({ _id: stored._id });
    }
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#connections.deleteMany({ tenant });
  }

  reseal(): Promise<void> {
    return forEvery(
      this.#connections.find(),
      ({ tenant, agent_id }) => `tenant "${tenant}", a user's connection to "${agent_id}"`,
      ({ _id, sealed }) =>
        this.#connections.updateOne({ _id, sealed }, { $set: { sealed: this.#keyring.reseal(sealed, _id) } }),
    );
  }

  #sealed(key: ConnectionKey, state: ConnectionState, secret: ConnectionSecret): Omit<Stored, '_id'> {
    const { tenant, user, agent_id, audience } = key;
    const sealed = this.#keyring.seal(JSON.stringify(secret), idOf(key));
    const discard_at = state.method === 'token_exchange' ? state.expires_at : undefined;
    return { tenant, user, agent_id, audience, revision: randomUUID(), state, sealed, discard_at };
  }

  #opened({ sealed, ...stored }: Stored): Connection {
    return { ...stored, secret: JSON.parse(this.#keyring.open(sealed, stored._id)) };
  }
}

export function digest(...parts: string[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url');
}

function idOf({ tenant, user, agent_id, audience }: ConnectionKey): string {
  return digest('connection', tenant, user, agent_id, audience);
}

function exactly({ _id, revision }: Connection): { _id: string; revision: string } {
  return { _id, revision };
}
