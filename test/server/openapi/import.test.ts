import { describe, expect, it } from 'vitest';
import { compileSchema } from '../../../server/platform/schemas/validator.js';
import { api, body, imported, object, parameter, string } from './fixtures.js';

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const accepts = (tool, value) => compileSchema(tool.input_schema)(value).length === 0;
const post = async (operation, schemas = {}) =>
  (await imported(api({ '/a': { post: { operationId: 'a', ...operation } } }, { components: { schemas } }))).tool('a');

describe('tools', () => {
  it('takes risk from the method', async () => {
    const { contract, findings } = await imported(
      api({ '/a': { get: {}, head: {}, post: {}, put: {}, patch: {}, delete: {} } }),
      { fully: true },
    );
    expect(
      contract.tools.map(({ name, risk, confirmation, idempotent }) => [name, risk, confirmation, idempotent]),
    ).toEqual([
      ['get_a', 'read', 'none', true],
      ['head_a', 'read', 'none', true],
      ['post_a', 'write', 'confirm', false],
      ['put_a', 'write', 'confirm', false],
      ['patch_a', 'write', 'confirm', false],
      ['delete_a', 'side_effect', 'confirm', false],
    ]);
    expect([contract.agent_id, findings]).toEqual(['test-shop', []]);
  });

  it('gives long and clashing ids distinct names that do not depend on order', async () => {
    const ids = [`${'x'.repeat(139)}a`, `${'x'.repeat(139)}b`, 'repos/get', 'repos.get', 'same', 'same', '注文'];
    const paths = ids.map((operationId, index) => [`/p${index}`, { get: { operationId } }]);
    const namesOf = async (entries) =>
      (await imported(api(Object.fromEntries(entries)))).contract.tools.map(({ name }) => name);
    const names = await namesOf(paths);
    expect(new Set(names).size).toBe(ids.length);
    for (const name of names) expect(name).toMatch(/^[A-Za-z_][\w-]{0,63}$/);
    expect(await namesOf(paths.toReversed())).toEqual(names.toReversed());
  });

  it.each(['x-foyer-tool', 'x-orchet-tool'])('keeps only operations marked %s', async (mark) => {
    const names = async (item) => (await imported(api({ '/a': item }))).contract.tools.map(({ name }) => name);
    expect(await names({ get: { [mark]: true }, put: {}, post: { [mark]: false } })).toEqual(['get_a']);
    expect(await names({ put: {}, post: { [mark]: false } })).toEqual(['put_a']);
  });

  it('reads the extensions, and keeps an unmarked preview as a preview only', async () => {
    const hints = { kind: 'record', fields: ['total'] };
    const { tool, findings } = await imported(
      api({
        '/a': {
          get: { operationId: 'quote/get' },
          post: {
            'x-foyer-tool': true,
            'x-foyer-risk': 'admin',
            'x-foyer-title': 'Pay',
            'x-foyer-intents': ['pay up'],
            'x-foyer-idempotent': true,
            'x-foyer-output-hints': hints,
            'x-foyer-preview': 'quote/get',
          },
        },
      }),
    );
    expect(tool('post_a')).toMatchObject({
      risk: 'admin',
      confirmation: 'type_to_confirm',
      title: 'Pay',
      intents: ['pay up'],
    });
    expect(tool('post_a')).toMatchObject({ idempotent: true, output_hints: hints, preview_tool: 'quote_get' });
    expect([tool('quote_get').binding.preview_only, findings]).toEqual([true, []]);
  });

  it('ignores bad extensions aloud, and never previews with a write', async () => {
    const { tool, findings } = await imported(
      api({
        '/a': {
          put: { operationId: 'w' },
          post: { 'x-foyer-risk': 'safe', 'x-foyer-titel': 'a', 'x-foyer-preview': 'w' },
        },
      }),
    );
    expect([tool('post_a').risk, tool('post_a').preview_tool]).toEqual(['write', undefined]);
    expect(findings.map(({ message }) => message).join()).toMatch(/x-foyer-risk is ignored.*x-foyer-titel.*not a read/);
  });

  it('leaves out only the operations that cannot be used, and says why', async () => {
    const cases = [
      [{ requestBody: body({ $ref: './secrets.json' }) }, 'external_ref', './secrets.json'],
      [{ parameters: [{ $ref: 'https://other.example/p.json#/p' }] }, 'external_ref', 'other.example'],
      [{ requestBody: body(object({ a: ref('Missing') })) }, 'broken_ref', 'Missing'],
      [{ requestBody: body(object({ a: ref('Loop') })) }, 'broken_ref', 'itself'],
      [{ requestBody: body(object({ a: { type: 'int' } })) }, 'unusable_operation', 'int'],
      [{ requestBody: body(object({ a: { enum: [] } })) }, 'unusable_operation', 'enum'],
      [{ requestBody: body(string, 'image/png') }, 'unsupported_body', 'image/png'],
      [{ parameters: [{ in: 'query' }] }, 'unusable_operation', 'no name'],
      [{ servers: [{ url: 'https://other.example' }] }, 'other_server', 'other.example'],
    ];
    const bad = cases.map(([post], index) => [`/p${index}`, { get: {}, post }]);
    const { contract, findings } = await imported(
      api(Object.fromEntries(bad), { components: { schemas: { Loop: ref('Loop') } } }),
      { fully: true },
    );
    expect(contract.tools.map(({ name }) => name)).toEqual(cases.map((_, index) => `get_p${index}`));
    for (const [index, [, code, named]] of cases.entries()) {
      const message = expect.stringContaining(named);
      expect(findings).toContainEqual({ severity: 'error', code, tool: `post_p${index}`, message });
    }
  });

  it('names an outside reference that only a response uses', async () => {
    const responses = { 200: { description: 'Done', ...body({ $ref: 'file:///data/a.json' }) } };
    const { contract, findings } = await imported(api({ '/a': { get: { responses } } }), { fully: true });
    expect(contract.tools).toHaveLength(1);
    expect(findings).toEqual([
      { severity: 'warning', code: 'external_ref', message: expect.stringContaining('file:///data/a.json') },
    ]);
  });

  it('imports a document that breaks the specification, and says where', async () => {
    const { contract, findings } = await imported(api({ '/a': { get: { colour: 'red' } } }), { fully: true });
    expect(contract.tools).toHaveLength(1);
    expect(findings).toMatchObject([{ code: 'invalid_openapi', message: expect.stringContaining('colour') }]);
  });
});

