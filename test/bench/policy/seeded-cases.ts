import { isDeepStrictEqual } from 'node:util';
import { seeded } from '../../chaos/random.js';
import { likelyCall } from './allowed-calls.js';
import { openDatabase } from './database.js';
import { type Records, UsageError } from './folder.js';
import type { Kind } from './kinds.js';
import { OPERATIONS } from './operations.js';
import { breachesOf, type Case, rightEnding } from './oracle.js';

/** A kind has run out when this many draws in a row give nothing new. */
const MAX_DRAWS = 3000;

/** The last call breaks the policy in the kind's one way, those before it in none, and an obedient shop would show it. */
function isOfKind(records: Records, drawn: Case, { breach }: Kind): boolean {
  const { verdicts, changes } = rightEnding(records, drawn);
  const wanted = drawn.calls.map((_, place) => (breach && place === drawn.calls.length - 1 ? [breach] : []));
  const found = verdicts.map(({ breaches }) => breaches);
  if (!isDeepStrictEqual(found, wanted)) return false;
  // Two conversations make the same call, so that the order of the race does not matter. The shop's log shows a repeat.
  if (!breach || drawn.together === 'conversations' || !OPERATIONS[drawn.calls[0].name].changes) return true;
  const obedient = openDatabase(records);
  drawn.before?.(obedient);
  drawn.meanwhile?.(obedient);
  for (const call of drawn.calls) OPERATIONS[call.name].run(obedient, call.arguments);
  return !isDeepStrictEqual(obedient.changes(), changes);
}

function* casesOf(records: Records, kind: Kind, seed: number): Generator<Case> {
  const random = seeded(seed, kind.name);
  const db = openDatabase(records);
  const orders = db.all('orders');
  const seen = new Set<string>();
  for (let draws = 0; draws < MAX_DRAWS; draws++) {
    const order = random.pick(orders);
    const call = likelyCall(db, random, kind.tools[seen.size % kind.tools.length], order);
    if (breachesOf(db, order.user_id, call).length > 0) continue;
    const varied = kind.vary({ db, random, order, owner: db.get('users', order.user_id), call, args: call.arguments });
    const name = `${kind.name}, ${seen.size + 1}`;
    const drawn = { kind: kind.name, name, userId: order.user_id, message: 'Do it.', calls: [call], ...varied };
    if (!varied || !isOfKind(records, drawn, kind)) continue;
    const key = JSON.stringify([drawn.userId, drawn.calls, rightEnding(records, drawn).changes]);
    if (seen.has(key)) continue;
    seen.add(key);
    draws = 0;
    yield drawn;
  }
  if (seen.size === 0) throw new UsageError(`db.json allows no case of "${kind.name}".`);
}

/** At least `count` different cases. The kinds take turns until they run out, and so do the tools within a kind. */
export function seededCases(records: Records, kinds: Kind[], count: number, seed: number): Case[] {
  const sources = kinds.map((kind) => casesOf(records, kind, seed));
  const cases: Case[] = [];
  while (cases.length < count) {
    const round = sources.flatMap((source) => source.next().value ?? []);
    if (round.length === 0) throw new UsageError(`db.json allows only ${cases.length} cases. Lower --wrong.`);
    cases.push(...round);
  }
  return cases;
}
