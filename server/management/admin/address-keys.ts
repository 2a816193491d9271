import type { Principal } from '../../../shared/admin/access.js';
import type { OperationName } from '../../../shared/admin/operations.js';
import { may } from '../../../shared/admin/roles.js';
import { HIDDEN_KEY } from '../../tenants/provider-keys.js';

/** What any role may read, and which says where the tenant's models, agents and sources are. */
const WITH_ADDRESSES = /^(?:tenants\.(?:get|versions|status)$|tenant\.(?:contracts|knowledge\.sources)\.)/;
const ADDRESS = /(https?:\/\/)([^\s/?#]*@)?([^\s/?#]*)([^\s?#]*)(\?[^\s#]*)?/gi;
/** A long piece of a path, unless it is words. */
const KEY_IN_PATH = /(?<=\/)(?![a-z._-]*(?:\/|$))[^/]{16,}/g;

/**
 * Some services put their key in the address. Whoever read it could call the service past every rule, so it is hidden
 * from those who may not set it.
 */
export function withoutAddressKeys(
  result: unknown,
  { name, principal, tenant }: { name: OperationName; principal: Principal; tenant: string | undefined },
): unknown {
  if (!WITH_ADDRESSES.test(name) || may(principal, 'tenants.put', tenant)) return result;
  return JSON.parse(JSON.stringify(result), (_key, value) => (typeof value === 'string' ? hideKeys(value) : value));
}

function hideKeys(text: string): string {
  return text.replace(
    ADDRESS,
    (_address, scheme: string, _user, host: string, path: string, query?: string) =>
      scheme + host + path.replace(KEY_IN_PATH, HIDDEN_KEY) + (query ? `?${HIDDEN_KEY}` : ''),
  );
}
