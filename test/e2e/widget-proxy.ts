import { request as forward } from 'node:http';
import { connect } from 'node:net';
import { serve } from '../support/peers/serve.js';

const PREFIX = '/support/chat';

/** A reverse proxy that serves Foyer under a path prefix, and whose WebSockets a test can refuse, ignore, deafen or cut. */
export async function startProxy(target) {
  const links = new Set();
  // A chat whose WebSocket was refused just before a mend comes back by polling.
  const polls = new Set();
  const state = { down: false, upgrades: true, paths: [] };
  const admits = ({ url }) => {
    state.paths.push(url);
    return url.startsWith(`${PREFIX}/`) && !(state.down && url.includes('socket.io'));
  };
  const http = await serve((request, response) => {
    if (!admits(request)) return response.writeHead(502).end();
    const { method, headers } = request;
    const onward = forward(target() + request.url.slice(PREFIX.length), { method, headers, agent: false });
    onward.on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
    onward.on('error', () => response.destroy());
    response.on('close', () => onward.destroy());
    if (request.url.includes('transport=polling')) polls.add(response.on('close', () => polls.delete(response)));
    request.pipe(onward);
  });
  http.server.on('upgrade', (request, browser) => {
    browser.on('error', () => {});
    const isAdmitted = admits(request);
    if (state.upgrades === 'ignored') return browser.resume().on('end', () => browser.end());
    if (!isAdmitted || !state.upgrades) return browser.end('HTTP/1.1 400 Bad Request\r\n\r\n');
    const server = connect(Number(new URL(target()).port), '127.0.0.1').on('error', () => {});
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    server.write(`GET ${request.url.slice(PREFIX.length)} HTTP/1.1\r\n${headers.join('')}\r\n`);
    const link = { browser, server };
    links.add(link);
    browser.pipe(server).pipe(browser);
    browser.on('close', () => links.delete(link) && server.destroy());
  });
  const cut = () => {
    state.down = true;
    for (const { browser } of links) browser.destroy();
    for (const poll of polls) poll.destroy();
  };
  return {
    url: http.url + PREFIX,
    state,
    cut,
    /** What browsers send still arrives, but nothing comes back. */
    deafen() {
      for (const { browser, server } of links) server.unpipe(browser).resume();
    },
    mend: () => void Object.assign(state, { down: false, upgrades: true, paths: [] }),
    close() {
      cut();
      return http.close();
    },
  };
}
