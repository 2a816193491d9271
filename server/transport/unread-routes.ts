import type Router from '@koa/router';
import { z } from 'zod';
import type { Conversations } from '../conversations/conversations.js';
import { unreadOf } from '../conversations/unread.js';
import type { RateLimits } from '../tenants/limits/rate-limits.js';
import { discardRest, readJson } from './admin-routes-body.js';
import { type AdmissionServices, assertSignedIn, tenantFor } from './admission.js';
import { parseEvent } from './parse-event.js';

const MAX_BODY_BYTES = 16_384;
const bodySchema = z.object({ token: z.string().min(1).max(8192) });

interface UnreadServices {
  conversations: Conversations;
  limits: Pick<RateLimits, 'admitRequest'>;
}

/** Lets a closed widget learn of replies with no socket. The token is in the body, which spares a preflight and stays out of logs. */
export function unreadRoutes(router: Router, admission: AdmissionServices, services: UnreadServices): void {
  router.post('/tenants/:tenant/unread', async (context) => {
    context.set({ 'Access-Control-Allow-Origin': '*', 'Cache-Control': 'no-store' });
    const { tenant = '' } = context.params;
    const body = await readJson(context.req, MAX_BODY_BYTES).finally(() => discardRest(context.req));
    const { token } = parseEvent('The body', bodySchema, body);
    const { config } = await tenantFor(admission, tenant, context.headers.origin);
    const { user } = await admission.identity.admit({ tenant, token });
    assertSignedIn(tenant, config, user);
    const from = admission.addresses.ofCustomer({ headers: context.headers, peer: context.socket.remoteAddress });
    services.limits.admitRequest({ tenant, user, ...from }, config.limits);
    context.body = await unreadOf(services.conversations, { tenant, user });
  });
}
