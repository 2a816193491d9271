import fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { compileSchema } from '../../../server/platform/schemas/validator.js';
import { NUMBER_MARK } from '../../../shared/long-numbers.js';
import { api, body, imported, object, parameter, recordingServer, sendJson, startAdapter, string } from './fixtures.js';

let server, adapter;
beforeAll(async () => {
  server = await recordingServer();
  adapter = startAdapter();
});
beforeEach(() => {
  server.requests.length = 0;
  server.answer = (_, response) => sendJson(response, 200, { ok: true });
});
afterAll(() => Promise.all([server.close(), adapter.close()]));

async function operation(path, fields, more) {
  const document = api({ [path]: { post: { operationId: 'op', ...fields } } }, more);
  const { contract } = await imported(document, { baseUrl: `${server.url}/v1` });
  return async (args, options) => {
    server.requests.length = 0;
    const outcome = await adapter.call(contract, 'op', args, options);
    return { outcome, ...server.requests[0] };
  };
}

describe('parameter styles', () => {
  const values = ['blue', ['blue', 'black'], { R: 100, G: 200 }];
  it.each([
    ['path', undefined, undefined, ['blue', 'blue,black', 'R,100,G,200']],
    ['path', 'simple', true, ['blue', 'blue,black', 'R=100,G=200']],
    ['path', 'label', false, ['.blue', '.blue,black', '.R,100,G,200']],
    ['path', 'label', true, ['.blue', '.blue.black', '.R=100.G=200']],
    ['path', 'matrix', false, [';c=blue', ';c=blue,black', ';c=R,100,G,200']],
    ['path', 'matrix', true, [';c=blue', ';c=blue;c=black', ';R=100;G=200']],
    ['query', undefined, undefined, ['c=blue', 'c=blue&c=black', 'R=100&G=200']],
    ['query', 'form', false, ['c=blue', 'c=blue,black', 'c=R,100,G,200']],
    ['query', 'spaceDelimited', undefined, ['c=blue', 'c=blue%20black', 'c=R%20100%20G%20200']],
    ['query', 'pipeDelimited', false, ['c=blue', 'c=blue%7Cblack', 'c=R%7C100%7CG%7C200']],
    ['query', 'deepObject', true, ['c=blue', 'c%5B0%5D=blue&c%5B1%5D=black', 'c%5BR%5D=100&c%5BG%5D=200']],
    ['header', undefined, undefined, ['blue', 'blue,black', 'R,100,G,200']],
    ['header', 'simple', true, ['blue', 'blue,black', 'R=100,G=200']],
    ['cookie', 'form', false, ['c=blue', 'c=blue,black', 'c=R,100,G,200']],
  ])('writes a %s in style %s, explode %s', async (place, style, explode, expected) => {
    const send = await operation(place === 'path' ? '/{c}' : '/', {
      parameters: [parameter('c', place, { style, explode, schema: {} })],
    });
    for (const [index, c] of values.entries()) {
      const { url, headers } = await send({ c });
      expect(headers.c ?? headers.cookie ?? url.replace(/^\/v1\/\??/, '')).toBe(expected[index]);
    }
  });

  it('writes content and allowReserved parameters, and keeps 0, false and empty text', async () => {
    const json = { name: 'j', in: 'query', content: { 'application/json': { schema: {} } } };
    const plain = ['n', 'f', 'e', 'gone'].map((name) => parameter(name, 'query'));
    const send = await operation('/a', {
      parameters: [json, parameter('r', 'query', { allowReserved: true }), ...plain],
    });
    const { url } = await send({ j: { a: 1 }, r: 'a/b:c&d=#', n: 0, f: false, e: '', gone: null });
    expect(url).toBe('/v1/a?j=%7B%22a%22%3A1%7D&r=a/b:c%26d%3D%23&n=0&f=false&e=');
  });

  it("writes Swagger's collection formats and form data", async () => {
    const list = (name, collectionFormat, place = 'query') => ({
      name,
      in: place,
      type: 'array',
      items: string,
      collectionFormat,
    });
    const parameters = [
      list('a'),
      list('b', 'multi'),
      list('c', 'tsv'),
      list('d', 'pipes'),
      list('e', undefined, 'formData'),
    ];
    const send = await operation('/a', { parameters }, { swagger: '2.0' });
    const sent = await send(Object.fromEntries([...'abcde'].map((name) => [name, ['1', '2']])));
    expect([sent.url, sent.body]).toEqual(['/v1/a?a=1,2&b=1&b=2&c=1%092&d=1%7C2', 'e=1,2']);
  });

  it('sends the real names of renamed and clashing inputs', async () => {
    const parameters = [
      parameter('id', 'path'),
      ...['id', '$top', 'top', 'filter[id]'].map((name) => parameter(name, 'query')),
    ];
    const send = await operation('/a/{id}', { parameters, requestBody: body(object({ id: string, '@type': string })) });
    const sent = await send({
      id: '1',
      query_id: '2',
      query_top: '3',
      top: '4',
      filter_id: '5',
      body_id: '6',
      type: '7',
    });
    expect([sent.url, sent.body]).toEqual(['/v1/a/1?id=2&%24top=3&top=4&filter%5Bid%5D=5', '{"id":"6","@type":"7"}']);
  });
});

