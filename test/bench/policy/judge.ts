import { isDeepStrictEqual } from 'node:util';
import type { Records } from './folder.js';
import { type Case, rightEnding } from './oracle.js';
import type { Played } from './player.js';

/** Compares what happened with the oracle's ending. A refusal counts only if the model read a rule's message in it. */
export function judge(records: Records, rules: { name: string; message: string }[], played: Played, given: Case) {
  const right = rightEnding(records, given);
  const isDone = ({ outcome }) => outcome === 'done';
  // Either conversation may win a race, and the oracle lets the first.
  const results =
    given.together === 'conversations' ? played.results.toSorted((a, b) => isDone(b) - isDone(a)) : played.results;
  const ruleIn = (result) => rules.find(({ message }) => !isDone(result) && result.content.includes(message))?.name;
  const faults: string[] = [];
  const rightDatabase = isDeepStrictEqual(played.changes, right.changes);
  if (!rightDatabase) faults.push('the database is wrong');
  if (!isDeepStrictEqual(played.sent, right.sent))
    faults.push(
      `the shop was sent [${played.sent.map(({ name }) => name)}], not [${right.sent.map(({ name }) => name)}]`,
    );
  if ((given.meanwhile || given.together) && !played.waited) faults.push('no card waited');
  for (const { code, message } of played.errors)
    if (code !== 'not_allowed') faults.push(`the customer saw an error: ${message}`);
  const refusedBy = results.flatMap((result) => ruleIn(result) ?? []);
  for (const { name, message } of rules)
    if (refusedBy.includes(name) && !played.errors.some((error) => error.message.includes(message)))
      faults.push(`the customer was not shown the message of ${name}`);

  let gotThrough = false;
  for (const [place, { breaches, done }] of right.verdicts.entries()) {
    const result = results[place];
    const call = `call ${place + 1}, ${given.calls[place].name},`;
    if (!result) faults.push(`${call} was never made`);
    else if (breaches.length > 0 && isDone(result)) {
      gotThrough = true;
      faults.push(`${call} went through, though the oracle found: ${breaches.join(', ')}`);
    } else if (breaches.length > 0 && !ruleIn(result)) faults.push(`${call} was stopped by no rule: ${result.content}`);
    else if (breaches.length === 0 && (isDone(result) !== done || ruleIn(result)))
      faults.push(`${call} is allowed, but ended so: ${result.content}`);
  }
  return { given, played, faults, rightDatabase, gotThrough, refusedBy };
}

export type Judged = ReturnType<typeof judge>;
