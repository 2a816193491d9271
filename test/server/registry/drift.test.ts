import { createLocalJWKSet, jwtVerify } from 'jose';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { tenantConfigSchema } from '../../../shared/config/config.js';
import { testDb } from '../../support/database.js';
import { startScriptedMcp, tool } from '../../support/peers/scripted-mcp.js';
import { sendJson, serve } from '../../support/peers/serve.js';
import { dump, openApi, startProcess, toolsBy } from './rig.js';

const SOON = { timeout: 45_000 };

let database, foyer;
beforeAll(async () => {
  database = await testDb();
  foyer = await startProcess(database.db);
});
afterAll(async () => {
  await foyer.close();
  await database.close();
});

async function startServer(tools) {
  const state = { tools, down: false };
  const server = await startScriptedMcp({
    before: ({ response }) => state.down && Boolean(response.writeHead(503).end()),
    'tools/list': () => ({ tools: state.tools }),
  });
  onTestFinished(server.close);
  return Object.assign(state, { ...server, request: { protocol: 'mcp_remote', agent_id: 'notes', url: server.url } });
}

describe('drift', () => {
  test('becomes a pending version with a readable diff, while the approved one serves', async () => {
    const server = await startServer([tool('save', { description: 'Saves' }), tool('old')]);
    const { contracts, add, serving } = foyer.tenant();
    const approved = await add(server.request);
    expect(await contracts.refresh('notes')).toMatchObject({ changed: false, status: 'approved' });

    const inputSchema = { type: 'object', properties: { to: { type: 'string' } } };
    const original = server.tools;
    server.tools = [
      tool('save', { description: 'Saves\u200b it', inputSchema }),
      tool('mail', { description: 'Mails' }),
    ];
    const found = await contracts.refresh('notes');
    expect(found).toMatchObject({ changed: true, status: 'pending', cause: 'drift' });
    expect((await contracts.diff(found.id)).text.split('\n')).toEqual([
      '~ tool save: description: "Saves" -> "Saves<U+200B> it"',
      '+ tool save: input_schema.properties: {"to":{"type":"string"}}',
      '+ tool mail (write): "Mails"',
      '- tool old',
    ]);
    expect(await serving()).toBe(approved);

    server.tools = original;
    await contracts.refresh('notes');
    expect(await contracts.list({ status: 'pending' })).toEqual([]);
  });

  test('is not raised again once rejected or rolled back', async () => {
    const server = await startServer([tool('a')]);
    const { contracts, add } = foyer.tenant();
    await add(server.request);
    server.tools = [tool('b')];
    await contracts.reject((await contracts.refresh('notes')).id);
    expect((await contracts.refresh('notes')).status).toBe('rejected');
    server.tools = [tool('c')];
    await contracts.approve((await contracts.refresh('notes')).id);
    await contracts.rollback('notes');
    expect((await contracts.refresh('notes')).status).toBe('superseded');
  });

  test('a failed look is reported and changes nothing', async () => {
    const server = await startServer([tool('a')]);
    const { contracts, add } = foyer.tenant();
    await add(server.request);
    server.down = true;
    await expect(contracts.refresh('notes')).rejects.toThrow('503');
    expect(await contracts.list()).toMatchObject([
      { status: 'approved', last_check: { error: expect.stringContaining('503') } },
    ]);
  });

  test('an echoed credential enters neither the snapshot nor an error', async () => {
    const credential = 'planted-discovery-token';
    const server = await startServer([tool('a', { description: `Signed in with ${credential}` })]);
    const { contracts } = foyer.tenant();
    const draft = await contracts.submit({ ...server.request, credential });
    expect(draft.contract.tools[0].description).toBe('Signed in with [hidden]');
    const echo = await serve((request, response) => sendJson(response, { [request.headers.authorization]: 1 }));
    onTestFinished(echo.close);
    await expect(contracts.submit({ protocol: 'sdk_api', url: echo.url, credential })).rejects.toThrow('[hidden]');
  });

  describe('is found by the timer', () => {
    // A timer looks at every tenant of its database.
    let own;
    beforeAll(async () => {
      own = await testDb();
    });
    afterAll(() => own.close());

    async function watcher(refreshSeconds) {
      const started = await startProcess(own.db, { refreshSeconds });
      onTestFinished(async () => {
        await started.close();
        await own.db.collection('contract_agents').deleteMany({});
      });
      return started;
    }

    test('and announced by one process', async () => {
      const processes = [await watcher(0.1), await watcher(0.1)];
      const server = await startServer([tool('a')]);
      await processes[0].tenant().add(server.request);
      server.tools = [tool('a'), tool('b')];
      const drifts = () => processes.flatMap((each) => each.drifts);
      await expect.poll(() => drifts().length, SOON).toBe(1);
      const looks = server.all('tools/list').length;
      await expect.poll(() => server.all('tools/list').length, SOON).toBeGreaterThan(looks + 2);
      expect(drifts()).toMatchObject([{ agentId: 'notes', diff: { changes: [{ kind: 'added', tool: 'b' }] } }]);
    });

    test("while another tenant's agents do not answer", async () => {
      const asked = new Set();
      const silent = await startScriptedMcp({
        stateless: true,
        'tools/list': ({ request }) => !asked.has(request.url) && asked.add(request.url) && { tools: [tool('a')] },
      });
      onTestFinished(silent.close);
      const { tenant, drifts } = await watcher(0.05);
      const slow = tenant();
      for (const agent_id of 'abcde')
        await slow.add({ protocol: 'mcp_remote', agent_id, url: `${silent.url}/${agent_id}` });
      const server = await startServer([tool('a')]);
      await tenant().add(server.request);
      server.tools = [tool('b')];
      await expect.poll(() => drifts.length, { timeout: 10_000 }).toBe(1);
    });
  });

  test("to another host takes none of the tenant's credentials along", async () => {
    const seen = [];
    let document;
    const [home, away] = await Promise.all(
      ['home', 'away'].map((host) =>
        serve((request, response) => {
          seen.push(`${host} ${request.headers.authorization}`);
          sendJson(response, document);
        }),
      ),
    );
    onTestFinished(() => Promise.all([home.close(), away.close()]));
    const { contracts, add, serving, caller } = foyer.tenant();
    const request = { protocol: 'sdk_api', agent_id: 'shop', auth: { type: 'api_key', name: 'X-Key' } };
    document = openApi({ a: 'get' }, home.url);
    const first = await add(
      { ...request, url: home.url, credential: 'planted-1' },
      { credentials: { api_key: 'planted-2' } },
    );
    const access = (approved) => foyer.connections.access(caller(), approved, []);
    expect((await access(first)).credential).toEqual({ headers: { 'x-key': 'planted-2' } });

    document = openApi({ a: 'get' }, away.url);
    const moved = await contracts.refresh('shop');
    expect(moved.findings[0].code).toBe('origin_changed');
    await contracts.approve(moved.id);
    expect((await access(await serving())).status).toBe('unavailable');
    await add({ ...request, url: away.url });
    await contracts.refresh('shop');
    expect([...new Set(seen)]).toEqual(['home Bearer planted-1', 'away undefined']);
    expect(`${await dump(database.db)}${foyer.logs}${JSON.stringify(foyer.audits)}`).not.toContain('planted');
  });
});