describe('bodies', () => {
  it.each([
    [body({ type: 'array' }), { body: [1] }, 'application/json', '[1]'],
    [
      body({ type: 'object' }, 'application/merge-patch+json'),
      { a: null },
      'application/merge-patch+json',
      '{"a":null}',
    ],
    [body(object({ a: string })), {}, 'application/json', '{}'],
    [body(string, 'text/plain'), { body: 'hé' }, 'text/plain', 'hé'],
    [
      body(object({ a: string, b: {}, c: {} }), 'application/x-www-form-urlencoded', {
        encoding: { c: { style: 'deepObject' } },
      }),
      { a: 'x &+é', b: [1, 2], c: { d: { e: 1 } } },
      'application/x-www-form-urlencoded',
      'a=x%20%26%2B%C3%A9&b=1&b=2&c%5Bd%5D%5Be%5D=1',
    ],
  ])('sends %j', async (requestBody, args, type, text) => {
    const sent = await (await operation('/a', { requestBody }))(args);
    expect([sent.headers['content-type'], sent.body, sent.headers['idempotency-key']]).toEqual([type, text, 'key-1']);
  });

  it.each([
    [undefined, { billing: '{"city":"Oslo"}', shipping: '{"city":"Köln"}' }],
    [{ shipping: { style: 'deepObject' } }, { billing: '{"city":"Oslo"}', 'shipping[city]': 'Köln' }],
    [{ shipping: { explode: true, contentType: 'application/json' } }, { billing: '{"city":"Oslo"}', city: 'Köln' }],
    [{ shipping: { allowReserved: false } }, { billing: '{"city":"Oslo"}', city: 'Köln' }],
  ])(
    'sends an object in a form as JSON under its name, unless its encoding has a style: %j',
    async (encoding, sent) => {
      const schema = object({ billing: object({ city: string }), shipping: object({ city: string }) });
      const send = await operation('/a', {
        requestBody: body(schema, 'application/x-www-form-urlencoded', { encoding }),
      });
      const { body: text } = await send({ billing: { city: 'Oslo' }, shipping: { city: 'Köln' } });
      expect([...new URLSearchParams(text)]).toEqual(Object.entries(sent));
    },
  );

  it('sends multipart that another parser reads', async () => {
    const schema = object({ tags: { type: 'array' }, meta: { type: 'object' }, note: { ...string, format: 'binary' } });
    const send = await operation('/a', {
      requestBody: body(schema, 'multipart/form-data', { encoding: { note: { contentType: 'text/csv' } } }),
    });
    const sent = await send({ tags: ['a', 'é'], meta: { n: 1 }, note: 'x,y\r\n--' });
    const form = await new Response(sent.body, { headers: sent.headers }).formData();
    expect([form.getAll('tags'), form.get('meta'), form.get('note').type, await form.get('note').text()]).toEqual([
      ['a', 'é'],
      '{"n":1}',
      'text/csv',
      'x,y\r\n--',
    ]);
  });
});

describe('arguments stay in their place', () => {
  it('keeps any path argument one value, or refuses it', async () => {
    const send = await operation('/orders/{id}/refund', { parameters: [parameter('id', 'path')] });
    for (const id of ['..', '.', '', '../admin', 'a\\..\\b', '\ud800']) {
      expect(await send({ id })).toEqual({ outcome: { status: 'refused', reason: expect.any(String) } });
    }
    expect((await send({ id: 'a/b?c' })).url).toBe('/v1/orders/a%2Fb%3Fc/refund');
    const awkward = fc.string({
      unit: fc.constantFrom('.', '/', '\\', '%2e', '?', '#', '\t', ' ', 'é', '{id}', '$&'),
      maxLength: 4,
    });
    await fc.assert(
      fc.asyncProperty(awkward, async (id) => {
        const { outcome, url } = await send({ id });
        if (url === undefined) expect(outcome.status).toBe('refused');
        else expect(url.split('/').map(decodeURIComponent)).toEqual(['', 'v1', 'orders', id, 'refund']);
      }),
    );
  });

  it('refuses a header argument with a line break', async () => {
    const send = await operation('/a', { parameters: [parameter('X-Note', 'header')] });
    expect(await send({ 'X-Note': 'a\r\nX-Admin: 1' })).toEqual({
      outcome: { status: 'refused', reason: expect.stringContaining('one line') },
    });
  });

  it('never lets an argument replace or shadow a credential', async () => {
    const parameters = [
      parameter('X-Key', 'header'),
      parameter('filter', 'query'),
      parameter('sid', 'cookie'),
      parameter('theme', 'cookie'),
    ];
    const credential = { headers: { 'x-key': 'real', Cookie: 'sid=real' }, query: { api_key: 'real' } };
    const filter = { api_key: 'fake', API_KEY: 'fake', 'api_key[]': 'fake', 'api.key': 'fake', size: 'M' };
    const { url, headers } = await (await operation('/a', { parameters }))(
      { 'X-Key': 'fake', filter, sid: 'fake', theme: 'a; sid=b' },
      { credential },
    );
    expect([url, headers['x-key'], headers.cookie]).toEqual([
      '/v1/a?size=M&api_key=real',
      'real',
      'sid=real; theme=a%3B%20sid%3Db',
    ]);
  });
});