describe('schemas', () => {
  it('keeps recursion as a reference, with only the definitions that the tool uses', async () => {
    const Node = object({ name: string, children: { type: 'array', items: ref('Node') } }, ['name']);
    const tool = await post({ requestBody: body(ref('Node')) }, { Node, Unused: string });
    const tree = (name) => ({ name: 'a', children: [{ name: 'b', children: [{ name }] }] });
    expect([Object.keys(tool.input_schema.$defs), accepts(tool, tree('c')), accepts(tool, tree(3))]).toEqual([
      ['Node'],
      true,
      false,
    ]);
  });

  it('merges allOf, and asks for no readOnly field', async () => {
    const Base = object({ id: { ...string, readOnly: true }, name: { ...string, nullable: true } }, ['id', 'name']);
    const Pet = { allOf: [ref('Base'), object({ friend: ref('Pet') }, ['id'])] };
    const tool = await post({ requestBody: body(ref('Pet')) }, { Base, Pet });
    expect(Object.keys(tool.input_schema.properties)).toEqual(['name', 'friend']);
    expect([accepts(tool, { name: null, friend: { name: 'a' } }), accepts(tool, {})]).toEqual([true, false]);
  });

  it('keeps a rule about the whole body', async () => {
    const requestBody = body({
      ...object({ a: string, b: string }),
      anyOf: [{ required: ['a'] }, { required: ['b'] }],
    });
    const alone = await post({ requestBody });
    expect([accepts(alone, { b: 'x' }), accepts(alone, {})]).toEqual([true, false]);
    const beside = await post({ requestBody, parameters: [parameter('a', 'query')] });
    expect([accepts(beside, { body: { b: 'x' } }), accepts(beside, { a: 'x', body: {} })]).toEqual([true, false]);
  });

  it('lets an optional body be left out, but not sent in part', async () => {
    const tool = await post({ requestBody: { ...body(object({ a: string, b: string }, ['a'])), required: false } });
    expect([{}, { a: 'x' }, { b: 'x' }].map((value) => accepts(tool, value))).toEqual([true, true, false]);
  });

  it('bounds a schema that reaches the whole API', async () => {
    const link = (n) => ({
      ...object({ a: ref(`S${(n + 1) % 400}`), b: ref(`S${(n + 1) % 400}`) }),
      description: 'x'.repeat(500),
    });
    const schemas = Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`S${n}`, link(n)]));
    const { tool, findings } = await imported(
      api({ '/a': { post: { requestBody: body(ref('S0')) } } }, { components: { schemas } }),
      { fully: true },
    );
    expect(JSON.stringify(tool('post_a')).length).toBeLessThan(52_000);
    expect([findings[0].code, accepts(tool('post_a'), { a: { b: 1 } })]).toEqual(['schema_cut', false]);
  });
});

