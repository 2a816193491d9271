import { createHash } from 'node:crypto';
import type { Caller } from '../../../shared/admin/access.js';
import type { StaffMember } from '../../../shared/admin/staff.js';
import type { Collections } from '../../platform/database/collections.js';
import { Followers } from '../admin/followers.js';
import { type Account, Accounts } from './accounts.js';
import { type Member, Teams } from './teams.js';

/** Made from the address, so that it outlasts an invitation and a reset. */
export function memberId(email: string): string {
  return `st_${createHash('sha256').update(email).digest('hex').slice(0, 24)}`;
}

/** Who is on which team. Nothing is cached, so a removal holds on every process at once. */
export class Staff {
  readonly accounts: Accounts;
  readonly teams: Teams;
  readonly followers = new Followers();

  constructor(collections: Collections) {
    this.accounts = new Accounts(collections);
    this.teams = new Teams(collections);
  }

  async members(tenant: string): Promise<StaffMember[]> {
    const members = await this.teams.members(tenant);
    const accounts = await this.accounts.find({ _id: { $in: members.flatMap(({ account }) => account ?? []) } });
    const names = new Map(accounts.map(({ _id, name }) => [_id, name]));
    return members.map(({ email, name, role, invitedAt, account, link }) => ({
      id: memberId(email),
      email,
      name: names.get(account ?? '') ?? name,
      role,
      status: account ? 'active' : 'invited',
      invitedAt: invitedAt.toISOString(),
      ...(link && { linkExpiresAt: link.expiresAt.toISOString() }),
    }));
  }

  /** Nothing for an account that has gone, or is on no team. */
  async callerOf(accountId: string): Promise<Caller | undefined> {
    const account = await this.accounts.get(accountId);
    const places = account ? await this.placesOf(account) : [];
    if (!account || places.length === 0) return undefined;
    const person = { id: memberId(account.email), name: account.name, email: account.email };
    const roles = Object.fromEntries(places.map(({ tenant, member }) => [tenant, member.role]));
    return { principal: { scope: 'staff', ...person, roles }, actor: { kind: 'staff', ...person } };
  }

  async placesOf({ _id, email }: Pick<Account, '_id' | 'email'>): Promise<{ tenant: string; member: Member }[]> {
    return (await this.teams.placesOf(email)).filter(({ member }) => member.account === _id);
  }

  /** Gives `heir` every place that the others have, which ends them and their sessions. All have the same address. */
  async merge(heir: Account, others: Account[]): Promise<void> {
    for (const other of others.filter(({ _id }) => _id !== heir._id)) {
      for (const { tenant } of await this.placesOf(other)) {
        await this.teams.change(tenant, (members) => {
          for (const member of members) if (member.account === other._id) member.account = heir._id;
        });
      }
      await this.release({ email: other.email, account: other._id });
    }
  }

  /** Follows the loss of a place: an account with none left is deleted, and what was open on it is cut. */
  async release({ email, account }: Pick<Member, 'email' | 'account'>): Promise<void> {
    if (account && (await this.placesOf({ _id: account, email })).length === 0) await this.accounts.delete(account);
    await this.followers.check();
  }

  /** For a key that is revoked: its holder may have kept the links that it made. */
  withdrawLinks(tenant: string, by: string): Promise<void> {
    return this.teams.change(tenant, (members) => withdrawLinks(members, by));
  }

  async eraseTenant(tenant: string): Promise<void> {
    // The accounts go first, so that an erasure that is cut short leaves none behind when it is repeated.
    for (const { email, account } of await this.teams.members(tenant)) {
      if (account && (await this.placesOf({ _id: account, email })).length === 1) await this.accounts.delete(account);
    }
    await this.teams.delete(tenant);
    await this.followers.check();
  }
}

export function withdrawLinks(members: Member[], by: string): void {
  for (const member of members) if (member.link?.by === by) member.link = undefined;
}
