import { isIP } from 'node:net';
import type { Collection } from 'mongodb';
import type { OAuthAuth } from '../../../shared/contract.js';
import type { JsonObject } from '../../../shared/json.js';
import type { Collections } from '../../platform/database/collections.js';
import { forEvery } from '../../platform/database/every.js';
import type { Keyring } from '../../platform/identity/keyring.js';
import type { RegisteredClient } from '../contracts/registry/tenant-secrets.js';
import { digest } from './connection-store.js';
import { OAuthFailure } from './oauth-failure.js';
import type { OAuthClient, OAuthRequests } from './oauth-requests.js';

export const START_PATH = '/connect/start';
export const CALLBACK_PATH = '/connect/callback';
export const CLIENT_METADATA_PATH = '/connect/client.json';

/**
 * A server that has forgotten a client shows the customer an error and never calls back. So after this many sign-ins
 * in a row that did not come back, Foyer registers again.
 */
const MAX_UNFINISHED = 3;

interface Registration {
  _id: string;
  tenant: string;
  sealed: string;
  unfinished: number;
  expires_at?: Date;
}

interface Options {
  collections: Collections;
  keyring: Keyring;
  requests(tenant: string): OAuthRequests;
  publicUrl: () => string;
}

/** Who Foyer is to an authorization server: the reviewer's client, a metadata document, or one that it registers. */
export class OAuthClients {
  readonly #registrations: Collection<Registration>;
  readonly #options: Options;

  constructor(options: Options) {
    this.#registrations = options.collections.get('oauth_clients', [{ key: { tenant: 1 } }]);
    this.#options = options;
  }

