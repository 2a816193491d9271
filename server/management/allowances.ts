import { fingerprint } from '../platform/text/fingerprint.js';
import type { Counters } from '../tenants/limits/counters.js';

/** `subject` may happen `limit` times in each window of `ms`, across all processes. It is stored only as a hash. */
export type Allowance = [subject: unknown[], limit: number, ms: number];

/** Takes one of each, or none if any is used up. Resolves to the way to give them back. */
export async function takeAllowances(counters: Counters, allowances: Allowance[]): Promise<(() => void) | undefined> {
  const counts = allowances.map(([subject, limit, ms]) => {
    const until = windowEnd(ms);
    return { key: `${until}/${fingerprint(subject)}`, limit, until };
  });
  await Promise.all(counts.map(({ key, until }) => counters.load(key, until)));
  if (counts.some(({ key, limit, until }) => counters.add(key, 0, until) >= limit)) return undefined;
  const add = (amount: number): void => {
    for (const { key, until } of counts) counters.add(key, amount, until);
  };
  add(1);
  return () => add(-1);
}

export function windowEnd(ms: number): number {
  return (Math.floor(Date.now() / ms) + 1) * ms;
}
