import type { ResourceOptions } from '../ui/resource.js';

export const PERIODS = [
  ['7', '7 days'],
  ['30', '30 days'],
  ['90', '90 days'],
] as const;

export function chosenDays(given: string, otherwise: (typeof PERIODS)[number][0]): string {
  return PERIODS.find(([days]) => days === given)?.[0] ?? otherwise;
}

/** Reads again every minute, and sooner while the server says that it has more to count. */
export function untilCaughtUp<Value extends { pending: number }>(
  current: () => Value | undefined,
  options: Pick<ResourceOptions<Value>, 'key' | 'read'>,
): ResourceOptions<Value> {
  return {
    ...options,
    keep: true,
    get everyMs() {
      return current()?.pending ? 3000 : 60_000;
    },
  };
}
