import type { StepRecord } from './step-record.js';

/**
 * The journal for a retry: without failed model calls and reads, nor the steps that went on from those failures.
 * A failure stays where a card or a side effect followed from it, since those must replay exactly as they were.
 */
export function rewind(records: StepRecord[]): StepRecord[] {
  const dropped = new Set<StepRecord>();
  for (const failure of records) {
    if (failure.state !== 'failed' || failure.kind === 'effect') continue;
    const followers = records.filter((record) => follows(record, failure));
    if (followers.some(({ kind }) => kind === 'effect' || kind === 'card')) continue;
    for (const record of [failure, ...followers]) dropped.add(record);
  }
  return records.filter((record) => !dropped.has(record));
}

function follows(record: StepRecord, failure: StepRecord): boolean {
  const later = failure.order !== undefined && record.after >= failure.order;
  return later && (contains(record.branch, failure.branch) || contains(failure.branch, record.branch));
}

function contains(outer: string, inner: string): boolean {
  return outer === '' || outer === inner || inner.startsWith(`${outer}/`);
}
