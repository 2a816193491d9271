import * as shapes from '../../../shared/admin/staff.js';

/** What anyone may send is kept small. */
const maxBytes = 20_000;

/** The rows of `INPUTS` for signing in, a person's own account, and a tenant's team. */
export const STAFF_INPUTS = {
  'session.signIn': { summary: "Sign in, and get the console's cookie", body: shapes.signInSchema, maxBytes },
  'session.get': { summary: 'Say whom the key or cookie stands for' },
  'session.ticket': { summary: 'Get a ticket that opens a socket' },
  'session.signOut': { summary: "End the cookie's session" },
  'session.methods': { summary: 'Say how staff can sign in' },
  'session.invitation': { summary: 'Read an invitation', body: shapes.invitationQuerySchema, maxBytes },
  'session.accept': { summary: 'Accept an invitation, and sign in', body: shapes.acceptSchema, maxBytes },
  'session.forgot': { summary: 'Ask for a password reset by email', body: shapes.forgotSchema, maxBytes },
  'session.reset': { summary: 'Choose a new password, and sign in', body: shapes.resetSchema, maxBytes },
  'session.startSso': { summary: 'Start signing in with OpenID Connect', body: shapes.ssoStartSchema, maxBytes },
  'session.finishSso': { summary: 'Finish signing in with OpenID Connect', body: shapes.ssoFinishSchema, maxBytes },

  'account.get': { summary: 'Read your account' },
  'account.update': { summary: 'Change your name', body: shapes.accountChangesSchema },
  'account.changePassword': { summary: 'Change your password', body: shapes.passwordChangeSchema },
  'account.sessions': { summary: 'List your sessions' },
  'account.endSession': { summary: 'End one of your sessions' },

  'tenant.staff.list': { summary: "List a tenant's team" },
  'tenant.staff.invite': { summary: 'Invite someone', body: shapes.inviteSchema },
  'tenant.staff.update': { summary: "Change a member's role or name", body: shapes.memberChangesSchema },
  'tenant.staff.remove': { summary: 'Remove a member' },
  'tenant.staff.reset': { summary: 'Make a member a new link' },
};