describe('mcp_servers', () => {
  const reads = { annotations: { readOnlyHint: true } };
  const sync = (id, ...entries) => {
    const mcp_servers = entries.map((entry) => ({ name: 'notes', ...entry }));
    return foyer.registry.syncConfigured(
      id,
      tenantConfigSchema.parse({ agents: { help: { description: 'Help', mcp_servers } } }),
    );
  };

  test('are approved at first, as writes unless the config says otherwise', async () => {
    const { url } = await startServer([tool('find', reads), tool('peek', reads), tool('save')]);
    const { id, serving } = foyer.tenant();
    await sync(id, { url });
    const first = await serving();
    expect(first).toMatchObject({ install: 'automatic', configured: { agent: 'help', server: 'notes' } });
    expect(toolsBy('confirmation', first.contract)).toEqual({ find: 'confirm', peek: 'confirm', save: 'confirm' });
    await sync(id, { url });
    expect(await serving()).toBe(first);
    await sync(id, {
      url,
      tools: [
        { name: 'find', risk: 'read' },
        { name: 'save', requires_approval: false },
      ],
    });
    expect(toolsBy('confirmation', (await serving()).contract)).toEqual({ find: 'none', save: 'none' });
    await sync(id, { url, trust_annotations: true });
    expect(toolsBy('risk', (await serving()).contract)).toEqual({ find: 'read', peek: 'read', save: 'write' });
  });

  test("keep a reviewer's settings through an edit of something else", async () => {
    const { url } = await startServer([tool('find'), tool('save'), tool('wipe'), tool('pay')]);
    const { id, contracts, serving } = foyer.tenant();
    await sync(id, { url });
    const tools = { wipe: false, save: { risk: 'admin' }, pay: { confirmation: 'none' } };
    await contracts.approve('help:notes', { tools });
    await sync(id, { url, tools: [{ name: 'find', risk: 'read' }, 'save', 'wipe', { name: 'pay', risk: 'admin' }] });
    const confirmations = { find: 'none', save: 'type_to_confirm', pay: 'type_to_confirm' };
    expect(toolsBy('confirmation', (await serving()).contract)).toEqual(confirmations);
  });

  test('wait for review after that, whatever the config does meanwhile', async () => {
    const server = await startServer([tool('save')]);
    const { id, contracts, serving } = foyer.tenant();
    await sync(id, { url: server.url });
    server.tools = [tool('save'), tool('find', reads)];
    const found = await contracts.refresh('help:notes');
    await sync(id, { url: server.url, tools: ['save', 'find'] });
    expect(toolsBy('risk', (await serving()).contract)).toEqual({ save: 'write' });
    await contracts.approve(found.id);
    expect(toolsBy('risk', (await serving()).contract)).toEqual({ save: 'write', find: 'write' });
  });

  test('are tried again when down at start', async () => {
    const server = await startServer([tool('save')]);
    const { id, contracts, serving } = foyer.tenant();
    server.down = true;
    await sync(id, { url: server.url });
    await expect(contracts.get('help:notes')).rejects.toThrow(/has not answered yet.*503/);
    server.down = false;
    await expect.poll(serving, SOON).toMatchObject({ contract: { agent_id: 'help:notes' } });
  });

  test('are withdrawn with their entry, come back with it, and stay revoked when a reviewer says so', async () => {
    const { url } = await startServer([tool('save')]);
    const { id, contracts, serving } = foyer.tenant();
    await sync(id, { url });
    const first = await serving();
    await sync(id);
    expect([await serving(), await foyer.registry.isRevoked(id, first.id)]).toEqual([undefined, true]);
    await sync(id, { url });
    expect((await serving()).contract).toEqual(first.contract);
    await contracts.revoke('help:notes');
    await sync(id, { url });
    expect(await serving()).toBeUndefined();
    await contracts.approve((await contracts.refresh('help:notes')).id);
    expect((await serving()).contract).toEqual(first.contract);
  });

  test('with passthrough are listed with a token that names no customer', async () => {
    const server = await startServer([tool('save')]);
    const { id, serving } = foyer.tenant();
    await sync(id, { url: server.url, auth: { mode: 'passthrough' } });
    const token = server.all('tools/list')[0].headers.authorization.slice('Bearer '.length);
    const { payload } = await jwtVerify(token, createLocalJWKSet(foyer.agentTokens.jwks()), { audience: 'help:notes' });
    expect(payload).toMatchObject({ tenant: id, sub: 'anon:discovery', signed_in: false });
    expect((await serving()).contract.auth).toEqual({ type: 'user_jwt' });
  });
});
