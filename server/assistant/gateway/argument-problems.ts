import type { Problem } from '../../../shared/errors.js';
import type { JsonObject, JsonSchema } from '../../../shared/json.js';
import type { Scope } from '../../conversations/journal/scope.js';
import { check, isQuickToCheck } from '../../platform/schemas/check.js';
import { fingerprint } from '../../platform/text/fingerprint.js';

/** It covers the wait behind the tenant's other checks. Each has a limit of its own. */
const TIMEOUT_MS = 300_000;

/** What is wrong with a call's arguments. A check that may wait for another process is a step, as any wait must be. */
export async function argumentProblems(
  scope: Scope,
  tenant: string,
  schema: JsonSchema,
  args: JsonObject,
): Promise<Problem[]> {
  const problems = async (signal?: AbortSignal): Promise<Problem[]> =>
    (await check(schema, args, { tenant, signal })).problems;
  if (isQuickToCheck(schema, args)) return problems();
  // A turn that is ending must still get past this to a call that the customer has confirmed.
  const step = { kind: 'check', fingerprint: fingerprint(args), timeoutMs: TIMEOUT_MS, confirmed: true } as const;
  return scope.at('schema').step(step, ({ signal }) => problems(signal));
}
