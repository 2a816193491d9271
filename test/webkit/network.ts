import { createHash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { request as forward } from 'node:http';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { serve } from '../support/peers/serve.js';

/** With this query, any address gives an empty page. */
export const BLANK = '?blank-for-the-driver';

const isLoopback = ({ hostname }) => /^(127\.0\.0\.1|(.+\.)?localhost)$/.test(hostname);

/** Whether a URL fits a regular expression, or a pattern with `*` and `**`. */
export function fits(pattern, url) {
  if (pattern instanceof RegExp) return pattern.test(url);
  const source = pattern.replace(/\*\*?|\W/g, (sign) => ({ '**': '.*', '*': '[^/]*' })[sign] ?? `\\${sign}`);
  return new RegExp(`^${source}$`).test(url);
}

/** Sends a page on with a script put first. The page's policy is widened by that script's hash alone. */
async function relayWithScript(answer, response, script) {
  const { 'content-length': _, ...headers } = answer.headers;
  const hash = `'sha256-${createHash('sha256').update(script).digest('base64')}'`;
  if (headers['content-security-policy'])
    headers['content-security-policy'] = headers['content-security-policy'].replace(/script-src[^;]*/, `$& ${hash}`);
  const html = (await buffer(answer)).toString('latin1');
  const page = html.replace(/^(\s*<!doctype[^>]*>)?/i, (doctype) => `${doctype}<script>${script}</script>`);
  response.writeHead(answer.statusCode, headers).end(page, 'latin1');
}

/**
 * WebDriver neither sees requests nor runs a script before a page's own, so the browser is given this proxy, which does both.
 * It reaches loopback only.
 */
export async function startNetwork({ emit, firstScript }) {
  const state = { routes: [], headers: {}, isOffline: false, cookieUrls: new Set() };
  const links = new Set();
  const track = (link) => links.add(link.on('close', () => links.delete(link)));
  const cut = () => {
    for (const link of links) link.destroy();
  };

  function relay(incoming, response, request) {
    const { origin, port, pathname, search } = new URL(incoming.url);
    const wantsPage = incoming.headers.accept?.startsWith('text/html');
    const headers = { ...incoming.headers, ...state.headers, ...(wantsPage && { 'accept-encoding': 'identity' }) };
    const onward = forward(`http://127.0.0.1:${port}${pathname}${search}`, {
      method: incoming.method,
      headers,
      agent: false,
    });
    onward.on('response', (answer) => {
      const { statusCode, headers } = answer.on('error', () => response.destroy());
      emit('response', { url: request.url, status: () => statusCode, request: () => request });
      if (headers['set-cookie']) state.cookieUrls.add(origin + pathname);
      if (wantsPage && headers['content-type']?.startsWith('text/html'))
        relayWithScript(answer, response, firstScript()).catch(() => response.destroy());
      else answer.pipe(response.writeHead(statusCode, headers));
    });
    onward.on('error', () => response.destroy());
    response.on('close', () => onward.destroy());
    incoming.pipe(onward);
  }

  const http = await serve((incoming, response) => {
    const { url, method } = incoming;
    if (url.endsWith(BLANK) || url.endsWith('/favicon.ico'))
      return response.writeHead(200, { 'content-type': 'text/html' }).end();
    const request = { url: () => url, method: () => method };
    emit('request', request);
    track(response.on('close', () => emit(response.writableFinished ? 'requestfinished' : 'requestfailed', request)));
    const route = {
      request: () => request,
      // WebKit would answer a closed connection by asking again.
      abort: async () => void response.socket?.end('Not HTTP\r\n\r\n'),
      continue: async () => relay(incoming, response, request),
    };
    if (state.isOffline || !isLoopback(new URL(url))) return route.abort();
    const { handler = route.continue } = state.routes.findLast(({ pattern }) => fits(pattern, url)) ?? {};
    handler(route);
  });

  http.server.on('upgrade', (incoming, browser) => {
    const url = new URL(incoming.url);
    const socket = Object.assign(new EventEmitter(), { isClosed: () => !browser.readable });
    emit('websocket', socket);
    track(browser.on('error', () => {}));
    if (state.isOffline || !isLoopback(url)) return browser.destroy();
    const server = connect(Number(url.port), '127.0.0.1').on('error', () => browser.destroy());
    // Uncompressed, what a server sends can be read as it stands.
    const { 'sec-websocket-extensions': _, ...headers } = { ...incoming.headers, ...state.headers };
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    server.write(`GET ${url.pathname}${url.search} HTTP/1.1\r\n${lines.join('')}\r\n`);
    server.once('data', (bytes) => {
      if (String(bytes).startsWith('HTTP/1.1 101')) {
        browser.write(bytes);
        return server.pipe(browser);
      }
      // After a refusal, WebKit would use the connection again for requests that are meant for the proxy.
      server.destroy();
      browser.end(`${String(bytes).split('\r\n')[0]}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`);
    });
    server.on('data', (bytes) => socket.emit('framereceived', { payload: String(bytes) }));
    browser.pipe(server).on('end', () => browser.end());
    browser.on('close', () => server.destroy());
  });

  return {
    state,
    cut,
    address: new URL(http.url).host,
    close() {
      cut();
      return http.close();
    },
  };
}
