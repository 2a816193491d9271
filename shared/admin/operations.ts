export const ADMIN_PATH = '/admin/v1';
/** Must come with the console's cookie. Another site's page cannot send it. */
export const CONSOLE_HEADER = 'x-foyer-console';

/** The role that an operation needs in its tenant, or else: the admin key, a person's session, any key or session, or nothing. */
export type Access = 'viewer' | 'support' | 'builder' | 'owner' | 'admin' | 'person' | 'signed_in' | 'anyone';

/**
 * Who may call an operation, its route, and its method's arguments in order. An argument that the route names goes in
 * the path, and `body` is the whole body. The others are fields, as are the members of `options`: of the body in a
 * POST that has no `body`, and else of the query.
 */
export type Operation = readonly [access: Access, route: `${string} /${string}`, ...argumentNames: string[]];

const TENANT = '/tenants/:tenant';
const CONTRACT = `${TENANT}/contracts/:id`;
const CONVERSATION = `${TENANT}/conversations/:id`;
const SOURCE = `${TENANT}/knowledge/sources/:id`;
const TEST = `${TENANT}/tests/:id`;
const TRIAL = `${TENANT}/trials/:id`;
const WEBHOOK = `${TENANT}/webhooks/:id`;

/** The admin API, by the SDK's names for its methods. Those under `tenant.` belong to `foyer.tenant(id)`. */
export const OPERATIONS = {
  'session.signIn': ['anyone', 'POST /session', 'body'],
  'session.get': ['signed_in', 'GET /session'],
  'session.ticket': ['signed_in', 'POST /session/ticket'],
  'session.signOut': ['anyone', 'DELETE /session'],
  'session.methods': ['anyone', 'GET /sign-in-methods'],
  'session.invitation': ['anyone', 'POST /invitation', 'body'],
  'session.forgot': ['anyone', 'POST /forgotten-password', 'body'],
  'session.startSso': ['anyone', 'POST /sso-request', 'body'],
  // A route that sets the cookie has one segment, since a browser keeps it for the folder of the path.
  'session.accept': ['anyone', 'POST /invitation-session', 'body'],
  'session.reset': ['anyone', 'POST /reset-session', 'body'],
  'session.finishSso': ['anyone', 'POST /sso-session', 'body'],

  'account.get': ['person', 'GET /account'],
  'account.update': ['person', 'PATCH /account', 'body'],
  'account.changePassword': ['person', 'PUT /account/password', 'body'],
  'account.sessions': ['person', 'GET /account/sessions'],
  'account.endSession': ['person', 'DELETE /account/sessions/:id', 'id'],

  'tenants.list': ['admin', 'GET /tenants', 'options'],
  'tenants.get': ['viewer', `GET ${TENANT}`, 'tenant', 'options'],
  'tenants.put': ['builder', `PUT ${TENANT}`, 'tenant', 'body', 'options'],
  'tenants.putWithText': ['builder', `PUT ${TENANT}/text`, 'tenant', 'body', 'options'],
  'tenants.text': ['builder', `GET ${TENANT}/text`, 'tenant'],
  'tenants.patch': ['builder', `PATCH ${TENANT}`, 'tenant', 'body', 'options'],
  'tenants.delete': ['admin', `DELETE ${TENANT}`, 'tenant'],
  'tenants.check': ['builder', `POST ${TENANT}/check`, 'tenant', 'body'],
  'tenants.versions': ['viewer', `GET ${TENANT}/versions`, 'tenant', 'options'],
  'tenants.rollback': ['builder', `POST ${TENANT}/rollback`, 'tenant', 'version', 'options'],
  'tenants.status': ['viewer', `GET ${TENANT}/status`, 'tenant'],

  'knowledge.namespaces': ['admin', 'GET /knowledge'],
  'knowledge.list': ['admin', 'GET /knowledge/documents', 'namespace', 'options'],
  'knowledge.get': ['admin', 'GET /knowledge/document', 'namespace', 'id'],
  'knowledge.put': ['admin', 'PUT /knowledge/documents', 'namespace', 'body', 'options'],
  'knowledge.delete': ['admin', 'DELETE /knowledge/documents', 'namespace', 'id', 'options'],
  'knowledge.search': ['admin', 'POST /knowledge/search', 'namespace', 'query', 'options'],

  'tenant.signUser': ['owner', `POST ${TENANT}/tokens`, 'body', 'options'],
  'tenant.stats': ['viewer', `GET ${TENANT}/stats`, 'options'],
  'tenant.outcomes': ['viewer', `GET ${TENANT}/outcomes`, 'options'],
  'tenant.gaps.list': ['viewer', `GET ${TENANT}/gaps`, 'options'],
  'tenant.gaps.get': ['viewer', `GET ${TENANT}/gaps/:id`, 'id', 'options'],
  'tenant.gaps.answer': ['builder', `PUT ${TENANT}/gaps/:id/answer`, 'id', 'body'],
  'tenant.gaps.dismiss': ['builder', `POST ${TENANT}/gaps/:id/dismiss`, 'id'],
  'tenant.gaps.restore': ['builder', `POST ${TENANT}/gaps/:id/restore`, 'id'],
  'tenant.identity.secret': ['owner', `GET ${TENANT}/identity/secret`],
  'tenant.identity.rotate': ['owner', `POST ${TENANT}/identity/rotate`, 'options'],
  'tenant.users.list': ['viewer', `GET ${TENANT}/users`, 'options'],
  'tenant.users.get': ['viewer', `GET ${TENANT}/user`, 'userId'],
  'tenant.users.export': ['support', `GET ${TENANT}/user-data`, 'userId'],
  'tenant.users.erase': ['support', `DELETE ${TENANT}/user-data`, 'userId'],
  'tenant.audit.list': ['owner', `GET ${TENANT}/audit`, 'options'],

  'tenant.csv.conversations': ['support', `GET ${TENANT}/csv/conversations`, 'options'],
  'tenant.csv.users': ['support', `GET ${TENANT}/csv/users`, 'options'],
  'tenant.csv.unknownOutcomes': ['support', `GET ${TENANT}/csv/unknown-outcomes`, 'options'],
  'tenant.csv.approvals': ['support', `GET ${TENANT}/csv/approvals`, 'options'],
  'tenant.csv.gaps': ['builder', `GET ${TENANT}/csv/gaps`, 'options'],
  'tenant.csv.audit': ['owner', `GET ${TENANT}/csv/audit`, 'options'],

  'tenant.staff.list': ['viewer', `GET ${TENANT}/staff`],
  'tenant.staff.invite': ['owner', `POST ${TENANT}/staff`, 'body'],
  'tenant.staff.update': ['owner', `PATCH ${TENANT}/staff/:id`, 'id', 'body'],
  'tenant.staff.remove': ['owner', `DELETE ${TENANT}/staff/:id`, 'id'],
  'tenant.staff.reset': ['owner', `POST ${TENANT}/staff/:id/reset`, 'id'],

  'tenant.keys.list': ['owner', `GET ${TENANT}/keys`, 'options'],
  'tenant.keys.create': ['owner', `POST ${TENANT}/keys`, 'body'],
  'tenant.keys.revoke': ['owner', `DELETE ${TENANT}/keys/:id`, 'id'],
  'tenant.grants.get': ['viewer', `GET ${TENANT}/grants`],
  'tenant.grants.set': ['admin', `PUT ${TENANT}/grants`, 'body'],

  'tenant.contracts.list': ['viewer', `GET ${TENANT}/contracts`, 'options'],
  'tenant.contracts.submit': ['builder', `POST ${TENANT}/contracts`, 'body'],
  'tenant.contracts.get': ['viewer', `GET ${CONTRACT}`, 'id'],
  'tenant.contracts.diff': ['viewer', `GET ${CONTRACT}/diff`, 'id', 'against'],
  'tenant.contracts.approve': ['builder', `POST ${CONTRACT}/approve`, 'id', 'options'],
  'tenant.contracts.reject': ['builder', `POST ${CONTRACT}/reject`, 'id', 'options'],
  'tenant.contracts.revoke': ['builder', `POST ${CONTRACT}/revoke`, 'id', 'options'],
  'tenant.contracts.rollback': ['builder', `POST ${CONTRACT}/rollback`, 'id', 'options'],
  'tenant.contracts.refresh': ['builder', `POST ${CONTRACT}/refresh`, 'id', 'options'],

  'tenant.setup.findSite': ['builder', `POST ${TENANT}/setup/find-site`, 'body'],
  'tenant.setup.checkTag': ['builder', `POST ${TENANT}/setup/check-tag`, 'body'],
  'tenant.setup.checkModel': ['builder', `POST ${TENANT}/setup/check-model`, 'body'],
  'tenant.setup.previewToken': ['builder', `POST ${TENANT}/setup/preview-token`],
  'tenant.setup.sightings': ['viewer', `GET ${TENANT}/setup/sightings`],
  'tenant.setup.choices': ['builder', `GET ${TENANT}/setup/choices`],

  'tenant.knowledge.namespaces': ['viewer', `GET ${TENANT}/knowledge`],
  'tenant.knowledge.list': ['viewer', `GET ${TENANT}/knowledge/documents`, 'namespace', 'options'],
  'tenant.knowledge.get': ['viewer', `GET ${TENANT}/knowledge/document`, 'namespace', 'id'],
  'tenant.knowledge.upload': ['builder', `PUT ${TENANT}/knowledge/files`, 'namespace', 'body', 'options'],
  'tenant.knowledge.put': ['builder', `PUT ${TENANT}/knowledge/documents`, 'namespace', 'body', 'options'],
  'tenant.knowledge.delete': ['builder', `DELETE ${TENANT}/knowledge/documents`, 'namespace', 'id', 'options'],
  'tenant.knowledge.search': ['viewer', `POST ${TENANT}/knowledge/search`, 'namespace', 'query', 'options'],
  'tenant.knowledge.sources.list': ['viewer', `GET ${TENANT}/knowledge/sources`],
  'tenant.knowledge.sources.put': ['builder', `PUT ${SOURCE}`, 'id', 'body'],
  'tenant.knowledge.sources.sync': ['builder', `POST ${SOURCE}/sync`, 'id', 'options'],
  'tenant.knowledge.sources.delete': ['builder', `DELETE ${SOURCE}`, 'id', 'options'],

  'tenant.conversations.list': ['viewer', `GET ${TENANT}/conversations`, 'options'],
  'tenant.conversations.get': ['viewer', `GET ${CONVERSATION}`, 'id', 'options'],
  'tenant.conversations.delete': ['support', `DELETE ${CONVERSATION}`, 'id', 'options'],
  'tenant.conversations.post': ['support', `POST ${CONVERSATION}/messages`, 'id', 'body'],
  'tenant.conversations.takeOver': ['support', `POST ${CONVERSATION}/take-over`, 'id', 'body'],
  'tenant.conversations.handBack': ['support', `POST ${CONVERSATION}/hand-back`, 'id', 'options'],
  'tenant.conversations.attachment': ['viewer', `GET ${CONVERSATION}/files/:fileId`, 'id', 'fileId'],
  'tenant.conversations.timeline': ['viewer', `GET ${CONVERSATION}/turns/:turnId`, 'id', 'turnId'],
  'tenant.conversations.followUp': [
    'support',
    `POST ${CONVERSATION}/turns/:turnId/follow-up`,
    'id',
    'turnId',
    'options',
  ],
  'tenant.conversations.unknownOutcomes': ['viewer', `GET ${TENANT}/unknown-outcomes`, 'options'],

  'tenant.inbox.list': ['viewer', `GET ${TENANT}/inbox`],
  'tenant.inbox.hours': ['viewer', `GET ${TENANT}/inbox/hours`],
  'tenant.inbox.assign': ['support', `POST ${CONVERSATION}/assign`, 'id', 'body'],
  'tenant.inbox.typing': ['support', `POST ${CONVERSATION}/typing`, 'id', 'body'],
  'tenant.inbox.attach': ['support', `POST ${CONVERSATION}/files`, 'id', 'body'],
  'tenant.inbox.notes': ['viewer', `GET ${CONVERSATION}/notes`, 'id'],
  'tenant.inbox.addNote': ['support', `POST ${CONVERSATION}/notes`, 'id', 'body'],
  'tenant.inbox.deleteNote': ['support', `DELETE ${CONVERSATION}/notes/:noteId`, 'id', 'noteId'],
  'tenant.notices.get': ['support', `GET ${TENANT}/staff/:id/notices`, 'id'],
  'tenant.notices.set': ['support', `PUT ${TENANT}/staff/:id/notices`, 'id', 'body'],
  'tenant.savedReplies.list': ['viewer', `GET ${TENANT}/saved-replies`],
  'tenant.savedReplies.put': ['support', `PUT ${TENANT}/saved-replies/:shortcut`, 'shortcut', 'body'],
  'tenant.savedReplies.delete': ['support', `DELETE ${TENANT}/saved-replies/:shortcut`, 'shortcut'],

  'tenant.approvals.list': ['viewer', `GET ${TENANT}/approvals`, 'options'],
  'tenant.approvals.get': ['viewer', `GET ${TENANT}/approvals/:id`, 'id'],
  'tenant.approvals.decide': ['support', `POST ${TENANT}/approvals/:id/decide`, 'id', 'body'],

  'tenant.tests.list': ['viewer', `GET ${TENANT}/tests`],
  'tenant.tests.get': ['viewer', `GET ${TEST}`, 'id'],
  'tenant.tests.put': ['builder', `PUT ${TEST}`, 'id', 'body'],
  'tenant.tests.delete': ['builder', `DELETE ${TEST}`, 'id'],
  'tenant.tests.check': ['builder', `POST ${TENANT}/tests/check`, 'body'],
  'tenant.tests.fromConversation': ['builder', `POST ${CONVERSATION}/test`, 'id'],
  'tenant.tests.run': ['builder', `POST ${TENANT}/tests/run`, 'options'],

  'tenant.trials.start': ['builder', `POST ${TENANT}/trials`, 'options'],
  'tenant.trials.get': ['builder', `GET ${TRIAL}`, 'id'],
  'tenant.trials.say': ['builder', `POST ${TRIAL}/messages`, 'id', 'body'],
  'tenant.trials.answer': ['builder', `POST ${TRIAL}/answer`, 'id', 'body'],
  'tenant.trials.decide': ['builder', `POST ${TRIAL}/decide`, 'id', 'body'],
  'tenant.trials.end': ['builder', `DELETE ${TRIAL}`, 'id'],

  'tenant.webhooks.list': ['owner', `GET ${TENANT}/webhooks`],
  'tenant.webhooks.create': ['owner', `POST ${TENANT}/webhooks`, 'body'],
  'tenant.webhooks.update': ['owner', `PATCH ${WEBHOOK}`, 'id', 'body'],
  'tenant.webhooks.delete': ['owner', `DELETE ${WEBHOOK}`, 'id'],
  'tenant.webhooks.deliveries': ['owner', `GET ${WEBHOOK}/deliveries`, 'id', 'options'],
  'tenant.webhooks.redeliver': ['owner', `POST ${WEBHOOK}/deliveries/:deliveryId/redeliver`, 'id', 'deliveryId'],
} as const satisfies Record<string, Operation>;

export type OperationName = keyof typeof OPERATIONS;

export interface Route {
  name: OperationName;
  access: Access;
  method: string;
  /** Below `ADMIN_PATH`, with a `:name` for each parameter. */
  path: string;
  parameters: string[];
  argumentNames: string[];
  fieldsIn: 'body' | 'query';
}

export function adminRoutes(): Route[] {
  return Object.entries<Operation>(OPERATIONS).map(([name, [access, route, ...argumentNames]]) => {
    const [method = '', path = ''] = route.split(' ');
    const parameters = path.split('/').flatMap((segment) => (segment.startsWith(':') ? [segment.slice(1)] : []));
    const fieldsIn = method === 'POST' && !argumentNames.includes('body') ? 'body' : 'query';
    // `entries` widens the keys of the table.
    return { name: name as OperationName, access, method, path, parameters, argumentNames, fieldsIn };
  });
}
