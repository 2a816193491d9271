import {
  type Invitation,
  inviteSchema,
  memberChangesSchema,
  type StaffApi,
  type StaffMember,
} from '../../../shared/admin/staff.js';
import { idSchema } from '../../../shared/admin/tenants.js';
import { FoyerError } from '../../../shared/errors.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import type { SdkServices } from '../services.js';
import { newLink } from './invitations.js';
import { linkLetter } from './letters.js';
import { refusalOf } from './refusal.js';
import { memberId, withdrawLinks } from './staff.js';
import type { Member } from './teams.js';

const MOST_MEMBERS = 500;

type Services = Pick<SdkServices, 'staff' | 'actor' | 'mailer' | 'attempts' | 'consoleUrl'>;

export function staffApi({ staff, actor, mailer, attempts, consoleUrl }: Services, tenant: string): StaffApi {
  const named = actor?.kind === 'admin' ? undefined : actor;

  const shown = async ({ email }: Member): Promise<StaffMember> =>
    (await staff.members(tenant)).find((member) => member.email === email) ?? noSuchMember();

  const change = <Result>(edit: (members: Member[]) => Result): Promise<Result> =>
    staff.teams.change(tenant, (members) => {
      // Checked again in the write, or two owners could remove each other at the same moment.
      if (actor?.kind === 'staff' && !members.some((member) => member.email === actor.email && isOwner(member)))
        throw new FoyerError('forbidden', 'You are no longer an owner of this tenant.');
      const result = edit(members);
      // A key is itself a way back in, and must be able to remove a sole owner who has left the company.
      if (actor?.kind === 'staff' && !members.some(isOwner))
        throw refusalOf('role', 'You are the only owner. Make a colleague who has joined an owner first.', 'conflict');
      return result;
    });

  const issue = async (choose: (members: Member[]) => Member): Promise<Invitation> => {
    const { token, link: stored } = newLink(tenant, named?.id);
    const link = `${consoleUrl()}#invitation=${token}`;
    const member = await shown(await change((members) => Object.assign(choose(members), { link: stored })));
    const from = actor?.kind === 'staff' ? actor.name : undefined;
    const mailed =
      mailer.isOn &&
      (await attempts.mayMailLink(tenant, member.email)) &&
      (await mailer.send(linkLetter(tenant, member, link, from)));
    return { ...member, link, mailed };
  };

  return {
    list: () => staff.members(tenant),

    invite: async (person) => {
      const { email, role, name = email.replace(/@.*/, '') } = parseInput('staff.invite', inviteSchema, person);
      return issue((members) => {
        const earlier = members.find((member) => member.email === email);
        if (earlier?.account) throw refusalOf('email', `${email} is on this team already.`, 'conflict');
        const member = { email, name, role, invitedAt: new Date() };
        if (earlier) return Object.assign(earlier, member);
        if (members.length >= MOST_MEMBERS)
          throw new FoyerError('too_large', `A team has at most ${MOST_MEMBERS} members. Remove someone first.`);
        members.push(member);
        return member;
      });
    },

    reset: async (id) => issue((members) => find(members, id) ?? noSuchMember()),

    update: async (id, changes) => {
      const { name, role } = parseInput('staff.update', memberChangesSchema, changes);
      const before = find(await staff.teams.members(tenant), id) ?? noSuchMember();
      const account = name === undefined ? undefined : await staff.accounts.get(before.account ?? '');
      if (account && account.name !== name && (await staff.placesOf(account)).length > 1)
        throw refusalOf('name', 'Only they can change this name, on their account page.', 'conflict');
      await change((members) => {
        const member = find(members, id) ?? noSuchMember();
        Object.assign(member, { name: name ?? member.name, role: role ?? member.role });
        if (member.role !== 'owner') withdrawLinks(members, memberId(member.email));
      });
      if (account) await staff.accounts.change(account._id, { name });
      await staff.followers.check();
      return shown(before);
    },

    remove: async (id) => {
      const removed = await change((members) => {
        const member = find(members, id);
        if (!member) return undefined;
        members.splice(members.indexOf(member), 1);
        // They may have kept a copy of any link that they made.
        withdrawLinks(members, memberId(member.email));
        return member;
      });
      if (removed) await staff.release(removed);
      return removed !== undefined;
    },
  };
}

function isOwner({ role, account }: Member): boolean {
  return role === 'owner' && account !== undefined;
}

function find(members: Member[], given: string): Member | undefined {
  const id = parseInput("The member's id", idSchema, given).trim().toLowerCase();
  return members.find(({ email }) => email === id || memberId(email) === id);
}

function noSuchMember(): never {
  throw new FoyerError('not_found', 'There is no such member of this team.');
}
