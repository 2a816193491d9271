import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { FOYER_COMMAND } from '../../support/command.js';
import { pendingCard, say, startFoyer } from '../../support/foyer.js';
import { callThenReport, gate } from '../../support/stage.js';
import { startAnthropic } from '../../support/stand-ins/anthropic.js';
import { ENDLESS_LEASE, ONE_AGENT, puppet, showing, startPair } from './pair.js';

it('lets a sent action finish on close, says that it is not ready, and leaves the queue to another process', async () => {
  const pair = await startPair({ drainSeconds: 600 });
  onTestFinished(pair.close);
  const [sent, done] = [gate(), gate()];
  const pay = callThenReport(['pay', { amount: 1 }]);
  pair.stage.script((request) => (request.purpose.query === 'pay' ? pay(request) : 'from the other'));
  const here = await pair.stage.chat([pair.tool('pay', { run: () => Promise.all([sent.open(), done]) })]);
  await say(here, 'pay');
  await Promise.all([sent, here.answer(pendingCard(here).id, { accept: true })]);
  const closed = pair.stage.server.foyer.close();
  const ready = async () => (await fetch(`${pair.stage.server.url}/readyz`)).status;
  await expect.poll(ready, { timeout: 30_000 }).toBe(503);
  await here.send('sent while it drains');
  done.open();
  await closed;
  const there = await pair.tabOf(here);
  await there.idle();
  expect(there.messages.map(textOf)).toEqual(['pay', 'done', 'sent while it drains', 'from the other']);
  expect(pair.stage.ran).toHaveLength(1);
});

it('hands over a turn that outlasts drainSeconds, without waiting for its lease', async () => {
  const pair = await startPair({ drainSeconds: 0.1 });
  onTestFinished(pair.close);
  const called = puppet(pair.stage);
  const here = await pair.stage.chat(ONE_AGENT);
  const there = await pair.tabOf(here);
  await here.send('hello');
  (await called).write('From the fir');
  await showing('From the fir', there);
  pair.stage.script(() => 'From the second');
  await pair.stage.server.foyer.close();
  await there.idle();
  expect(there.messages.map(textOf)).toEqual(['hello', 'From the second']);
});

it.skipIf(process.platform === 'win32')('hands over on SIGTERM to foyer serve', { timeout: 180_000 }, async () => {
  const asked = gate();
  let answers = false;
  const model = await startAnthropic(() => (answers ? 'From the second' : new Promise(() => asked.open())));
  const other = await startFoyer({ providers: { anthropic: model.provider }, leaseSeconds: ENDLESS_LEASE });
  const folder = await mkdtemp(join(tmpdir(), 'foyer drain '));
  await writeFile(join(folder, 'agents.yaml'), JSON.stringify(ONE_AGENT));
  const env = {
    ...process.env,
    MONGODB_URI: other.options.mongoUri,
    FOYER_SECRET: other.options.secret,
    FOYER_DRAIN_SECONDS: '0.1',
    FOYER_LEASE_SECONDS: String(ENDLESS_LEASE),
    FOYER_LOG_LEVEL: 'error',
    FOYER_PROVIDERS_ANTHROPIC_API_KEY: model.provider.apiKey,
    FOYER_PROVIDERS_ANTHROPIC_BASE_URL: model.provider.baseUrl,
  };
  const args = [...FOYER_COMMAND, 'serve', folder, '--port', '0'];
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await Promise.all([other.close(), model.close(), rm(folder, { recursive: true })]);
  });
  const [line] = await once(child.stdout, 'data');
  const url = `http://127.0.0.1:${/localhost:(\d+)/.exec(String(line))?.[1]}`;
  const here = await other.chat('default', { url });
  await Promise.all([asked, here.send('hello')]);
  answers = true;
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
  const there = await other.chat('default', { token: here.token });
  await there.idle();
  expect(there.messages.map(textOf)).toEqual(['hello', 'From the second']);
});

it('closes while its customers go on making requests', async () => {
  const server = await startFoyer();
  onTestFinished(server.close);
  const tenant = await server.tenant({ limits: { messages_per_minute_per_user: 1_000_000 } });
  const chats = await Promise.all(Array.from({ length: 4 }, () => server.chat(tenant)));
  let requests = 0;
  const keepAsking = async (chat) => {
    for (; chat.connection === 'online'; requests++) await chat.stop().catch(() => {});
  };
  for (let count = 0; count < 60; count++) void keepAsking(chats[count % chats.length]);
  await expect.poll(() => requests, { timeout: 30_000 }).toBeGreaterThan(100);
  await server.foyer.close();
  await expect(fetch(`${server.url}/healthz`)).rejects.toThrow();
});
