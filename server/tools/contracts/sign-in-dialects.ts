import type { OAuthAuth } from '../../../shared/contract.js';

/** Where a well-known provider departs from OAuth and OpenID Connect. */
interface Dialect {
  /** Matches the authorization endpoint's host and path. A path that only this provider has also finds it on other hosts. */
  endpoint: RegExp;
  params?: OAuthAuth['authorization_params'];
  /** It issues a refresh token only for this scope, whether or not the contract lists it. */
  refreshScope?: string;
  refusesResource?: boolean;
  scopeSeparator?: string;
}

/** The first match counts. */
const DIALECTS: Dialect[] = [
  // Google gives a refresh token only for offline access, and after a first grant only with a new consent.
  {
    endpoint: /^accounts\.google\.com\/|\/o\/oauth2\/(v2\/)?auth$/,
    params: { access_type: 'offline', prompt: 'consent' },
  },
  // Entra takes `prompt=consent` as a demand for new consent, which many of its users may not give.
  {
    endpoint: /\/oauth2\/v2\.0\/authorize$/,
    params: { prompt: false },
    refreshScope: 'offline_access',
    refusesResource: true,
  },
  { endpoint: /^login\.microsoftonline\.(com|us)\//, params: { prompt: false } },
  { endpoint: /^(www\.)?dropbox\.com\//, params: { token_access_type: 'offline' } },
  { endpoint: /^slack\.com\/oauth\/v2\/authorize$/, scopeSeparator: ',' },
];

const ENTRA_ISSUER = /^(https?:\/\/[^/]+)\/([^/]+)\/v2\.0\/?$/;
const TENANT_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const ANY_TENANT = '{tenantid}';

export function dialectOf(authorizationUrl: string): Omit<Dialect, 'endpoint'> {
  const { host, pathname } = new URL(authorizationUrl);
  return DIALECTS.find(({ endpoint }) => endpoint.test(host + pathname)) ?? {};
}

/**
 * Entra publishes metadata under names such as `common` or a domain. The issuer in it has the tenant's id in that
 * place, or `{tenantid}` where any tenant may sign in. This says whether `alias` can stand for `issuer` in that way.
 */
export function isEntraAlias(alias: string, issuer: string): boolean {
  const [, aliasOrigin, name] = ENTRA_ISSUER.exec(alias) ?? [];
  const [, origin, tenant] = ENTRA_ISSUER.exec(issuer) ?? [];
  if (!name || !tenant || origin !== aliasOrigin) return false;
  return !TENANT_ID.test(name) && (tenant === ANY_TENANT || TENANT_ID.test(tenant));
}

/** Whether `iss` is one of the tenants that an issuer with `{tenantid}` in it stands for. */
export function fillsIssuer(template: string, iss: string): boolean {
  return template.includes(ANY_TENANT) && isEntraAlias(template, iss);
}

/** What an authorization request carries beside OAuth's own parameters: the reviewer's word, the URL's, then the provider's. */
export function extraParameters(auth: OAuthAuth): Record<string, string | false> {
  return {
    ...dialectOf(auth.authorization_url).params,
    ...Object.fromEntries(new URL(auth.authorization_url).searchParams),
    ...auth.authorization_params,
  };
}
