import { createAdmin } from 'foyer-chat/admin';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { authorizationUrl } from '../../../server/tools/connections/authorization-url.js';
import { tokensFrom } from '../../../server/tools/connections/token-response.js';
import { partsOf, startFoyer } from '../../support/foyer.js';
import { callingModel } from '../../support/peers/calling-model.js';
import { connectCard, nextCard } from '../../support/peers/customer.js';
import { startProvider } from '../../support/peers/provider.js';

const ADMIN_KEY = 'an-admin-key-of-more-than-32-characters';
const CLIENT = { client_id: 'shop', client_secret: 'a+secret/of=ours' };
const DEFAULTS = { llm: { model: 'calling/any' } };
const TENANT_ID = '72f988bf-86f1-41af-91ab-2d7cd011db47';

let server;
beforeAll(async () => {
  server = await startFoyer({ providers: { calling: callingModel() }, adminKey: ADMIN_KEY });
});
afterAll(() => server.close());

async function providerWith(options) {
  const provider = await startProvider(options);
  onTestFinished(provider.close);
  return provider;
}

async function submit(provider, auth = undefined) {
  const tenant = await server.tenant({ defaults: DEFAULTS });
  const { contracts } = createAdmin({ url: server.url, key: ADMIN_KEY }).tenant(tenant);
  const draft = await contracts.submit({ protocol: 'mcp_remote', agent_id: 'service', url: provider.url, auth });
  return { tenant, contracts, draft };
}

/** `look` asks for the tool, signs in at most once, and tells whether it had to and how the call ended. */
async function customerOf(tenant) {
  const chat = await server.chat(tenant);
  onTestFinished(() => chat.close());
  return async function look() {
    await chat.send('["look", {}]');
    const card = await nextCard(chat);
    if (card) await connectCard(chat, card.id);
    const ending = (await nextCard(chat)) ? 'another card' : partsOf(chat, 'text').at(-1).text.split(':')[0];
    return card ? `signed in, ${ending}` : ending;
  };
}

async function approved(provider, { auth = undefined, scopes = [] } = {}) {
  const { tenant, contracts, draft } = await submit(provider, auth);
  await contracts.approve(draft.id, { install: 'automatic', credentials: CLIENT, tools: { look: { scopes } } });
  return { draft, look: await customerOf(tenant) };
}

async function expectLastingConnection(provider, look) {
  expect(await look()).toBe('signed in, done');
  provider.expireTokens();
  expect(await look()).toBe('done');
}

const finding = (draft, code) => draft.findings.find((found) => found.code === code)?.message;
const entraRules = {
  refuseSignIn: ({ prompt, resource }) =>
    (prompt === 'consent' && 'consent_required') || (resource && 'invalid_target'),
  refuseTrade: ({ resource }) => resource && [400, { error: 'invalid_target' }],
};

