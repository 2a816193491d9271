import { randomUUID } from 'node:crypto';
import type { Actor } from '../../../shared/admin/access.js';
import type { Management } from '../../../shared/admin/api.js';
import { type ManagedEntry, RECORDED } from '../../../shared/admin/managed.js';
import type { OperationName, Route } from '../../../shared/admin/operations.js';
import { type ErrorCode, FoyerError } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';
import type { Audit } from '../../platform/events/audit.js';
import { type AdminRequest, perform } from './perform.js';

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

const MAX_DETAIL_CHARS = 1000;
/** After any other of Foyer's own errors, nothing has changed. */
const BREAKDOWNS: ErrorCode[] = ['database_unavailable', 'closed', 'internal'];

export type ManagedLog = Pick<Audit, 'keepManaged' | 'dropManaged'>;

/**
 * Performs a call, with its entry in the audit log if it gets one. A change is entered before it is made, and a read
 * before it is answered, so no crash leaves either without a name.
 */
export async function performRecorded(
  { sdk, audit, actor }: { sdk: Management; audit: ManagedLog; actor: Actor },
  route: Route,
  request: AdminRequest,
): Promise<unknown> {
  const { name: action, method } = route;
  // A site's server signs a token for each visit.
  const isRoutine = action === 'tenant.signUser' && actor.kind !== 'staff';
  if (!Object.hasOwn(RECORDED, action) || isRoutine) return perform(sdk, route, request);

  const { tenant = '' } = request.parameters;
  const entry = { id: randomUUID(), type: 'managed', tenant, at: new Date().toISOString(), action, actor } as const;
  const subject = await subjectOf(sdk, action, request.parameters);
  if (method !== 'GET') await audit.keepManaged({ ...entry, ...factsOf(action, request, subject), unfinished: true });
  const result = await perform(sdk, route, request).catch(async (error: unknown) => {
    if (error instanceof FoyerError && !BREAKDOWNS.includes(error.code)) await audit.dropManaged(entry.id);
    throw error;
  });
  if (result === false) await audit.dropManaged(entry.id);
  else await audit.keepManaged({ ...entry, ...factsOf(action, request, subject ?? result) });
  return result;
}

/** A removal answers only `true`, so what it is about has to be read before it. */
async function subjectOf(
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

function factsOf(
  action: OperationName,
  { parameters, query, body }: AdminRequest,
  result: unknown,
): Pick<ManagedEntry, 'details' | 'about'> {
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
    if (typeof value === 'string') details[field] = shorten(value, MAX_DETAIL_CHARS);
    else if (typeof value === 'number' || typeof value === 'boolean') details[field] = value;
  }
  const about = action === 'tenant.users.export' ? known.userId : action === 'tenant.signUser' ? known.id : undefined;
  return { details, about: typeof about === 'string' ? shorten(about, MAX_DETAIL_CHARS) : undefined };
}
