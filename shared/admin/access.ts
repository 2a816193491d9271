import { z } from 'zod';

export const pageSchema = z.strictObject({
  /** The `id` of the last entry of the page before. */
  after: z.string().optional(),
  limit: z.int().min(1).max(500).default(100),
});

export const newKeySchema = z.strictObject({ name: z.string().trim().min(1).max(100) });

export type Page = z.input<typeof pageSchema>;

export interface TenantKey {
  id: string;
  name: string;
  /** The key's last four characters. */
  hint: string;
  /** ISO 8601. */
  createdAt: string;
}

/** What a member of staff may do in one tenant. An owner may do all that the others may, and everyone what a viewer may. */
export type Role = 'owner' | 'builder' | 'support' | 'viewer';

/** Whom a key or a session stands for. A `notice` names a setting of the process that needs attention. */
export type Principal =
  | { scope: 'admin'; notice?: string }
  | { scope: 'tenant'; tenant: string }
  | { scope: 'staff'; id: string; name: string; email: string; roles: Record<string, Role> };

/** Who made a call, as the server verified it: a member of staff, a tenant's key, or the admin key. */
export type Actor =
  | { kind: 'staff'; id: string; name: string; email: string }
  | { kind: 'key'; id: string; name: string }
  | { kind: 'admin' };

export interface Caller {
  principal: Principal;
  actor: Actor;
}
