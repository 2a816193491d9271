import { randomUUID } from 'node:crypto';
import { request as forward } from 'node:http';
import { createFoyer } from 'foyer-chat';
import { scriptedModel } from 'foyer-chat/testing';
import { pino } from 'pino';
import { TEST_SECRET, testMongoUri } from '../../support/database.js';
import { serve } from '../../support/peers/serve.js';

const PREFIX = '/support/chat';

/** Picks the first agent, calls the tool that the customer's message names, and repeats the outcome. */
function obey({ purpose, messages, tools }) {
  if (purpose.kind === 'route') {
    return { json: { mode: 'parallel', agents: [{ name: purpose.agents[0].name, task: '' }], skill: '', reply: '' } };
  }
  const last = messages.at(-1);
  if (last.role === 'tool') return `Outcome ${last.results[0].outcome}: ${last.results[0].content}`;
  const tool = tools?.find(({ name }) => name.endsWith(purpose.query));
  return tool ? { calls: [{ name: tool.name }] } : 'No such tool.';
}

/** Foyer under a path prefix, behind a proxy that has no WebSockets and keeps all that it passes to clients. */
export async function startBehindProxy({ host = '127.0.0.1', ...options } = {}) {
  const [sent, logs] = [[], []];
  const proxy = await serve((request, response) => {
    if (!request.url.startsWith(`${PREFIX}/`) || request.headers.upgrade) return response.writeHead(404).end();
    const headers = { ...request.headers, 'accept-encoding': 'identity' };
    const onward = forward(`${inner.url}${request.url.slice(PREFIX.length)}`, {
      method: request.method,
      headers,
      agent: false,
    });
    onward.on('error', () => response.destroy());
    onward.on('response', (answer) => {
      answer.on('data', (chunk) => sent.push(chunk)).pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    response.on('close', () => onward.destroy());
    request.pipe(onward);
  });
  const url = `${proxy.url.replace('127.0.0.1', host)}${PREFIX}`;
  const [model, mongoUri] = [scriptedModel(obey), testMongoUri()];
  const logger = pino({ level: 'trace' }, { write: (line) => logs.push(line) });
  const settings = { mongoUri, secret: TEST_SECRET, publicUrl: url, allowHosts: ['127.0.0.1'], logger };
  const foyer = await createFoyer({ ...settings, providers: { scripted: model }, ...options });
  const inner = await foyer.listen({ port: 0, host: '127.0.0.1' });
  return {
    foyer,
    url,
    model,
    mongoUri,
    logs,
    sent: () => Buffer.concat(sent).toString(),
    async tenant(request, approval = {}, config = {}) {
      const id = `t${randomUUID().slice(0, 8)}`;
      await foyer.tenants.put(id, { defaults: { llm: { model: 'scripted/any' } }, ...config });
      const { contracts } = foyer.tenant(id);
      if (request) await contracts.approve((await contracts.submit(request)).id, { install: 'automatic', ...approval });
      return { id, contracts };
    },
    close: () => foyer.close().finally(proxy.close),
  };
}
