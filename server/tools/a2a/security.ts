import { z } from 'zod';
import type { AgentContractAuth, Finding } from '../../../shared/contract.js';
import { FoyerError } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import { discoverIssuer } from '../contracts/oauth-discovery.js';
import { isWebUrl } from '../remote/text.js';
import type { Card } from './card.js';

const webUrl = z.string().refine(isWebUrl);
const place = z.enum(['header', 'query', 'cookie']);
const scopeList = z.array(z.string());

/** Told apart by their fields, which 0.3 and 1.0 share once the 1.0 wrapper is off. */
const schemeSchema = z.union([
  z.object({ name: z.string().min(1), in: place }),
  z.object({ name: z.string().min(1), location: place }).transform(({ name, location }) => ({ name, in: location })),
  z.object({ scheme: z.string().regex(/^(bearer|basic)$/i) }),
  z.object({ openIdConnectUrl: webUrl }),
  z.object({
    flows: z.object({
      authorizationCode: z.object({
        authorizationUrl: webUrl,
        tokenUrl: webUrl,
        scopes: z.record(z.string(), z.string()).catch({}),
      }),
    }),
    oauth2MetadataUrl: webUrl.optional().catch(undefined),
  }),
]);

/** Alternatives, each naming the schemes that it needs together, with their scopes. */
const requirementsSchema = z
  .array(
    z.union([
      z
        .object({ schemes: z.record(z.string(), z.object({ list: scopeList.default([]) })) })
        .transform(({ schemes }) => Object.entries(schemes).map(([name, { list }]) => ({ name, scopes: list }))),
      z
        .record(z.string(), scopeList)
        .transform((schemes) => Object.entries(schemes).map(([name, scopes]) => ({ name, scopes }))),
    ]),
  )
  .catch([]);

export interface Security {
  auth: AgentContractAuth;
  /** What every call needs. */
  scopes: string[];
  findings: Finding[];
}

interface Reach {
  outbound: Outbound;
  signal: AbortSignal;
  expectedIssuer?: string;
}

/** The first way of signing in on the card that Foyer can follow. */
export async function securityOf(card: Card, reach: Reach): Promise<Security> {
  const schemes = card.securitySchemes ?? {};
  const required = [card, ...card.skills].flatMap(requirementsOf);
  // A scheme that nothing requires is there for tasks that turn auth-required.
  const alternatives = required.length > 0 ? required : Object.keys(schemes).map((name) => [{ name, scopes: [] }]);
  for (const [needed, ...more] of alternatives) {
    if (!needed || more.length > 0) continue;
    // A skill cannot confine a peer, so a call may need the scopes of any skill.
    const own = requirementsOf(card).find(([first, ...rest]) => first?.name === needed.name && rest.length === 0);
    const wanted = [...(own ?? []), ...card.skills.flatMap(requirementsOf).flat()];
    const scopes = [...new Set(wanted.flatMap(({ name, scopes }) => (name === needed.name ? scopes : [])))];
    const auth = await authOf(schemes[needed.name], scopes, reach);
    if (auth) return { auth, scopes: auth.type === 'oauth2' ? scopes : [], findings: [] };
  }

  const open = required.length === 0 || required.some((alternative) => alternative.length === 0);
  const names = required.map((alternative) => alternative.map(({ name }) => `"${name}"`).join(' with ')).join(' or ');
  const message = `The agent requires ${names}, which Foyer cannot follow. It takes one API key, bearer or basic credential, OAuth authorization code or OpenID Connect scheme. Set "auth" when you submit.`;
  const findings: Finding[] = open ? [] : [{ severity: 'warning', code: 'unusable_auth', message }];
  return { auth: { type: 'none' }, scopes: [], findings };
}

function requirementsOf(holder: unknown): z.infer<typeof requirementsSchema> {
  return isRecord(holder) ? requirementsSchema.parse(holder.securityRequirements ?? holder.security) : [];
}

async function authOf(declared: unknown, needed: string[], reach: Reach): Promise<AgentContractAuth | undefined> {
  const unwrapped = isRecord(declared) && !('type' in declared) ? Object.values(declared)[0] : declared;
  const scheme = schemeSchema.safeParse(unwrapped).data;
  if (!scheme) return undefined;
  if ('name' in scheme) return { type: 'api_key', owner: 'tenant', in: scheme.in, name: scheme.name };
  if ('scheme' in scheme) {
    const word = scheme.scheme.toLowerCase() === 'basic' ? 'Basic' : 'Bearer';
    return { type: 'api_key', owner: 'tenant', in: 'header', name: 'Authorization', scheme: word };
  }

  const flow = 'flows' in scheme ? scheme.flows.authorizationCode : undefined;
  const metadataUrl = 'flows' in scheme ? scheme.oauth2MetadataUrl : scheme.openIdConnectUrl;
  const issuer = metadataUrl?.replace(/\/\.well-known\/[\w-]+/, '');
  const server = issuer === undefined ? undefined : await discoverIssuer({ ...reach, issuer });
  const authorizationUrl = flow?.authorizationUrl ?? server?.authorization_endpoint;
  const tokenUrl = flow?.tokenUrl ?? server?.token_endpoint;
  if (!authorizationUrl || !tokenUrl) {
    throw new FoyerError('invalid_contract', `The Agent Card names ${metadataUrl}, which holds no OpenID metadata.`);
  }
  const described = flow?.scopes ?? { openid: '' };
  const auth: AgentContractAuth = {
    type: 'oauth2',
    issuer: server?.issuer,
    authorization_url: authorizationUrl,
    token_url: tokenUrl,
    registration_url: server?.registration_endpoint,
    revocation_url: server?.revocation_endpoint,
    scopes: { ...Object.fromEntries(needed.map((scope) => [scope, ''])), ...described },
  };
  return JSON.parse(JSON.stringify({ ...auth, metadata: server }));
}
