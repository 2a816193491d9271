import { z } from 'zod';
import { newKeySchema, pageSchema } from '../../../shared/admin/access.js';
import type { Management, TenantApi } from '../../../shared/admin/api.js';
import { approvalDecisionSchema, approvalQuerySchema } from '../../../shared/admin/approvals.js';
import * as conversations from '../../../shared/admin/conversations.js';
import * as csv from '../../../shared/admin/csv.js';
import { userQuerySchema } from '../../../shared/admin/customers.js';
import { auditQuerySchema } from '../../../shared/admin/events.js';
import * as inbox from '../../../shared/admin/inbox.js';
import * as insights from '../../../shared/admin/insights.js';
import * as knowledge from '../../../shared/admin/knowledge.js';
import { noticeChoiceSchema } from '../../../shared/admin/notices.js';
import type { OperationName } from '../../../shared/admin/operations.js';
import {
  approveSchema,
  decisionSchema,
  listSchema,
  refreshSchema,
  revokeSchema,
  submitSchema,
} from '../../../shared/admin/reviews.js';
import { addressSchema } from '../../../shared/admin/setup.js';
import { sourceDeleteOptionsSchema, sourceSchema, syncOptionsSchema } from '../../../shared/admin/sources.js';
import {
  getOptionsSchema,
  idSchema,
  putOptionsSchema,
  rotateSchema,
  versionPageSchema,
  versionSchema,
  withTextSchema,
} from '../../../shared/admin/tenants.js';
import { testInputSchema, testRunOptionsSchema, testTextSchema } from '../../../shared/admin/tests.js';
import { trialAnswerSchema, trialMessageSchema, trialOptionsSchema } from '../../../shared/admin/trials.js';
import { deliveryQuerySchema, newWebhookSchema, webhookChangesSchema } from '../../../shared/admin/webhooks.js';
import { tenantConfigSchema } from '../../../shared/config/config.js';
import { grantsSchema } from '../../../shared/config/grants.js';
import { STAFF_INPUTS } from '../staff/inputs.js';

const MB = 1024 * 1024;
export const DEFAULT_BODY_BYTES = 4 * MB;

/**
 * What an operation takes. The SDK's method does the parsing, with these same schemas, so a mistake reads the same
 * in process and over HTTP. Here they give a query's values their types, and make the OpenAPI document.
 */
export interface Input {
  summary: string;
  body?: z.ZodType;
  /** The named arguments that are not in the path, and the members of `options`. */
  fields?: z.ZodObject;
  maxBytes?: number;
}

/** The dotted name of every method of an interface. */
type MethodsOf<Api, Prefix extends string = ''> = {
  [Key in keyof Api & string]: Api[Key] extends (...args: never[]) => unknown
    ? `${Prefix}${Key}`
    : Api[Key] extends object
      ? MethodsOf<Api[Key], `${Prefix}${Key}.`>
      : never;
}[keyof Api & string];

type SdkMethod = MethodsOf<Omit<Management, 'tenant'>> | MethodsOf<TenantApi, 'tenant.'>;

const namespace = knowledge.namespaceSchema;
const user = z.object({ userId: idSchema });
const profile = z.object({
  id: idSchema,
  name: z.string().optional(),
  email: z.string().optional(),
  attributes: z.looseObject({}).optional(),
});

const KNOWLEDGE = {
  namespaces: { summary: 'List the namespaces' },
  list: { summary: 'List documents', fields: knowledge.listOptionsSchema.extend({ namespace }) },
  get: { summary: 'Read a document', fields: z.object({ namespace, id: knowledge.documentIdSchema }) },
  put: {
    summary: 'Add or replace a document',
    body: knowledge.documentSchema,
    fields: knowledge.putOptionsSchema.extend({ namespace }),
    maxBytes: 64 * MB,
  },
  delete: {
    summary: 'Delete a document',
    fields: knowledge.deleteOptionsSchema.extend({ namespace, id: knowledge.documentIdSchema }),
  },
  search: {
    summary: 'Search the documents',
    fields: knowledge.searchOptionsSchema.extend({ namespace, query: z.string() }),
  },
};

