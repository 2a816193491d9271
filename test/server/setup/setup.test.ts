import { createAdmin } from 'foyer-chat/admin';
import { MongoClient } from 'mongodb';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { checkTag } from '../../../server/management/setup/check-tag.js';
import { siteOf } from '../../../server/management/setup/find-site.js';
import { openPage } from '../../../server/management/setup/open-page.js';
import { scanPage } from '../../../server/management/setup/page-scan.js';
import { FoyerError } from '../../../shared/errors.js';
import { addressesMeant, originsOf } from '../../../shared/site-address.js';
import { RULE_KINDS } from '../../../widget/console/setup/config/rule-kinds.js';
import { say } from '../../support/foyer.js';
import { callThenReport, startStage } from '../../support/stage.js';
import { startOpenAi } from '../../support/stand-ins/openai.js';
import { HELP, page, startSite } from '../knowledge/sources-site.js';

const key = 'the-admin-key-of-the-set-up-tests';
let stage, server, admin;
beforeAll(async () => {
  stage = await startStage({ adminKey: key });
  server = stage.server;
  admin = createAdmin({ url: server.url, key });
});
afterAll(() => server.close());

describe('an address as people type it', () => {
  test.each([
    ['acme.com', 'https://acme.com/'],
    [' WWW.Acme.com/ \n', 'https://www.acme.com/'],
    ['“https://acme.com/help/#top”.', 'https://acme.com/help/'],
    ['Https//acme.com', 'https://acme.com/'],
    ['http:\\\\acme.com', 'http://acme.com/'],
    ['httpbin.example', 'https://httpbin.example/'],
    ['\u200bmünchen.example:8443', 'https://xn--mnchen-3ya.example:8443/'],
    ['localhost:3000', 'http://localhost:3000/'],
  ])('%j means %s', (typed, meant) => expect(addressesMeant(typed)[0].href).toBe(meant));

  test.each(['', 'acme', 'my shop.com', 'acme,com', '42', 'ana@acme.com', 'ftp://acme.com', '*.acme.com'])(
    '%j is refused',
    (typed) => {
      expect(() => addressesMeant(typed)).toThrow(
        expect.objectContaining({ problems: [expect.objectContaining({ path: 'address' })] }),
      );
    },
  );

  test('only a bare domain gains its twin with www', () => {
    const counts = ['acme.co.uk', 'www.acme.com', 'shop.acme.com', '127.0.0.1'].map((host) =>
      originsOf(new URL(`https://${host}`)).slice(1),
    );
    expect(counts).toEqual([['https://www.acme.co.uk'], ['https://acme.com'], [], []]);
  });

  test('a site is found with its name, and one that leads elsewhere is not taken for it', async () => {
    const site = await startSite({ '/': page('Home | Fern &amp; Kettle', 'Tea'), '/locked': 401 });
    site.files['/away'] = { to: site.url('/').replace('127.0.0.1', 'localhost') };
    const { setup } = admin.tenant(await server.tenant());
    const found = { url: site.url('/'), origins: [site.url('')] };
    expect(await setup.findSite({ address: site.host })).toEqual({ ...found, name: 'Fern & Kettle' });
    expect(await setup.findSite({ address: site.url('/away') })).toEqual({
      ...found,
      problem: expect.stringContaining('leads to http://localhost'),
    });
    expect((await setup.findSite({ address: site.url('/locked') })).problem).toContain('may need a password');
  });

  const away = (url, status = 200) => Object.defineProperty(new Response('', { status }), 'url', { value: url });
  test.each([
    ['acme.example', { 'https://acme.example/': away('https://www.acme.example/en/') }, 'https://www.acme.example/'],
    ['www.acme.example', { 'https://www.acme.example/': away('https://acme.example/') }, 'https://acme.example/'],
    [
      'acme.example/help',
      { 'http://acme.example/help': away('http://acme.example/help/') },
      'http://acme.example/help/',
    ],
    ['acme.example', { 'http://acme.example/': away('http://acme.example/', 403) }, 'http://acme.example/'],
    ['acme.example', {}, 'https://acme.example/'],
  ])('%s is followed to where it answers, over HTTP only if HTTPS does not: %#', async (typed, web, url) => {
    const fetch = async ({ href }) => web[href] ?? Promise.reject(new FoyerError('unreachable', 'No answer.'));
    const readers = { run: async ({ run }, input) => run(input) };
    const found = siteOf(await openPage(typed, { tenant: 'acme', outbound: { fetch }, readers }));
    expect(found).toMatchObject({ url, origins: [new URL(url).origin, expect.stringContaining('acme.example')] });
  });

  test("a confined tenant's host rules apply", async () => {
    const site = await startSite();
    const tenant = admin.tenant(await server.tenant());
    await tenant.grants.set({});
    expect((await tenant.setup.findSite({ address: site.url() })).problem).toContain('allowHosts');
    const config = { defaults: { llm: { model: 'own/m' } }, providers: { own: { base_url: site.url('/v1') } } };
    expect(await tenant.setup.checkModel(config).then(({ problem }) => problem, String)).toMatch(/allowHosts|grant/);
    expect(site.answers).toEqual([]);
  });
});

