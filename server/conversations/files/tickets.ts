import { z } from 'zod';
import { FoyerError } from '../../../shared/errors.js';
import type { Keyring } from '../../platform/identity/keyring.js';
import type { Sender } from '../../tenants/limits/rate-limits.js';

export const FILES_PATH = '/files';
const TICKET_MS = 10 * 60 * 1000;
const CONTEXT = 'file-ticket';

const ticketSchema = z.object({
  tenant: z.string(),
  userId: z.string(),
  /** For an upload, whose guardrails and limits need the whole of it. The seal vouches for its shape. */
  sender: z.custom<Sender>().optional(),
  conversationId: z.string(),
  /** With it, the ticket downloads that file. Without, it uploads. */
  fileId: z.string().optional(),
  maxBytes: z.number(),
  expires: z.number(),
});

export type Ticket = z.infer<typeof ticketSchema>;

/** Sealed rather than signed, since it travels in a URL and names a user. */
export function sealTicket(keyring: Keyring, terms: Omit<Ticket, 'expires'>): string {
  return keyring.seal(JSON.stringify({ ...terms, expires: Date.now() + TICKET_MS }), CONTEXT);
}

export function openTicket(keyring: Keyring, sealed: string): Ticket {
  let ticket: Ticket;
  try {
    ticket = ticketSchema.parse(JSON.parse(keyring.open(sealed, CONTEXT)));
  } catch {
    throw new FoyerError('invalid_token', 'This link is not valid.');
  }
  if (ticket.expires < Date.now()) throw new FoyerError('token_expired', 'This link has expired.');
  return ticket;
}
