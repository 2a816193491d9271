import { z } from 'zod';
import type { Principal } from './access.js';
import { ROLES, type Role } from './roles.js';

const SHORTEST_PASSWORD = 10;

export const emailSchema = z
  .string('Enter an email address')
  .trim()
  .toLowerCase()
  .max(254)
  .regex(z.regexes.html5Email, 'Enter one email address, such as ana@acme.example');

const name = z
  .string('Enter a name')
  .trim()
  .min(1, 'Enter a name')
  .max(80, 'Use at most 80 characters')
  .regex(/^\P{Cc}*$/u, 'Write the name on one line');
const role = z.enum(ROLES, `Choose one of ${ROLES.join(', ')}`);
const token = z.string().min(1).max(4000);
const password = z.string('Enter a password').max(256, 'Use at most 256 characters');
const newPassword = password
  .trim()
  .min(SHORTEST_PASSWORD, { error: `Use at least ${SHORTEST_PASSWORD} characters`, abort: true })
  .refine((text) => new Set(text).size > 4, 'Use more than four different characters');

export const signInSchema = z.union(
  [
    z.strictObject({ key: z.string() }),
    z.strictObject({ link: z.string() }),
    z.strictObject({ email: emailSchema, password }),
  ],
  'needs "key", "link", or "email" and "password"',
);

export const inviteSchema = z.strictObject({ email: emailSchema, name: name.optional(), role });
export const memberChangesSchema = z.strictObject({ name, role }).partial();
export const invitationQuerySchema = z.strictObject({ token });
export const acceptSchema = z.strictObject({ token, name: name.optional(), password: newPassword.optional() });
export const forgotSchema = z.strictObject({ email: emailSchema });
export const resetSchema = z.strictObject({ token, password: newPassword });
export const ssoStartSchema = z.strictObject({ invitation: token.optional(), connect: z.boolean().optional() });
export const ssoFinishSchema = z.strictObject({ flow: z.string().max(8000), query: z.string().max(8000) });
export const accountChangesSchema = z.strictObject({ name });
export const passwordChangeSchema = z.strictObject({ current: password, password: newPassword });

/** Someone on a tenant's team. Times are ISO 8601. */
export interface StaffMember {
  /** The same before and after they accept. It names a person only within one tenant. */
  id: string;
  email: string;
  name: string;
  role: Role;
  status: 'invited' | 'active';
  invitedAt: string;
  /** When their unused link stops working. */
  linkExpiresAt?: string;
}

export interface Invitation extends StaffMember {
  /** Opens the console, once, within seven days. It is shown only here. */
  link: string;
  /** Whether the link has been queued as an email too. */
  mailed: boolean;
}

/** Where a method takes an `id`, the member's email address serves too. */
export interface StaffApi {
  /** Inviting someone again before they accept replaces their link. `name` defaults to the start of the address. */
  invite(person: { email: string; name?: string; role: Role }): Promise<Invitation>;
  /** In the order in which they were invited. A tenant has at most 500. */
  list(): Promise<StaffMember[]>;
  update(id: string, changes: { name?: string; role?: Role }): Promise<StaffMember>;
  /** Ends their access to this tenant at once, and says whether they were on its team. */
  remove(id: string): Promise<boolean>;
  /** A new link, with which they choose a new password. It opens this tenant, and none of their others. */
  reset(id: string): Promise<Invitation>;
}

export interface SignInMethods {
  /** The name of the OpenID Connect provider, if there is one. */
  sso?: string;
  /** Whether a forgotten password can be reset by email. */
  mail: boolean;
  /** Until someone has joined a team, a key is the only way in. */
  hasAccounts: boolean;
}

export interface InvitationDetails extends Pick<StaffMember, 'email' | 'name' | 'role' | 'status'> {
  tenant: string;
}

/** The console's ways in. Each that resolves to a `Principal` from a proof also sets the console's cookie. */
export interface SessionApi {
  signIn(proof: { key: string } | { link: string } | { email: string; password: string }): Promise<Principal>;
  /** Whom this client's key or cookie stands for. Throws `invalid_token` if nobody. */
  get(): Promise<Principal>;
  /** Opens one socket for staff, within a minute. */
  ticket(): Promise<string>;
  signOut(): Promise<void>;
  methods(): Promise<SignInMethods>;
  /** Reads an invitation's token without using it. */
  invitation(query: { token: string }): Promise<InvitationDetails>;
  /** Someone who is signed in with the invited address needs no `password`. */
  accept(acceptance: { token: string; name?: string; password?: string }): Promise<Principal>;
  /** Mails a link to the address if it has a password, and answers the same if it has none. */
  forgot(request: { email: string }): Promise<void>;
  reset(reset: { token: string; password: string }): Promise<Principal>;
  /** Keep `flow` in the tab, and go to `url`. With `connect`, it adds the provider to the account that is signed in. */
  startSso(purpose: { invitation?: string; connect?: boolean }): Promise<{ url: string; flow: string }>;
  /** `query` is that of the address to which the provider sent the browser back. */
  finishSso(answer: { flow: string; query: string }): Promise<Principal>;
}

export interface StaffSession {
  id: string;
  /** The browser's `User-Agent`. */
  browser: string;
  address?: string;
  createdAt: string;
  expiresAt: string;
  /** It is the one that asked. */
  current: boolean;
}

export interface StaffAccount {
  name: string;
  email: string;
  hasPassword: boolean;
  hasSso: boolean;
}

/** The account of the member of staff who is signed in. */
export interface AccountApi {
  get(): Promise<StaffAccount>;
  update(changes: { name: string }): Promise<void>;
  /** Also ends the account's other sessions. */
  changePassword(change: { current: string; password: string }): Promise<void>;
  /** The newest first. */
  sessions(): Promise<StaffSession[]>;
  endSession(id: string): Promise<boolean>;
}