describe('the check of the tag', () => {
  const TAG = '<script src="https://chat.example/widget.js" data-tenant="acme" async></script>';
  const policy = (content) => `<meta http-equiv="Content-Security-Policy" content="${content}">${TAG}`;
  const OPEN = "connect-src https://chat.example wss://*.example; default-src 'self'";

  test.each([
    [undefined, TAG],
    [undefined, `<script src="https://other.example/widget.js"></script>${TAG.replace('https:', '')}`],
    [undefined, policy(`script-src chat.example; ${OPEN}`)],
    ['missing', '<script src="https://other.example/widget.js"></script>'],
    ['commented_out', `<!-- ${TAG} -->`],
    ['commented_out', `<noscript>${TAG}</noscript>`],
    ['shown_as_text', `<p>${TAG.replaceAll('<', '&lt;')}</p>`],
    ['not_run', TAG.replaceAll('"', '”')],
    ['not_run', TAG.replace('async', 'type="text/plain"')],
    ['no_tenant', TAG.replace('data-tenant', 'tenant')],
    ['other_tenant', TAG.replace('acme', 'demo')],
    ['other_server', TAG.replace('chat.', 'old.')],
    ['insecure', TAG.replace('https', 'http'), { server: 'http://chat.example' }],
    [
      'private_server',
      TAG.replace('https://chat.example', 'http://localhost:3000'),
      { server: 'http://localhost:3000' },
    ],
    ['blocked_by_policy', policy(OPEN)],
    ['blocked_by_policy', policy('connect-src https://chat.example')],
    ['blocked_by_policy', policy("script-src https: 'strict-dynamic' 'nonce-a'")],
    ['origin_not_allowed', TAG, { origins: ['https://www.acme.example'] }],
  ])('finds %s in %s', (fault, html, more = {}) => {
    const url = new URL('https://acme.example/');
    const scan = scanPage({ bytes: Buffer.from(html), type: 'text/html' });
    const expected = { tenant: 'acme', origins: [url.origin], server: 'https://chat.example', sightings: [], ...more };
    expect(checkTag({ asked: url, url, scan }, expected).fault).toBe(fault);
  });

  test('a tag that only a browser adds counts once an allowed page has loaded it', async () => {
    const site = await startSite();
    const id = await server.tenant({ origins: [site.url('')] });
    const { setup } = admin.tenant(id);
    expect((await setup.checkTag({ address: site.url() })).fault).toBe('missing');
    for (const origin of ['https://stranger.example', site.url('')])
      await fetch(`${server.url}/tenants/${id}/appearance`, { headers: { origin } });
    await expect.poll(() => setup.sightings()).toMatchObject([{ origin: site.url('') }]);
    expect((await setup.checkTag({ address: site.url() })).fault).toBeUndefined();
  });
});

