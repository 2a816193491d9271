import type { Json } from '../../../shared/json.js';
import { unmarked } from '../../../shared/long-numbers.js';
import { shorten } from '../../../shared/words.js';
import { MAX_NOTED_NUMBERS } from '../../conversations/conversation.js';
import type { SentOutcome } from '../../conversations/journal/step-values.js';
import type { Scrub } from '../../platform/text/scrubber.js';
import { abridge, WHOLE_CHARS } from '../../tools/contracts/abridge.js';
import type { CallOutcome, InputRequest } from '../../tools/contracts/adapter.js';

/** An adapter's outcome as the rest of Foyer may have it: of bounded size, and with no secret and no mark. */
export function received(outcome: CallOutcome, scrub: Scrub, wanted: string | undefined): SentOutcome {
  const safe = { ...outcome };
  if (safe.memory !== undefined) safe.memory = scrub(safe.memory);
  if ('state' in safe) safe.state = scrub(safe.state);
  if ('reason' in safe) safe.reason = scrub(shorten(safe.reason, WHOLE_CHARS));
  if (safe.status === 'unauthorized' && safe.scopes) safe.scopes = scrub(safe.scopes);
  if (safe.status === 'done') return { ...safe, ...resultOf(scrub(abridge(safe.result, wanted))) };
  if (safe.status !== 'input_required') return safe;
  const request = questionOf(safe.request, scrub);
  const reason = 'The agent asked a question that is too large to show.';
  return request ? { ...safe, request } : { status: 'unknown', reason, memory: safe.memory };
}

function resultOf(marked: Json): { result: Json; numbers?: string[] } {
  const { value: result, numbers } = unmarked(marked);
  return numbers.length > 0 ? { result, numbers: numbers.slice(0, MAX_NOTED_NUMBERS) } : { result };
}

/** Undefined for a form that is too large for a card. */
export function questionOf(request: InputRequest, scrub: Scrub): InputRequest | undefined {
  const json = JSON.stringify(request.schema);
  if (json.length > WHOLE_CHARS) return undefined;
  return scrub({
    ...request,
    message: shorten(request.message, WHOLE_CHARS),
    schema: unmarked(JSON.parse(json)).value,
  });
}
