import { join } from 'node:path';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import { getOAuthProtectedResourceMetadataUrl, mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import express, { type RequestHandler } from 'express';
import { Store } from '../../store.js';
import type { Service, ServiceOptions } from '../service.js';
import { Authorization } from './authorization.js';
import { SCOPES } from './consent-page.js';
import { type Calendar, calendarTools, TOOL_SCOPES } from './tools.js';

/** A calendar that knows nothing of Foyer: an MCP server behind OAuth, with PKCE and client registration. */
export function calendarService({ url, folder }: ServiceOptions): Service & { developerToken: string } {
  const resource = new URL('/mcp', url);
  const store = new Store<Calendar>(join(folder, 'events.json'), () => ({ events: [], entries: [] }));
  const provider = new Authorization(join(folder, 'grants.json'), resource);

  const app = express();
  app.use(
    mcpAuthRouter({
      provider,
      issuerUrl: new URL(url),
      resourceServerUrl: resource,
      resourceName: 'Daybook',
      scopesSupported: Object.keys(SCOPES),
      clientRegistrationOptions: { clientSecretExpirySeconds: 0 },
    }),
  );

  app.post('/consent', express.urlencoded(), (request, response) => {
    const next = provider.decide(String(request.body?.request), request.body?.decision === 'allow');
    if (next) response.redirect(303, next.href);
    else response.status(400).send('This sign-in has expired. Close this window and start again from the chat.');
  });

  const authenticate: RequestHandler = (request, response, next) => {
    const calls = [request.body].flat().filter((message) => message?.method === 'tools/call');
    const requiredScopes = calls.flatMap((call) => TOOL_SCOPES.get(call.params?.name) ?? []);
    const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(resource);
    return requireBearerAuth({ verifier: provider, requiredScopes, resourceMetadataUrl })(request, response, next);
  };

  app.post('/mcp', express.json(), authenticate, async (request, response) => {
    const server = calendarTools(store);
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    response.on('close', () => server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  app.all('/mcp', (_, response) => response.set('Allow', 'POST').sendStatus(405));

  return { listener: app, ledger: store, developerToken: provider.developerToken };
}