describe('with no setting', () => {
  test.each([
    ['one tenant', TENANT_ID, TENANT_ID],
    ['a tenant named by its domain', 'acme.example', TENANT_ID],
    ['any tenant', 'organizations', '{tenantid}'],
  ])('Entra, for %s, gets PKCE, no demand for consent and no resource', async (_, name, inIssuer) => {
    const entra = await providerWith({
      ...entraRules,
      path: `/${name}/v2.0`,
      authorize: `/${name}/oauth2/v2.0/authorize`,
      scopes: ['api://crm/.default'],
      metadata: (origin) => ({ issuer: `${origin}/${inIssuer}/v2.0`, code_challenge_methods_supported: undefined }),
      callback: (origin) => ({ iss: `${origin}/${TENANT_ID}/v2.0` }),
      reshape: ({ refresh_token, ...tokens }, { scope }) => ({
        ...tokens,
        scope: 'api://crm/Contacts.Read',
        ...(scope.includes('offline_access') && { refresh_token }),
      }),
    });
    const { draft, look } = await approved(entra, { scopes: ['api://crm/.default'] });
    expect(finding(draft, 'pkce_unconfirmed')).toMatch(/S256/);
    await expectLastingConnection(entra, look);
    expect(entra.signIns).toMatchObject([{ code_challenge_method: 'S256' }]);
  });

  test("another Entra tenant's metadata is refused", async () => {
    const metadata = (origin) => ({ issuer: `${origin}/${TENANT_ID.replace('7', '8')}/v2.0` });
    const entra = await providerWith({ path: `/${TENANT_ID}/v2.0`, hidesTools: true, metadata });
    await expect(submit(entra)).rejects.toThrow(/names another issuer/);
  });

  test('a server that lists PKCE methods without S256 is refused', async () => {
    const metadata = () => ({ code_challenge_methods_supported: ['plain'] });
    await expect(submit(await providerWith({ hidesTools: true, metadata }))).rejects.toThrow(/S256/);
  });

  test('Google is asked for offline access and consent, so that it gives a refresh token', async () => {
    const google = await providerWith({
      authorize: '/o/oauth2/v2/auth',
      reshape: ({ refresh_token, ...tokens }, { access_type, prompt }, { code }) => ({
        ...tokens,
        ...(code && access_type === 'offline' && prompt === 'consent' && { refresh_token }),
      }),
    });
    const { draft, look } = await approved(google);
    expect(finding(draft, 'sign_in_parameters')).toContain('access_type=offline, prompt=consent');
    await expectLastingConnection(google, look);
  });

  test("Slack's bot token is used and refreshed, and its dead refresh token brings the card back", async () => {
    const reshape = (tokens) => ({ ok: true, ...tokens, token_type: 'bot', authed_user: { id: 'U1' } });
    const slack = await providerWith({ reshape });
    const { look } = await approved(slack);
    await expectLastingConnection(slack, look);
    slack.refuseTrade = ({ refresh_token }) => refresh_token && [200, { ok: false, error: 'invalid_refresh_token' }];
    slack.expireTokens();
    expect(await look()).toBe('signed in, done');
  });

  test('a scope that GitHub folds into another is held', async () => {
    const github = await providerWith({ reshape: (tokens) => ({ ...tokens, scope: 'repo,user' }) });
    await expectLastingConnection(github, (await approved(github, { scopes: ['user', 'user:email', 'repo'] })).look);
  });

  test.each([
    ['names it', { 'www-authenticate': 'Bearer error="insufficient_scope", scope="mail"' }, 'another card'],
    ['only answers 403', {}, 'refused'],
  ])('a scope that the customer withheld is asked for again when the service %s', async (_, forbids, ending) => {
    const provider = await providerWith({ forbids, reshape: (tokens) => ({ ...tokens, scope: 'read' }) });
    const { look } = await approved(provider, { scopes: ['read', 'mail'] });
    expect(await look()).toBe(`signed in, ${ending}`);
    Object.assign(provider, { forbids: undefined, reshape: undefined });
    expect(await look()).toBe('signed in, done');
    expect(provider.signIns.map(({ scope }) => scope)).toEqual(['read mail', 'read mail']);
  });

  test('a server that reads the secret only from the form gets it there, from then on', async () => {
    const refuseTrade = (form) => form.client_secret !== CLIENT.client_secret && [400, { status: 'BAD_CLIENT_SECRET' }];
    const hubspot = await providerWith({ refuseTrade });
    await expectLastingConnection(hubspot, (await approved(hubspot)).look);
    expect(hubspot.trades.map((form) => 'client_secret' in form)).toEqual([false, true, true]);
  });

  test('a lifetime of 0 does not end the connection', async () => {
    const provider = await providerWith({ reshape: ({ access_token }) => ({ access_token, expires_in: 0 }) });
    const { look } = await approved(provider);
    expect([await look(), await look()]).toEqual(['signed in, done', 'done']);
  });
});

