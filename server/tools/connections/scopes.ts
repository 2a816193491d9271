import type { AgentContract, OAuthAuth } from '../../../shared/contract.js';
import { dialectOf } from '../contracts/sign-in-dialects.js';
import type { ConnectionState } from './connection-store.js';
import { supported } from './oauth-clients.js';

/** Servers honour these without listing them in the token's `scope`. */
const IDENTITY_SCOPES = ['openid', 'offline_access', 'profile', 'email'];

type Held = Pick<ConnectionState, 'scopes' | 'asked'>;

/** Those of `needed` that the server did not list as granted. */
export function unlistedScopes(needed: string[], { scopes }: Held): string[] {
  return needed.filter((scope) => !scopes.includes(scope) && !IDENTITY_SCOPES.includes(scope));
}

/**
 * A server may list a grant under other names than it was asked for: GitHub gives `user` for `user:email`, and Entra
 * spells out `.default`. So a scope that was asked for counts as held, until the service refuses a call for it.
 */
export function holdsScopes(needed: string[], held: Held): boolean {
  return unlistedScopes(needed, held).every((scope) => held.asked?.includes(scope));
}

/** A scope that the server listed before, and lists no more, has been taken away. */
export function afterRefresh(held: Held, scopes = held.scopes): Held {
  return { scopes, asked: held.asked?.filter((scope) => scopes.includes(scope) || !held.scopes.includes(scope)) };
}

/** What the connect card asks for. Scopes already held are kept, since a new grant replaces the old. */
export function scopesToAsk(contract: AgentContract, auth: OAuthAuth, needed: string[], held?: Held): string[] {
  const declaresScopes = contract.tools.some((tool) => tool.scopes.length > 0);
  // In the words that they were asked in, since a server need not accept its own names for them.
  const kept = held?.asked?.length ? held.asked : (held?.scopes ?? []);
  return [...new Set([...kept, ...needed, ...(declaresScopes ? [] : Object.keys(auth.scopes))])];
}

/** `openid` names the account, and `offline_access` brings a refresh token. Each is added only where it is offered. */
export function withSessionScopes(auth: OAuthAuth, scopes: string[]): string[] {
  const { refreshScope } = dialectOf(auth.authorization_url);
  const offered = [...(supported(auth, 'scopes_supported') ?? []), ...Object.keys(auth.scopes), refreshScope];
  return [...new Set([...scopes, ...['openid', 'offline_access'].filter((scope) => offered.includes(scope))])];
}

export function shownScopes(scopes: string[]): string[] {
  return scopes.filter((scope) => scope !== 'openid' && scope !== 'offline_access');
}

export function providerOf(auth: OAuthAuth): string {
  return auth.provider ?? new URL(auth.authorization_url).host;
}
