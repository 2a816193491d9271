import { z } from 'zod';
import { FoyerError } from '../../shared/errors.js';
import { quote } from './check/findings.js';

const pageSchema = z.object({ after: z.string().optional(), limit: z.int().min(1).optional() });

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

export function checkPage(page: unknown): z.infer<typeof pageSchema> {
  const { data } = pageSchema.safeParse(page);
  if (data) return data;
  throw new FoyerError('invalid_request', '"after" must be a tenant\'s id, and "limit" a whole number, 1 or more.');
}

function shown(id: unknown): string {
  return typeof id === 'string' ? quote(id) : `(${typeof id})`;
}
