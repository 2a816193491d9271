import { randomUUID } from 'node:crypto';
import Router from '@koa/router';
import Koa from 'koa';
import { pino } from 'pino';
import { Collections } from '../../../server/platform/database/collections.js';
import { AgentTokens } from '../../../server/platform/identity/agent-tokens.js';
import { Keyring } from '../../../server/platform/identity/keyring.js';
import { createOutbound } from '../../../server/platform/outbound/outbound.js';
import { Connections } from '../../../server/tools/connections/connections.js';
import { Registry } from '../../../server/tools/contracts/registry/registry.js';
import { connectRoutes } from '../../../server/transport/connect-routes.js';
import { tool } from '../../support/peers/scripted-mcp.js';
import { serve } from '../../support/peers/serve.js';

/** The registry and connections of one process, with the sign-in routes. Several can share a database. */
export async function startProcess(db, { secrets = ['first secret'], publicUrl = undefined, ...options } = {}) {
  const [logs, audits, drifts, ends] = [[], [], [], []];
  const log = pino({ level: 'trace' }, { write: (line) => logs.push(line) });
  const keyring = new Keyring(secrets[0], secrets.slice(1));
  const outbound = createOutbound({ allowHosts: ['127.0.0.1'] });
  const agentTokens = await AgentTokens.open({ db, keyring, issuer: () => publicUrl ?? http.url });
  const events = {
    raise: async (tenant, type, event) => void (type === 'contract_drift' ? drifts : audits).push({ tenant, ...event }),
  };
  const collections = new Collections(db);
  const router = new Router();
  const http = await serve(new Koa().use(router.routes()).callback());
  const registry = new Registry({
    collections,
    keyring,
    outboundOf: async () => outbound,
    log,
    agentTokens,
    events,
    ...options,
  });
  const connections = new Connections({
    collections,
    keyring,
    outboundOf: async () => outbound,
    registry,
    agentTokens,
    log,
  });
  await collections.createIndexes();
  connectRoutes(router, { connections, agentTokens, finished: async (end) => void ends.push(end) });

  return {
    registry,
    connections,
    agentTokens,
    logs,
    audits,
    drifts,
    ends,
    url: http.url,
    tenant() {
      const id = `t${randomUUID().slice(0, 8)}`;
      const contracts = registry.forTenant(id);
      const serving = async () => (await registry.approved(id))[0];
      return {
        id,
        contracts,
        serving,
        caller: (user = 'kim') => ({
          tenant: id,
          user: { id: user, signedIn: !user.startsWith('anon:'), name: user, attributes: {} },
        }),
        async add(request, approval = {}) {
          await contracts.approve((await contracts.submit(request)).id, approval);
          return serving();
        },
      };
    },
    async close() {
      await registry.close();
      await Promise.all([outbound.close(), http.close()]);
    },
  };
}

/** An OpenAPI document. Each operation is `name: 'method'`, or `name: { method, ...fields }`. */
export function openApi(operations, url = 'https://api.example.com') {
  const paths = Object.entries(operations).map(([name, operation]) => {
    const { method, ...fields } = typeof operation === 'string' ? { method: operation } : operation;
    return [`/${name}`, { [method]: { operationId: name, responses: { 200: { description: 'OK' } }, ...fields } }];
  });
  const info = { title: 'Shop', version: '1' };
  return { openapi: '3.1.0', info, servers: [{ url }], paths: Object.fromEntries(paths) };
}

const ANNOTATIONS = { read: { readOnlyHint: true }, write: {}, side_effect: { destructiveHint: true } };

/** A submission of tools, each as `name: 'risk'`. It names its `auth`, so its server is never asked for that. */
export const shop = (risks, more = {}) => ({
  protocol: 'mcp_remote',
  agent_id: 'shop',
  base_url: 'https://api.example.com/mcp',
  auth: { type: 'none' },
  document: { tools: Object.entries(risks).map(([name, risk]) => tool(name, { annotations: ANNOTATIONS[risk] })) },
  ...more,
});

/** For what only OpenAPI can propose. Its reader is a process of its own, which `shop` does without. */
export const apiShop = (operations) => ({ protocol: 'sdk_api', agent_id: 'shop', document: openApi(operations) });

/** One field of each tool, by the tool's name. */
export const toolsBy = (field, { tools }) => Object.fromEntries(tools.map((tool) => [tool.name, tool[field]]));

/** Every document of every collection, as text. */
export async function dump(db) {
  const collections = await db.collections();
  return JSON.stringify(await Promise.all(collections.map((collection) => collection.find().toArray())));
}
