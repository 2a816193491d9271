import type { StandIn, StandIns } from '../../../shared/admin/trials.js';
import type { Json, JsonObject } from '../../../shared/json.js';
import { fits } from './matching.js';

/** The answer of an action that has no stand-in. */
export const NOT_SENT: StandIn = { result: { ok: true } };
/** The answer of a read that cannot be made, and has none. */
export const NOT_AVAILABLE: StandIn = { error: 'This is not available in a trial.' };

/** `names` are the tool's, the most exact first. */
export function standInFor(standIns: StandIns, names: string[], args: JsonObject): StandIn | undefined {
  return names
    .flatMap((name) => (Object.hasOwn(standIns, name) ? (standIns[name] ?? []) : []))
    .find(({ when }) => fits(when, args));
}

export function outcomeOf({
  result = null,
  error,
}: StandIn): { status: 'done'; result: Json } | { status: 'refused'; reason: string } {
  return error === undefined ? { status: 'done', result } : { status: 'refused', reason: error };
}

export function missingStandIn(tool: string, obstacle: string): string {
  return `"${tool}" was not called, because ${obstacle}. It needs a stand-in.`;
}
