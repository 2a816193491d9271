import { once } from 'node:events';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { createOutbound, neverSent } from '../../../server/platform/outbound/outbound.js';
import { recordingServer, sendJson } from '../openapi/fixtures.js';

let home, other, barred, outbound;
beforeAll(async () => {
  [home, other, barred] = await Promise.all([recordingServer(), recordingServer(), recordingServer()]);
  outbound = createOutbound({ allowHosts: [`127.0.0.1:${home.port}`, `127.0.0.1:${other.port}`] });
});
beforeEach(() => {
  for (const server of [home, other, barred]) {
    server.requests.length = 0;
    server.answer = (_, response) => sendJson(response, 200, { ok: true });
  }
});
afterAll(() => Promise.all([outbound, home, other, barred].map((part) => part.close())));

const failure = (promise) =>
  promise.then(
    () => expect.unreachable('it succeeded'),
    (error) => error,
  );
const redirect = (status, to) => (request, response) =>
  request.url.startsWith('/start') ? response.writeHead(status, { location: to(request) }).end() : response.end('end');

describe('as a fetch', () => {
  it('takes a Request and gives a global Response', async () => {
    const { fetch } = outbound;
    const response = await fetch(
      new Request(`${home.url}/a?b=1`, { method: 'POST', body: new URLSearchParams({ c: 'd e' }) }),
    );
    expect(response).toBeInstanceOf(Response);
    expect([response.url, await response.clone().json()]).toEqual([`${home.url}/a?b=1`, { ok: true }]);
    expect(home.requests).toMatchObject([
      { body: 'c=d+e', headers: { 'content-type': expect.stringContaining('urlencoded') } },
    ]);
  });

  it('delivers a stream as it comes, and closes the socket on cancel', async () => {
    let closed;
    home.answer = (_, response) => {
      closed = once(response, 'close');
      response.write('first');
    };
    const reader = (await outbound.fetch(home.url)).body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toBe('first');
    await reader.cancel();
    await closed;
  });

  it.each([
    ['gzip', gzipSync],
    ['br', brotliCompressSync],
  ])('decodes %s', async (encoding, compress) => {
    home.answer = (_, response) => response.setHeader('content-encoding', encoding).end(compress('hello'));
    expect(await (await outbound.fetch(home.url)).text()).toBe('hello');
  });

  it("fails with the signal's reason", async () => {
    const controller = new AbortController();
    home.answer = () => controller.abort(new Error('stopped'));
    await expect(outbound.fetch(home.url, { signal: controller.signal })).rejects.toThrow('stopped');
  });

  it('refuses a header with a line break, without quoting it', async () => {
    const error = await failure(outbound.fetch(home.url, { credential: { headers: { key: 'secret\r\nx: y' } } }));
    expect([error.code, neverSent(error), error.message.includes('secret')]).toEqual(['invalid_request', true, false]);
  });
});

describe('addresses', () => {
  it.each(['127.0.0.1', 'localhost', '2130706433'])('does not connect to %s unless it is allowed', async (host) => {
    const error = await failure(outbound.fetch(`http://${host}:${barred.port}/`));
    expect([error.code, neverSent(error), barred.requests]).toEqual(['forbidden', true, []]);
    expect(error.message).toMatch(/loopback.*allowHosts/);
  });

  it('judges a name by the address that it leads to', async () => {
    expect((await outbound.fetch(`http://localhost:${home.port}/`)).status).toBe(200);
  });

  it('judges each redirect', async () => {
    home.answer = redirect(302, () => barred.url);
    expect((await failure(outbound.fetch(`${home.url}/start`))).code).toBe('forbidden');
    expect(barred.requests).toEqual([]);
  });
});

describe('redirects', () => {
  const credential = { headers: { 'x-pass': 'header-secret' }, query: { k: 'query-secret' } };

  it('keeps credentials within the origin', async () => {
    home.answer = redirect(307, () => '/end');
    const response = await outbound.fetch(`${home.url}/start`, { method: 'POST', body: 'x', credential });
    expect([response.redirected, response.url]).toEqual([true, `${home.url}/end`]);
    expect(home.requests[1]).toMatchObject({ url: '/end?k=query-secret', body: 'x', headers: credential.headers });
  });

  it('takes none to another origin, even when the server copies the query', async () => {
    home.answer = redirect(302, ({ url }) => other.url + url);
    const headers = { authorization: 'Bearer secret', cookie: 'a=secret', 'x-any': 'secret' };
    await outbound.fetch(`${home.url}/start?page=2&api_key=secret`, { headers, credential });
    expect(other.requests[0].url).toBe('/start?page=2');
    expect(JSON.stringify(other.requests)).not.toContain('secret');
  });

  it.each([301, 302, 303, 307, 308])('takes no POST to another origin after %i', async (status) => {
    home.answer = redirect(status, () => other.url);
    expect((await outbound.fetch(`${home.url}/start`, { method: 'POST', body: 'secret' })).status).toBe(status);
    expect(other.requests).toEqual([]);
  });

  it('ends a loop, and honours "manual"', async () => {
    home.answer = redirect(302, () => '/start');
    await expect(outbound.fetch(`${home.url}/start`)).rejects.toThrow(/more than 5 times/);
    expect((await outbound.fetch(`${home.url}/start`, { redirect: 'manual' })).status).toBe(302);
  });
});

describe('limits', () => {
  it.each([
    ['a declared length', (response) => response.writeHead(200, { 'content-length': 5000 }).write('a')],
    ['an open stream', (response) => response.write('a'.repeat(5000))],
    [
      'decompressed bytes',
      (response) => response.setHeader('content-encoding', 'gzip').end(gzipSync('a'.repeat(99_000))),
    ],
  ])('counts %s', async (_, answer) => {
    home.answer = (_request, response) => answer(response);
    const error = await failure(outbound.fetch(home.url, { maxBytes: 1000 }).then((response) => response.text()));
    expect([error.code, neverSent(error)]).toEqual(['too_large', false]);
  });

  it.each([
    ['headers', () => {}],
    ['a body', (_, response) => response.write('a')],
  ])('stops waiting for %s', async (_, answer) => {
    home.answer = answer;
    const error = await failure(outbound.fetch(home.url, { timeoutMs: 150 }).then((response) => response.text()));
    expect([error.message, neverSent(error)]).toEqual([expect.stringMatching(/within 0.15 s/), false]);
  });
});

describe('resending', () => {
  it('sends once when a kept-alive connection is cut, or the answer is 421', async () => {
    await (await outbound.fetch(other.url)).text();
    other.answer = (_, response) => response.destroy();
    expect(neverSent(await failure(outbound.fetch(other.url, { method: 'PUT', body: 'x' })))).toBe(false);
    other.answer = (_, response) => response.writeHead(421).end();
    expect((await outbound.fetch(other.url, { method: 'POST', body: 'x' })).status).toBe(421);
    expect(other.requests.map(({ method }) => method)).toEqual(['GET', 'PUT', 'POST']);
  });

  it('knows that a refused connection sent nothing, through a wrapping error too', async () => {
    const gone = await recordingServer();
    await gone.close();
    const local = createOutbound({ allowHosts: ['127.0.0.1'] });
    const cause = await failure(local.fetch(gone.url));
    expect([cause.message, neverSent(new Error('wrapped', { cause }))]).toEqual([
      expect.stringMatching(/refused/),
      true,
    ]);
    await local.close();
  });
});
