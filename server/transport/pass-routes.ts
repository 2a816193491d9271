import type Router from '@koa/router';
import { passShownSchema } from '../../shared/requests.js';
import { discardRest, readJson } from './admin-routes-body.js';
import { type AdmissionServices, tenantFor } from './admission.js';
import type { PagePasses } from './page-passes.js';
import { parseEvent } from './parse-event.js';
import { readForm } from './read-form.js';
import { sendCheckPage, sendRelayPage } from './relay-page.js';

const MAX_BODY_BYTES = 32_768;

export function passRoutes(router: Router, admission: AdmissionServices, passes: PagePasses): void {
  // The way to another origin. Only a form on the page that was given the pass can send a browser through it.
  router.post('/tenants/:tenant/pass/relay', async (context) => {
    const { tenant = '' } = context.params;
    const form = await readForm(context, MAX_BODY_BYTES);
    const pass = form.get('pass') ?? '';
    const url = passes.onward(tenant, pass, context.get('origin'), form.get('url') ?? '');
    sendRelayPage(context, tenant, { pass, url });
  });

  // Where a page that cannot tell from its referrer asks whether the tab came through the relay.
  router.get('/tenants/:tenant/pass/check', async (context) => {
    const { tenant = '' } = context.params;
    const origin = String(context.query.origin);
    await tenantFor(admission, tenant, origin);
    sendCheckPage(context, tenant, origin);
  });

  // Where a page shows the pass that it was opened with. It has no socket yet, since it does not know whose to open.
  router.post('/tenants/:tenant/pass', async (context) => {
    context.set({ 'Access-Control-Allow-Origin': '*', 'Cache-Control': 'no-store' });
    const { tenant = '' } = context.params;
    const { headers, socket } = context;
    const body = await readJson(context.req, MAX_BODY_BYTES).finally(() => discardRest(context.req));
    const shown = parseEvent('The body', passShownSchema, body);
    const { config } = await tenantFor(admission, tenant, headers.origin);
    const from = admission.addresses.ofCustomer({ headers, peer: socket.remoteAddress });
    context.body = await passes.redeem(shown, { tenant, origin: headers.origin, config, ...from });
  });
}
