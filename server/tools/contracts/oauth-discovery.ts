import { z } from 'zod';
import type { OAuthAuth } from '../../../shared/contract.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import { dialectOf, isEntraAlias } from './sign-in-dialects.js';

const METADATA_BYTES = 256 * 1024;
const METADATA_TIMEOUT_MS = 10_000;

const httpUrl = z.url({ protocol: /^https?$/ });
const words = z.array(z.string()).optional().catch(undefined);
const flag = z.boolean().optional().catch(undefined);

const resourceSchema = z.object({
  resource: httpUrl,
  authorization_servers: z.array(httpUrl).min(1),
  scopes_supported: words,
});

/** Only what Foyer acts on is kept, so that a change to anything else is not drift. */
const serverSchema = z.object({
  issuer: httpUrl,
  authorization_endpoint: httpUrl,
  token_endpoint: httpUrl,
  registration_endpoint: httpUrl.optional().catch(undefined),
  revocation_endpoint: httpUrl.optional().catch(undefined),
  scopes_supported: words,
  grant_types_supported: words,
  code_challenge_methods_supported: words,
  token_endpoint_auth_methods_supported: words,
  id_token_signing_alg_values_supported: words,
  client_id_metadata_document_supported: flag,
  authorization_response_iss_parameter_supported: flag,
});

export type ServerMetadata = z.infer<typeof serverSchema>;

interface Reach {
  outbound: Outbound;
  signal: AbortSignal;
  /** The issuer that the reviewer expects the metadata to name, wherever it is published. */
  expectedIssuer?: string;
}

/**
 * Finds out how to sign in to a protected resource (RFC 9728, then RFC 8414 or OpenID discovery).
 * Gives `undefined` when it publishes nothing, and throws when what it publishes is unsafe to use.
 */
export async function discoverOAuth(
  options: Reach & { resourceUrl: string; wwwAuthenticate?: string | null },
): Promise<OAuthAuth | undefined> {
  const target = new URL(options.resourceUrl);
  const named = challengeParameter(options.wwwAuthenticate, 'resource_metadata');
  const resource = await firstDocument(options, resourceSchema, [
    ...(named && URL.canParse(named) ? [named] : []),
    wellKnown(target, 'oauth-protected-resource'),
    `${target.origin}/.well-known/oauth-protected-resource`,
  ]);
  if (resource && !covers(new URL(resource.resource), target)) {
    throw new FoyerError(
      'invalid_contract',
      `${target.origin}${target.pathname} asks for tokens that are meant for ${resource.resource}, which is another resource.`,
    );
  }

  // Servers older than RFC 9728 are their own authorization server.
  const offered = resource?.authorization_servers ?? [];
  const issuer = offered.find((one) => sameIssuer(one, options.expectedIssuer)) ?? offered[0] ?? target.origin;
  const server = await discoverIssuer({ ...options, issuer, exact: resource !== undefined });
  if (!server) {
    if (!resource) return undefined;
    throw new FoyerError('invalid_contract', `The authorization server ${issuer} publishes no usable metadata.`);
  }
  // Entra and Cognito take S256 and publish no list. The reviewer is told of that.
  if (server.code_challenge_methods_supported?.includes('S256') === false) {
    throw new FoyerError('invalid_contract', `The authorization server ${issuer} does not support PKCE with S256.`);
  }

  const scopes =
    challengeParameter(options.wwwAuthenticate, 'scope')?.split(' ').filter(Boolean) ?? resource?.scopes_supported;
  const auth: OAuthAuth = {
    type: 'oauth2',
    issuer: server.issuer,
    authorization_url: server.authorization_endpoint,
    token_url: server.token_endpoint,
    registration_url: server.registration_endpoint,
    revocation_url: server.revocation_endpoint,
    resource: dialectOf(server.authorization_endpoint).refusesResource
      ? undefined
      : (resource?.resource ?? `${target.origin}${target.pathname}`),
    scopes: Object.fromEntries((scopes ?? []).map((scope) => [scope, ''])),
  };
  return JSON.parse(JSON.stringify({ ...auth, metadata: server }));
}

/** An authorization server's metadata. It must name the expected issuer, or else the one that it was fetched for. */
export async function discoverIssuer(
  options: Reach & { issuer: string /** False lets it name any path on that origin. */; exact?: boolean },
): Promise<ServerMetadata | undefined> {
  const issuer = new URL(options.issuer);
  const server = await firstDocument(options, serverSchema, [
    wellKnown(issuer, 'oauth-authorization-server'),
    wellKnown(issuer, 'openid-configuration'),
    `${issuer.origin}${pathOf(issuer)}/.well-known/openid-configuration`,
  ]);
  if (!server) return undefined;
  const { expectedIssuer, exact = true } = options;
  const isOwn = exact
    ? sameIssuer(options.issuer, server.issuer) || isEntraAlias(options.issuer, server.issuer)
    : new URL(server.issuer).origin === issuer.origin;
  if (expectedIssuer ? sameIssuer(server.issuer, expectedIssuer) : isOwn) return server;
  const advice = expectedIssuer
    ? `"auth.issuer" is ${expectedIssuer}.`
    : 'If you know that they are one service, give that as "auth.issuer".';
  throw new FoyerError(
    'invalid_contract',
    `The metadata of the authorization server ${options.issuer} names another issuer, ${server.issuer}. ${advice}`,
  );
}

/** Servers differ over the final slash. */
export function sameIssuer(one: string, other: string | undefined): boolean {
  const plain = (issuer: string): string => new URL(issuer).origin + pathOf(new URL(issuer));
  return other !== undefined && plain(one) === plain(other);
}

/** One parameter of a `WWW-Authenticate` header, such as `scope`. */
export function challengeParameter(header: string | null | undefined, name: string): string | undefined {
  for (const [, key, quoted, bare] of (header ?? '').slice(0, 8192).matchAll(/([\w-]+)=(?:"([^"]*)"|([^\s,]*))/g)) {
    if (key?.toLowerCase() === name) return quoted ?? bare;
  }
  return undefined;
}

async function firstDocument<Shape>(
  reach: Reach,
  schema: z.ZodType<Shape>,
  urls: string[],
): Promise<Shape | undefined> {
  for (const url of new Set(urls)) {
    const response = await reach.outbound.fetch(url, {
      headers: { accept: 'application/json' },
      signal: reach.signal,
      timeoutMs: METADATA_TIMEOUT_MS,
      maxBytes: METADATA_BYTES,
    });
    if (!response.ok) {
      await response.body?.cancel();
      // Passing over a server that is briefly down would record a wrong answer in the contract.
      if (response.status >= 502) throw new FoyerError('unreachable', `${url} answered ${response.status}.`);
      continue;
    }
    const parsed = schema.safeParse(await response.json().catch(() => undefined));
    if (parsed.success) return parsed.data;
  }
  return undefined;
}

function pathOf(url: URL): string {
  return url.pathname.replace(/\/$/, '');
}

function wellKnown(url: URL, name: string): string {
  return `${url.origin}/.well-known/${name}${pathOf(url)}`;
}

function covers(resource: URL, target: URL): boolean {
  return resource.origin === target.origin && `${pathOf(target)}/`.startsWith(`${pathOf(resource)}/`);
}