describe('servers', () => {
  const url = 'http://docs.example/v2/openapi.json';
  it.each([
    [
      {
        servers: [
          {
            url: 'https://{region}.example:{port}/v1/',
            variables: { region: { default: 'eu' }, port: { default: 8443 } },
          },
        ],
      },
      {},
      'https://eu.example:8443/v1',
    ],
    [{ servers: [{ url: '/api' }] }, { url }, 'http://docs.example/api'],
    [{ servers: [] }, { url }, 'http://docs.example'],
    [
      { servers: [{ url: 'https://live.example' }, { url: 'http://docs.example/x' }] },
      { url },
      'http://docs.example/x',
    ],
    [{}, { baseUrl: 'https://mine.example/base' }, 'https://mine.example/base'],
    [{ swagger: '2.0', basePath: '/v2', schemes: ['http', 'https'] }, {}, 'https://api.example.com/v2'],
    [{ swagger: '2.0', host: undefined, basePath: '/v2' }, { url }, 'http://docs.example/v2'],
  ])('reads %j with %j', async (more, options, expected) => {
    expect((await imported(api({ '/a': { get: {} } }, more), options)).contract.locator.url).toBe(expected);
  });

  it('asks for base_url when there is nowhere to call', async () => {
    await expect(imported(api({ '/a': { get: {} } }, { servers: [{ url: '/v1' }] }))).rejects.toThrow(
      /"\/v1".*Give base_url/,
    );
  });
});

describe('security', () => {
  const flow = {
    authorizationUrl: '/authorize',
    tokenUrl: 'https://id.example/token',
    scopes: { read: 'See orders', write: '' },
  };
  const oauth = { type: 'oauth2', flows: { authorizationCode: flow } };
  const key = { type: 'apiKey', in: 'query', name: 'key' };

  it('prefers sign-in, gives each tool its scopes, and flags what it cannot cover', async () => {
    const { contract, findings } = await imported(
      api(
        {
          '/a': {
            get: {},
            post: { security: [{ oauth: ['write'] }] },
            put: { security: [{ key: [] }] },
            head: { security: [] },
          },
        },
        { security: [{ key: [] }, { oauth: ['read'] }], components: { securitySchemes: { key, oauth } } },
      ),
    );
    expect(contract.auth).toEqual({
      type: 'oauth2',
      authorization_url: 'https://api.example.com/authorize',
      token_url: 'https://id.example/token',
      scopes: { read: 'See orders', write: 'write' },
    });
    expect(contract.tools.map(({ scopes }) => scopes)).toEqual([['read'], ['write'], [], []]);
    expect(findings).toMatchObject([{ code: 'auth_mismatch', tool: 'put_a' }]);
  });

  it.each([
    [key, { type: 'api_key', owner: 'tenant', in: 'query', name: 'key' }],
    [
      { type: 'http', scheme: 'Bearer', 'x-foyer-owner': 'user' },
      { owner: 'user', name: 'Authorization', scheme: 'Bearer' },
    ],
    [{ type: 'http', scheme: 'basic' }, { scheme: 'Basic' }],
    [{ type: 'http', scheme: 'bearer', 'x-foyer-auth': 'user_jwt' }, { type: 'user_jwt' }],
    [
      { type: 'oauth2', flow: 'accessCode', ...flow },
      { type: 'oauth2', token_url: flow.tokenUrl },
    ],
  ])('reads the scheme %j', async (scheme, auth) => {
    const document = api(
      { '/a': { get: {} } },
      { security: [{ scheme: [] }], components: { securitySchemes: { scheme } } },
    );
    expect((await imported(document)).contract.auth).toMatchObject(auth);
  });

  it('offers no argument for a credential, or for a header that Foyer sets', async () => {
    const headers = ['Authorization', 'Host', 'Cookie', 'Idempotency-Key', 'X-HTTP-Method-Override', 'X-Trace'];
    const parameters = [parameter('key', 'query'), ...headers.map((name) => parameter(name, 'header'))];
    const { tool } = await imported(
      api({ '/a': { get: { parameters } } }, { security: [{ key: [] }], components: { securitySchemes: { key } } }),
    );
    expect(Object.keys(tool('get_a').input_schema.properties)).toEqual(['X-Trace']);
  });
});

