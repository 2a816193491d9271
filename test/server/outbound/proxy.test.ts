import dns from 'node:dns/promises';
import { request } from 'undici';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { createOutbound, neverSent } from '../../../server/platform/outbound/outbound.js';
import { ProxyDispatcher } from '../../../server/platform/outbound/proxies.js';
import { proxyFor } from '../../../server/platform/outbound/proxy-variables.js';
import { startProxy } from '../../support/peers/proxy.js';
import { recordingServer, sendJson } from '../openapi/fixtures.js';

describe('the variables', () => {
  const via = (address, env) => proxyFor(new URL(address), env)?.host;

  it.each([
    ['https://a.example', { HTTPS_PROXY: 'http://s:1', HTTP_PROXY: 'http://p:1' }, 's:1'],
    ['http://a.example', { HTTPS_PROXY: 'http://s:1', HTTP_PROXY: 'http://p:1' }, 'p:1'],
    ['https://a.example', { https_proxy: 'http://lower:1', HTTPS_PROXY: 'http://upper:1' }, 'lower:1'],
    ['https://a.example', { https_proxy: '', HTTPS_PROXY: ' s:3128 ' }, 's:3128'],
    ['https://a.example', { http_proxy: 'http://p:1' }, 'p:1'],
    ['http://a.example', { HTTPS_PROXY: 'http://s:1' }, undefined],
  ])('sends %s under %j to %s', (address, env, proxy) => expect(via(address, env)).toBe(proxy));

  it.each([
    ['a.example', 'https://api.A.example.', 'https://nota.example'],
    ['x, .a.example', 'https://a.example', 'https://a.example.org'],
    ['*.a.example', 'https://b.a.example', 'https://b.example'],
    ['a.example:443', 'https://a.example', 'https://a.example:8443'],
    ['10.0.0.0/8', 'http://10.2.3.4', 'http://[fd00::1]'],
    ['fd00::1', 'http://[fd00:0::1]', 'http://[fd00::2]'],
    ['[fd00::1]:81', 'http://[fd00::1]:81', 'http://[fd00::1]'],
  ])('reads NO_PROXY=%s', (list, direct, proxied) => {
    for (const name of ['NO_PROXY', 'no_proxy']) {
      const env = { HTTP_PROXY: 'p:1', [name]: list };
      expect([via(direct, env), via(proxied, env)]).toEqual([undefined, 'p:1']);
    }
  });

  it('reads a star anywhere in NO_PROXY', () => {
    expect(via('https://a.example', { HTTP_PROXY: 'p:1', NO_PROXY: 'localhost,*' })).toBeUndefined();
  });

  it.each(['localhost', 'a.localhost', '127.0.0.2', '[::1]', '0.0.0.0', 'host.docker.internal'])(
    'keeps %s on this machine',
    (host) => expect(via(`http://${host}:11434`, { HTTP_PROXY: 'p:1' })).toBeUndefined(),
  );

  it('names a variable that it cannot use, and not its password', () => {
    expect(() => via('https://a.example', { HTTPS_PROXY: 'socks5://u:hunter2@p:1' })).toThrow(
      /^HTTPS_PROXY must be an HTTP proxy(?!.*hunter2)/,
    );
  });
});

