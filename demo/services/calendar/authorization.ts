import { randomBytes, randomUUID } from 'node:crypto';
import type { OAuthRegisteredClientsStore } from '@modelcontextprotocol/sdk/server/auth/clients.js';
import {
  InvalidGrantError,
  InvalidScopeError,
  InvalidTargetError,
  InvalidTokenError,
} from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { AuthorizationParams, OAuthServerProvider } from '@modelcontextprotocol/sdk/server/auth/provider.js';
import type { AuthInfo } from '@modelcontextprotocol/sdk/server/auth/types.js';
import type { OAuthClientInformationFull as Client, OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';
import type { Response } from 'express';
import { Store } from '../../store.js';
import { consentPage, SCOPES } from './consent-page.js';

/** In seconds. */
const LIFETIMES = { request: 600, code: 60, access: 3600, refresh: 30 * 86_400 };

interface Grant {
  clientId: string;
  scopes: string[];
  redirectUri: string;
  codeChallenge: string;
  state?: string;
}

interface Ticket extends Grant {
  kind: keyof typeof LIFETIMES;
  secret: string;
  expiresAt: number;
}

const newSecret = (): string => randomBytes(32).toString('base64url');
const now = (): number => Math.floor(Date.now() / 1000);

/** The calendar's OAuth server. The MCP SDK serves the endpoints and checks PKCE; this keeps the clients and grants. */
export class Authorization implements OAuthServerProvider {
  private readonly store: Store<{ developerToken: string; clients: Client[]; tickets: Ticket[] }>;

  readonly clientsStore: OAuthRegisteredClientsStore = {
    getClient: (id) => this.store.data.clients.find((client) => client.client_id === id),
    registerClient: (metadata) => {
      const client = { ...metadata, client_id: randomUUID() };
      this.store.change((data) => data.clients.push(client));
      return client;
    },
  };

  constructor(
    file: string,
    private readonly resource: URL,
  ) {
    this.store = new Store(file, () => ({
      developerToken: newSecret(),
      clients: [] as Client[],
      tickets: [] as Ticket[],
    }));
  }

  /** What the calendar gives an integrator: it has no scopes, so it can list the tools and call none. */
  get developerToken(): string {
    return this.store.data.developerToken;
  }

  async authorize(client: Client, params: AuthorizationParams, response: Response): Promise<void> {
    const { redirectUri, codeChallenge, state, resource } = params;
    const scopes = params.scopes?.length ? params.scopes : Object.keys(SCOPES);
    if (!scopes.every((scope) => Object.hasOwn(SCOPES, scope))) throw new InvalidScopeError('Unknown scope');
    if (resource && resource.href !== this.resource.href) throw new InvalidTargetError('Unknown resource');
    const id = this.issue('request', { clientId: client.client_id, scopes, redirectUri, codeChallenge, state });
    const page = consentPage({
      id,
      client: client.client_name ?? 'this app',
      returnHost: new URL(redirectUri).host,
      scopes,
    });
    response.set('Content-Security-Policy', "frame-ancestors 'none'").send(page);
  }

  /** Where to send the browser after the consent page; nowhere if that page is stale. */
  decide(requestId: string, allowed: boolean): URL | undefined {
    const request = this.find('request', requestId);
    if (!request) return undefined;
    this.forget(request);
    const url = new URL(request.redirectUri);
    if (allowed) url.searchParams.set('code', this.issue('code', request));
    else url.searchParams.set('error', 'access_denied');
    if (request.state) url.searchParams.set('state', request.state);
    return url;
  }

  async challengeForAuthorizationCode(client: Client, code: string): Promise<string> {
    return this.heldBy(client, 'code', code).codeChallenge;
  }

  async exchangeAuthorizationCode(
    client: Client,
    code: string,
    _verifier?: string,
    redirectUri?: string,
  ): Promise<OAuthTokens> {
    const ticket = this.heldBy(client, 'code', code);
    if (redirectUri !== ticket.redirectUri) throw new InvalidGrantError('The redirect URI differs');
    return this.exchange(ticket);
  }

  async exchangeRefreshToken(client: Client, token: string): Promise<OAuthTokens> {
    return this.exchange(this.heldBy(client, 'refresh', token));
  }

  async verifyAccessToken(token: string): Promise<AuthInfo> {
    if (token === this.developerToken) return { token, clientId: 'developer', scopes: [], expiresAt: now() + 60 };
    const ticket = this.find('access', token);
    if (!ticket) throw new InvalidTokenError('The token is unknown or has expired');
    return { token, clientId: ticket.clientId, scopes: ticket.scopes, expiresAt: ticket.expiresAt };
  }

  /** Ends the whole sign-in that the token came from. Its challenge is unique to it. */
  async revokeToken(client: Client, { token }: { token: string }): Promise<void> {
    const found = this.find('refresh', token) ?? this.find('access', token);
    if (found?.clientId !== client.client_id) return;
    this.store.change((data) => {
      data.tickets = data.tickets.filter((ticket) => ticket.codeChallenge !== found.codeChallenge);
    });
  }

  private exchange(ticket: Ticket): OAuthTokens {
    this.forget(ticket);
    return {
      token_type: 'Bearer',
      access_token: this.issue('access', ticket),
      refresh_token: this.issue('refresh', ticket),
      expires_in: LIFETIMES.access,
      scope: ticket.scopes.join(' '),
    };
  }

  private issue(kind: Ticket['kind'], grant: Grant): string {
    const secret = newSecret();
    this.store.change((data) => data.tickets.push({ ...grant, kind, secret, expiresAt: now() + LIFETIMES[kind] }));
    return secret;
  }

  private find(kind: Ticket['kind'], secret: string): Ticket | undefined {
    return this.store.data.tickets.find(
      (ticket) => ticket.kind === kind && ticket.secret === secret && ticket.expiresAt > now(),
    );
  }

  private heldBy(client: Client, kind: Ticket['kind'], secret: string): Ticket {
    const ticket = this.find(kind, secret);
    if (ticket?.clientId !== client.client_id) throw new InvalidGrantError('The grant is unknown, used or expired');
    return ticket;
  }

  private forget({ secret }: Ticket): void {
    this.store.change((data) => {
      data.tickets = data.tickets.filter((ticket) => ticket.secret !== secret && ticket.expiresAt > now());
    });
  }
}
