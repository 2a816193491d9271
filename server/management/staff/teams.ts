import type { Collection } from 'mongodb';
import type { Role } from '../../../shared/admin/roles.js';
import type { Collections } from '../../platform/database/collections.js';
import { isDuplicateKey } from '../../platform/database/errors.js';

export interface Member {
  email: string;
  /** As invited. An account's own name takes its place. */
  name: string;
  role: Role;
  invitedAt: Date;
  /** Absent until they accept. */
  account?: string;
  /** `by` is the id of the person or key that was shown the link. */
  link?: { digest: string; expiresAt: Date; by?: string };
}

interface Team {
  /** The tenant. */
  _id: string;
  revision: number;
  members: Member[];
}

/** A tenant's team is one document, so that a rule about all of it, such as keeping an owner, holds under a race. */
export class Teams {
  readonly #teams: Collection<Team>;

  constructor(collections: Collections) {
    this.#teams = collections.get('staff_teams', [{ key: { 'members.email': 1 } }]);
  }

  async members(tenant: string): Promise<Member[]> {
    return (await this.#teams.findOne({ _id: tenant }))?.members ?? [];
  }

  /** Every team that has this address on it. */
  async placesOf(email: string): Promise<{ tenant: string; member: Member }[]> {
    const teams = await this.#teams
      .find({ 'members.email': email }, { projection: { 'members.$': 1 }, sort: { _id: 1 } })
      .toArray();
    return teams.flatMap(({ _id: tenant, members }) => members.map((member) => ({ tenant, member })));
  }

  /** `edit` changes the list in place. It runs again if someone else wrote first. */
  async change<Result>(tenant: string, edit: (members: Member[]) => Result): Promise<Result> {
    for (;;) {
      const { members = [], revision = 0 } = (await this.#teams.findOne({ _id: tenant })) ?? {};
      const result = edit(members);
      if (revision === 0 && members.length === 0) return result;
      try {
        const { matchedCount, upsertedCount } = await this.#teams.replaceOne(
          { _id: tenant, revision },
          { members, revision: revision + 1 },
          { upsert: revision === 0, ignoreUndefined: true },
        );
        if (matchedCount + upsertedCount > 0) return result;
      } catch (error) {
        if (!isDuplicateKey(error)) throw error;
      }
    }
  }

  async delete(tenant: string): Promise<void> {
    await this.#teams.deleteOne({ _id: tenant });
  }
}
