import { createHash, randomBytes } from 'node:crypto';
import { FoyerError } from '../../../shared/errors.js';
import type { Account } from './accounts.js';
import type { Staff } from './staff.js';
import type { Member } from './teams.js';

export const LINK_DAYS = 7;

/** One place on one team, and the link that opens it. */
export interface Place {
  tenant: string;
  member: Member;
}

/** The token names its tenant, so finding it needs no index. Only its digest is stored. */
export function newLink(tenant: string, by: string | undefined): { token: string; link: NonNullable<Member['link']> } {
  const token = `${Buffer.from(tenant).toString('base64url')}.${randomBytes(32).toString('base64url')}`;
  return { token, link: { digest: digestOf(token), expiresAt: new Date(Date.now() + LINK_DAYS * 86_400_000), by } };
}

export function hasLiveLink({ link }: Member): boolean {
  return link !== undefined && link.expiresAt.getTime() > Date.now();
}

export async function placeOfLink({ teams }: Staff, token: string): Promise<Place> {
  const tenant = Buffer.from(token.split('.')[0] ?? '', 'base64url').toString();
  return { tenant, member: holderOf(await teams.members(tenant), digestOf(token)) };
}

/**
 * Uses up the link, and gives its one place to `account`. It never touches the account that had the place, so no
 * link that a tenant can make leads into another tenant.
 */
export async function takePlace(staff: Staff, { tenant, member }: Place, account: Account): Promise<void> {
  const earlier = await staff.teams
    .change(tenant, (members) => {
      const holder = holderOf(members, member.link?.digest);
      const before = holder.account;
      Object.assign(holder, { account: account._id, link: undefined });
      return before;
    })
    .catch(async (error: unknown) => {
      await staff.release({ email: account.email, account: account._id });
      throw error;
    });
  await staff.release({ email: member.email, account: earlier });
}

function holderOf(members: Member[], digest: string | undefined): Member {
  const holder = members.find((member) => hasLiveLink(member) && member.link?.digest === digest);
  if (holder) return holder;
  throw new FoyerError(
    'invalid_token',
    'This link has been used, replaced or has expired. Ask an owner for a new one.',
  );
}

function digestOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}