  canIdentify(auth: OAuthAuth, registered?: RegisteredClient): boolean {
    return Boolean(registered ?? auth.registration_url ?? this.#documentUrl(auth));
  }

  /** The client for one sign-in that returns to `baseUrl`. A new one is named for the site, which the customer knows. */
  async forSignIn(
    { tenant, owner }: { tenant: string; owner: string },
    auth: OAuthAuth,
    { baseUrl, origin = baseUrl }: { baseUrl: string; origin?: string },
    registered?: RegisteredClient,
  ): Promise<OAuthClient> {
    if (registered) return { ...registered, method: registered.client_secret ? secretMethod(auth) : 'none' };
    const documentUrl = this.#documentUrl(auth);
    if (documentUrl === `${baseUrl}${CLIENT_METADATA_PATH}`) return { client_id: documentUrl, method: 'none' };
    if (!auth.registration_url)
      throw new OAuthFailure('no OAuth client; approve the contract with "credentials.client_id"');

    const site = new URL(URL.canParse(origin) ? origin : baseUrl).hostname;
    const _id = digest(
      'client',
      tenant,
      auth.registration_url,
      auth.token_url,
      baseUrl,
      site,
      ...Object.keys(auth.scopes),
    );
    const spent = [{ unfinished: { $gte: MAX_UNFINISHED } }, { expires_at: { $lte: new Date() } }];
    await this.#registrations.deleteOne({ _id, $or: spent });
    const known = await this.#registrations.findOneAndUpdate({ _id }, { $inc: { unfinished: 1 } });
    if (known) return JSON.parse(this.#options.keyring.open(known.sealed, _id));
    return this.#register({ _id, tenant, owner }, auth, auth.registration_url, { baseUrl, site });
  }

  /** The server sent a customer back, so it still knows this client. */
  async worked({ registration }: OAuthClient): Promise<void> {
    if (registration) await this.#registrations.updateOne({ _id: registration }, { $set: { unfinished: 0 } });
  }

  async forget({ registration }: OAuthClient): Promise<void> {
    if (registration) await this.#registrations.deleteOne({ _id: registration });
  }

  /** The client ID metadata document: its own URL is the client id. */
  document(): JsonObject {
    const baseUrl = this.#publicUrl();
    return { client_id: `${baseUrl}${CLIENT_METADATA_PATH}`, ...describeClient(baseUrl, 'none', true) };
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#registrations.deleteMany({ tenant });
  }

  reseal(): Promise<void> {
    const { keyring } = this.#options;
    return forEvery(
      this.#registrations.find(),
      ({ tenant }) => `tenant "${tenant}", a registered OAuth client`,
      ({ _id, sealed }) =>
        this.#registrations.updateOne({ _id, sealed }, { $set: { sealed: keyring.reseal(sealed, _id) } }),
    );
  }

  async #register(
    { _id, tenant, owner }: Pick<Registration, '_id' | 'tenant'> & { owner: string },
    auth: OAuthAuth,
    url: string,
    { baseUrl, site }: { baseUrl: string; site: string },
  ): Promise<OAuthClient> {
    const methods = supported(auth, 'token_endpoint_auth_methods_supported');
    const asked = !methods || methods.includes('none') ? 'none' : secretMethod(auth);
    const canRefresh = supported(auth, 'grant_types_supported')?.includes('refresh_token') ?? true;
    const requests = this.#options.requests(owner);
    const description = { ...describeClient(baseUrl, asked, canRefresh), client_name: `The assistant at ${site}` };
    // Some servers let a client ask only for the scopes that it registered, and others refuse to register any.
    const scope = (supported(auth, 'scopes_supported') ?? Object.keys(auth.scopes)).join(' ');
    const given = await requests.register(url, scope ? { ...description, scope } : description).catch((error) => {
      if (!scope || !(error instanceof OAuthFailure && error.error)) throw error;
      return requests.register(url, description);
    });

    const client_secret = typeof given.client_secret === 'string' ? given.client_secret : undefined;
    const assigned = (['none', 'client_secret_basic', 'client_secret_post'] as const).find(
      (method) => method === given.token_endpoint_auth_method,
    );
    const method = assigned ?? (client_secret && !methods?.includes('none') ? secretMethod(auth) : asked);
    const client: OAuthClient = { client_id: given.client_id, client_secret, method, registration: _id };
    const expiry = Number(given.client_secret_expires_at) * 1000;
    const sealed = this.#options.keyring.seal(JSON.stringify(client), _id);
    const registration = { tenant, sealed, unfinished: 1, expires_at: expiry > 0 ? new Date(expiry) : undefined };
    await this.#registrations.updateOne({ _id }, { $setOnInsert: registration }, { upsert: true });
    return client;
  }

  /** The authorization server has to fetch the document, so it is of use only at a public HTTPS address. */
  #documentUrl(auth: OAuthAuth): string | undefined {
    if (auth.metadata?.client_id_metadata_document_supported !== true) return undefined;
    const baseUrl = this.#publicUrl();
    if (!baseUrl.startsWith('https://')) return undefined;
    const { hostname } = new URL(baseUrl);
    const isPublic = hostname.includes('.') && !isIP(hostname) && !/\.(localhost|local|internal|lan)$/.test(hostname);
    return isPublic ? `${baseUrl}${CLIENT_METADATA_PATH}` : undefined;
  }

  #publicUrl(): string {
    return this.#options.publicUrl().replace(/\/$/, '');
  }
}

export function supported(auth: OAuthAuth, field: string): string[] | undefined {
  const values = auth.metadata?.[field];
  return Array.isArray(values) ? values.map(String) : undefined;
}

function secretMethod(auth: OAuthAuth): OAuthClient['method'] {
  const methods = supported(auth, 'token_endpoint_auth_methods_supported');
  const onlyPost = methods?.includes('client_secret_post') && !methods.includes('client_secret_basic');
  return onlyPost ? 'client_secret_post' : 'client_secret_basic';
}

function describeClient(baseUrl: string, method: OAuthClient['method'], canRefresh: boolean): JsonObject {
  return {
    client_name: `The assistant at ${new URL(baseUrl).hostname}`,
    application_type: 'web',
    redirect_uris: [`${baseUrl}${CALLBACK_PATH}`],
    response_types: ['code'],
    grant_types: canRefresh ? ['authorization_code', 'refresh_token'] : ['authorization_code'],
    token_endpoint_auth_method: method,
  };
}
