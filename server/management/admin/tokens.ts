import { createHash, createHmac, randomBytes } from 'node:crypto';
import type { Collection, Db, Filter } from 'mongodb';
import type { Collections } from '../../platform/database/collections.js';

const COLLECTION = 'admin_sessions';
export const RESCUE_MINUTES = 15;

/** With neither `keyId` nor `account`, a session or a ticket is the admin's. */
export interface TokenRecord {
  /** The token's HMAC under the admin key, so a new admin key ends every session and link. */
  _id: string;
  kind: 'session' | 'link' | 'rescue' | 'ticket' | 'reset';
  expiresAt: Date;
  /** The tenant's key that opened it. */
  keyId?: string;
  account?: string;
  /** For a ticket: the session that asked for it. */
  session?: string;
  /** For a reset. */
  email?: string;
  /** For a person's list of their sessions. */
  opened?: { at: Date; browser: string; address?: string };
}

type Kind = TokenRecord['kind'];

/** The secrets that a browser holds for a while: sessions, and the links and tickets that work once. */
export class Tokens {
  readonly #records: Collection<TokenRecord>;
  readonly #adminKey: string;

  constructor(collections: Collections, adminKey: string) {
    this.#records = collections.get(COLLECTION, [{ key: { expiresAt: 1 }, expireAfterSeconds: 0 }]);
    this.#adminKey = adminKey;
  }

  idOf(token: string): string {
    return createHmac('sha256', this.#adminKey).update(token).digest('hex');
  }

  async issue(kind: Kind, seconds: number, details: Partial<TokenRecord> = {}): Promise<string> {
    const token = newToken();
    const expiresAt = new Date(Date.now() + seconds * 1000);
    await this.#records.insertOne({ ...details, _id: this.idOf(token), kind, expiresAt });
    return token;
  }

  /** Of several who bring the same token, one gets it. */
  async take(kind: Kind, token: string): Promise<TokenRecord | undefined> {
    const _id = kind === 'rescue' ? plainIdOf(token) : this.idOf(token);
    return (await this.#records.findOneAndDelete({ _id, kind, ...live() })) ?? undefined;
  }

  /** The newest first. */
  sessions(by: { _id: string } | { account: string }): Promise<TokenRecord[]> {
    return this.#records.find({ ...by, kind: 'session', ...live() }, { sort: { expiresAt: -1 }, limit: 200 }).toArray();
  }

  async end(which: Filter<TokenRecord>): Promise<boolean> {
    return (await this.#records.deleteMany(which)).deletedCount > 0;
  }
}

/** A token that signs the admin in, once. Writing to the database is the authority, so it needs no admin key. */
export async function issueRescue(db: Db): Promise<string> {
  const token = newToken();
  const expiresAt = new Date(Date.now() + RESCUE_MINUTES * 60_000);
  await db.collection<TokenRecord>(COLLECTION).insertOne({ _id: plainIdOf(token), kind: 'rescue', expiresAt });
  return token;
}

function newToken(): string {
  return randomBytes(32).toString('base64url');
}

function plainIdOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

function live(): { expiresAt: { $gt: Date } } {
  return { expiresAt: { $gt: new Date() } };
}