test('a key is tried before it is saved, and a wrong one is named without being shown', async () => {
  const provider = await startOpenAi();
  onTestFinished(() => provider.close());
  const id = await server.tenant();
  const llm = { model: 'own/m', fallback_model: 'offline/keywords' };
  const check = (api_key) =>
    admin.tenant(id).setup.checkModel({ defaults: { llm }, providers: { own: { base_url: provider.url, api_key } } });
  expect(await check(provider.apiKey)).toEqual({ model: 'own/m' });
  const { problem } = await check('sk-wrong-0123456789');
  expect([/401/.test(problem), problem.includes('sk-wrong-0123456789')]).toEqual([true, false]);
  expect((await admin.tenants.get(id)).version).toBe(1);
});

test("the preview's token opens a chat that requires sign-in, as one fixed customer", async () => {
  const tenant = await server.tenant({ require_sign_in: true });
  const chat = await server.chat(tenant, { token: await admin.tenant(tenant).setup.previewToken() });
  await say(chat, 'Hello');
  expect(await admin.tenant(tenant).conversations.get(chat.conversationId)).toMatchObject({
    userId: 'console-preview',
  });
});

test("a config's text is kept with its version, through other changes, and never with a key", async () => {
  const id = await server.tenant();
  const { tenants } = admin;
  const config = { providers: { openai: { api_key: 'sk-0123456789abcdef' } } };
  await tenants.putWithText(id, { config, text: '# One sk-0123456789abcdef' });
  expect((await tenants.putWithText(id, { config, text: '# Two' })).version).toBe(3);
  await expect(tenants.putWithText(id, { config, text: '# Late' }, { ifVersion: 2 })).rejects.toMatchObject({
    code: 'conflict',
  });
  expect([(await tenants.put(id, config)).version, await tenants.text(id)]).toEqual([3, '# Two']);
  await tenants.rollback(id, 2);
  expect(await tenants.text(id)).toBe('# One hidden');
});

describe("the forms' rules", () => {
  const [kim, ana] = [{ id: '7' }, { id: '8' }];
  const record = { argument: 'order-id', lookup: 'look', key: 'order-id' };
  beforeAll(() => {
    const input_schema = { type: 'object', properties: { 'order-id': { type: 'string' }, amount: { type: 'number' } } };
    stage.tool('look', { input_schema, risk: 'read', run: (args) => ({ owner: 7, state: args['order-id'] }) });
    stage.tool('pay', { input_schema, confirmation: 'none' });
  });

  // Each attempt is a user, the arguments, and whether the call is sent.
  test.each([
    ['Only for signed-in customers', {}, [kim, {}, true], [undefined, {}, false]],
    ['Only their own records', { ...record, field: 'owner' }, [kim, {}, true], [ana, {}, false]],
    [
      'Up to an amount',
      { argument: 'amount', amount: '9.5' },
      [kim, { amount: 9.5 }, true],
      [kim, { amount: 10 }, false],
    ],
    [
      'Only in a certain state',
      { ...record, field: 'state', values: 'new\nA' },
      [kim, {}, true],
      [kim, { 'order-id': 'B' }, false],
    ],
    ['Only so often', { times: '1', hours: '0.5' }, [kim, {}, true], [kim, {}, false]],
  ])('"%s" lets one call through and stops another', async (title, blanks, ...attempts) => {
    const condition = RULE_KINDS.find((kind) => kind.title === title).write(blanks, ['pay']);
    const tenant = await stage.tenant({
      agents: { shop: { description: 'Shop', tools: ['pay'] } },
      rules: [{ name: title, tools: ['pay'], ...condition }],
    });
    for (const [user, args, isSent] of attempts) {
      stage.ran.length = 0;
      stage.script(callThenReport(['pay', { 'order-id': 'A', ...args }]));
      await say(await server.chat(tenant, { user }), 'Pay');
      expect(stage.ran.some(({ tool }) => tool === 'pay')).toBe(isSent);
    }
  });
});

