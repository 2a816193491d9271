import { once } from 'node:events';
import { createServer } from 'node:http';
import express from 'express';
import { createFoyer } from 'foyer-chat';
import { connect } from 'foyer-chat/client';
import { scriptedModel } from 'foyer-chat/testing';
import Koa from 'koa';
import { Server } from 'socket.io';
import { io } from 'socket.io-client';
import { expect, it, onTestFinished } from 'vitest';
import { textOf } from '../../shared/messages.js';
import { TEST_SECRET, testMongoUri } from '../support/database.js';
import { say } from '../support/foyer.js';

const mongoUri = testMongoUri();
const hosts = {
  Node: () => createServer((request, response) => response.end(`host ${request.url}`)),
  Express: () =>
    createServer(express().use(express.json(), (request, response) => response.send(`host ${request.url}`))),
  Koa: () =>
    createServer(new Koa().use((context) => Object.assign(context, { body: `host ${context.url}` })).callback()),
};

it.each(Object.keys(hosts))(
  "serves under a sub-path of a %s server, beside that server's own Socket.IO",
  async (kind) => {
    const server = hosts[kind]();
    const addOwnSockets = () => {
      const sockets = new Server(server);
      sockets.on('connection', (socket) => socket.on('echo', (text, reply) => reply(text)));
      return sockets;
    };
    const early = kind === 'Express' ? undefined : addOwnSockets();
    const foyer = await createFoyer({
      mongoUri,
      secret: TEST_SECRET,
      logLevel: 'silent',
      providers: { scripted: scriptedModel(() => 'hello') },
    });
    foyer.attach(server, { path: '/support/chat/' });
    const own = early ?? addOwnSockets();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${server.address().port}`;
    await foyer.tenants.put('acme', {
      defaults: { llm: { model: 'scripted/any' } },
      agents: { shop: { description: 'Shop' } },
    });
    const chat = await connect({ url: `${url}/support/chat`, tenant: 'acme' });
    const socket = io(url, { transports: ['websocket'], forceNew: true });
    onTestFinished(async () => {
      chat.close();
      socket.close();
      await foyer.close();
      server.closeAllConnections();
      await own.close();
    });
    const get = async (path: string) => (await fetch(url + path)).text();

    expect(textOf(await say(chat, 'hi'))).toBe('hello');
    expect(await get('/support/chat/healthz')).toBe('{"status":"ok"}');
    for (const path of ['/healthz', '/support/chatter/healthz', '/support/chat/own-page'])
      expect(await get(path)).toBe(`host ${path}`);
    expect(await socket.emitWithAck('echo', 'before')).toBe('before');

    await foyer.close();
    expect(await get('/support/chat/healthz')).toBe('host /support/chat/healthz');
    expect(await socket.emitWithAck('echo', 'after')).toBe('after');
  },
);

it('names an unknown option, and a port that is taken', async () => {
  await expect(createFoyer({ mongoUrl: 'x' })).rejects.toThrow(/"mongoUrl" is not an option. Did you mean "mongoUri"/);
  const foyer = await createFoyer({ mongoUri, secret: TEST_SECRET, logLevel: 'silent' });
  onTestFinished(() => foyer.close());
  const { port } = await foyer.listen({ port: 0, host: '127.0.0.1' });
  await expect(foyer.listen({ port, host: '127.0.0.1' })).rejects.toThrow(/another program is using it/);
});

it('answers 404 to what is not its own, on a server that has no other listener', async () => {
  const server = createServer();
  const foyer = await createFoyer({ mongoUri, secret: TEST_SECRET, logLevel: 'silent' });
  foyer.attach(server, { path: '/one' });
  foyer.attach(server, { path: '/two' });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(async () => {
    await foyer.close();
    server.close().closeAllConnections();
  });
  const statuses = ['/', '/healthz', '/one/nothing', '/one/healthz', '/two/healthz'].map(
    async (path) => (await fetch(`http://127.0.0.1:${server.address().port}${path}`)).status,
  );

  expect(await Promise.all(statuses)).toEqual([404, 404, 404, 200, 200]);
});
