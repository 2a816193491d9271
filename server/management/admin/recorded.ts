import { randomUUID } from 'node:crypto';
import type { Actor } from '../../../shared/admin/access.js';
import type { Management } from '../../../shared/admin/api.js';
import { type ManagedEntry, RECORDED } from '../../../shared/admin/managed.js';
import type { OperationName } from '../../../shared/admin/operations.js';
import { isRecord } from '../../../shared/json.js';
import type { AdminRequest } from './perform.js';

/** All that is copied from a request or its result, by the start of the operation's name. So no secret can be. */
const DETAILS: [prefix: string, fields: string[]][] = [
  ['tenants.', ['version']],
  ['tenant.users.erase', ['found', 'conversations', 'files']],
  ['tenant.conversations.', ['id']],
  ['tenant.approvals.', ['id', 'tool', 'status']],
  ['tenant.contracts.', ['id', 'agent_id']],
  ['tenant.knowledge.', ['namespace', 'id']],
  ['tenant.gaps.', ['id']],
  ['tenant.tests.', ['id']],
  ['tenant.staff.', ['email', 'role']],
  ['tenant.keys.', ['id', 'name']],
  ['tenant.webhooks.', ['id', 'host']],
];

/** A removal answers only `true`, so what it is about has to be read before it. */
export async function subjectOf(
  sdk: Management,
  action: OperationName,
  { tenant = '', id = '' }: AdminRequest['parameters'],
): Promise<object | undefined> {
  const { staff, keys, webhooks } = sdk.tenant(tenant);
  if (action === 'tenant.staff.remove')
    return (await staff.list()).find((member) => [member.id, member.email].includes(id.trim().toLowerCase()));
  if (action === 'tenant.keys.revoke') return (await keys.list({ limit: 500 })).find((key) => key.id === id);
  return action === 'tenant.webhooks.delete' ? (await webhooks.list()).find((one) => one.id === id) : undefined;
}

/** The audit log's entry for a call that has worked, if it gets one. `at` is its start, so it comes before what it caused. */
export function entryFor(
  action: OperationName,
  actor: Actor,
  { parameters, query, body, at }: AdminRequest & { at: Date },
  result: unknown,
): ManagedEntry | undefined {
  // A site's server signs a token for each visit.
  const isRoutine = action === 'tenant.signUser' && actor.kind !== 'staff';
  if (!Object.hasOwn(RECORDED, action) || isRoutine || result === false) return undefined;
  const known: Record<string, unknown> = {
    ...Object.fromEntries(query),
    ...(isRecord(body) && body),
    ...parameters,
    ...(isRecord(result) && result),
  };
  // The rest of a webhook's address may be a secret.
  if (typeof known.url === 'string' && URL.canParse(known.url)) known.host = new URL(known.url).host;
  const details: ManagedEntry['details'] = {};
  for (const field of DETAILS.find(([prefix]) => action.startsWith(prefix))?.[1] ?? []) {
    const value = known[field];
    if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') details[field] = value;
  }
  const about = action === 'tenant.users.export' ? known.userId : action === 'tenant.signUser' ? known.id : undefined;
  return {
    id: randomUUID(),
    type: 'managed',
    tenant: parameters.tenant ?? '',
    at: at.toISOString(),
    action,
    actor,
    details,
    about: typeof about === 'string' ? about : undefined,
  };
}
