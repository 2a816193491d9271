import type Router from '@koa/router';
import { passShownSchema } from '../../shared/requests.js';
import { discardRest, readJson } from './admin-routes-body.js';
import { type AdmissionServices, tenantFor } from './admission.js';
import type { PagePasses } from './page-passes.js';
import { parseEvent } from './parse-event.js';

const MAX_BODY_BYTES = 16_384;

/** Where a page shows the pass that it was opened with. It has no socket yet, since it does not know whose to open. */
export function passRoutes(router: Router, admission: AdmissionServices, passes: PagePasses): void {
  router.post('/tenants/:tenant/pass', async (context) => {
    context.set({ 'Access-Control-Allow-Origin': '*', 'Cache-Control': 'no-store' });
    const { tenant = '' } = context.params;
    const { headers, socket } = context;
    const body = await readJson(context.req, MAX_BODY_BYTES).finally(() => discardRest(context.req));
    const shown = parseEvent('The body', passShownSchema, body);
    const { config } = await tenantFor(admission, tenant, headers.origin);
    const from = admission.addresses.ofCustomer({ headers, peer: socket.remoteAddress });
    context.body = await passes.redeem(shown, { tenant, origin: headers.origin, limits: config.limits, ...from });
  });
}
