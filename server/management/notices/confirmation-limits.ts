import type { Counters } from '../../tenants/limits/counters.js';
import { takeAllowances } from '../allowances.js';

const HOUR_MS = 60 * 60_000;
const DAY_MS = 24 * HOUR_MS;

interface Asking {
  tenant: string;
  conversationId: string;
  address: string;
  /** Staff have answered. These are counted apart, so that visitors cannot use them up. */
  hasNews: boolean;
}

/** Anyone can type an address, so the mail that this causes is counted, across all processes. */
export async function mayAskToConfirm(
  counters: Counters,
  { tenant, conversationId, address, hasNews }: Asking,
): Promise<boolean> {
  // Many services deliver "a.na+1@" to "ana@".
  const mailbox = address.toLowerCase().replace(/\+.*(?=@)|\.(?=.*@)/g, '');
  const taken = await takeAllowances(counters, [
    [['confirm', hasNews, 'mailbox', mailbox], 3, DAY_MS],
    [['confirm', hasNews, 'conversation', conversationId], 3, DAY_MS],
    [['confirm', hasNews, 'tenant', tenant], 100, HOUR_MS],
  ]);
  return taken !== undefined;
}
