import type { TenantConfig } from '../../shared/config/config.js';
import { ProviderFailure } from './failure.js';

const STALL_SECONDS = 90;
/** Ollama sends nothing while it loads a model, and itself allows five minutes for that. */
const OLLAMA_STALL_SECONDS = 330;
const MAX_STALL_SECONDS = 600;

export type Dialect = 'anthropic' | 'openai' | 'google' | 'ollama' | 'compatible';
export type Env = Record<string, string | undefined>;
export type TenantProviders = TenantConfig['providers'];

export interface ProviderAddress {
  apiKey?: string;
  baseUrl?: string;
  /** For an Anthropic key that spans workspaces. It is sent only with the process's key. */
  workspaceId?: string;
  /** How long the provider may stay silent before an attempt is given up. Default: 90, and 330 for Ollama. */
  stallSeconds?: number;
  /** The context that Ollama loads a model with. Default: OLLAMA_CONTEXT_LENGTH, or 16,384. */
  contextTokens?: number;
}

/** Where one provider's requests go, and with which key. */
export interface Endpoint {
  dialect: Dialect;
  baseUrl: string;
  apiKey?: string;
  tenantKey: boolean;
  workspaceId?: string;
  stallMs: number;
  contextTokens?: number;
  /** A tenant chose the URL, so nothing of the process's may be sent to it. */
  tenantUrl: boolean;
  /** For a confined tenant's own endpoint: the way there, which applies its host rules. Default: `modelFetch`. */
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
    throw unusable(`this tenant has not been granted it. Ask the admin, or set the tenant's providers.${name}.api_key`);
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
  const tenantKey = Boolean(firstSet([tenant?.api_key]));
  const workspaceId = workspaceOf(sources);
  if (workspaceId && /[^\x21-\x7e]/.test(workspaceId)) throw unusable('its workspace id is not one word in ASCII');
  return {
    dialect,
    baseUrl: baseUrlOf(url, dialect),
    apiKey,
    tenantKey,
    workspaceId,
    stallMs: stallMsOf(name, sources),
    contextTokens: firstPositive([tenant?.context_tokens, process?.contextTokens, env.OLLAMA_CONTEXT_LENGTH]),
    tenantUrl: Boolean(tenant?.base_url || sources.isWithheld),
  };
}

export function stallMsOf(name: string, { process, tenant }: EndpointSources): number {
  const usual = name === 'ollama' ? OLLAMA_STALL_SECONDS : STALL_SECONDS;
  const seconds = firstPositive([tenant?.stall_seconds, process?.stallSeconds]) ?? usual;
  return Math.ceil(Math.min(seconds, MAX_STALL_SECONDS) * 1000);
}

/** A workspace comes from whoever gave the key. So a tenant cannot point the process's key at another one. */
function workspaceOf({ process, tenant, env }: EndpointSources): string | undefined {
  if (firstSet([tenant?.api_key, tenant?.base_url])) return firstSet([tenant?.workspace_id]);
  const key = firstSet([process?.apiKey]);
  const isVariablesKey = !key || key === firstSet([env.ANTHROPIC_API_KEY]);
  return firstSet([process?.workspaceId, isVariablesKey ? env.ANTHROPIC_WORKSPACE_ID : undefined]);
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

function firstPositive(values: (number | string | undefined)[]): number | undefined {
  return values.map(Number).find((value) => value > 0);
}

function unusable(reason: string): ProviderFailure {
  return new ProviderFailure(reason, { retryable: false });
}
