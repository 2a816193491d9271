import type { StaffMember } from '../../../shared/admin/staff.js';
import type { Mailer } from '../../platform/mail/mailer.js';
import { LINK_DAYS } from './invitations.js';

type Letter = Parameters<Mailer['send']>[0];

/** For a new member, or for one whose owner has made them a new link. */
export function linkLetter(tenant: string, member: StaffMember, url: string, from = 'An administrator'): Letter {
  const isNew = member.status === 'invited';
  return {
    to: member.email,
    tenant,
    expiresAt: new Date(member.linkExpiresAt ?? 0),
    subject: isNew ? `Join the ${tenant} team on Foyer` : `Choose a new password for ${tenant} on Foyer`,
    paragraphs: [
      `Hello ${member.name},`,
      isNew
        ? `${from} has invited you to help run the assistant of ${tenant}. Your role is ${member.role}.`
        : `${from} has made you a link with which to get back into ${tenant}.`,
    ],
    button: { label: isNew ? 'Accept the invitation' : 'Choose a password', url },
    footer: `The link works once, for ${LINK_DAYS} days. If you did not expect it, you can ignore this email.`,
  };
}

export function resetLetter(to: string, url: string, expiresAt: Date): Letter {
  return {
    to,
    expiresAt,
    subject: 'Reset your Foyer password',
    paragraphs: ['Someone asked to reset the password of this address. A new one signs you out everywhere else.'],
    button: { label: 'Choose a new password', url },
    footer: 'The link works once, for an hour. If it was not you, ignore this email: your password has not changed.',
  };
}