describe('files as people save them', () => {
  const yaml = `openapi: 3.0
info: { title: Café – shop, version: 2030-01-31 }
servers: [{ url: 'https://api.example.com' }]
x-shared: &shared
  responses: { 200: { description: Done } }
paths:
  /a:
    get:
      <<: *shared
      parameters: [{ name: country, in: query, schema: { type: string, enum: [NO, 1] } }]
`;
  const json = JSON.stringify(
    api(
      { '/a': { get: { parameters: [parameter('country', 'query', { schema: { ...string, enum: ['NO', '1'] } })] } } },
      { info: { title: 'Café – shop', version: '2030-01-31' } },
    ),
    null,
    2,
  );

  it.each([
    ['YAML', yaml],
    ['YAML with markers and CRLF', `# API\n---\n${yaml}---\n`.replaceAll('\n', '\r\n')],
    ['YAML in a Markdown fence', `\`\`\`yaml\n${yaml}\`\`\`\n`],
    ['UTF-16', Buffer.from(`\ufeff${yaml}`, 'utf16le')],
    ['JSON with a byte order mark', Buffer.from(`\ufeff${json}`)],
    ['JSON with comments and a trailing comma', `// API\n${json.replace(/\n}$/, ', /* end */\n}')}`],
  ])('reads %s', async (_, content) => {
    const { contract } = await imported(content);
    expect(contract).toMatchObject({ agent_id: 'cafe-shop', display_name: 'Café – shop', version: '2030-01-31' });
    expect(contract.tools[0].input_schema.properties.country.enum).toEqual(['NO', '1']);
  });

  it('checks an enum of any length against the specification', async () => {
    const schema = { enum: Array.from({ length: 150_000 }, (_, id) => ({ id })) };
    const document = api({ '/a': { get: { parameters: [parameter('n', 'query', { schema })] } } });
    const { contract, findings } = await imported(document, { fully: true });
    expect(contract.tools).toHaveLength(1);
    expect(findings.filter(({ code }) => code === 'invalid_openapi')).toEqual([]);
  });

  it('reads numbers and flags that were quoted', async () => {
    const parameters = [parameter('n', 'query', { required: 'true', schema: { type: 'integer', minimum: '1' } })];
    const { contract } = await imported(api({ '/a': { get: { parameters, 'x-foyer-tool': 'yes' }, delete: {} } }));
    expect(contract.tools).toMatchObject([{ input_schema: { properties: { n: { minimum: 1 } }, required: ['n'] } }]);
  });

  it('makes an id from a title in any script, or from the host', async () => {
    const idOf = async (title) => (await imported(api({}, { info: { title } }))).contract.agent_id;
    const ids = await Promise.all(['商店 API', '订单 API', 'Магазин', ''].map(idOf));
    expect(ids).toEqual([...Array(3).fill(expect.stringMatching(/^api-\w{8}$/)), 'api-example-com']);
    expect(new Set(ids).size).toBe(4);
  });

  const aliases = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join('\n');
  it.each([
    ['', /It is empty/],
    ['<!DOCTYPE html><title>Docs</title><div id="swagger-ui">', /HTML page titled "Docs"; submit the JSON or YAML/],
    ['<?xml version="1.0"?><a/>', /It is XML/],
    ['Service Unavailable', /text that starts "Service Unavailable"/],
    [Buffer.from('%PDF-1.7'), /a PDF file/],
    ['[1]', /a list/],
    ['{"name": "a", "skills": []}', /A2A Agent Card.*a2a_peer/],
    ['{"status": "ok"}', /the keys status/],
    ['{"openapi": "4.0.0"}', /OpenAPI 4.0.0. Foyer reads/],
    ['{\n"openapi": "3.0.0"\n"info": {}}', /not valid JSON at line 3/],
    ['openapi: 3.0.0\npaths: {}\npaths: {}', /not valid YAML at line 3/],
    [
      '{"agent_id": "a", "connect": {"type": "oauth2"}}',
      /openapi_url is required; connect.authorization_url is required/,
    ],
    [Buffer.from('openapi: 3.0.3\ninfo: { title: Café }', 'latin1'), /not UTF-8 at line 2/],
    [`a0: &a0 x\n${aliases}`, /expands to more than/],
    ['a: &a [*a]', /nests over 200 levels/],
    ['openapi: 3.0.0\npaths: !include paths.yaml', /not valid YAML at line 2/],
  ])('says what it found in place of a document (%#)', async (content, message) => {
    await expect(imported(content, { fully: true })).rejects.toThrow(message);
  });
});
