import { type AgentContractAuth, CONTRACT_VERSION, type Finding } from '../../../shared/contract.js';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import type { Credential, Discovery, DiscoveryRequest } from '../contracts/adapter.js';
import { discoverOAuth } from '../contracts/oauth-discovery.js';
import { describeDocument } from '../remote/found.js';
import { readGiven } from '../remote/given-document.js';
import { clip, isWebUrl, slug } from '../remote/text.js';
import { guessTransport, type Listing, listServer, pageSchema } from './listing.js';
import { readListing } from './read-listing.js';

const DESCRIPTION_CHARS = 600;

interface FoundAuth {
  auth: AgentContractAuth;
  finding?: Finding;
}

export async function discoverMcp(outbound: Outbound, request: DiscoveryRequest): Promise<Discovery> {
  const { credential, signal, document } = request;
  const url = document === undefined ? (request.url ?? request.baseUrl) : (request.baseUrl ?? request.url);
  if (!url || !isWebUrl(url)) {
    const needed = document === undefined ? 'url' : 'base_url';
    throw new FoyerError('invalid_request', `An MCP contract needs "${needed}": the server's http or https endpoint.`);
  }
  const listing =
    document === undefined ? await listServer({ outbound, url, credential, signal }) : await given(request, url);
  if (listing.refusal && credential) {
    throw new FoyerError('forbidden', `${url} did not accept the credential (HTTP ${listing.refusal.status}).`);
  }

  const { tools, findings } = await readListing(
    listing.tools,
    { mirrorsHeaders: listing.era === 'stateless' },
    request,
  );
  const { auth, finding }: FoundAuth = request.auth ? { auth: request.auth } : await authOf(outbound, listing, request);
  if (finding) findings.push(finding);
  if (listing.refusal) {
    const message = 'The server lists its tools only after a sign-in. Submit it again with a credential for discovery.';
    findings.push({ severity: 'warning', code: 'sign_in_to_list', message });
  } else if (listing.tools.length === 0) {
    findings.push({ severity: 'warning', code: 'no_tools', message: 'The server offers no tools.' });
  }

  const { server, locator } = listing;
  const { hostname } = new URL(url);
  const name = server.title || server.name || hostname;
  return {
    findings,
    contract: {
      contract_version: CONTRACT_VERSION,
      agent_id: request.agentId ?? (slug(server.name ?? '') || slug(hostname)),
      version: server.version || '0',
      protocol: 'mcp_remote',
      display_name: name,
      description: clip(server.description || server.instructions || name, DESCRIPTION_CHARS),
      ...(server.websiteUrl && isWebUrl(server.websiteUrl) && { publisher: new URL(server.websiteUrl).host }),
      categories: [],
      intents: [],
      auth,
      locator: { ...locator, url: request.baseUrl ?? url },
      tool_discovery: document === undefined ? { type: 'mcp_tools_list', url } : { type: 'mcp_tools_list' },
      capabilities: { progress: true, input_requests: true },
      tools,
    },
  };
}

/** A saved answer to `tools/list`, for a server that Foyer cannot list by itself. */
async function given({ document, ...lane }: DiscoveryRequest, url: string): Promise<Listing> {
  const parsed = typeof document === 'string' ? await readGiven(document, lane) : document;
  const page = pageSchema.safeParse(isRecord(parsed) && 'result' in parsed ? parsed.result : parsed).data;
  if (!page) {
    const found = describeDocument(parsed);
    throw new FoyerError('invalid_contract', `Expected the result of an MCP tools/list, and found ${found}.`);
  }
  return { locator: { type: 'mcp', url, transport: guessTransport(url) }, server: {}, tools: page.tools };
}

async function authOf(outbound: Outbound, listing: Listing, request: DiscoveryRequest): Promise<FoundAuth> {
  const { credential, signal, expectedIssuer } = request;
  const { url } = listing.locator;
  // Only a request without the credential draws the challenge that says where to sign in.
  const { refusal } = credential ? await listServer({ outbound, url, signal }).catch(() => listing) : listing;
  try {
    const oauth = await discoverOAuth({
      outbound,
      resourceUrl: url,
      wwwAuthenticate: refusal?.challenge,
      signal,
      expectedIssuer,
    });
    if (oauth && refusal) return { auth: oauth };
    if (oauth) {
      const message = 'The server lists its tools openly but publishes OAuth metadata, so customers will sign in.';
      return { auth: oauth, finding: { severity: 'info', code: 'sign_in_to_call', message } };
    }
  } catch (error) {
    if (refusal || expectedIssuer) throw error;
    const message = `The server's OAuth metadata cannot be used, so calls go without a sign-in: ${messageOf(error)}`;
    return { auth: { type: 'none' }, finding: { severity: 'warning', code: 'unusable_auth', message } };
  }
  if (!refusal && !credential) return { auth: { type: 'none' } };
  const message =
    'The server publishes no OAuth metadata, so one API key for the tenant is assumed. Set "auth" if not.';
  return { auth: keyLike(credential), finding: { severity: 'warning', code: 'auth_assumed', message } };
}

function keyLike(credential: Credential | undefined): AgentContractAuth {
  const [header] = Object.entries(credential?.headers ?? {});
  const [parameter] = Object.keys(credential?.query ?? {});
  if (!header && parameter) return { type: 'api_key', owner: 'tenant', in: 'query', name: parameter };
  const [given, value] = header ?? ['authorization', 'Bearer '];
  // One spelling, so that a later look with the same key is not drift.
  const name = given.toLowerCase().replace(/\b\w/g, (letter) => letter.toUpperCase());
  const scheme = /^(Bearer|Basic|Token) /i.exec(value)?.[1];
  return { type: 'api_key', owner: 'tenant', in: 'header', name, ...(scheme && { scheme }) };
}
