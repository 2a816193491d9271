import type { RuleVerdict } from '../../../shared/admin/rules.js';
import type { Json } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';

/** For all the facts of one look at the rules. A turn's journal is one document, and may hold hundreds of looks. */
const ROOM_CHARS = 24_000;
const START_CHARS = 200;

/** Verdicts as they are recorded. Those that stop a call have the first right to the room. */
export function withinRoom(verdicts: RuleVerdict[]): RuleVerdict[] {
  let room = ROOM_CHARS;
  const cut = (fact: Json): Json => {
    const text = JSON.stringify(fact);
    const fits = text.length <= Math.max(room, START_CHARS);
    const kept = fits ? text.length : Math.max(START_CHARS, Math.floor(room / 2));
    room -= kept;
    return fits ? fact : `${shorten(text, kept)} [cut from ${text.length} characters]`;
  };
  const recorded = verdicts.map((verdict) => ({ ...verdict }));
  for (const verdict of recorded.toSorted((a, b) => Number(a.verdict === 'allow') - Number(b.verdict === 'allow')))
    verdict.facts = Object.fromEntries(Object.entries(verdict.facts).map(([name, fact]) => [name, cut(fact)]));
  return recorded;
}
