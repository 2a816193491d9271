import type { Unread } from '../../shared/events.js';

/** Undefined when the server cannot be reached or refuses the token. A connection is what reports either. */
export function fetchUnread(server: string, tenant: string, token: string): Promise<Unread | undefined> {
  const request = { method: 'POST', body: JSON.stringify({ token }), credentials: 'omit' } as const;
  return fetch(`${server}/tenants/${encodeURIComponent(tenant)}/unread`, request)
    .then((response) => (response.ok ? response.json() : undefined))
    .catch(() => {});
}
