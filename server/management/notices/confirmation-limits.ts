import { fingerprint } from '../../platform/text/fingerprint.js';
import type { Counters } from '../../tenants/limits/counters.js';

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
  const counts = [
    { subject: ['mailbox', mailbox], limit: 3, ms: DAY_MS },
    { subject: ['conversation', conversationId], limit: 3, ms: DAY_MS },
    { subject: ['tenant', tenant], limit: 100, ms: HOUR_MS },
  ].map(({ subject, limit, ms }) => {
    const until = (Math.floor(Date.now() / ms) + 1) * ms;
    return { key: `${until}/${fingerprint(['confirm', hasNews, ...subject])}`, limit, until };
  });
  await Promise.all(counts.map(({ key, until }) => counters.load(key, until)));
  if (counts.some(({ key, limit, until }) => counters.add(key, 0, until) >= limit)) return false;
  for (const { key, until } of counts) counters.add(key, 1, until);
  return true;
}