describe('knowledge', () => {
  const file = (name, content) => ({ name, base64: Buffer.from(content).toString('base64') });

  test('an upload becomes a document that reads back exactly, and does not replace another unasked', async () => {
    const { knowledge } = admin.tenant(await server.tenant());
    const text = `# Returns\n\n### Kettles\n\n${'Send it back within thirty days. '.repeat(80)}The end.`;
    const never = { ifUpdatedAt: 'never' };
    expect(await knowledge.upload('help', file('a/Returns.MD', text), never)).toMatchObject({
      id: 'a/Returns.MD',
      title: 'Returns',
      status: 'added',
    });
    await expect(knowledge.upload('help', file('a/Returns.MD', 'Other'), never)).rejects.toMatchObject({
      code: 'conflict',
    });
    expect(await knowledge.get('help', 'a/Returns.MD')).toMatchObject({ text, form: 'exact' });
    await expect(admin.tenant(await server.tenant()).knowledge.get('help', 'a/Returns.MD')).rejects.toMatchObject({
      code: 'not_found',
    });
  });

  test.each([
    [file('old.doc', 'x'), 'Save it as .docx'],
    [file('empty.txt', ''), 'It is empty'],
    [file('blank.txt', ' \n'), 'It has no text'],
    [file('fake.pdf', 'Hello'), 'not a PDF'],
    [{ name: 'a.txt', base64: 'not Base64, at all!' }, 'must be Base64'],
  ])('a bad upload is refused with its cause: %#', async (upload, cause) => {
    await expect(admin.tenant(await server.tenant()).knowledge.upload('help', upload)).rejects.toThrow(cause);
  });

  test('a document too long to keep whole is rebuilt under its headings', async () => {
    const { knowledge } = admin.tenant(await server.tenant());
    await knowledge.put('help', { id: 'long', text: `# Long\n## A\n### B\nOne\n## C\nTwo${' '.repeat(1_000_000)}` });
    expect(await knowledge.get('help', 'long')).toMatchObject({
      text: '## A\n\n### B\n\nOne\n\n## C\n\nTwo',
      form: 'rebuilt',
    });
  });

  test("a document's text goes with it, a customer's is not kept, and one stored without it still reads", async () => {
    const client = new MongoClient(server.options.mongoUri);
    onTestFinished(() => client.close());
    const texts = client.db().collection('knowledge_texts');
    const tenant = await server.tenant();
    const { knowledge } = server.foyer.tenant(tenant);
    const kept = () => texts.distinct('text', { tenant });
    for (const [id, text] of Object.entries({ a: 'First', b: 'Second', c: 'Third' }))
      await knowledge.put('help', { id, text });
    await knowledge.put('help', { id: 'a', text: 'Replaced' });
    await knowledge.delete('help', 'b');
    await knowledge.put('help', { id: 'own', text: 'Private' }, { userId: 'u_1' });
    expect(await kept()).toEqual(['Replaced', 'Third']);
    await expect(knowledge.get('help', 'own')).rejects.toMatchObject({ code: 'not_found' });

    await texts.deleteOne({ tenant, text: 'Third' });
    expect(await knowledge.get('help', 'c')).toMatchObject({ text: 'Third', form: 'rebuilt' });
    await server.foyer.tenants.delete(tenant);
    expect(await kept()).toEqual([]);
  });

  test('a source shows its progress, and its earlier syncs', async () => {
    const site = await startSite(HELP);
    const { sources } = admin.tenant(await server.tenant()).knowledge;
    site.stallAt = '/help/labels';
    await sources.put('help', { url: site.url() });
    const first = sources.sync('help');
    await vi.waitFor(async () => expect((await sources.list())[0].progress).toEqual({ done: 4, total: 5 }), 20_000);
    site.resume();
    expect(await first).not.toHaveProperty('progress');
    expect(await sources.sync('help')).toMatchObject({ lastSync: { unchanged: 5 }, earlierSyncs: [{ added: 5 }] });
  });
});
