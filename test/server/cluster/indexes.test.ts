import { MongoClient } from 'mongodb';
import { expect, it, onTestFinished } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { answer, say } from '../../support/foyer.js';
import { startMcpShop } from '../../support/mcp-shop.js';
import { callThenReport, route, startStage } from '../../support/stage.js';

it("uses an index for every query on a turn's path", async () => {
  const [stage, shop] = await Promise.all([startStage({ leaseSeconds: 2 }), startMcpShop()]);
  const mongo = new MongoClient(stage.server.options.mongoUri);
  onTestFinished(() => Promise.all([stage.server.close(), shop.close(), mongo.close()]));
  const db = mongo.db();
  const id = await stage.tenant({
    agents: { help: { description: 'Help', rag: { namespace: 'help' } } },
    attachments: { enabled: true },
    supervisor: { history_summary_enabled: true, history_summary_recent_turns: 1 },
  });
  const tenant = stage.server.foyer.tenant(id);
  await tenant.knowledge.put('help', { id: 'returns', title: 'Returns', text: 'Returns are free for thirty days.' });
  const auth = { type: 'api_key', owner: 'user' };
  const draft = await tenant.contracts.submit({ protocol: 'mcp_remote', agent_id: 'shop', url: shop.url, auth });
  await tenant.contracts.approve(draft.id, { install: 'required' });
  stage.script((request) => {
    const { kind, query } = request.purpose;
    if (kind === 'route') return route(query === 'book' ? 'shop' : 'help');
    return query === 'book' ? callThenReport(['book', { item: 'a' }])(request) : 'Free.';
  });
  // A new process has nothing cached.
  await stage.restart();
  await db.createCollection('system.profile', { capped: true, size: 32_000_000 });
  await db.command({ profile: 2 });

  const visitor = await stage.server.chat(id);
  const file = await visitor.upload(new Blob(['My receipt']), 'receipt.txt');
  await visitor.send('are returns free?', { files: [file] });
  await visitor.idle();
  const chat = await stage.server.chat(id, { user: { id: 'kim' }, anonymousToken: visitor.token });
  await say(chat, 'book');
  await answer(chat);
  await answer(chat, true, { apiKey: 'the key of kim' });
  expect(textOf(await answer(chat))).toBe('done');
  await chat.feedback((await say(chat, 'are returns free?')).id, { rating: 'up' });
  await Promise.all([chat.conversations(), chat.agents(), stage.server.chat(id, { user: { id: 'kim' } })]);

  // The sweep, and the renewal of a running turn's lease, come by the clock.
  stage.script(() => new Promise(() => {}));
  await chat.send('wait');
  const profile = () =>
    db
      .collection('system.profile')
      .find({ planSummary: { $exists: true } })
      .toArray();
  const commands = async () => JSON.stringify((await profile()).map(({ command }) => command.filter ?? command.q));
  await expect.poll(commands, { timeout: 30_000, interval: 300 }).toMatch(/dueAt.*lease\.owner/);
  await chat.stop();

  // The adapter's change stream reads the oplog.
  const queries = (await profile()).filter(({ ns }) => !/\.(socket_notices|system\.profile)$/.test(ns));
  const touched = new Set(queries.map(({ ns }) => ns.slice(db.databaseName.length + 1)));
  expect([...touched]).toEqual(expect.arrayContaining(['conversations', 'messages', 'tenants', 'audit', 'counters']));
  // GridFS asks once whether its bucket is empty, which reads one file at most.
  const isProbe = ({ ns, command }) =>
    ns.endsWith('.files') && command.limit === 1 && JSON.stringify(command.filter) === '{}';
  const scans = queries.filter((query) => query.planSummary.includes('COLLSCAN') && !isProbe(query));
  expect(scans.map(({ ns, command }) => `${ns} ${JSON.stringify(command.filter ?? command.q ?? command)}`)).toEqual([]);
});
