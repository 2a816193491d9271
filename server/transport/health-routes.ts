import type Router from '@koa/router';
import { FoyerError } from '../../shared/errors.js';
import type { Metrics } from '../management/metrics.js';
import { bearerOf, isAdminKey } from '../platform/identity/admin-key.js';

interface HealthServices {
  /** Rejects unless this process can take new work. */
  checkReady(): Promise<unknown>;
  metrics: Metrics;
  adminKey: string | undefined;
}

export function healthRoutes(router: Router, { checkReady, metrics, adminKey }: HealthServices): void {
  router.get('/healthz', (context) => {
    context.body = { status: 'ok' };
  });

  router.get('/readyz', async (context) => {
    await checkReady();
    context.body = { status: 'ready' };
  });

  if (!adminKey) return;
  router.get('/metrics', async (context) => {
    if (!isAdminKey(bearerOf(context.headers.authorization), adminKey)) {
      throw new FoyerError('invalid_token', 'Metrics need the header "Authorization: Bearer <adminKey>".');
    }
    context.body = await metrics.text();
    context.type = metrics.contentType;
  });
}
