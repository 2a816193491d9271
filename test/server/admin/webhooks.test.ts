import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { say, startFoyer } from '../../support/foyer.js';
import { startAdminStage, startReceiver } from './rig.js';
import { databaseOf } from './stored.js';

let stage;
let database;
beforeAll(async () => {
  stage = await startAdminStage();
  stage.script(() => 'Grüße ☕');
  database = databaseOf(stage.server);
});
afterAll(() => database.close());

const stored = () => database.db.collection('webhook_deliveries');

async function hooked(statusOf, events = ['turn_ended']) {
  const receiver = await startReceiver(statusOf);
  const acme = stage.admin.tenant(await stage.tenant({ agents: { shop: { description: 'Shop' } } }));
  const webhook = await acme.webhooks.create({ url: receiver.url, events });
  const chat = await stage.server.chat(acme.id, { user: { id: 'kim' } });
  const shows = (...expected) =>
    expect.poll(() => acme.webhooks.deliveries(webhook.id), { interval: 200 }).toMatchObject(expected);
  return { receiver, acme, webhook, chat, shows };
}

test("a tenant's chosen events arrive signed, as foyer.on hears them, and another tenant's do not", async () => {
  const { receiver, acme, webhook, chat, shows } = await hooked(undefined, ['message']);
  const heard = [];
  onTestFinished(stage.server.foyer.on('message', (event) => event.tenant === acme.id && heard.push(event)));
  await say(await stage.chat({ agents: { shop: { description: 'Shop' } } }), 'Not theirs');
  await say(chat, 'Hi');
  await shows({ status: 'delivered', attempts: 1 }, { status: 'delivered', attempts: 1 });
  const payloads = receiver.received.map(({ body, headers }) => new Webhook(webhook.secret).verify(body, headers));
  const expected = heard.map((data) => ({ type: 'message', timestamp: data.at, data }));
  expect(payloads.sort((a, b) => a.data.message.position - b.data.message.position)).toEqual(expected);
  expect(receiver.received.map(({ headers }) => headers['webhook-id']).sort()).toEqual(
    heard.map(({ id }) => id).sort(),
  );
  expect(JSON.stringify(await database.db.collection('webhooks').find().toArray())).not.toContain(
    webhook.secret.slice(6),
  );
});

test('a failed delivery outlives a restart and a new secret, and is sent again under the same id', async () => {
  let status = 503;
  const { receiver, webhook, chat, shows } = await hooked(() => status);
  await say(chat, 'Hi');
  await shows({ status: 'pending', error: 'The receiver answered 503.' });
  await stage.restart({
    secret: 'the next secret, which is just as long',
    previousSecrets: [stage.server.options.secret],
  });
  await stage.server.foyer.reseal();
  await stage.restart({ previousSecrets: [] });
  status = 200;
  await stored().updateOne({ webhook: webhook.id }, { $set: { dueAt: new Date() } });
  await shows({ status: 'delivered' });
  const [first, last] = [receiver.received[0], receiver.received.at(-1)];
  expect(last.headers['webhook-id']).toBe(first.headers['webhook-id']);
  expect(new Webhook(webhook.secret).verify(last.body, last.headers)).toEqual(JSON.parse(first.body));
});

test('the tenth failure gives up, redeliver tries again, and a 410 turns the webhook off', async () => {
  let status = 302;
  const { acme, webhook, chat, shows } = await hooked(() => status);
  await say(chat, 'Hi');
  await shows({ status: 'pending', error: 'The receiver answered 302.' });
  await stored().updateOne({ webhook: webhook.id }, { $set: { attempts: 9, dueAt: new Date() } });
  await shows({ status: 'failed', attempts: 10 });
  status = 410;
  await acme.webhooks.redeliver(webhook.id, (await acme.webhooks.deliveries(webhook.id, { status: 'failed' }))[0].id);
  await shows({ status: 'failed', attempts: 11 });
  expect(await acme.webhooks.list()).toMatchObject([{ enabled: false }]);
});

test('with two processes, no event misses a new webhook and each is sent once', async () => {
  const second = await startFoyer(stage.server.options);
  onTestFinished(second.close);
  const { receiver, acme, shows } = await hooked();
  const chats = await Promise.all([second, second, stage.server].map((server) => server.chat(acme.id)));
  await Promise.all(chats.map((chat) => say(chat, 'Hi')));
  await shows(...chats.map(() => ({ status: 'delivered', attempts: 1 })));
  expect(receiver.received).toHaveLength(3);
});

test("deliveries go with their user, and webhooks with their tenant, and neither is another tenant's to touch", async () => {
  const { acme, webhook, chat, shows } = await hooked(() => 500, ['message']);
  await say(chat, 'Forget me');
  await say(await stage.server.chat(acme.id, { user: { id: 'lee' } }), 'Keep me');
  await shows({}, {}, {}, {});
  const other = stage.admin.tenant(await stage.server.tenant()).webhooks;
  const [{ id: deliveryId }] = await acme.webhooks.deliveries(webhook.id);
  expect(await other.delete(webhook.id)).toBe(false);
  for (const attempt of [
    () => other.update(webhook.id, { enabled: false }),
    () => other.deliveries(webhook.id),
    () => other.redeliver(webhook.id, deliveryId),
  ])
    await expect(attempt()).rejects.toMatchObject({ code: 'not_found' });
  await acme.users.erase('kim');
  expect((await stored().find({ tenant: acme.id }).toArray()).map(({ userId }) => userId)).toEqual(['lee', 'lee']);
  await stage.admin.tenants.delete(acme.id);
  for (const name of ['webhooks', 'webhook_deliveries'])
    expect(await database.db.collection(name).countDocuments({ tenant: acme.id })).toBe(0);
});
