import type Router from '@koa/router';
import { passShownSchema } from '../../shared/requests.js';
import { discardRest, readJson } from './admin-routes-body.js';
import { type AdmissionServices, tenantFor } from './admission.js';
import type { PagePasses } from './page-passes.js';
import { parseEvent } from './parse-event.js';
import { readForm } from './read-form.js';
import { RELAY_HEADERS, relayPage } from './relay-page.js';

const MAX_BODY_BYTES = 32_768;

export function passRoutes(router: Router, admission: AdmissionServices, passes: PagePasses): void {
  // The way to another site. Only a form on the page that was given the pass can send a browser through it.
  router.post('/tenants/:tenant/pass/relay', async (context) => {
    const { tenant = '' } = context.params;
    const form = await readForm(context, MAX_BODY_BYTES);
    const url = passes.onward(tenant, form.get('pass') ?? '', context.get('origin'), form.get('url') ?? '');
    context.set(RELAY_HEADERS);
    context.type = 'html';
    context.body = relayPage(url);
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
