import type { AgentContractAuth, Finding } from '../../../../shared/contract.js';
import { type ApiDocument, fieldsOf, listOf, textOf, textsOf } from './document.js';
import type { Operation } from './operations.js';
import type { Fields } from './parse.js';
import { webUrl } from './servers.js';

/** An OpenID Connect scheme names only its provider's metadata, which the adapter has yet to fetch. */
export interface OpenIdScheme {
  url: string;
  scopes: string[];
}

interface Scheme {
  auth: AgentContractAuth;
  /** Set for a scheme that Foyer can serve only in part. */
  caveat?: string;
  openIdUrl?: string;
}

const BEARER = { type: 'api_key', owner: 'tenant', in: 'header', name: 'Authorization', scheme: 'Bearer' } as const;
const isSignIn = (scheme?: Scheme): boolean => scheme?.auth.type === 'oauth2' || scheme?.openIdUrl !== undefined;

/** A contract has one way to authenticate: the scheme that serves the most operations, unless one is given. */
export class Security {
  readonly auth: AgentContractAuth;
  readonly openId?: OpenIdScheme;
  readonly findings: Finding[] = [];
  private readonly schemes = new Map<string, Scheme>();
  private readonly chosen?: string;

  constructor(
    private readonly document: ApiDocument,
    operations: Operation[],
    locator: URL,
    private readonly given?: AgentContractAuth,
  ) {
    const { securityDefinitions, components } = document.root;
    for (const [name, source] of Object.entries(
      fieldsOf(securityDefinitions ?? fieldsOf(components).securitySchemes),
    )) {
      try {
        const scheme = schemeOf(document.resolve(source), locator);
        if (scheme) this.schemes.set(name, scheme);
      } catch {
        // Each operation that needs the scheme says so, in `unmet`.
      }
    }
    const requirements = operations.map((operation) => this.requirementsOf(operation));
    const [best] = [...this.schemes]
      .map(([name, scheme]) => {
        const served = requirements.filter((choices) => choices.some((choice) => name in choice)).length;
        return { name, scheme, served, rank: served * 4 + (isSignIn(scheme) ? 2 : 0) + (scheme.caveat ? 0 : 1) };
      })
      .filter(({ served }) => served > 0)
      .sort((a, b) => b.rank - a.rank);

    this.chosen = given ? undefined : best?.name;
    this.auth = given ?? best?.scheme.auth ?? { type: 'none' };
    if (given) return;
    if (best?.scheme.caveat) this.warn('auth_scheme', `The security scheme "${best.name}" ${best.scheme.caveat}.`);
    if (!best && this.schemes.size > 0) {
      this.warn(
        'auth_unused',
        'The document has security schemes, but no operation asks for one. Give auth if calls need it.',
      );
    }
    if (best?.scheme.openIdUrl) {
      const scopes = operations.flatMap((operation) => this.scopesOf(operation));
      this.openId = { url: best.scheme.openIdUrl, scopes: [...new Set(scopes)] };
    }
  }

  scopesOf(operation: Operation): string[] {
    const counts = (name: string): boolean =>
      this.given ? this.given.type === 'oauth2' : name === this.chosen && isSignIn(this.schemes.get(name));
    const lists = this.requirementsOf(operation)
      .flatMap((choice) => Object.entries(choice))
      .filter(([name]) => counts(name))
      .map(([, scopes]) => textsOf(scopes));
    return lists.find((scopes) => scopes.length > 0) ?? [];
  }

  /** The schemes that an operation asks for, when the contract's own does not satisfy it. */
  unmet(operation: Operation): string | undefined {
    const choices = this.requirementsOf(operation).map((choice) => Object.keys(choice));
    if (this.given || choices.length === 0) return undefined;
    if (choices.some((names) => names.every((name) => name === this.chosen))) return undefined;
    return choices.map((names) => names.map((name) => `"${name}"`).join(' and ')).join(' or ');
  }

  private requirementsOf({ fields }: Operation): Fields[] {
    return listOf(fields.security ?? this.document.root.security).map(fieldsOf);
  }

  private warn(code: string, message: string): void {
    this.findings.push({ severity: 'warning', code, message });
  }
}

function schemeOf(source: Fields, locator: URL): Scheme | undefined {
  if (source['x-foyer-auth'] === 'user_jwt') return { auth: { type: 'user_jwt' } };
  const owner = source['x-foyer-owner'] === 'user' ? 'user' : 'tenant';
  const address = (value: unknown): string | undefined => {
    const text = textOf(value);
    return text && webUrl(text, locator.href)?.href;
  };
  const kind = String(source.type === 'http' ? source.scheme : source.type).toLowerCase();
  if (kind === 'bearer') return { auth: { ...BEARER, owner } };
  if (kind === 'basic') {
    return {
      auth: { ...BEARER, owner, scheme: 'Basic' },
      caveat: 'is HTTP Basic, so its key is "user:password" in base64',
    };
  }
  if (kind === 'apikey') {
    const name = textOf(source.name);
    const place = (['header', 'query', 'cookie'] as const).find((candidate) => candidate === source.in);
    return name && place ? { auth: { type: 'api_key', owner, in: place, name } } : undefined;
  }
  if (kind === 'openidconnect') {
    const openIdUrl = address(source.openIdConnectUrl);
    return openIdUrl ? { auth: { ...BEARER, owner }, openIdUrl } : undefined;
  }
  if (kind !== 'oauth2') return undefined;

  const flow = source.flow === 'accessCode' ? source : fieldsOf(fieldsOf(source.flows).authorizationCode);
  const authorization_url = address(flow.authorizationUrl);
  const token_url = address(flow.tokenUrl);
  if (!authorization_url || !token_url) {
    const caveat = 'has no authorization code flow, so it is treated as a bearer token that you supply';
    return { auth: { ...BEARER, owner }, caveat };
  }
  const scopes = Object.entries(fieldsOf(flow.scopes)).map(([name, words]) => [name, textOf(words, 200) ?? name]);
  const provider = textOf(source['x-foyer-provider']);
  return {
    auth: {
      type: 'oauth2',
      ...(provider && { provider }),
      authorization_url,
      token_url,
      scopes: Object.fromEntries(scopes),
    },
  };
}
