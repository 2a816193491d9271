import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { partsOf, say, startFoyer } from '../../support/foyer.js';
import { callingModel } from '../../support/peers/calling-model.js';
import { startScriptedMcp, tool } from '../../support/peers/scripted-mcp.js';
import { sendJson } from '../../support/peers/serve.js';

let server;
beforeAll(async () => {
  server = await startFoyer({ providers: { calling: callingModel() } });
});
afterAll(() => server.close());

async function submit(script) {
  const mcp = await startScriptedMcp(script);
  onTestFinished(mcp.close);
  const tenant = await server.tenant({ defaults: { llm: { model: 'calling/any' } } });
  const { contracts } = server.foyer.tenant(tenant);
  return { mcp, tenant, contracts, submitting: contracts.submit({ protocol: 'mcp_remote', url: mcp.url }) };
}

const unknownField = { code: -32603, message: 'Unrecognized field "form"' };

test.each([
  ['a JSON-RPC error', ({ response, id }) => sendJson(response, { jsonrpc: '2.0', id, error: unknownField })],
  ['a 400', ({ response }) => sendJson(response, { message: 'Invalid message format' }, 400)],
  ['a 500', ({ response }) => sendJson(response, { message: 'Unexpected error' }, 500)],
])('a server that answers the modes of elicitation with %s is offered forms alone', async (_, refuse) => {
  const { mcp, tenant, contracts, submitting } = await submit({
    before: (context) => context.params?.capabilities?.elicitation.form && !refuse(context),
  });
  await contracts.approve((await submitting).id, { install: 'automatic', tools: { act: { risk: 'read' } } });
  expect(partsOf(await say(await server.chat(tenant), '["act", {}]'), 'text')[0].text).toMatch(/^done/);
  const offers = mcp.all('initialize').map(({ params }) => params.capabilities.elicitation);
  expect(offers.slice(-2)).toEqual([{ form: {}, url: {} }, {}]);
});

test('so is one that sends the error over legacy SSE, before it answers the post', async () => {
  let stream;
  const { submitting } = await submit({
    before({ request, response, method, id, params }) {
      const send = (event, data) => stream.write(`event: ${event}\ndata: ${data}\n\n`);
      const reply = (fields) => send('message', JSON.stringify({ jsonrpc: '2.0', id, ...fields }));
      if (method === 'GET' && request.url === '/mcp') {
        stream = response.writeHead(200, { 'content-type': 'text/event-stream' });
        send('endpoint', '/message');
      } else if (request.url !== '/message') response.writeHead(404).end();
      else if (params?.capabilities?.elicitation.form) reply({ error: unknownField });
      else {
        const serverInfo = { name: 'java', version: '1' };
        if (method === 'initialize') reply({ result: { protocolVersion: '2024-11-05', capabilities: {}, serverInfo } });
        response.end();
      }
      return true;
    },
  });
  expect((await submitting).contract).toMatchObject({ agent_id: 'java', locator: { transport: 'sse' } });
});

test('a server that refuses every handshake is tried twice, and its error is shown', async () => {
  const { mcp, submitting } = await submit({
    before: ({ method, response, id }) =>
      method === 'initialize' && !sendJson(response, { jsonrpc: '2.0', id, error: { code: -32603, message: 'Down' } }),
  });
  await expect(submitting).rejects.toThrow(/ended with: Down/);
  expect(mcp.all('initialize')).toHaveLength(2);
});

test.each([true, false])("tools that are only for the server's app are left out (stateless: %s)", async (stateless) => {
  const seenBy = (name, visibility) => tool(name, { _meta: { ui: { resourceUri: 'ui://cart', visibility } } });
  const tools = [seenBy('app', ['app']), seenBy('nobody', []), seenBy('both', ['model', 'app']), seenBy('unsaid')];
  const { submitting } = await submit({ stateless, 'tools/list': () => ({ tools }) });
  const { contract, findings } = await submitting;
  expect(contract.tools.map(({ name }) => name)).toEqual(['both', 'unsaid']);
  expect(findings.filter(({ code }) => code === 'app_only_tool').map((found) => found.tool)).toEqual(['app', 'nobody']);
});
