import { FoyerError } from '../../shared/errors.js';
import { quote } from './check/findings.js';

/** An id goes into URLs, tokens and the script tag as it is. */
export function isTenantId(id: unknown): id is string {
  return typeof id === 'string' && /^[a-zA-Z0-9][\w.-]{0,63}$/.test(id);
}

export function checkTenantId(id: unknown): void {
  if (isTenantId(id)) return;
  throw new FoyerError(
    'invalid_config',
    `${shown(id)} cannot be a tenant's id. Use up to 64 letters, digits, "_", "." and "-", starting with a letter or digit.`,
  );
}

export function unknownTenant(id: unknown): FoyerError {
  return new FoyerError(
    'unknown_tenant',
    `There is no tenant ${shown(id)}. Check the id (data-tenant in the script tag), or create it with tenants.put.`,
  );
}

function shown(id: unknown): string {
  return typeof id === 'string' ? quote(id) : `(${typeof id})`;
}