describe('through a proxy', () => {
  const ADDRESSES = { 'mixed.example': ['93.184.216.34', '10.0.0.7'], 'inner.example': ['10.0.0.7'] };
  let api, proxy;
  const outboundWith = (allowHosts = []) => {
    const outbound = createOutbound({ allowHosts });
    onTestFinished(outbound.close);
    return outbound;
  };
  const failure = (promise) => promise.then(expect.unreachable, (error) => error);

  beforeAll(async () => {
    api = await recordingServer();
    const names = ['api.example', 'inner.example', 'wiki.corp'];
    proxy = await startProxy(Object.fromEntries(names.map((name) => [`${name}:80`, api.port])), { login: 'kim:p@ss' });
  });
  beforeEach(() => {
    api.requests.length = proxy.seen.length = 0;
    api.answer = (_, response) => sendJson(response, 200, { ok: true });
    vi.stubEnv('HTTP_PROXY', proxy.url.replace('//', '//kim:p%40ss@'));
    // A network where only the proxy knows outside names.
    vi.spyOn(dns, 'lookup').mockImplementation(async (host) => {
      if (!ADDRESSES[host]) throw Object.assign(new Error('no such host'), { code: 'ENOTFOUND' });
      return ADDRESSES[host].map((address) => ({ address, family: 4 }));
    });
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
  });
  afterAll(() => Promise.all([api.close(), proxy.close()]));

  it('reaches a host that only the proxy can look up', async () => {
    const init = { method: 'POST', body: 'x', credential: { headers: { authorization: 'Bearer t' } } };
    expect(await (await outboundWith().fetch('http://api.example/a?b=1', init)).json()).toEqual({ ok: true });
    expect(proxy.seen).toEqual(['POST http://api.example/a?b=1']);
    expect(api.requests).toMatchObject([{ body: 'x', headers: { host: 'api.example', authorization: 'Bearer t' } }]);
  });

  it.each(['10.0.0.7', '[fd00::1]', 'inner.example', 'mixed.example', 'wiki', 'wiki.corp', 'db.internal.'])(
    'does not ask the proxy for %s, at first or after a redirect',
    async (host) => {
      const outbound = outboundWith();
      const error = await failure(outbound.fetch(`http://${host}/`));
      expect([error.code, neverSent(error)]).toEqual(['forbidden', true]);
      api.answer = (_, response) => response.writeHead(302, { location: `http://${host}/` }).end();
      expect((await failure(outbound.fetch('http://api.example/'))).code).toBe('forbidden');
      expect(proxy.seen).toEqual(['GET http://api.example/']);
    },
  );

  it('asks for a private host that is allowed', async () => {
    const outbound = outboundWith(['10.0.0.0/8', '*.corp']);
    for (const host of ['inner.example', 'wiki.corp']) expect((await outbound.fetch(`http://${host}`)).ok).toBe(true);
  });

  it('reaches loopback directly, and still only when it is allowed', async () => {
    expect((await failure(outboundWith().fetch(api.url))).code).toBe('forbidden');
    expect((await outboundWith(['127.0.0.1']).fetch(api.url)).ok).toBe(true);
    expect([proxy.seen, api.requests.length]).toEqual([[], 1]);
  });

  it('knows that nothing was sent when the proxy refuses a tunnel', async () => {
    const error = await failure(outboundWith().fetch('https://api.example/pay', { method: 'POST' }));
    expect(error.message).toMatch(/^Could not reach api.example through the proxy at 127.*: it answered 403.$/);
    expect([neverSent(error), proxy.seen]).toEqual([true, ['CONNECT api.example:443']]);
  });

  it.each(['http', 'https'])('knows that nothing was sent over %s when the proxy wants a login', async (scheme) => {
    vi.stubEnv('HTTP_PROXY', proxy.url);
    const error = await failure(outboundWith().fetch(`${scheme}://api.example/pay`, { method: 'POST' }));
    expect([error.message, neverSent(error)]).toEqual([expect.stringMatching(/proxy.*407/), true]);
  });

  it.each(['http', 'https'])('knows that nothing was sent over %s when the proxy is down', async (scheme) => {
    const gone = await startProxy({});
    await gone.close();
    vi.stubEnv('HTTP_PROXY', gone.url);
    const error = await failure(outboundWith().fetch(`${scheme}://api.example/pay`, { method: 'POST' }));
    expect([error.message, neverSent(error)]).toEqual([expect.stringMatching(/proxy at .*refused/), true]);
  });

  it("carries the admin's own requests, each redirect by its own way", async () => {
    const dispatcher = new ProxyDispatcher();
    expect(await (await request('http://wiki.corp/', { dispatcher })).body.json()).toEqual({ ok: true });
    api.answer = ({ url }, response) =>
      url === '/' ? response.writeHead(302, { location: 'http://wiki.corp/end' }).end() : response.end('end');
    expect(await (await fetch(api.url, { dispatcher })).text()).toBe('end');
    expect(proxy.seen).toEqual(['GET http://wiki.corp/', 'GET http://wiki.corp/end']);
  });
});
