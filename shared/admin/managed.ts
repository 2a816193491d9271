import type { Actor } from './access.js';
import type { OperationName } from './operations.js';

/** What the audit log says was done, for each operation that it records. */
export const RECORDED = {
  'tenants.put': 'saved the config',
  'tenants.putWithText': 'saved the config',
  'tenants.patch': 'changed the config',
  'tenants.rollback': 'rolled the config back',

  'tenant.users.export': "exported a customer's data",
  'tenant.users.erase': "erased a customer's data",
  'tenant.csv.conversations': 'exported a list of conversations',
  'tenant.csv.users': 'exported a list of customers',
  'tenant.csv.unknownOutcomes': 'exported the follow-ups',
  'tenant.csv.approvals': 'exported the approvals',
  'tenant.csv.gaps': 'exported the gaps',
  'tenant.csv.audit': 'exported the audit log',
  'tenant.conversations.delete': 'deleted a conversation',
  'tenant.approvals.decide': 'decided on an approval',

  'tenant.contracts.submit': 'submitted a contract',
  'tenant.contracts.approve': 'approved a contract',
  'tenant.contracts.reject': 'rejected a contract',
  'tenant.contracts.revoke': 'revoked a contract',
  'tenant.contracts.rollback': 'rolled a contract back',
  'tenant.contracts.refresh': 'had a contract read again',

  'tenant.knowledge.put': 'saved a document',
  'tenant.knowledge.upload': 'uploaded a file',
  'tenant.knowledge.delete': 'deleted a document',
  'tenant.knowledge.sources.put': 'saved a source',
  'tenant.knowledge.sources.delete': 'deleted a source',
  'tenant.gaps.answer': 'answered a gap',
  'tenant.tests.put': 'saved a test',
  'tenant.tests.delete': 'deleted a test',

  'tenant.staff.invite': 'invited a colleague',
  'tenant.staff.update': 'changed a colleague',
  'tenant.staff.remove': 'removed a colleague',
  'tenant.staff.reset': 'made a colleague a new link',
  'tenant.keys.create': 'created a key',
  'tenant.keys.revoke': 'revoked a key',
  'tenant.grants.set': 'set the grants',
  'tenant.signUser': "signed a customer's token",
  'tenant.identity.secret': 'read the identity secret',
  'tenant.identity.rotate': 'rotated the identity secret',
  'tenant.webhooks.create': 'created a webhook',
  'tenant.webhooks.update': 'changed a webhook',
  'tenant.webhooks.delete': 'deleted a webhook',
} satisfies Partial<Record<OperationName, string>>;

/** A call of the admin API that changed something, or gave out a secret or a customer's data. */
export interface ManagedEntry {
  id: string;
  type: 'managed';
  tenant: string;
  /** ISO 8601. */
  at: string;
  /** The operation's name, such as `tenants.put`. */
  action: string;
  actor: Actor;
  /** What it was done to, such as `{ version: 4 }` or `{ email, role }`. Never a secret. */
  details: Record<string, string | number | boolean>;
  /** The user whose data it was. It goes when they are erased, and the rest of the entry stays. */
  about?: string;
  /** The call is still running, or broke off. It may have taken effect. */
  unfinished?: true;
}
