import { CONTRACT_VERSION, type Finding } from '../../../shared/contract.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import type { Discovery, DiscoveryRequest } from '../contracts/adapter.js';
import { describeText } from '../remote/found.js';
import { readGiven } from '../remote/given-document.js';
import { isWebUrl, slug } from '../remote/text.js';
import { type Card, chooseEndpoint, parseCard } from './card.js';
import { fetchCard } from './fetch-card.js';
import { type Security, securityOf } from './security.js';
import { readSkills } from './skills.js';

export async function discoverA2a(outbound: Outbound, request: DiscoveryRequest): Promise<Discovery> {
  const source = await sourceOf(outbound, request);
  const card = parseCard(source.document, source.url ?? 'The document');
  const offered = chooseEndpoint(card, source.url ?? request.baseUrl);
  const endpoint = { ...offered, url: request.baseUrl ? rebase(offered.url, request.baseUrl) : offered.url };
  const security: Security = request.auth
    ? { auth: request.auth, scopes: [], findings: [] }
    : await securityOf(card, { outbound, signal: request.signal, expectedIssuer: request.expectedIssuer });
  const { tools, categories, findings } = readSkills(card, security.scopes);
  const moved = request.baseUrl ? [] : otherOrigin(source.url, endpoint.url);

  return {
    findings: [...findings, ...security.findings, ...requiredExtensions(card), ...moved],
    contract: {
      contract_version: CONTRACT_VERSION,
      agent_id: request.agentId ?? (slug(card.name) || slug(new URL(endpoint.url).hostname)),
      version: card.version || '0',
      protocol: 'a2a_peer',
      display_name: card.name,
      description: card.description || card.name,
      ...(card.provider.organization && { publisher: card.provider.organization }),
      categories,
      intents: tools.flatMap((tool) => tool.intents ?? []),
      auth: security.auth,
      locator: {
        type: 'a2a',
        url: endpoint.url,
        // What a client is built from, in the 1.0 form. It names one endpoint, so calls can go nowhere else.
        card: {
          name: card.name,
          supportedInterfaces: [endpoint],
          capabilities: { streaming: card.capabilities.streaming },
        },
      },
      tool_discovery: source.url ? { type: 'agent_card', url: source.url } : { type: 'agent_card' },
      capabilities: { progress: true, input_requests: true },
      tools,
    },
  };
}

async function sourceOf(outbound: Outbound, request: DiscoveryRequest): Promise<{ document: unknown; url?: string }> {
  const { document, url } = request;
  if (typeof document === 'string') {
    try {
      return { document: await readGiven(document, request) };
    } catch (error) {
      if (!(error instanceof FoyerError) || error.code !== 'invalid_contract') throw error;
      throw new FoyerError(
        'invalid_contract',
        `The document is not an A2A Agent Card: it is ${describeText(document)}.`,
      );
    }
  }
  if (document !== undefined) return { document };
  if (url && isWebUrl(url)) return fetchCard(outbound, url, request);
  throw new FoyerError(
    'invalid_request',
    'An A2A contract needs its Agent Card: an http or https "url", or a "document".',
  );
}

/** A base URL with no path moves the endpoint to that origin; one with a path replaces it. */
function rebase(endpoint: string, baseUrl: string): string {
  if (!isWebUrl(baseUrl)) throw new FoyerError('invalid_request', '"base_url" must be an http or https URL.');
  const base = new URL(baseUrl);
  const { pathname, search } = new URL(endpoint);
  return base.pathname === '/' ? base.origin + pathname + search : base.href;
}

function otherOrigin(cardUrl: string | undefined, endpointUrl: string): Finding[] {
  const { origin } = new URL(endpointUrl);
  if (cardUrl === undefined || new URL(cardUrl).origin === origin) return [];
  const message = `The card came from ${new URL(cardUrl).origin}, but calls and credentials will go to ${origin}. Set "base_url" if that is wrong.`;
  return [{ severity: 'warning', code: 'other_origin', message }];
}

function requiredExtensions({ capabilities }: Card): Finding[] {
  return capabilities.extensions
    .filter(({ required }) => required)
    .map(({ uri }) => ({
      severity: 'warning',
      code: 'unsupported_extension',
      message: `The agent requires the extension ${uri}, which Foyer does not speak. It may refuse every call.`,
    }));
}
