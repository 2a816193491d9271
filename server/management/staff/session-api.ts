import type { Caller, Principal } from '../../../shared/admin/access.js';
import * as shapes from '../../../shared/admin/staff.js';
import { FoyerError } from '../../../shared/errors.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import type { Whereabouts } from '../../tenants/limits/rate-limits.js';
import { ended, type Holder, type Sessions } from '../admin/sessions.js';
import type { Tokens } from '../admin/tokens.js';
import type { Account } from './accounts.js';
import { placeOfLink } from './invitations.js';
import type { PasswordSignIn } from './password-sign-in.js';
import type { SingleSignOn } from './single-sign-on.js';
import type { Staff } from './staff.js';

export interface SignInServices {
  sessions: Sessions;
  tokens: Tokens;
  staff: Staff;
  passwords: PasswordSignIn;
  sso?: SingleSignOn;
  sendsMail: boolean;
  /** A setting of the process that needs attention. */
  notice(): string | undefined;
}

/** One request of a browser or a program. */
export interface Visit {
  /** Absent on a route that is open to anyone. */
  caller?: Caller;
  cookie?: string;
  from: Whereabouts;
  browser: string;
  /** The console's address, as this browser reaches it. */
  consoleUrl: string;
  /** With no token, removes it. */
  setCookie(token?: string): void;
}

export async function accountOf({ tokens, staff }: SignInServices, { cookie }: Visit): Promise<Account | undefined> {
  const [session] = cookie ? await tokens.sessions({ _id: tokens.idOf(cookie) }) : [];
  return session?.account ? staff.accounts.get(session.account) : undefined;
}

export function sessionApi(services: SignInServices, visit: Visit): shapes.SessionApi {
  const { sessions, staff, passwords, sso } = services;
  const { cookie, from } = visit;
  const signedIn = (): Promise<Account | undefined> => accountOf(services, visit);
  // Only whoever runs the process can act on a notice.
  const shown = ({ principal }: Caller): Principal =>
    principal.scope === 'admin' ? { ...principal, notice: services.notice() } : principal;
  const open = async (holder: Holder): Promise<Principal> => {
    const opened = await sessions.open(holder);
    if (cookie) await sessions.signOut(cookie);
    visit.setCookie(opened.token);
    return shown(opened);
  };
  const enter = ({ _id }: Account): Promise<Principal> =>
    open({ account: _id, opened: { at: new Date(), browser: visit.browser.slice(0, 300), address: from.address } });
  const provider = (): SingleSignOn => {
    if (!sso) throw new FoyerError('invalid_config', 'This server has no OpenID Connect provider.');
    return sso;
  };

  return {
    get: async () => shown(visit.caller ?? ended()),
    ticket: () => sessions.ticket(visit.caller ?? ended(), cookie),
    methods: async () => ({ sso: sso?.name, mail: services.sendsMail, hasAccounts: await staff.accounts.exist() }),

    signIn: async (given) => {
      const proof = parseInput('session.signIn', shapes.signInSchema, given);
      if ('key' in proof) return open(await sessions.holderOfKey(proof.key, from));
      if ('link' in proof) return open(await sessions.holderOfLink(proof.link));
      return enter(await passwords.signIn(proof.email, proof.password, from));
    },

    signOut: async () => {
      if (cookie) await sessions.signOut(cookie);
      visit.setCookie();
    },

    invitation: async (query) => {
      const { token } = parseInput('session.invitation', shapes.invitationQuerySchema, query);
      const { tenant, member } = await placeOfLink(staff, token);
      const { email, name, role, account } = member;
      return { tenant, email, name, role, status: account ? 'active' : 'invited' };
    },

    accept: async (given) =>
      enter(await passwords.accept(parseInput('session.accept', shapes.acceptSchema, given), from, await signedIn())),

    forgot: async (given) => passwords.forgot(parseInput('session.forgot', shapes.forgotSchema, given).email, from),

    reset: async (given) => {
      const { token, password } = parseInput('session.reset', shapes.resetSchema, given);
      return enter(await passwords.reset(token, password));
    },

    startSso: async (given = {}) => {
      const { invitation, connect } = parseInput('session.startSso', shapes.ssoStartSchema, given);
      const purpose = connect ? { account: ((await signedIn()) ?? ended())._id } : { invitation };
      return provider().start(visit.consoleUrl, purpose);
    },

    finishSso: async (given) => {
      const { flow, query } = parseInput('session.finishSso', shapes.ssoFinishSchema, given);
      return enter(await provider().finish(flow, query, await signedIn()));
    },
  };
}
