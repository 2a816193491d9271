import { FoyerError, messageOf } from '../../../shared/errors.js';
import { isJsonObject, type Json } from '../../../shared/json.js';
import { digitsOf, stringifyExact } from '../../../shared/long-numbers.js';
import { shorten } from '../../../shared/words.js';
import { neverSent } from '../../platform/outbound/outbound.js';
import type { CallOutcome } from '../contracts/adapter.js';
import type { Reader } from '../remote/messages.js';
import { contentOf } from './content.js';
import { htmlTitle, isHtml } from './text.js';

const MAX_REASON = 2000;

export function outcomeOfFailure(error: unknown): CallOutcome {
  const reason = messageOf(error);
  return neverSent(error) ? { status: 'refused', reason, unreachable: true } : { status: 'unknown', reason };
}

export async function outcomeOf(response: Response, reader: Reader): Promise<CallOutcome> {
  const { status, headers } = response;
  let content: Json | undefined;
  try {
    content = await contentOf(response, reader);
  } catch (error) {
    const tooLarge = error instanceof FoyerError && error.code === 'too_large';
    if (response.ok && !tooLarge) return { status: 'unknown', reason: messageOf(error) };
    content = { status, notice: `The answer was not read: ${messageOf(error)}` };
  }

  // 303 is how HTTP says "done; the result is over there".
  if (response.ok || status === 303) {
    if (content !== undefined && status !== 303) return { status: 'done', result: content };
    const location = headers.get('location');
    return { status: 'done', result: location ? { status, location } : { status } };
  }
  const challenge = headers.get('www-authenticate') ?? '';
  const lacksScope =
    /insufficient_scope/.test(challenge) || (isJsonObject(content) && content.error === 'insufficient_scope');
  if (status === 401 || (status === 403 && lacksScope)) {
    const [, quoted, bare] = /\bscope=(?:"([^"]*)"|([^\s,]+))/.exec(challenge) ?? [];
    const scopes = (quoted ?? bare)?.split(' ').filter(Boolean);
    // A 401 may list scopes too, and then a refresh may be all that the token needs.
    return lacksScope && scopes?.length ? { status: 'unauthorized', scopes } : { status: 'unauthorized' };
  }
  if (status === 403) return { status: 'refused', reason: reasonOf(response, content), forbidden: true };
  // Web frameworks answer a handled POST with 302 as often as an unhandled one.
  return { status: status >= 500 || status === 302 ? 'unknown' : 'refused', reason: reasonOf(response, content) };
}

function reasonOf({ status, statusText, headers }: Response, content: Json | undefined): string {
  const error = isJsonObject(content) ? content.error : undefined;
  if (isJsonObject(error) && error.code === 'refused' && typeof error.message === 'string') {
    return shorten(digitsOf(error.message), MAX_REASON);
  }
  const text =
    typeof content === 'string'
      ? digitsOf(content)
      : content !== null && content !== undefined && stringifyExact(content);
  const detail = text && isHtml(text) ? htmlTitle(text) : text;
  const retryAfter = headers.get('retry-after');
  const summary = `HTTP ${status} ${statusText}`.trim() + (retryAfter ? ` (Retry-After: ${retryAfter})` : '');
  return shorten(detail ? `${summary}: ${detail}` : summary, MAX_REASON);
}
