import type { Collection } from 'mongodb';
import type { Collections } from '../../platform/database/collections.js';
import { fingerprint } from '../../platform/text/fingerprint.js';

/** An address on one of a tenant's two lists. It is named by a hash, so neither a link nor a record holds it. */
export interface Recipient {
  tenant: string;
  list: 'staff' | 'customers';
  hash: string;
}

export function recipientOf(tenant: string, list: Recipient['list'], address: string): Recipient {
  return { tenant, list, hash: fingerprint([tenant, address.toLowerCase()]) };
}

/** Who has asked for no more mail. A stop outlasts the erasure of a user: it may be the wish of a stranger whose address they typed. */
export class Stops {
  readonly #stops: Collection<{ _id: string; tenant: string }>;

  constructor(collections: Collections) {
    this.#stops = collections.db.collection('mail_stops');
  }

  async has(recipient: Recipient): Promise<boolean> {
    return (await this.#stops.findOne({ _id: keyOf(recipient) })) !== null;
  }

  async add(recipient: Recipient): Promise<void> {
    await this.#stops.updateOne({ _id: keyOf(recipient) }, { $set: { tenant: recipient.tenant } }, { upsert: true });
  }

  async remove(recipient: Recipient): Promise<void> {
    await this.#stops.deleteOne({ _id: keyOf(recipient) });
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#stops.deleteMany({ tenant });
  }
}

function keyOf({ tenant, list, hash }: Recipient): string {
  return `${tenant}/${list}/${hash}`;
}
