import type { ContractApproval } from '../../../../shared/admin/reviews.js';
import type { AgentContract, AgentContractAuth } from '../../../../shared/contract.js';
import { FoyerError } from '../../../../shared/errors.js';
import type { Keyring } from '../../../platform/identity/keyring.js';
import type { Credential } from '../adapter.js';
import { originOf } from '../review/findings.js';
import type { AgentRecord, SealedSecret } from './agent-records.js';

/** A client that the reviewer registered with an authorization server. */
export interface RegisteredClient {
  client_id: string;
  client_secret?: string;
}

interface Secrets {
  discovery: Credential;
  call: { api_key?: string; headers?: Record<string, string> };
  client: RegisteredClient;
}

/** A tenant's credentials for an agent. Each opens only for the origin that it was given for. */
export class TenantSecrets {
  readonly #keyring: Keyring;

  constructor(keyring: Keyring) {
    this.#keyring = keyring;
  }

  /** Keeps what a reviewer supplied with an approval of `contract`. */
  supply(agent: AgentRecord, contract: AgentContract, credentials: NonNullable<ContractApproval['credentials']>): void {
    const { api_key, headers, client_id, client_secret } = credentials;
    const { auth } = contract;
    const takesKey = auth.type === 'none' || (auth.type === 'api_key' && auth.owner === 'tenant');
    if (api_key !== undefined && !takesKey) throw misfit(contract, 'api_key');
    if (api_key !== undefined || headers) {
      const earlier = this.#replaced(agent, 'call', originOf(contract));
      const call = { api_key: api_key ?? earlier?.api_key, headers: headers ?? earlier?.headers };
      this.#seal(agent, 'call', originOf(contract), call);
    }
    if (client_id === undefined) return;
    if (auth.type !== 'oauth2') throw misfit(contract, 'client_id');
    const earlier = this.#replaced(agent, 'client', auth.token_url);
    const kept = earlier?.client_id === client_id ? earlier.client_secret : undefined;
    this.#seal(agent, 'client', auth.token_url, { client_id, client_secret: client_secret ?? kept });
  }

  keepForDiscovery(agent: AgentRecord, url: string, credential: Credential): void {
    this.#seal(agent, 'discovery', url, credential);
  }

  forDiscovery(agent: AgentRecord, url: string): Credential | undefined {
    return this.#open(agent, 'discovery', url);
  }

  /** Undefined where the contract needs the tenant's key and has none. */
  forCalls(agent: AgentRecord, contract: AgentContract): Credential | undefined {
    const { auth } = contract;
    const { api_key, headers = {} } = this.#open(agent, 'call', originOf(contract)) ?? {};
    if (auth.type === 'none' && api_key) return { headers: { ...headers, authorization: `Bearer ${api_key}` } };
    if (auth.type !== 'api_key' || auth.owner === 'user') return { headers };
    if (api_key === undefined) return Object.keys(headers).length > 0 ? { headers } : undefined;
    const key = keyCredential(auth, api_key);
    return { ...key, headers: { ...headers, ...key.headers } };
  }

  client(agent: AgentRecord, tokenUrl: string): RegisteredClient | undefined {
    return this.#open(agent, 'client', tokenUrl);
  }

  reseal(agent: AgentRecord, { sealed }: SealedSecret): void {
    const secret = agent.secrets.find((candidate) => candidate.sealed === sealed);
    if (secret) secret.sealed = this.#keyring.reseal(sealed, contextOf(agent, secret));
  }

  #seal<Use extends keyof Secrets>(agent: AgentRecord, use: Use, url: string, value: Secrets[Use]): void {
    const { origin } = new URL(url);
    const sealed = this.#keyring.seal(JSON.stringify(value), contextOf(agent, { use, origin }));
    const others = agent.secrets.filter((secret) => secret.use !== use || secret.origin !== origin);
    agent.secrets = [...others, { use, origin, sealed }];
  }

  /** One that was sealed under a lost secret must not stand in the way of a new one. */
  #replaced<Use extends keyof Secrets>(agent: AgentRecord, use: Use, url: string): Secrets[Use] | undefined {
    try {
      return this.#open(agent, use, url);
    } catch {
      return undefined;
    }
  }

  #open<Use extends keyof Secrets>(agent: AgentRecord, use: Use, url: string): Secrets[Use] | undefined {
    const { origin } = new URL(url);
    const secret = agent.secrets.find((candidate) => candidate.use === use && candidate.origin === origin);
    return secret && JSON.parse(this.#keyring.open(secret.sealed, contextOf(agent, secret)));
  }
}

/** Puts an API key where the contract says that it goes. */
export function keyCredential(auth: Extract<AgentContractAuth, { type: 'api_key' }>, key: string): Credential {
  if (auth.in === 'query') return { headers: {}, query: { [auth.name]: key } };
  if (auth.in === 'cookie')
    return { headers: { cookie: `${auth.name}=${key.replace(/[ ;,"]/g, encodeURIComponent)}` } };
  const isPassword = auth.scheme?.toLowerCase() === 'basic' && key.includes(':');
  const value = isPassword ? Buffer.from(key).toString('base64') : key;
  return { headers: { [auth.name.toLowerCase()]: auth.scheme ? `${auth.scheme} ${value}` : value } };
}

function contextOf({ tenant, agent_id }: AgentRecord, { use, origin }: Omit<SealedSecret, 'sealed'>): string {
  return JSON.stringify(['contract', tenant, agent_id, use, origin]);
}

function misfit({ agent_id, auth }: AgentContract, field: string): FoyerError {
  const how = auth.type === 'api_key' ? `an API key of the ${auth.owner}` : auth.type;
  const message = `"${agent_id}" authenticates with ${how}, so it cannot use "credentials.${field}". To change that, submit it with "auth".`;
  return new FoyerError('invalid_request', message, { problems: [{ path: `credentials.${field}`, message }] });
}
