import { type AccountApi, accountChangesSchema, passwordChangeSchema } from '../../../shared/admin/staff.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import { ended } from '../admin/sessions.js';
import type { Account } from './accounts.js';
import { accountOf, type SignInServices, type Visit } from './session-api.js';

export function accountApi(services: SignInServices, visit: Visit): AccountApi {
  const { staff, tokens, passwords } = services;
  const mine = async (): Promise<Account> => (await accountOf(services, visit)) ?? ended();
  const current = (): string => tokens.idOf(visit.cookie ?? '');
  const endSessions = async (_id: string | { $ne: string }): Promise<boolean> => {
    const found = await tokens.end({ _id, account: (await mine())._id });
    await staff.followers.check();
    return found;
  };

  return {
    get: async () => {
      const { name, email, password, sso } = await mine();
      return { name, email, hasPassword: password !== undefined, hasSso: sso !== undefined };
    },

    update: async (changes) => {
      await staff.accounts.change((await mine())._id, parseInput('account.update', accountChangesSchema, changes));
      await staff.followers.check();
    },

    changePassword: async (given) => {
      const change = parseInput('account.changePassword', passwordChangeSchema, given);
      await passwords.change(await mine(), change, visit.from);
      await endSessions({ $ne: current() });
    },

    sessions: async () =>
      (await tokens.sessions({ account: (await mine())._id })).flatMap(({ _id: id, opened, expiresAt }) => {
        if (!opened) return [];
        const { at, ...where } = opened;
        const times = { createdAt: at.toISOString(), expiresAt: expiresAt.toISOString() };
        return [{ id, ...where, ...times, current: id === current() }];
      }),

    endSession: (id) => endSessions(id),
  };
}
