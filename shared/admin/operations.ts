export const ADMIN_PATH = '/admin/v1';
/** Must come with the console's cookie. Another site's page cannot send it. */
export const CONSOLE_HEADER = 'x-foyer-console';

/** `tenant`: that tenant's key too. `signed_in`: any key. */
export type Access = 'admin' | 'tenant' | 'signed_in' | 'anyone';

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
const WEBHOOK = `${TENANT}/webhooks/:id`;

/** The admin API, by the SDK's names for its methods. Those under `tenant.` belong to `foyer.tenant(id)`. */
export const OPERATIONS = {
  'session.signIn': ['anyone', 'POST /session', 'body'],
  'session.get': ['signed_in', 'GET /session'],
  'session.signOut': ['anyone', 'DELETE /session'],

  'tenants.list': ['admin', 'GET /tenants', 'options'],
  'tenants.get': ['tenant', `GET ${TENANT}`, 'tenant', 'options'],
  'tenants.put': ['tenant', `PUT ${TENANT}`, 'tenant', 'body', 'options'],
  'tenants.patch': ['tenant', `PATCH ${TENANT}`, 'tenant', 'body', 'options'],
  'tenants.delete': ['admin', `DELETE ${TENANT}`, 'tenant'],
  'tenants.check': ['tenant', `POST ${TENANT}/check`, 'tenant', 'body'],
  'tenants.versions': ['tenant', `GET ${TENANT}/versions`, 'tenant', 'options'],
  'tenants.rollback': ['tenant', `POST ${TENANT}/rollback`, 'tenant', 'version', 'options'],
  'tenants.status': ['tenant', `GET ${TENANT}/status`, 'tenant'],

  'knowledge.namespaces': ['admin', 'GET /knowledge'],
  'knowledge.list': ['admin', 'GET /knowledge/documents', 'namespace', 'options'],
  'knowledge.put': ['admin', 'PUT /knowledge/documents', 'namespace', 'body', 'options'],
  'knowledge.delete': ['admin', 'DELETE /knowledge/documents', 'namespace', 'id', 'options'],
  'knowledge.search': ['admin', 'POST /knowledge/search', 'namespace', 'query', 'options'],

  'tenant.signUser': ['tenant', `POST ${TENANT}/tokens`, 'body', 'options'],
  'tenant.stats': ['tenant', `GET ${TENANT}/stats`, 'options'],
  'tenant.identity.secret': ['tenant', `GET ${TENANT}/identity/secret`],
  'tenant.identity.rotate': ['tenant', `POST ${TENANT}/identity/rotate`, 'options'],
  'tenant.users.export': ['tenant', `GET ${TENANT}/user-data`, 'userId'],
  'tenant.users.erase': ['tenant', `DELETE ${TENANT}/user-data`, 'userId'],
  'tenant.audit.list': ['tenant', `GET ${TENANT}/audit`, 'options'],

  'tenant.keys.list': ['admin', `GET ${TENANT}/keys`, 'options'],
  'tenant.keys.create': ['admin', `POST ${TENANT}/keys`, 'body'],
  'tenant.keys.revoke': ['admin', `DELETE ${TENANT}/keys/:id`, 'id'],
  'tenant.grants.get': ['tenant', `GET ${TENANT}/grants`],
  'tenant.grants.set': ['admin', `PUT ${TENANT}/grants`, 'body'],

  'tenant.contracts.list': ['tenant', `GET ${TENANT}/contracts`, 'options'],
  'tenant.contracts.submit': ['tenant', `POST ${TENANT}/contracts`, 'body'],
  'tenant.contracts.get': ['tenant', `GET ${CONTRACT}`, 'id'],
  'tenant.contracts.diff': ['tenant', `GET ${CONTRACT}/diff`, 'id', 'against'],
  'tenant.contracts.approve': ['tenant', `POST ${CONTRACT}/approve`, 'id', 'options'],
  'tenant.contracts.reject': ['tenant', `POST ${CONTRACT}/reject`, 'id', 'options'],
  'tenant.contracts.revoke': ['tenant', `POST ${CONTRACT}/revoke`, 'id', 'options'],
  'tenant.contracts.rollback': ['tenant', `POST ${CONTRACT}/rollback`, 'id', 'options'],
  'tenant.contracts.refresh': ['tenant', `POST ${CONTRACT}/refresh`, 'id', 'options'],

  'tenant.knowledge.namespaces': ['tenant', `GET ${TENANT}/knowledge`],
  'tenant.knowledge.list': ['tenant', `GET ${TENANT}/knowledge/documents`, 'namespace', 'options'],
  'tenant.knowledge.put': ['tenant', `PUT ${TENANT}/knowledge/documents`, 'namespace', 'body', 'options'],
  'tenant.knowledge.delete': ['tenant', `DELETE ${TENANT}/knowledge/documents`, 'namespace', 'id', 'options'],
  'tenant.knowledge.search': ['tenant', `POST ${TENANT}/knowledge/search`, 'namespace', 'query', 'options'],
  'tenant.knowledge.sources.list': ['tenant', `GET ${TENANT}/knowledge/sources`],
  'tenant.knowledge.sources.put': ['tenant', `PUT ${SOURCE}`, 'id', 'body'],
  'tenant.knowledge.sources.sync': ['tenant', `POST ${SOURCE}/sync`, 'id', 'options'],
  'tenant.knowledge.sources.delete': ['tenant', `DELETE ${SOURCE}`, 'id', 'options'],

  'tenant.conversations.list': ['tenant', `GET ${TENANT}/conversations`, 'options'],
  'tenant.conversations.get': ['tenant', `GET ${CONVERSATION}`, 'id', 'options'],
  'tenant.conversations.delete': ['tenant', `DELETE ${CONVERSATION}`, 'id', 'options'],
  'tenant.conversations.post': ['tenant', `POST ${CONVERSATION}/messages`, 'id', 'body'],
  'tenant.conversations.takeOver': ['tenant', `POST ${CONVERSATION}/take-over`, 'id', 'body'],
  'tenant.conversations.handBack': ['tenant', `POST ${CONVERSATION}/hand-back`, 'id', 'options'],
  'tenant.conversations.attachment': ['tenant', `GET ${CONVERSATION}/files/:fileId`, 'id', 'fileId'],
  'tenant.conversations.timeline': ['tenant', `GET ${CONVERSATION}/turns/:turnId`, 'id', 'turnId'],
  'tenant.conversations.followUp': [
    'tenant',
    `POST ${CONVERSATION}/turns/:turnId/follow-up`,
    'id',
    'turnId',
    'options',
  ],
  'tenant.conversations.unknownOutcomes': ['tenant', `GET ${TENANT}/unknown-outcomes`, 'options'],

  'tenant.approvals.list': ['tenant', `GET ${TENANT}/approvals`, 'options'],
  'tenant.approvals.get': ['tenant', `GET ${TENANT}/approvals/:id`, 'id'],
  'tenant.approvals.decide': ['tenant', `POST ${TENANT}/approvals/:id/decide`, 'id', 'body'],

  'tenant.webhooks.list': ['tenant', `GET ${TENANT}/webhooks`],
  'tenant.webhooks.create': ['tenant', `POST ${TENANT}/webhooks`, 'body'],
  'tenant.webhooks.update': ['tenant', `PATCH ${WEBHOOK}`, 'id', 'body'],
  'tenant.webhooks.delete': ['tenant', `DELETE ${WEBHOOK}`, 'id'],
  'tenant.webhooks.deliveries': ['tenant', `GET ${WEBHOOK}/deliveries`, 'id', 'options'],
  'tenant.webhooks.redeliver': ['tenant', `POST ${WEBHOOK}/deliveries/:deliveryId/redeliver`, 'id', 'deliveryId'],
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
