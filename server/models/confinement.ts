import type { Grants } from '../../shared/config/grants.js';
import type { Outbound } from '../platform/outbound/outbound.js';
import { spellings, type TenantProviders } from './endpoints.js';

const GRANTS = Symbol('grants');
const STAFF_URLS = Symbol('staff urls');
/** Silence is caught much sooner, by the providers' own watchdogs. */
const CALL_LIMITS = { timeoutMs: 15 * 60 * 1000, maxBytes: 64 * 1024 * 1024 };

type Confinement = Pick<Grants, 'providers' | 'hosts'>;

/** Marks a tenant's providers with its grants, which so reach every model call that is made for the tenant. */
export function confined(providers: TenantProviders, grants: Confinement): TenantProviders {
  return Object.assign({ [GRANTS]: grants }, providers);
}

/** Marks a tenant's providers with all that limits them. `staffUrls` are held to `allowHosts`. */
export function limited(
  providers: TenantProviders,
  { grants, staffUrls }: { grants?: Confinement; staffUrls?: string[] },
): TenantProviders {
  if (grants) return confined(providers, grants);
  return staffUrls ? Object.assign({ [STAFF_URLS]: staffUrls }, providers) : providers;
}

export function isStaffUrl(providers: TenantProviders, url: string | undefined): boolean {
  return Reflect.get(providers, STAFF_URLS)?.includes(url) ?? false;
}

export function confinementOf(providers: TenantProviders): Confinement | undefined {
  return Reflect.get(providers, GRANTS);
}

/** Whether the tenant may use what the process has for this provider: its key, its address or its code. */
export function mayUseProcess(providers: TenantProviders, name: string): boolean {
  const grants = confinementOf(providers);
  return !grants || spellings(name).some((spelling) => grants.providers.includes(spelling));
}

export function fetchThrough(outbound: Outbound): typeof fetch {
  return (input, init) => outbound.fetch(input, { ...init, ...CALL_LIMITS, redirect: 'manual' });
}
