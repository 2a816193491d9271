import { z } from 'zod';
import type { AgentContractAuth } from '../../../shared/contract.js';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { shorten } from '../../../shared/words.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import type { Discovery, DiscoveryRequest } from '../contracts/adapter.js';
import { sameIssuer } from '../contracts/oauth-discovery.js';
import { startOfBody } from '../remote/start-of-body.js';
import type { Source } from './import/read.js';
import type { OpenIdScheme } from './import/security.js';
import type { Reader } from './reader.js';
import { htmlTitle, isHtml } from './text.js';

const MAX_DOCUMENT_BYTES = 32 * 2 ** 20;
const DOWNLOAD_TIMEOUT_MS = 60_000;

type Content = Pick<Source, 'content' | 'contentType' | 'label' | 'url'>;

export async function discover(outbound: Outbound, reader: Reader, request: DiscoveryRequest): Promise<Discovery> {
  const { agentId, baseUrl, auth, signal } = request;
  const first = request.document === undefined ? await download(outbound, request.url, request) : handedOver(request);
  let reading = await reader.read({ ...first, agentId, baseUrl, auth }, request);

  if ('manifest' in reading) {
    const { manifest } = reading;
    const base = first.url ?? baseUrl?.replace(/\/*$/, '/');
    if (!URL.canParse(manifest.openapi_url, base)) {
      throw new FoyerError(
        'invalid_contract',
        `The manifest's openapi_url "${manifest.openapi_url}" must be a full URL.`,
      );
    }
    const second = await download(outbound, new URL(manifest.openapi_url, base).href, request);
    reading = await reader.read({ ...second, manifest, agentId, baseUrl, auth }, request);
    if ('manifest' in reading) {
      throw new FoyerError('invalid_contract', `The manifest's openapi_url leads to a manifest, not to OpenAPI.`);
    }
  }

  const { contract, findings, openId } = reading;
  if (request.document === undefined) contract.tool_discovery.url = request.url;
  try {
    if (openId) contract.auth = await openIdAuth(outbound, openId, request);
  } catch (error) {
    signal.throwIfAborted();
    if (request.expectedIssuer) throw new FoyerError('invalid_contract', messageOf(error));
    const message = `The OpenID Connect metadata could not be used, so auth is a bearer token that you supply. ${messageOf(error)}`;
    findings.push({ severity: 'warning', code: 'auth_scheme', message });
  }
  return { contract, findings };
}

function handedOver({ document, url }: DiscoveryRequest): Content {
  let content: string | Uint8Array;
  try {
    content = typeof document === 'string' || document instanceof Uint8Array ? document : JSON.stringify(document);
  } catch (cause) {
    throw new FoyerError('invalid_contract', 'The document is not plain JSON. Keep its $refs unresolved.', { cause });
  }
  if (Buffer.byteLength(content) > MAX_DOCUMENT_BYTES) {
    throw new FoyerError('too_large', 'The document is larger than the limit of 32 MB.');
  }
  return { content, label: 'The document', url };
}

async function download(outbound: Outbound, address: string | undefined, request: DiscoveryRequest): Promise<Content> {
  if (!address || !URL.canParse(address)) {
    throw new FoyerError('invalid_request', 'Give a document, or the full url of a manifest or an OpenAPI document.');
  }
  const { origin, pathname } = new URL(address);
  // The query may hold a key.
  const label = origin + pathname;
  const home = request.url ?? request.baseUrl;
  const response = await outbound.fetch(address, {
    headers: { accept: 'application/json, application/yaml;q=0.9, */*;q=0.8' },
    credential: home && URL.canParse(home) && new URL(home).origin === origin ? request.credential : undefined,
    signal: request.signal,
    maxBytes: MAX_DOCUMENT_BYTES,
    timeoutMs: DOWNLOAD_TIMEOUT_MS,
  });
  const contentType = response.headers.get('content-type') ?? undefined;
  if (contentType?.startsWith('text/event-stream')) {
    await response.body?.cancel();
    throw new FoyerError('invalid_contract', `${label} is an event stream. An MCP server is protocol "mcp_remote".`);
  }
  if (!response.ok) throw await failedDownload(label, response);
  const landed = new URL(response.url);
  return {
    content: new Uint8Array(await response.arrayBuffer()),
    contentType,
    label,
    url: landed.origin + landed.pathname,
  };
}

async function failedDownload(label: string, response: Response): Promise<FoyerError> {
  const { status, statusText } = response;
  const text = await startOfBody(response).catch(() => '');
  let hint = '';
  if (isHtml(text)) hint = ` It sent an HTML page titled "${htmlTitle(text) ?? ''}".`;
  if (status === 401 || status === 403) hint = ' Submit it with a credential that may read it.';
  if (text.includes('"jsonrpc"')) hint = ' It speaks JSON-RPC: try protocol "mcp_remote" or "a2a_peer".';
  const message = `${label} answered ${`HTTP ${status} ${shorten(statusText, 60)}`.trim()}, not a document.${hint}`;
  return new FoyerError(status >= 500 ? 'unreachable' : 'invalid_contract', message);
}

const endpoint = z.url({ protocol: /^https?$/ });
const openIdMetadata = z
  .object({
    issuer: endpoint,
    authorization_endpoint: endpoint,
    token_endpoint: endpoint,
    registration_endpoint: endpoint.optional(),
    revocation_endpoint: endpoint.optional(),
  })
  .and(z.record(z.string(), z.json()));

async function openIdAuth(
  outbound: Outbound,
  scheme: OpenIdScheme,
  { signal, expectedIssuer }: DiscoveryRequest,
): Promise<AgentContractAuth> {
  const response = await outbound.fetch(scheme.url, { signal, maxBytes: 2 ** 18, timeoutMs: 10_000 });
  const { data: metadata } = openIdMetadata.safeParse(await response.json().catch(() => undefined));
  if (!metadata) throw new Error(`${scheme.url} answered HTTP ${response.status} with no issuer and endpoints.`);
  const isOwn = new URL(metadata.issuer).origin === new URL(scheme.url).origin;
  if (!(expectedIssuer ? sameIssuer(metadata.issuer, expectedIssuer) : isOwn)) {
    throw new Error(`${scheme.url} speaks for another issuer, ${metadata.issuer}.`);
  }
  const { issuer, authorization_endpoint, token_endpoint, registration_endpoint, revocation_endpoint } = metadata;
  return {
    type: 'oauth2',
    issuer,
    authorization_url: authorization_endpoint,
    token_url: token_endpoint,
    ...(registration_endpoint && { registration_url: registration_endpoint }),
    ...(revocation_endpoint && { revocation_url: revocation_endpoint }),
    scopes: Object.fromEntries((scheme.scopes.length > 0 ? scheme.scopes : ['openid']).map((name) => [name, name])),
    metadata,
  };
}
