import type Router from '@koa/router';
import { appearanceOf } from '../tenants/appearance.js';
import { originAllowed } from '../tenants/origins.js';
import { type AdmissionServices, tenantFor } from './admission.js';

/** What the launcher needs before any socket is opened. A refusal is readable too, so that the page's console can explain it. */
export function appearanceRoutes(router: Router, services: AdmissionServices): void {
  router.get('/tenants/:tenant/appearance', async (context) => {
    context.set({
      'Access-Control-Allow-Origin': '*',
      'Cross-Origin-Resource-Policy': 'cross-origin',
      'Cache-Control': 'no-cache',
      Vary: 'Origin',
    });
    const { origin } = context.headers;
    const { id, config } = await tenantFor(services, context.params.tenant ?? '', origin);
    if (origin && originAllowed(origin, config.origins)) services.tenants.sightings.note(id, origin);
    context.body = appearanceOf(config);
  });
}
