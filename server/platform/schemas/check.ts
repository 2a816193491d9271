import { LRUCache } from 'lru-cache';
import type { Json, JsonSchema } from '../../../shared/json.js';
import { offload } from '../offload/offload.js';
import { pace } from '../offload/pace.js';
import type { Lane } from '../offload/process-pool.js';
import { withinCpuTime } from './budget.js';
import { boundedJudge, compileJudge, type Judge, MAY_RUN_LONG, type Verdict } from './validator.js';

const QUICK_SCHEMA_CHARS = 4096;
/** The schema's size times the value's. */
const QUICK_WORK = 1_000_000;
/** A larger schema takes longer than `COMPILE_MS` to compile. */
const NEARBY_SCHEMA_CHARS = 16_000;
const COMPILE_MS = 60;
const CHECK_MS = 20;
/** An easy check is late once when the garbage of another tenant's work is collected during it. */
const TRIES = 2;

interface Known {
  text: string;
  isPlain: boolean;
  /** It has outrun a limit on this thread, or surely would. */
  isSlow: boolean;
  /** Checks in a row that did not finish on this thread. */
  misses: number;
  judge?: Judge;
}

const known = new WeakMap<JsonSchema, Known>();
const compiled = new LRUCache<string, Judge>({ max: 100 });

/** Whether checking is sure to take next to no time. It depends on nothing but the two, so a replay agrees. */
export function isQuickToCheck(schema: JsonSchema, value: Json): boolean {
  const { text, isPlain } = about(schema);
  return isPlain && text.length * JSON.stringify(value).length <= QUICK_WORK;
}

/**
 * Checks a value without holding the event loop. What does not finish here within a few milliseconds of CPU time is
 * checked again in another process, where only its own time counts against it.
 */
export async function check(schema: JsonSchema, value: Json, lane: Lane, numbers: string[] = []): Promise<Verdict> {
  const entry = about(schema);
  if (isQuickToCheck(schema, value)) {
    entry.judge ??= compileJudge(schema);
    return entry.judge(value, numbers);
  }
  for (let tries = 1; tries <= TRIES; tries++) {
    await pace(lane.tenant);
    if (entry.isSlow) break;
    const judge = entry.judge ?? withinCpuTime(COMPILE_MS, () => compileJudge(schema));
    const verdict = judge && withinCpuTime(CHECK_MS, () => judge(value, numbers));
    // An interrupted match may leave its cache half written, so only a judge that finishes is kept.
    entry.judge = verdict && judge;
    entry.misses = verdict ? 0 : entry.misses + 1;
    if (verdict) return verdict;
    entry.isSlow = entry.misses >= TRIES;
  }
  const input = { schema: entry.text, value: JSON.stringify(value), numbers };
  const { verdict, cpuMs } = await offload({ module: import.meta.url, run: checkSlowly }, input, lane);
  // An easy check was late only because the server was busy, so the next one need not wait for a process.
  entry.isSlow = cpuMs > CHECK_MS || entry.text.length > NEARBY_SCHEMA_CHARS;
  return verdict;
}

export function checkSlowly({ schema, value, numbers }: { schema: string; value: string; numbers: string[] }): {
  verdict: Verdict;
  cpuMs: number;
} {
  const judge = compiled.get(schema) ?? boundedJudge(JSON.parse(schema));
  compiled.set(schema, judge);
  const before = process.cpuUsage();
  const verdict = judge(JSON.parse(value), numbers);
  return { verdict, cpuMs: process.cpuUsage(before).user / 1000 };
}

function about(schema: JsonSchema): Known {
  let entry = known.get(schema);
  if (!entry) {
    const text = JSON.stringify(schema);
    const isPlain = text.length <= QUICK_SCHEMA_CHARS && !MAY_RUN_LONG.test(text);
    entry = { text, isPlain, misses: 0, isSlow: text.length > NEARBY_SCHEMA_CHARS };
    known.set(schema, entry);
  }
  return entry;
}