/** This does not compile if a method of the SDK has no operation, or an operation no method. */
export const INPUTS: Record<OperationName, Input> = {
  ...STAFF_INPUTS,

  'tenants.list': { summary: 'List tenants', fields: pageSchema },
  'tenants.get': { summary: "Read a tenant's config", fields: getOptionsSchema },
  'tenants.put': {
    summary: 'Create a tenant or replace its config',
    body: tenantConfigSchema,
    fields: putOptionsSchema,
  },
  'tenants.putWithText': {
    summary: 'Put a config, and keep its YAML',
    body: withTextSchema,
    fields: putOptionsSchema,
    maxBytes: 8 * MB,
  },
  'tenants.text': { summary: 'Read the YAML that was last kept' },
  'tenants.patch': { summary: 'Apply a JSON merge patch', body: z.looseObject({}), fields: putOptionsSchema },
  'tenants.delete': { summary: 'Delete a tenant and all that it holds' },
  'tenants.check': { summary: 'Check a config without storing it', body: z.unknown() },
  'tenants.versions': { summary: "List a config's versions", fields: versionPageSchema },
  'tenants.rollback': {
    summary: 'Put an earlier version again',
    fields: putOptionsSchema.extend({ version: versionSchema }),
  },
  'tenants.status': { summary: "Read the tenant's model, and the code that it may use" },

  'knowledge.namespaces': KNOWLEDGE.namespaces,
  'knowledge.list': KNOWLEDGE.list,
  'knowledge.get': KNOWLEDGE.get,
  'knowledge.put': KNOWLEDGE.put,
  'knowledge.delete': KNOWLEDGE.delete,
  'knowledge.search': KNOWLEDGE.search,

  'tenant.signUser': {
    summary: "Sign a user's token",
    body: profile,
    fields: z.object({ expiresInSeconds: z.number().optional() }),
  },
  'tenant.stats': { summary: 'Read figures by day', fields: conversations.statsQuerySchema },
  'tenant.outcomes': { summary: 'Read how conversations ended', fields: insights.outcomeQuerySchema },
  'tenant.gaps.list': { summary: 'List unanswered questions, grouped', fields: insights.gapQuerySchema },
  'tenant.gaps.get': { summary: 'Read a gap', fields: insights.gapPeriodSchema },
  'tenant.gaps.answer': { summary: "Add a gap's answer to knowledge", body: insights.gapAnswerSchema },
  'tenant.gaps.dismiss': { summary: 'Dismiss a gap' },
  'tenant.gaps.restore': { summary: 'Open a dismissed gap again' },
  'tenant.identity.secret': { summary: 'Read the secret that signs users' },
  'tenant.identity.rotate': { summary: 'Replace the secret that signs users', fields: rotateSchema },
  'tenant.csv.conversations': { summary: 'Export conversations as CSV', fields: csv.conversationCsvSchema },
  'tenant.csv.users': { summary: 'Export users as CSV', fields: csv.userCsvSchema },
  'tenant.csv.unknownOutcomes': { summary: 'Export unknown outcomes as CSV', fields: csv.unknownOutcomeCsvSchema },
  'tenant.csv.approvals': { summary: 'Export waiting approvals as CSV', fields: csv.approvalCsvSchema },
  'tenant.csv.gaps': { summary: 'Export gaps as CSV', fields: csv.gapCsvSchema },
  'tenant.csv.audit': { summary: 'Export the audit log as CSV', fields: csv.auditCsvSchema },
  'tenant.users.list': { summary: 'Search users', fields: userQuerySchema },
  'tenant.users.get': { summary: 'Read a user, with their actions and connections', fields: user },
  'tenant.users.export': { summary: "Export a user's data", fields: user },
  'tenant.users.erase': { summary: "Erase a user's data", fields: user },
  'tenant.audit.list': { summary: 'List the audit log', fields: auditQuerySchema },

  'tenant.keys.list': { summary: "List a tenant's keys", fields: pageSchema },
  'tenant.keys.create': { summary: 'Create a key to one tenant', body: newKeySchema },
  'tenant.keys.revoke': { summary: 'Revoke a key' },
  'tenant.grants.get': { summary: "Read a tenant's grants" },
  'tenant.grants.set': { summary: 'Confine a tenant to these grants', body: grantsSchema },

  'tenant.contracts.list': { summary: 'List the versions of contracts', fields: listSchema },
  'tenant.contracts.submit': {
    summary: 'Read an agent into a pending contract',
    body: submitSchema,
    maxBytes: 32 * MB,
  },
  'tenant.contracts.get': { summary: 'Read a contract' },
  'tenant.contracts.diff': { summary: 'Compare two versions', fields: z.object({ against: idSchema.optional() }) },
  'tenant.contracts.approve': { summary: 'Approve a contract', fields: approveSchema },
  'tenant.contracts.reject': { summary: 'Reject a contract', fields: decisionSchema },
  'tenant.contracts.revoke': { summary: 'Stop an agent', fields: revokeSchema },
  'tenant.contracts.rollback': { summary: 'Serve an earlier version', fields: decisionSchema },
  'tenant.contracts.refresh': { summary: 'Look for drift now', fields: refreshSchema },

  'tenant.setup.findSite': { summary: 'Open a site by its address as typed', body: addressSchema },
  'tenant.setup.checkTag': { summary: 'Say whether the chat can appear on a page', body: addressSchema },
  'tenant.setup.previewToken': { summary: 'Sign in the customer of the console’s preview' },
  'tenant.setup.checkModel': { summary: "Try a config's main model", body: z.unknown() },
  'tenant.setup.sightings': { summary: 'List where browsers have loaded the tag' },
  'tenant.setup.choices': { summary: 'Read the schema and the tools that a config may use' },

  'tenant.knowledge.namespaces': KNOWLEDGE.namespaces,
  'tenant.knowledge.list': KNOWLEDGE.list,
  'tenant.knowledge.get': KNOWLEDGE.get,
  'tenant.knowledge.upload': {
    summary: 'Read a file into a document',
    body: knowledge.uploadSchema,
    fields: knowledge.uploadOptionsSchema.extend({ namespace }),
    maxBytes: 68 * MB,
  },
  'tenant.knowledge.put': KNOWLEDGE.put,
  'tenant.knowledge.delete': KNOWLEDGE.delete,
  'tenant.knowledge.search': KNOWLEDGE.search,
  'tenant.knowledge.sources.list': { summary: 'List the sources, each with its last result' },
  'tenant.knowledge.sources.put': { summary: 'Add or replace a source', body: sourceSchema },
  'tenant.knowledge.sources.sync': { summary: 'Sync a source now', fields: syncOptionsSchema },
  'tenant.knowledge.sources.delete': {
    summary: 'Delete a source and its documents',
    fields: sourceDeleteOptionsSchema,
  },

  'tenant.conversations.list': { summary: 'Search conversations', fields: conversations.conversationQuerySchema },
  'tenant.conversations.get': { summary: 'Read a conversation', fields: conversations.messagePageSchema },
  'tenant.conversations.delete': { summary: 'Delete a conversation', fields: conversations.deleteSchema },
  'tenant.conversations.post': { summary: 'Post a message', body: conversations.postSchema },
  'tenant.conversations.takeOver': { summary: 'Take a conversation over', body: conversations.takeOverSchema },
  'tenant.conversations.handBack': {
    summary: 'Hand a conversation back to the assistant',
    fields: conversations.handBackSchema,
  },
  'tenant.conversations.attachment': { summary: 'Download an attachment' },
  'tenant.conversations.timeline': { summary: 'Read the steps of a turn' },
  'tenant.conversations.followUp': {
    summary: 'Mark an unknown outcome as followed up',
    fields: conversations.followUpSchema,
  },
  'tenant.conversations.unknownOutcomes': {
    summary: 'List actions with an unknown outcome',
    fields: conversations.unknownOutcomeQuerySchema,
  },

  'tenant.inbox.list': { summary: 'List the conversations that need staff' },
  'tenant.inbox.hours': { summary: 'Say whether it is within office hours' },
  'tenant.inbox.assign': { summary: 'Give a hand-off to a colleague', body: inbox.assignSchema },
  'tenant.inbox.typing': { summary: 'Say that someone is typing', body: inbox.typingSchema },
  'tenant.inbox.attach': {
    summary: 'Store a file for a message from staff',
    body: inbox.attachSchema,
    maxBytes: 14 * MB,
  },
  'tenant.inbox.notes': { summary: 'List private notes' },
  'tenant.inbox.addNote': { summary: 'Add a private note', body: inbox.noteSchema },
  'tenant.inbox.deleteNote': { summary: 'Delete a private note' },
  'tenant.notices.get': { summary: 'Say whether a member is mailed about what waits' },
  'tenant.notices.set': { summary: "Turn a member's notices on or off", body: noticeChoiceSchema },
  'tenant.savedReplies.list': { summary: 'List saved replies' },
  'tenant.savedReplies.put': { summary: 'Add or replace a saved reply', body: inbox.savedReplySchema },
  'tenant.savedReplies.delete': { summary: 'Delete a saved reply' },

  'tenant.approvals.list': { summary: 'List the calls that wait for staff', fields: approvalQuerySchema },
  'tenant.approvals.get': { summary: 'Read an approval' },
  'tenant.approvals.decide': { summary: 'Approve or decline a call', body: approvalDecisionSchema },

  'tenant.tests.list': { summary: 'List the stored tests' },
  'tenant.tests.get': { summary: 'Read a test' },
  'tenant.tests.put': { summary: 'Add or replace a test', body: testInputSchema },
  'tenant.tests.delete': { summary: 'Delete a test' },
  'tenant.tests.check': { summary: "Find a test's mistakes without storing it", body: testTextSchema },
  'tenant.tests.fromConversation': { summary: 'Make a test of a conversation, with personal details masked' },
  'tenant.tests.run': { summary: 'Run tests on the live config or an unsaved one', fields: testRunOptionsSchema },

  'tenant.trials.start': { summary: 'Start a conversation that tries a config', fields: trialOptionsSchema },
  'tenant.trials.get': { summary: 'Read a trial' },
  'tenant.trials.say': { summary: 'Send a message in a trial', body: trialMessageSchema },
  'tenant.trials.answer': { summary: "Answer a trial's card as its customer", body: trialAnswerSchema },
  'tenant.trials.decide': { summary: "Decide a trial's approval as staff", body: approvalDecisionSchema },
  'tenant.trials.end': { summary: 'End a trial' },

  'tenant.webhooks.list': { summary: 'List webhooks' },
  'tenant.webhooks.create': { summary: 'Create a webhook', body: newWebhookSchema },
  'tenant.webhooks.update': { summary: 'Change a webhook', body: webhookChangesSchema },
  'tenant.webhooks.delete': { summary: 'Delete a webhook' },
  'tenant.webhooks.deliveries': { summary: "List a webhook's deliveries", fields: deliveryQuerySchema },
  'tenant.webhooks.redeliver': { summary: 'Try a delivery again now' },
} satisfies Record<SdkMethod | Extract<OperationName, `${'session' | 'account'}.${string}`>, Input>;
