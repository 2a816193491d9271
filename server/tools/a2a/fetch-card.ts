import { FoyerError } from '../../../shared/errors.js';
import { parseJson } from '../../../shared/json.js';
import { runBySize } from '../../platform/offload/offload.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import type { DiscoveryRequest } from '../contracts/adapter.js';
import { checkExtent } from '../remote/extent.js';
import { describeResponse, describeText } from '../remote/found.js';
import { jsonText } from '../remote/messages.js';
import { looksLikeCard } from './card.js';

const CARD_PATHS = ['/.well-known/agent-card.json', '/.well-known/agent.json'];
const LIMITS = { timeoutMs: 15_000, maxBytes: 4 * 1024 * 1024 };
const MAX_VALUES = 20_000;

type Reach = Pick<DiscoveryRequest, 'credential' | 'signal' | 'tenant'>;
type Sighting = { document: unknown } | { found: string; down?: boolean };

/** Finds the card at a URL, or at a well-known path under it. */
export async function fetchCard(
  outbound: Outbound,
  url: string,
  reach: Reach,
): Promise<{ document: unknown; url: string }> {
  const given = new URL(url);
  const candidates = placesToLook(given);
  let found: string | undefined;
  let down = false;
  for (const candidate of candidates) {
    const sighting = await look(outbound, candidate, reach);
    if ('document' in sighting) return { document: sighting.document, url: candidate };
    if (candidate === given.href) found = sighting.found;
    down ||= sighting.down === true;
  }
  const others = candidates.filter((candidate) => candidate !== given.href).map((other) => new URL(other).pathname);
  const elsewhere = others.length > 0 ? ` There is none at ${others.join(' or ')} either.` : '';
  const message = `${url} is not an A2A Agent Card: it serves ${found}.${elsewhere}`;
  throw new FoyerError(down ? 'unreachable' : 'invalid_contract', message);
}

async function look(outbound: Outbound, url: string, { credential, signal, tenant }: Reach): Promise<Sighting> {
  const headers = { accept: 'application/json', 'a2a-version': '1.0' };
  const response = await outbound.fetch(url, { ...LIMITS, headers, signal, credential });
  if (!response.ok || response.headers.get('content-type')?.includes('text/event-stream')) {
    const described = await describeResponse(response);
    const found = response.status === 401 ? 'HTTP 401, so it needs a credential for discovery' : described;
    return { found, down: response.status >= 502 };
  }
  const bytes = new Uint8Array(await response.arrayBuffer());
  return runBySize({ module: import.meta.url, run: readCard }, bytes, bytes.length, { tenant, signal });
}

export function readCard(bytes: Uint8Array): Sighting {
  const text = jsonText(bytes);
  const document = parseJson(text);
  if (!looksLikeCard(document)) return { found: describeText(text) };
  checkExtent(document, 'The Agent Card', MAX_VALUES);
  return { document };
}

function placesToLook(url: URL): string[] {
  const under = (base: string): string[] => CARD_PATHS.map((path) => url.origin + base + path);
  const known = CARD_PATHS.find((path) => url.pathname.endsWith(path));
  if (known) return [...new Set([url.href, ...under(url.pathname.slice(0, -known.length))])];
  if (url.pathname.endsWith('.json')) return [url.href];
  // An agent's root is often its endpoint, which need not answer a GET at all.
  if (url.pathname === '/') return [...under(''), url.href];
  // A card at the root may be another agent's, so it comes last; the reviewer sees its name before approving.
  return [url.href, ...under(url.pathname.replace(/\/$/, '')), ...under('')];
}
