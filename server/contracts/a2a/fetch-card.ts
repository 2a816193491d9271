import { FoyerError } from '../../../shared/errors.js';
import type { DiscoveryRequest } from '../adapter.js';
import type { Outbound } from '../outbound/outbound.js';
import { withoutCredential } from '../remote/failure.js';
import { describeResponse, describeText } from '../remote/found.js';
import { parseJson } from '../remote/text.js';
import { looksLikeCard } from './card.js';

const CARD_PATHS = ['/.well-known/agent-card.json', '/.well-known/agent.json'];
const LIMITS = { timeoutMs: 15_000, maxBytes: 4 * 1024 * 1024 };

/** Finds the card at a URL, or at a well-known path under it. */
export async function fetchCard(
  outbound: Outbound,
  url: string,
  { credential, signal }: Pick<DiscoveryRequest, 'credential' | 'signal'>,
): Promise<{ document: unknown; url: string }> {
  const headers = { accept: 'application/json', 'a2a-version': '1.0' };
  const candidates = placesToLook(new URL(url));
  let found: string | undefined;
  let down = false;
  for (const candidate of candidates) {
    const response = await outbound.fetch(candidate, { ...LIMITS, headers, signal, credential });
    down ||= response.status >= 502;
    if (!response.ok || response.headers.get('content-type')?.includes('text/event-stream')) {
      const described = await describeResponse(response);
      found ??= response.status === 401 ? 'HTTP 401, so it needs a credential for discovery' : described;
      continue;
    }
    const text = await response.text();
    const document = parseJson(text);
    if (looksLikeCard(document)) return { document, url: candidate };
    found ??= describeText(text);
  }
  const others = candidates.slice(1).map((candidate) => new URL(candidate).pathname);
  const elsewhere = others.length > 0 ? ` There is none at ${others.join(' or ')} either.` : '';
  const message = `${url} is not an A2A Agent Card: it serves ${found}.${elsewhere}`;
  throw new FoyerError(down ? 'unreachable' : 'invalid_contract', withoutCredential(message, credential));
}

function placesToLook(url: URL): string[] {
  const known = CARD_PATHS.find((path) => url.pathname.endsWith(path));
  if (!known && /\.(json|ya?ml)$/.test(url.pathname)) return [url.href];
  const base = known ? url.pathname.slice(0, -known.length) : url.pathname.replace(/\/$/, '');
  // Under a path, a card at the root may be another agent's; the operator sees its name before approving.
  const bases = known ? [base] : [base, ''];
  return [...new Set([url.href, ...bases.flatMap((root) => CARD_PATHS.map((path) => url.origin + root + path))])];
}
