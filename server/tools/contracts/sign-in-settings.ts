import type { z } from 'zod';
import type { signInSettings } from '../../../shared/config/sign-in-settings.js';
import type { AgentContractAuth, OAuthAuth } from '../../../shared/contract.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Discovery, DiscoveryRequest } from './adapter.js';

type Endpoints = Pick<OAuthAuth, 'authorization_url' | 'token_url'>;
type GivenOAuth = Omit<OAuthAuth, keyof Endpoints | keyof typeof signInSettings> &
  Partial<Endpoints> &
  z.output<z.ZodObject<typeof signInSettings>>;

/** A reviewer's `auth`. OAuth with no endpoints adjusts the sign-in that the agent describes. Any other replaces it. */
export type GivenAuth = Exclude<AgentContractAuth, OAuthAuth> | GivenOAuth;

/** What an adapter needs to know of `given` while it reads the agent. */
export function forDiscovery(given: GivenAuth | undefined): Pick<DiscoveryRequest, 'auth' | 'expectedIssuer'> {
  if (given?.type !== 'oauth2') return { auth: given };
  const { authorization_url, token_url, issuer } = given;
  if (!authorization_url || !token_url) return { expectedIssuer: issuer };
  return { auth: overlaid({ type: 'oauth2', authorization_url, token_url, scopes: {} }, given) };
}

/** Lays the reviewer's settings over the sign-in that an agent describes, and lists them as a finding. */
export function withSignInSettings({ contract, findings }: Discovery, given: GivenAuth | undefined): Discovery {
  if (given?.type !== 'oauth2' || given.authorization_url) return { contract, findings };
  if (contract.auth.type !== 'oauth2') {
    const message = `${contract.display_name} describes no OAuth sign-in to adjust. Submit it with "auth.authorization_url" and "auth.token_url".`;
    throw new FoyerError('invalid_contract', message);
  }
  const { type: _, ...settings } = given;
  const listed = Object.entries(settings).map(([name, value]) => `${name} is ${JSON.stringify(value)}`);
  const message = `Settings replace what the agent says of its sign-in: ${listed.join('; ')}.`;
  return {
    contract: { ...contract, auth: overlaid(contract.auth, given) },
    findings: listed.length > 0 ? [...findings, { severity: 'info', code: 'sign_in_settings', message }] : findings,
  };
}

function overlaid(
  found: OAuthAuth,
  { resource = found.resource, scopes = found.scopes, ...given }: GivenOAuth,
): OAuthAuth {
  const { resource: _, ...auth } = found;
  return {
    ...auth,
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
    // The server's own spelling, which its `iss` will have.
    ...(found.issuer && { issuer: found.issuer }),
    ...(resource && { resource }),
    scopes: Array.isArray(scopes) ? Object.fromEntries(scopes.map((name) => [name, found.scopes[name] ?? ''])) : scopes,
  };
}
