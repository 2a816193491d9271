import type { Json } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';
import type { Outcome } from '../../models/model.js';
import { WHOLE_CHARS } from '../../tools/contracts/abridge.js';
import type { CallResult } from './call-request.js';

export const MAX_RESULT_CHARS = 24_000;

const ADVICE: Record<Exclude<Outcome, 'done'>, string> = {
  refused: 'The call was refused and changed nothing.',
  invalid: 'The call was not sent. Correct it and try again.',
  declined: 'The customer declined, so nothing was done. Do not ask again unless they do.',
  dismissed: 'The customer left the card unanswered, so nothing was done.',
  failed: 'The call failed and changed nothing.',
  unknown:
    'Outcome unknown: the call was sent and may or may not have taken effect. Tell the customer so, and do not repeat it unasked.',
};

const AFTER_A_RULE = 'The customer has been shown this, so do not repeat it. Offer what you can do instead.';

/** A result, or the start of its text with a notice, if it is too large for a journal and a prompt. */
export function capResult(result: Json): Json {
  const text = typeof result === 'string' ? result : JSON.stringify(result);
  if (text.length <= MAX_RESULT_CHARS) return result;
  const size = text.length < WHOLE_CHARS ? text.length : `more than ${WHOLE_CHARS}`;
  const notice = `[Truncated: this is the first ${MAX_RESULT_CHARS} of ${size} characters. Ask for less to see the rest.]`;
  return `${shorten(text, MAX_RESULT_CHARS)}\n${notice}`;
}

/** What a language model reads about a call. */
export function resultText({ outcome, result, reason, explained }: Omit<CallResult, 'tool' | 'arguments'>): string {
  if (explained) return `${ADVICE.refused} Reason: ${reason} ${AFTER_A_RULE}`;
  if (outcome !== 'done') return reason ? `${ADVICE[outcome]} Reason: ${reason}` : ADVICE[outcome];
  if (result === undefined || result === null || result === '') return 'Done.';
  return typeof result === 'string' ? result : JSON.stringify(result);
}
