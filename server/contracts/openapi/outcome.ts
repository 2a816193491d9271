import { FoyerError, messageOf } from '../../../shared/errors.js';
import { isJsonObject, type Json } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';
import type { CallOutcome, Credential } from '../adapter.js';
import { neverSent } from '../outbound/outbound.js';
import { mediaKind } from './binding.js';
import { decodeText, htmlTitle, isBinary, isHtml } from './text.js';

const MAX_REASON = 2000;
/** Shorter values occur in ordinary data by chance. */
const MIN_SECRET = 6;

export function outcomeOfFailure(error: unknown): CallOutcome {
  const reason = messageOf(error);
  return neverSent(error) ? { status: 'refused', reason, unreachable: true } : { status: 'unknown', reason };
}

export async function outcomeOf(response: Response, credential: Credential | undefined): Promise<CallOutcome> {
  const { status, headers } = response;
  const hide = concealer(credential);
  let content: Json | undefined;
  try {
    content = await contentOf(response, hide);
  } catch (error) {
    const tooLarge = error instanceof FoyerError && error.code === 'too_large';
    if (response.ok && !tooLarge) return { status: 'unknown', reason: messageOf(error) };
    content = { status, notice: `The answer was not read: ${messageOf(error)}` };
  }

  // 303 is how HTTP says "done; the result is over there".
  if (response.ok || status === 303) {
    if (content !== undefined && status !== 303) return { status: 'done', result: content };
    const location = headers.get('location');
    return { status: 'done', result: location ? { status, location: hide(location) } : { status } };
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
    return shorten(error.message, MAX_REASON);
  }
  const text = typeof content === 'string' ? content : JSON.stringify(content ?? undefined);
  const detail = text && isHtml(text) ? htmlTitle(text) : text;
  const retryAfter = headers.get('retry-after');
  const summary = `HTTP ${status} ${statusText}`.trim() + (retryAfter ? ` (Retry-After: ${retryAfter})` : '');
  return shorten(detail ? `${summary}: ${detail}` : summary, MAX_REASON);
}

async function contentOf(response: Response, hide: (text: string) => string): Promise<Json | undefined> {
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (bytes.length === 0) return undefined;
  const type = response.headers.get('content-type') ?? '';
  if (/^(image\/(?!svg)|audio|video|font|application\/(pdf|zip))/i.test(type) || isBinary(bytes)) {
    return { status: response.status, content_type: type, bytes: bytes.length, notice: 'Binary content is left out.' };
  }
  const text = decodeText(bytes, type);
  if (mediaKind(type) !== 'json' && !/^\s*[[{]/.test(text)) return hide(text);
  try {
    const value: Json = JSON.parse(text);
    const exact = /\d{16}/.test(text) ? JSON.parse(quoteLongIntegers(text)) : value;
    // Written out again, so that no spelling with escapes gets past.
    const canonical = JSON.stringify(exact);
    const hidden = hide(canonical);
    return hidden === canonical ? exact : JSON.parse(hidden);
  } catch {
    return hide(text);
  }
}

/** A 64-bit id would be rounded to some other record's id. */
function quoteLongIntegers(json: string): string {
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
  );
}

/** Servers quote keys in their errors and in their links to the next page, and the model must not see them. */
function concealer(credential: Credential | undefined): (text: string) => string {
  const secrets = [
    ...Object.entries(credential?.headers ?? {}).flatMap(([name, value]) =>
      /^cookie$/i.test(name)
        ? value.split(';').map((pair) => pair.replace(/^[^=]*=/, ''))
        : value.replace(/^\S+ +/, ''),
    ),
    ...Object.values(credential?.query ?? {}),
  ]
    .filter((secret) => secret.length >= MIN_SECRET)
    .flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      new URLSearchParams({ '': secret }).toString().slice(1),
    ]);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, '[hidden]'), text);
}