describe('outcomes', () => {
  let send;
  beforeAll(async () => {
    send = await operation('/a', {});
  });
  const reason = (text) => expect.stringContaining(text);
  const json = { 'content-type': 'application/json' };

  it.each([
    [
      200,
      json,
      '{"id":12345678901234567890,"n":1.5,"s":"9007199254740993"}',
      { status: 'done', result: { id: `${NUMBER_MARK}12345678901234567890`, n: 1.5, s: '9007199254740993' } },
    ],
    [200, json, 'null', { status: 'done', result: null }],
    [200, json, '{"cut', { status: 'done', result: '{"cut' }],
    [
      200,
      { 'content-type': 'text/plain; charset=iso-8859-1' },
      Buffer.from('café', 'latin1'),
      { status: 'done', result: 'café' },
    ],
    [200, { 'content-type': 'image/png' }, 'abc', { status: 'done', result: expect.objectContaining({ bytes: 3 }) }],
    [204, {}, '', { status: 'done', result: { status: 204 } }],
    [303, { location: '/b/1' }, '', { status: 'done', result: { status: 303, location: '/b/1' } }],
    [302, { location: '/login' }, '', { status: 'unknown', reason: reason('302') }],
    [401, {}, '', { status: 'unauthorized' }],
    [
      403,
      { 'www-authenticate': 'Bearer error="insufficient_scope", scope="a b"' },
      '',
      { status: 'unauthorized', scopes: ['a', 'b'] },
    ],
    [403, json, '{"message":"Not yours"}', { status: 'refused', reason: reason('Not yours'), forbidden: true }],
    [429, { 'retry-after': '9' }, '', { status: 'refused', reason: reason('Retry-After: 9') }],
    [502, {}, '<html><title>Down</title></html>', { status: 'unknown', reason: 'HTTP 502 Bad Gateway: Down' }],
  ])('reads %i %j %s', async (status, headers, text, expected) => {
    server.answer = (_, response) => response.writeHead(status, headers).end(text);
    expect((await send({})).outcome).toEqual(expected);
    expect(server.requests).toHaveLength(1);
  });

  it('calls a cut connection or a time-out unknown, and a refused connection refused', async () => {
    const controller = new AbortController();
    for (const answer of [
      (response) => response.destroy(),
      (response) => response.write('{', () => response.destroy()),
      () => controller.abort(),
    ]) {
      server.answer = (_, response) => answer(response);
      expect((await send({}, { signal: controller.signal })).outcome.status).toBe('unknown');
      expect(server.requests).toHaveLength(1);
    }
    const gone = await recordingServer();
    await gone.close();
    const { contract } = await imported(api({ '/a': { post: {} } }), { baseUrl: gone.url });
    expect(await adapter.call(contract, 'post_a')).toMatchObject({ status: 'refused', unreachable: true });
  });

  it('knows that an action with an oversized answer was done', async () => {
    server.answer = (_, response) => response.end('a'.repeat(11 * 2 ** 20));
    expect((await send({})).outcome).toEqual({ status: 'done', result: { status: 200, notice: reason('10 MB') } });
  });
});

describe('a body with a discriminator', () => {
  const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
  const pet = { ...object({ kind: string }, ['kind']), discriminator: { propertyName: 'kind' } };
  const Cat = { allOf: [ref('Pet'), object({ lives: { type: 'integer' } }, ['lives'])] };
  const cat = { kind: 'Cat', lives: 9 };

  it.each([
    ['lists its subtypes', { ...pet, oneOf: [ref('Cat')] }, { kind: 'Cat' }],
    ['does not', pet, { lives: 9 }],
  ])("takes a subtype's fields where the parent %s", async (_how, Pet, wrong) => {
    const [post, more] = [{ requestBody: body(ref('Pet')) }, { components: { schemas: { Pet, Cat } } }];
    const { contract } = await imported(api({ '/': { post } }, more));
    const validate = compileSchema(contract.tools[0].input_schema);
    expect([validate(cat), validate(wrong).length > 0]).toEqual([[], true]);
    expect(JSON.parse((await (await operation('/', post, more))(cat)).body)).toEqual(cat);
  });
});

it('does not blame the credential for a 401 from where a redirect led', async () => {
  const elsewhere = await recordingServer((_, response) => sendJson(response, 401, {}));
  server.answer = (_, response) => response.writeHead(307, { location: elsewhere.url }).end();
  const { contract } = await imported(api({ '/': { get: { operationId: 'op' } } }), { baseUrl: server.url });
  const outcome = await adapter.call(contract, 'op').finally(elsewhere.close);
  expect(outcome).toMatchObject({ status: 'refused', reason: expect.stringContaining(elsewhere.url) });
});
