import type { AgentContract } from '../contracts/contract.js';
import type { OAuthAuth } from '../contracts/oauth-discovery.js';
import { supported } from './oauth-clients.js';

/** Servers honour these without listing them in the token's `scope`. */
const IDENTITY_SCOPES = ['openid', 'offline_access', 'profile', 'email'];

export function missingScopes(needed: string[], held: string[]): string[] {
  return needed.filter((scope) => !held.includes(scope) && !IDENTITY_SCOPES.includes(scope));
}

/** What the connect card asks for. Scopes already held are kept, since a new grant replaces the old. */
export function scopesToAsk(contract: AgentContract, auth: OAuthAuth, needed: string[], held: string[]): string[] {
  const declaresScopes = contract.tools.some((tool) => tool.scopes.length > 0);
  return [...new Set([...held, ...needed, ...(declaresScopes ? [] : Object.keys(auth.scopes))])];
}

/** `openid` names the account, and `offline_access` brings a refresh token. Each is added only where it is offered. */
export function withSessionScopes(auth: OAuthAuth, scopes: string[]): string[] {
  const offered = [...(supported(auth, 'scopes_supported') ?? []), ...Object.keys(auth.scopes)];
  return [...new Set([...scopes, ...['openid', 'offline_access'].filter((scope) => offered.includes(scope))])];
}

export function shownScopes(scopes: string[]): string[] {
  return scopes.filter((scope) => scope !== 'openid' && scope !== 'offline_access');
}

export function providerOf(auth: OAuthAuth): string {
  return auth.provider ?? new URL(auth.authorization_url).host;
}
