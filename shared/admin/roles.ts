import type { Principal, Role } from './access.js';
import { type Access, OPERATIONS, type OperationName } from './operations.js';

export type { Role };

export const ROLES = ['owner', 'builder', 'support', 'viewer'] as const satisfies Role[];

/** A key that could make keys would outlive its own revocation. */
const NOT_BY_KEY = /^tenant\.keys\./;

/** The admin key and a tenant's own key count as its owner. */
export function roleIn(principal: Principal, tenant: string): Role | undefined {
  if (principal.scope === 'staff') return Object.hasOwn(principal.roles, tenant) ? principal.roles[tenant] : undefined;
  return principal.scope === 'admin' || principal.tenant === tenant ? 'owner' : undefined;
}

export function covers(role: Role | undefined, needed: Role): boolean {
  return role !== undefined && (role === 'owner' || role === needed || needed === 'viewer');
}

/** The one rule of access. The server enforces it, and the console hides by it. */
export function may(principal: Principal, operation: OperationName, tenant = ''): boolean {
  const access: Access = OPERATIONS[operation][0];
  if (access === 'anyone' || access === 'signed_in') return true;
  if (access === 'person') return principal.scope === 'staff';
  if (access === 'admin') return principal.scope === 'admin';
  if (principal.scope === 'tenant' && NOT_BY_KEY.test(operation)) return false;
  return covers(roleIn(principal, tenant), access);
}