describe('settings', () => {
  test.each([
    ['without its path', (origin) => origin],
    ['on another host', () => 'https://login.example'],
  ])('an issuer %s is refused until the reviewer names it, and then `iss` must match', async (_, issuerAt) => {
    const provider = await providerWith({ path: '/site-1', hidesTools: true });
    const issuer = issuerAt(provider.origin);
    Object.assign(provider, { metadata: () => ({ issuer }), callback: () => ({ iss: `${provider.origin}/site-1` }) });
    await expect(submit(provider)).rejects.toThrow(/names another issuer.*"auth.issuer"/);
    await expect(submit(provider, { type: 'oauth2', issuer: 'https://else.example' })).rejects.toThrow(
      /is https:..else/,
    );

    const { tenant, contracts, draft } = await submit(provider, { type: 'oauth2', issuer });
    expect(finding(draft, 'sign_in_settings')).toContain(issuer);
    await contracts.approve(draft.id, { install: 'automatic', credentials: CLIENT });
    const chat = await server.chat(tenant);
    await chat.send('["sign_in", {}]');
    const { id } = await nextCard(chat);
    await expect(connectCard(chat, id)).rejects.toThrow(/HTTP 400/);
    expect(provider.trades).toEqual([]);
    provider.callback = () => ({ iss: issuer });
    await connectCard(chat, id);
    expect(provider.trades).toHaveLength(1);
  });

  const inFrontOfEntra = () => ({ ...entraRules, metadata: () => ({ scopes_supported: ['offline_access'] }) });
  const settings = {
    resource: false,
    scopes: ['a', 'b'],
    scope_separator: ',',
    authorization_params: { prompt: false, audience: 'crm' },
  };

  test('given with a submission, adjust what was discovered and outlast a refresh', async () => {
    const provider = await providerWith(inFrontOfEntra());
    const { tenant, contracts, draft } = await submit(provider, { type: 'oauth2', ...settings });
    expect(finding(draft, 'sign_in_parameters')).toContain('no prompt, audience=crm');
    await contracts.approve(draft.id, { install: 'automatic', credentials: CLIENT });
    expect((await contracts.refresh('service')).changed).toBe(false);
    await expectLastingConnection(provider, await customerOf(tenant));
    expect(provider.signIns).toMatchObject([{ audience: 'crm', scope: 'a,b,offline_access' }]);
  });

  test('given in mcp_servers, take effect when the entry is edited', async () => {
    const provider = await providerWith(inFrontOfEntra());
    const configWith = (auth) => {
      const mcp_servers = [{ name: 'crm', url: provider.url, auth, trust_annotations: true }];
      return { defaults: DEFAULTS, agents: { help: { description: 'Help', mcp_servers } } };
    };
    const tenant = await server.tenant(configWith({ mode: 'oauth' }));
    await expect(server.foyer.tenants.put(tenant, configWith(settings))).rejects.toThrow(/mode: oauth/);
    await server.foyer.tenants.put(tenant, configWith({ mode: 'oauth', ...settings }));
    await server.foyer.tenant(tenant).contracts.approve('help:crm', { credentials: CLIENT });
    await expectLastingConnection(provider, await customerOf(tenant));
  });

  test.each([
    [{ authorization_params: { redirect_uri: 'https://else.example' } }, /redirect_uri": is set by Foyer/],
    [{ authorization_params: { max_age: 0 } }, /max_age": must be a string/],
    [{ token_url: 'https://else.example/token' }, /both "authorization_url" and "token_url"/],
  ])('%j is refused', async (auth, message) => {
    await expect(submit(await providerWith({}), { type: 'oauth2', ...auth })).rejects.toThrow(message);
  });
});

describe('the authorization request', () => {
  const flow = { clientId: 'shop', redirectUri: 'https://shop.example/back', state: 's', verifier: 'v' };

  test.each([
    ['https://id.example/authorize', { prompt: 'consent', scope: 'a offline_access' }],
    ['https://id.example/authorize?prompt=login&state=x', { prompt: 'login', state: 's' }],
    ['https://accounts.google.com/o/oauth2/auth?prompt=none', { access_type: 'offline', prompt: 'none' }],
    ['https://login.microsoftonline.com/common/oauth2/authorize', { prompt: null }],
    ['https://www.dropbox.com/oauth2/authorize', { token_access_type: 'offline' }],
    ['https://slack.com/oauth/v2/authorize', { scope: 'a,offline_access' }],
  ])('to %s has %j', async (authorization_url, expected) => {
    const url = await authorizationUrl(
      { authorization_url, scopes: { offline_access: '' } },
      { ...flow, scopes: ['a'] },
    );
    const query = new URL(url).searchParams;
    expect(Object.fromEntries(Object.keys(expected).map((name) => [name, query.get(name)]))).toEqual(expected);
  });
});

describe('a token response', () => {
  const inAnHour = () => Date.now() + 3_600_000;
  const aboutAnHour = expect.closeTo(3600, -3);

  test.each([
    ['a lifetime in a string', () => ({ expires_in: '3599' }), { expires_in: 3599 }],
    ['a lifetime that is no number', () => ({ expires_in: 'never', refresh_token: 'r' }), { refresh_token: 'r' }],
    ['an end in seconds', () => ({ expires_on: String(Math.round(inAnHour() / 1000)) }), { expires_in: aboutAnHour }],
    ['an end as a date', () => ({ expires_at: new Date(inAnHour()).toISOString() }), { expires_in: aboutAnHour }],
    ['scopes in a list', () => ({ scope: ['a', 'b'] }), { scopes: ['a', 'b'] }],
    ['nulls', () => ({ refresh_token: null, scope: null, id_token: null, token_type: null }), {}],
    ["a user's token beside a bot's", () => ({ authed_user: { access_token: 'u' } }), {}],
  ])('may have %s', async (_, fields, expected) => {
    expect(await tokensFrom(Response.json({ access_token: 't', ...fields() }))).toEqual({
      access_token: 't',
      ...expected,
    });
  });

  test("may nest the user's tokens, as Slack does", async () => {
    const tokens = { access_token: 't', refresh_token: 'r' };
    const authed_user = { id: 'U1', ...tokens, token_type: 'user' };
    expect(await tokensFrom(Response.json({ ok: true, authed_user }))).toEqual(tokens);
  });

  test('may be a form', async () => {
    const response = new Response(new URLSearchParams({ access_token: 't', scope: 'repo,gist' }));
    expect(await tokensFrom(response)).toEqual({ access_token: 't', scopes: ['repo', 'gist'] });
  });

  test.each([
    [200, { error: 'bad_refresh_token' }, 'invalid_grant'],
    [400, { status: 'BAD_REFRESH_TOKEN' }, 'invalid_grant'],
    [400, { status: 400, message: 'Invalid refresh token' }, 'invalid_grant'],
    [401, { error: 'invalid_client', error_description: 'invalid refresh token or client' }, 'invalid_client'],
    [503, { error: 'invalid_grant' }, undefined],
    [200, { access_token: 't', token_type: 'DPoP' }, undefined],
  ])('of %i with %j fails with the code %s', async (status, body, error) => {
    expect((await tokensFrom(Response.json(body, { status })).then(expect.unreachable, (thrown) => thrown)).error).toBe(
      error,
    );
  });
});
