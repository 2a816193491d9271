import { readdirSync, readFileSync } from 'node:fs';

// Only Linux tells another process's CPU time finely enough.

const MS_PER_TICK = 10;

/** User and system time, of all its threads. */
export function cpuMsOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  return (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK;
}

export function childrenOf(pid: number): number[] {
  const parentOf = (other: string) => {
    try {
      return Number(readFileSync(`/proc/${other}/stat`, 'utf8').split(') ').at(-1).split(' ')[1]);
    } catch {
      // It has ended since the listing.
      return undefined;
    }
  };
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && parentOf(name) === pid)
    .map(Number);
}
