import type { Actor } from '../../../shared/admin/access.js';
import type { OperationName } from '../../../shared/admin/operations.js';
import { isRecord } from '../../../shared/json.js';

/** The fields in which a caller says who they are. */
const SIGNATURES: Partial<Record<OperationName, string[]>> = {
  'tenant.contracts.submit': ['by'],
  'tenant.contracts.approve': ['by'],
  'tenant.contracts.reject': ['by'],
  'tenant.contracts.revoke': ['by'],
  'tenant.contracts.rollback': ['by'],
  'tenant.conversations.post': ['author', 'operator'],
  'tenant.conversations.takeOver': ['operator'],
  'tenant.conversations.handBack': ['operator'],
  'tenant.conversations.followUp': ['by'],
  'tenant.inbox.assign': ['operator'],
  'tenant.inbox.typing': ['operator'],
  'tenant.inbox.addNote': ['author'],
  'tenant.approvals.decide': ['operator'],
};

/** A member of staff signs with their own name, whatever the request says. A program says whom it acts for. */
export function signed(operation: OperationName, actor: Actor, body: unknown): unknown {
  const fields = SIGNATURES[operation];
  const given = body ?? {};
  if (!fields || actor.kind !== 'staff' || !isRecord(given)) return body;
  return { ...given, ...Object.fromEntries(fields.map((field) => [field, actor.name])) };
}
