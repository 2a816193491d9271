import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Ajv } from 'ajv';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { orderStarter } from '../../../server/cli/starter.js';
import { configJsonSchema } from '../../../server/tenants/json-schema.js';
import { connect } from '../../../widget/client/index.js';
import { TEST_SECRET, testMongoUri } from '../../support/database.js';
import { LONG } from '../../support/long.js';
import { serve } from '../../support/peers/serve.js';
import { startAnthropic } from '../../support/stand-ins/anthropic.js';
import { runHere } from './in-process.js';
import { project } from './project.js';

vi.setConfig({ testTimeout: 240_000 });

const READY = /serving tenant "\w+" at (http:\/\/localhost:\d+), [\s\S]*Ctrl-C stops/;

async function chatAt(url, tenant = 'default') {
  const chat = await connect({ url: url.replace('localhost', '127.0.0.1'), tenant });
  onTestFinished(() => void chat.close());
  const lastReply = () => JSON.stringify(chat.messages.at(-1).parts);
  async function ask(text) {
    await chat.send(text);
    await chat.idle();
    return lastReply();
  }
  return { chat, ask, lastReply };
}

test.runIf(LONG)(
  'the starter is served, asks before it acts, follows saves, outlives a bad one and stops cleanly',
  async () => {
    const { run, start, write, root } = await project();
    expect((await run(['init'])).code).toBe(0);
    await write('.env', `FOYER_MONGO_URI=${testMongoUri()}\nFOYER_SECRET="${TEST_SECRET}"\nFOYER_TENANT=acme\n`);
    expect(await run(['test'])).toMatchObject({ code: 0, stdout: expect.stringContaining('1 passed, 0 failed') });
    const traces = [];
    const collector = await serve(async (request, response) => {
      traces.push(`${request.url} ${request.headers['content-type']} ${await text(request)}`);
      response.end();
    });
    onTestFinished(() => collector.close());
    const server = start(['serve', '--port', '0'], { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url });
    const [banner, url] = await server.printed(READY);
    expect(banner).toContain(`<script src="${url}/widget.js" data-tenant="acme" async></script>`);
    expect(banner).toMatch(/No language model is in use[\s\S]*ANTHROPIC_API_KEY/);
    const preview = async () => (await fetch(url.replace('localhost', '127.0.0.1'))).text();
    expect(await preview()).toContain('<script src="widget.js" data-tenant="acme" async>');

    const { chat, ask, lastReply } = await chatAt(url, 'acme');
    expect(await ask('Where is order A-1001?')).toContain('Wool scarf');
    await ask('Cancel order A-1002');
    const card = chat.messages.at(-1).parts.find(({ type }) => type === 'card');
    expect(card).toMatchObject({ kind: 'confirm', status: 'pending' });
    await chat.answer(card.id, { accept: true });
    await chat.idle();
    expect(lastReply()).toContain('cancelled');

    const edit = async (name, from, to) => write(name, (await readFile(join(root, name), 'utf8')).replace(from, to));
    await edit('agents.yaml', 'assistant_name: Assistant', 'assistant_name: Kim & <Co>');
    await server.printed(/Reloaded: version 2/);
    expect(await preview()).toContain('<h1>Kim &#38; &#60;Co&#62;</h1>');
    await edit('tools.mjs', 'Wool scarf', 'Silk scarf');
    await server.printed(/Reloaded/);
    expect(await ask('Where is order A-1001?')).toContain('Silk scarf');

    await edit('agents.yaml', '[order_status,', '[order_stats,');
    await server.printed(/agents\.yaml:\d+: .*Did you mean "order_status"\?\nNot reloaded: version 2 stays live/);
    expect(await ask('Where is order A-1001?')).toContain('Silk scarf');
    expect(await preview()).toContain('The config has errors');

    const second = await run(['serve', '--port', new URL(url).port]);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('Not started: the config has 1 error') });
    const { code } = await server.stop();
    if (process.platform === 'win32') return;
    expect(code).toBe(0);
    expect(traces[0]).toMatch(/^\/v1\/traces application\/x-protobuf /);
    // The last turn's spans leave as the command stops.
    expect(traces.join().split('execute_tool order_status')).toHaveLength(4);
    expect(traces.join()).not.toMatch(/A-100\d|scarf/);
  },
);

