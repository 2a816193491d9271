import type { TenantConfig } from '../tenants/config.js';
import { ProviderFailure } from './failure.js';

export type Dialect = 'anthropic' | 'openai' | 'google' | 'ollama' | 'compatible';
export type Env = Record<string, string | undefined>;
export type TenantProviders = TenantConfig['providers'];

export interface ProviderAddress {
  apiKey?: string;
  baseUrl?: string;
}

/** Where one provider's requests go, and with which key. */
export interface Endpoint {
  dialect: Dialect;
  baseUrl: string;
  apiKey?: string;
  /** A tenant chose the URL, so nothing of the process's may be sent to it. */
  tenantUrl: boolean;
  /** For a confined tenant's own endpoint: the way there, which applies its host rules. Default: `lightFetch`. */
  fetch?: typeof fetch;
}

interface BuiltIn {
  dialect: Dialect;
  baseUrl: string;
  keyVariables: string[];
  urlVariables: string[];
  /** Used when no model is configured and this is the first provider with a key. */
  defaultModel?: string;
}

export const BUILT_IN: ReadonlyMap<string, BuiltIn> = new Map<string, BuiltIn>(
  Object.entries({
    anthropic: {
      dialect: 'anthropic',
      baseUrl: 'https://api.anthropic.com',
      keyVariables: ['ANTHROPIC_API_KEY'],
      urlVariables: ['ANTHROPIC_BASE_URL'],
      defaultModel: 'claude-sonnet-5-6',
    },
    openai: {
      dialect: 'openai',
      baseUrl: 'https://api.openai.com/v1',
      keyVariables: ['OPENAI_API_KEY'],
      urlVariables: ['OPENAI_BASE_URL'],
      defaultModel: 'gpt-5.4',
    },
    google: {
      dialect: 'google',
      baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
      keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
      urlVariables: [],
      defaultModel: 'gemini-flash-latest',
    },
    ollama: {
      dialect: 'ollama',
      baseUrl: 'http://127.0.0.1:11434/v1',
      keyVariables: ['OLLAMA_API_KEY'],
      urlVariables: ['OLLAMA_API_BASE', 'OLLAMA_HOST'],
    },
  } as const satisfies Record<string, BuiltIn>),
);

/** `gemini` is another name for `google`. Settings under the name that was used come first. */
export function spellings(name: string): string[] {
  if (name === 'gemini') return ['gemini', 'google'];
  return name === 'google' ? ['google', 'gemini'] : [name];
}

export function entryOf<T>(record: Record<string, T>, name: string): T | undefined {
  const key = spellings(name).find((spelling) => Object.hasOwn(record, spelling));
  return key === undefined ? undefined : record[key];
}

export interface EndpointSources {
  process?: ProviderAddress;
  tenant?: TenantProviders[string];
  env: Env;
  /** The tenant is confined and was not granted this provider, so `process` and `env` are empty. */
  isWithheld?: boolean;
}

export function keyOf(name: string, { process, tenant, env }: EndpointSources): string | undefined {
  if (tenant?.base_url) return firstSet([tenant.api_key]);
  const variables = builtIn(name)?.keyVariables ?? [];
  return firstSet([tenant?.api_key, process?.apiKey, ...variables.map((variable) => env[variable])]);
}

export function endpointOf(name: string, sources: EndpointSources): Endpoint {
  const { process, tenant, env } = sources;
  const known = builtIn(name);
  if (sources.isWithheld && !tenant)
    throw unusable(
      `this tenant has not been granted it. Ask the operator, or set the tenant's providers.${name}.api_key`,
    );
  const variables = known?.urlVariables ?? [];
  const chosenUrl = firstSet([tenant?.base_url, process?.baseUrl, ...variables.map((variable) => env[variable])]);
  const url = chosenUrl ?? known?.baseUrl;
  if (!url) {
    const choices = [...BUILT_IN.keys()].join(', ');
    throw unusable(`no provider is named "${name}". Use one of ${choices}, or give providers.${name} a base URL`);
  }
  const dialect = known?.dialect ?? 'compatible';
  const apiKey = keyOf(name, sources);
  if (!apiKey && !chosenUrl && dialect !== 'ollama') {
    throw unusable(`it has no API key. Set ${known?.keyVariables[0]}, or the tenant's providers.${name}.api_key`);
  }
  if (apiKey && /[^\x21-\x7e]/.test(apiKey)) throw unusable('its API key holds a space or a character outside ASCII');
  return {
    dialect,
    baseUrl: baseUrlOf(url, dialect),
    apiKey,
    tenantUrl: Boolean(tenant?.base_url || sources.isWithheld),
  };
}

function builtIn(name: string): BuiltIn | undefined {
  return BUILT_IN.get(name === 'gemini' ? 'google' : name);
}

/** Takes a URL with or without the version, and the bare `host` or `host:port` that OLLAMA_HOST allows. */
function baseUrlOf(given: string, dialect: Dialect): string {
  const bareHost = dialect === 'ollama' && !given.includes('://');
  const text = bareHost ? `http://${given}` : given;
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) throw unusable('its base URL is not an http or https URL');
  const url = new URL(text);
  if (url.username || url.password) throw unusable('its base URL holds a user name or password. Use an API key');
  if (bareHost && !/:\d+/.test(given)) url.port = '11434';
  const path = url.pathname.replace(/\/+$/, '');
  if (dialect === 'anthropic') return url.origin + path.replace(/\/v1$/, '');
  url.pathname = path || (dialect === 'google' ? '/v1beta/openai' : '/v1');
  return url.href;
}

function firstSet(values: (string | undefined)[]): string | undefined {
  return values.map((value) => value?.trim()).find(Boolean);
}

function unusable(reason: string): ProviderFailure {
  return new ProviderFailure(reason, { retryable: false });
}