test.runIf(LONG)('init --site answers from a folder with no key, and ingest reaches the running server', async () => {
  const { run, start, write } = await project({
    'site/returns.md': '# Returns\n\nYou can send an item back within 30 days.',
    'site/logo.png': 'x',
  });
  const made = await run(['init', 'bot', '--site', 'site']);
  expect(made).toMatchObject({ code: 0, stdout: expect.stringContaining('1 added, 0 changed') });
  const server = start(['serve', 'bot', '--port', '0']);
  const [, url] = await server.printed(READY);
  const { ask } = await chatAt(url);
  expect(await ask('Can I send an item back?')).toContain('30 days');

  await write('site/shipping.html', '<title>Shipping</title><p>Parcels to Iceland take nine days.</p>');
  await write('site/broken.pdf', 'not a PDF');
  const again = await run(['ingest', 'site', '--config', 'bot']);
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining('broken.pdf: ') });
  expect(again.stdout).toContain(
    '"help" of tenant "default": 1 added, 0 changed, 1 unchanged, 0 removed, 1 skipped, 1 failed',
  );
  expect(await ask('How long do parcels to Iceland take?')).toContain('nine days');

  await write('bot/tests/iceland.yaml', 'name: b\nsteps: [{ say: Parcels to Iceland?, expect: { source: Shipping } }]');
  expect(await run(['test', 'bot', '--stored'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 passed'),
  });

  const taken = await run(['serve', 'bot', '--port', new URL(url).port]);
  expect(taken).toMatchObject({ code: 1, stderr: expect.stringContaining('is taken') });
});

test('check prints a config that checks again, hides keys, and lists what is left to port', async () => {
  const { root, write } = await project({
    'agents.yaml': 'providers: { openai: { api_key: "${KEY}" } }\nagents: { a: { description: A } }',
    'orchid/agents.yaml': 'tools:\n  find: { handler: app.tools.find }\npipelines: {}\n',
  });
  const good = await runHere(root, ['check'], { KEY: 'sk-planted' });
  expect([good.code, parse(good.stdout).supervisor.history_max_turns]).toEqual([0, 20]);
  expect(good.stdout + good.stderr).not.toContain('sk-planted');
  await write('resolved.yaml', good.stdout);
  expect((await runHere(root, ['check', 'resolved.yaml'])).stdout).toBe(good.stdout);

  const bad = await runHere(root, ['check', 'orchid', '--json']);
  expect([bad.code, JSON.parse(bad.stdout)]).toMatchObject([
    1,
    {
      ok: false,
      errors: [{ file: join('orchid', 'agents.yaml'), line: 2, path: 'tools.find.handler' }],
      warnings: [{ line: 3, path: 'pipelines' }],
      unported: [{ kind: 'tool', python: 'app.tools.find', name: 'find' }],
    },
  ]);
});

test.runIf(LONG)('check --live tries text, structured output and a tool call, and fails on a wrong key', async () => {
  const standIn = await startAnthropic(({ structured, tools, results }) => {
    if (structured) return { json: { ok: true } };
    return tools.length > 0 && results.length === 0
      ? { calls: [{ name: tools[0], arguments: { number: 'P-7' } }] }
      : 'Hi.';
  });
  onTestFinished(() => standIn.close());
  const { run } = await project({ 'agents.yaml': 'defaults: { llm: { model: anthropic/claude-sonnet-5-6 } }' });
  const env = {
    FOYER_PROVIDERS_ANTHROPIC_BASE_URL: standIn.provider.baseUrl,
    FOYER_PROVIDERS_ANTHROPIC_API_KEY: standIn.provider.apiKey,
  };
  const good = await run(['check', '--live', '--json'], env);
  expect(JSON.parse(good.stdout).live.map(({ test, ok }) => `${test} ${ok}`)).toEqual([
    'text true',
    'structured output true',
    'tool call true',
  ]);
  expect([good.code, standIn.violations]).toEqual([0, []]);

  const bad = await run(['check', '--live'], { ...env, FOYER_PROVIDERS_ANTHROPIC_API_KEY: 'sk-wrong' });
  expect(bad).toMatchObject({ code: 1, stdout: expect.stringContaining('FAILED anthropic/claude-sonnet-5-6: text') });
});

test('a misspelt command ends the process with code 2, and names the right one', async () => {
  const { run } = await project();
  expect(await run(['serv'])).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "serve"?') });
});

test.each([
  [['check', '--jsno'], {}, 2, 'Did you mean "--json"?'],
  [['serve', '--port'], {}, 2, 'Write --port NUMBER.'],
  [['init'], {}, 1, 'agents.yaml exists already, and nothing was written'],
  [
    ['check'],
    { FOYER_LEASE_SECONDS: 'soon', FOYER_SECRETT: 'x' },
    1,
    'FOYER_SECRET?\nFOYER_LEASE_SECONDS must be a number',
  ],
])('foyer %j with %j fails and says why', async (args, env, code, message) => {
  const { root } = await project({ 'agents.yaml': 'agents: {}' });
  expect(await runHere(root, args, env)).toMatchObject({ code, stderr: expect.stringContaining(message) });
});

test("the editors' JSON Schema takes the starter and marks a misspelt key", () => {
  const validate = new Ajv({ strict: false, validateFormats: false }).compile(configJsonSchema());
  expect(validate(parse(orderStarter()['agents.yaml']))).toBe(true);
  expect(validate({ supervisor: { assistant: 'x' } })).toBe(false);
});
