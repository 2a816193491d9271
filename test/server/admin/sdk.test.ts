import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { answer, partsOf, say } from '../../support/foyer.js';
import { callThenReport, route } from '../../support/stage.js';
import { rewardsCard } from './agent-card.js';
import { eventually, startAdminStage } from './rig.js';
import { databaseOf } from './stored.js';

let stage, database;
beforeAll(async () => {
  stage = await startAdminStage();
  stage.tool('refund');
  stage.tool('charge', { run: () => Promise.reject(new Error('the line was cut')) });
  database = databaseOf(stage.server);
});
afterAll(() => database.close());

describe.each(['in process', 'over HTTP'])('the SDK %s', (where) => {
  const sdk = () => (where === 'in process' ? stage.server.foyer : stage.admin);
  // A route calls the method that is used in process, so the dearer tests need only the longer way.
  const overHttp = where === 'over HTTP' ? test : () => {};
  const named = (name) => ({ supervisor: { assistant_name: name } });
  const fresh = async (config = {}) => sdk().tenant(await stage.tenant(config));

  test('keeps versions, refuses a stale save, and rolls back', async () => {
    const { tenants } = sdk();
    const id = randomUUID();
    expect(await tenants.put(id, named('One'), { ifVersion: 0 })).toMatchObject({ id, version: 1 });
    expect((await tenants.patch(id, named('Two'), { ifVersion: 1 })).version).toBe(2);
    await expect(tenants.put(id, named('Lost'), { ifVersion: 1 })).rejects.toMatchObject({ code: 'conflict' });
    expect(await tenants.rollback(id, 1, { ifVersion: 2 })).toMatchObject({ version: 3, config: named('One') });
    expect((await tenants.get(id, { version: 2 })).config).toMatchObject(named('Two'));
    expect(await tenants.versions(id, { after: 3, limit: 1 })).toEqual([
      { version: 2, createdAt: expect.stringMatching(/Z$/) },
    ]);
    expect(await tenants.status(id)).toMatchObject({ offlineModel: true, url: stage.server.url });
    expect([await tenants.delete(id), await tenants.delete(id)]).toEqual([true, false]);
    await expect(tenants.get(id)).rejects.toMatchObject({ name: 'FoyerError', code: 'unknown_tenant' });
  });

  test('checks a config as put would, without storing it', async () => {
    const id = randomUUID();
    const wrong = { agents: { shop: { description: 'Shop', tools: ['refnd'] } } };
    const problems = [{ path: 'agents.shop.tools.0', message: expect.stringContaining('Did you mean "refund"?') }];
    expect(await sdk().tenants.check(id, wrong)).toEqual({ problems, warnings: [] });
    await expect(sdk().tenants.put(id, wrong)).rejects.toMatchObject({ code: 'invalid_config', problems });
    const { config } = await sdk().tenants.check(id, { providers: { openai: { api_key: 'sk-secret' } } });
    expect(config.providers).toEqual({ openai: { api_key: '[hidden]' } });
    await expect(sdk().tenants.get(id)).rejects.toMatchObject({ code: 'unknown_tenant' });
  });

  test('lists every tenant, or a page of them', async () => {
    const prefix = `z${randomUUID()}`;
    const ids = Array.from({ length: 101 }, (_, index) => `${prefix}-${1000 + index}`);
    await sdk().tenants.put(ids[0], {});
    const stored = database.db.collection('tenants');
    const first = await stored.findOne({ _id: ids[0] });
    await stored.insertMany(ids.slice(1).map((_id) => ({ ...first, _id })));
    onTestFinished(() => stored.deleteMany({ _id: { $in: ids } }));
    const listed = async (page) =>
      (await sdk().tenants.list(page)).map(({ id }) => id).filter((id) => id.startsWith(prefix));
    expect(await listed()).toEqual(ids);
    expect(await listed({ after: ids[4], limit: 2 })).toEqual(ids.slice(5, 7));
  });

  overHttp('signs users, and exports and erases one whose id is no safe path', async () => {
    const acme = await fresh(['refund']);
    stage.script(() => 'Hello');
    const chat = await stage.server.chat(acme.id, {
      token: await acme.signUser({ id: '..', name: 'Kim' }, { expiresInSeconds: 600 }),
    });
    await say(chat, 'Hi');
    expect((await acme.users.export('..')).conversations[0].messages).toHaveLength(2);
    expect(await acme.users.erase('..')).toMatchObject({ userId: '..', found: true });
    expect((await acme.conversations.list()).conversations).toEqual([]);
    const secret = await acme.identity.secret();
    expect(await acme.identity.rotate({ graceSeconds: 0 })).not.toBe(secret);
  });

  overHttp('stores, lists, searches and deletes knowledge, of a tenant and shared', async () => {
    for (const base of [(await fresh()).knowledge, sdk().knowledge]) {
      const id = 'https://acme.example/help?page=1#top';
      expect(
        await base.put('help/ü', { id, text: 'Returns are free for thirty days.' }, { ttlSeconds: 600 }),
      ).toMatchObject({ status: 'added' });
      expect(await base.namespaces()).toEqual([{ namespace: 'help/ü', documents: 1 }]);
      expect((await base.list('help/ü', { limit: 1 })).documents).toMatchObject([{ id }]);
      expect(await base.search('help/ü', 'are returns free?', { k: 1 })).toMatchObject([{ documentId: id }]);
      expect([await base.delete('help/ü', id), await base.delete('help/ü', id)]).toEqual([true, false]);
    }
  });

  overHttp('reviews a contract, and audits each decision', async () => {
    const { contracts, audit } = await fresh();
    const submit = (description) => contracts.submit(rewardsCard(stage.server.url, description));
    const first = await submit('Old words');
    expect(await contracts.approve(first.id, { install: 'automatic', by: 'Ana' })).toMatchObject({
      status: 'approved',
      install: 'automatic',
    });
    const second = await submit('New words');
    expect(await contracts.diff(second.id, first.id)).toMatchObject({ from: first.id, to: second.id });
    await contracts.approve(second.id);
    expect((await contracts.rollback('rewards')).id).toBe(first.id);
    expect((await contracts.reject((await submit('Other words')).id)).status).toBe('rejected');
    await expect(contracts.refresh('rewards')).rejects.toThrow('no URL');
    await contracts.revoke('rewards');
    expect(await contracts.list({ status: 'revoked', limit: 5 })).toContainEqual(
      expect.objectContaining({ id: first.id }),
    );
    expect((await contracts.get(first.id)).contract.tools).toMatchObject([{ name: 'points' }]);
    expect(await audit.list({ limit: 1 })).toMatchObject([{ type: 'contract_reviewed', action: 'revoke' }]);
  });

  overHttp('finds conversations by text, user, feedback and date, a page at a time', async () => {
    const { id, conversations } = await fresh(['refund']);
    stage.script((request) =>
      JSON.stringify(request.messages).includes('pay') ? callThenReport(['refund', { amount: 1 }])(request) : 'Noted',
    );
    const chats = [];
    for (const [user, text] of [
      ['a', 'My PARCEL (a+b) is late'],
      ['b', 'Die Größe passt nicht'],
      ['c', 'pay for the "parcel"'],
    ]) {
      chats.push(await stage.server.chat(id, { user: { id: user, name: user.toUpperCase() } }));
      await say(chats.at(-1), text);
    }
    await chats[1].feedback(chats[1].messages[1].id, { rating: 'down' });
    const users = async (query) => (await conversations.list(query)).conversations.map(({ userId }) => userId).join('');
    // The third waits on a card, so its messages are not archived yet.
    expect(await users({ search: 'parcel' })).toBe('ca');
    expect(await users({ search: '"parcel"' })).toBe('ca');
    expect(await users({ search: 'late (A+B)' })).toBe('a');
    expect(await users({ search: 'GRÖ' })).toBe('b');
    expect(await users({ search: 'position' })).toBe('');
    expect(await users({ feedback: 'down' })).toBe('b');
    expect(await users({ userId: 'a', from: '2020-01-01' })).toBe('a');
    expect(await users({ before: '2020-01-01' })).toBe('');
    const page = await conversations.list({ limit: 2 });
    expect(page.conversations[1]).toMatchObject({ userName: 'B', last: { role: 'assistant', text: 'Noted' } });
    await conversations.delete(page.conversations[1].id);
    expect(await conversations.list({ limit: 2, after: page.next })).toEqual({
      conversations: [expect.objectContaining({ userId: 'a' })],
    });
  });

  overHttp('draws a turn as a timeline, while it waits and after', async () => {
    const agents = {
      shop: { description: 'Shop', tools: ['refund'], rag: { namespace: 'help' } },
      other: { description: 'Other' },
    };
    const acme = await fresh({ agents });
    await acme.knowledge.put('help', { id: 'refunds', text: 'A refund takes five days.' });
    stage.script((request) =>
      request.purpose.kind === 'route' ? route('shop') : callThenReport(['refund', { amount: 5 }])(request),
    );
    const chat = await stage.server.chat(acme.id, { user: { id: 'kim', email: 'kim@acme.example' } });
    const reply = await say(chat, 'A refund please');
    const timeline = () => acme.conversations.timeline(chat.conversationId, reply.id);
    expect((await timeline()).steps.at(-1)).toMatchObject({ kind: 'card', status: 'waiting' });
    await answer(chat);
    const { steps, ...heading } = await timeline();
    expect(heading).toMatchObject({
      status: 'done',
      agents: ['shop'],
      input: { text: 'A refund please' },
      modelCalls: 3,
      toolCalls: 1,
    });
    expect(steps).toMatchObject([
      { kind: 'route', model: 'scripted/main', route: { mode: 'parallel', agents: [{ name: 'shop' }] } },
      { kind: 'retrieval', passages: [{ documentId: 'refunds' }] },
      { kind: 'model', calls: [{ name: 'refund', arguments: { amount: 5 } }] },
      { kind: 'card', status: 'done', card: { status: 'accepted' } },
      {
        kind: 'tool',
        status: 'done',
        call: { tool: 'refund', sideEffect: true },
        result: { ok: true },
        ms: expect.any(Number),
      },
      { kind: 'model', text: 'done' },
    ]);
    expect(await acme.conversations.get(chat.conversationId, { limit: 1 })).toMatchObject({
      user: { email: 'kim@acme.example' },
      messages: [{ id: reply.id }],
      hasOlder: true,
      busy: false,
    });
    await expect(acme.conversations.timeline(chat.conversationId, chat.messages[0].id)).rejects.toMatchObject({
      code: 'not_found',
    });
  });

  overHttp('lists unknown outcomes for follow-up, and counts them in the stats', async () => {
    const acme = await fresh(['charge']);
    const chat = await stage.server.chat(acme.id, { user: { id: 'kim' } });
    for (const amount of [1, 2]) {
      stage.script(callThenReport(['charge', { amount }]));
      await say(chat, 'Charge me');
      await answer(chat);
    }
    stage.script(() => 'Hello');
    const other = await stage.server.chat(acme.id);
    await other.feedback((await say(other, 'Hi')).id, { rating: 'up' });

    const { conversations } = acme;
    const first = await conversations.unknownOutcomes({ limit: 1 });
    expect(first.outcomes).toMatchObject([{ userId: 'kim', actions: [{ tool: 'charge', arguments: { amount: 2 } }] }]);
    const [{ conversationId, turnId }] = first.outcomes;
    const rest = { outcomes: [expect.objectContaining({ turnId: chat.messages[1].id })] };
    expect(await conversations.unknownOutcomes({ after: first.next })).toEqual(rest);
    expect((await conversations.timeline(conversationId, turnId)).steps).toContainEqual(
      expect.objectContaining({ kind: 'tool', status: 'unknown' }),
    );
    await conversations.followUp(conversationId, turnId, { by: 'Ana', note: 'It went through.' });
    expect(await conversations.unknownOutcomes({ followedUp: false })).toEqual(rest);
    expect((await conversations.unknownOutcomes({ followedUp: true })).outcomes).toMatchObject([
      { followUp: { by: 'Ana' } },
    ]);
    expect((await conversations.list({ unknownOutcome: true })).conversations).toMatchObject([
      { userId: 'kim', flags: { unknownOutcome: true } },
    ]);
    expect((await conversations.list({ unknownOutcome: false })).conversations).toMatchObject([
      { id: other.conversationId },
    ]);

    const total = {
      conversations: 2,
      turns: 3,
      toolCalls: 2,
      toolFailures: 2,
      unknownOutcomes: 2,
      feedback: { up: 1, down: 0 },
    };
    await eventually(async () => expect((await acme.stats({ days: 3 })).total).toMatchObject(total));
    const stats = await acme.stats({ days: 3 });
    expect(stats.days.map(({ date }) => date).toSorted()).toEqual(stats.days.map(({ date }) => date));
    expect(stats.days).toMatchObject([{ turns: 0 }, {}, {}]);
    const { firstTextMs } = await conversations.timeline(other.conversationId, other.messages[1].id);
    expect(stats.total.firstTextMs).toEqual({ median: firstTextMs, p95: firstTextMs });
  });

  overHttp("gives a customer's attachment, through its own conversation only", async () => {
    const acme = await fresh({ agents: { shop: { description: 'Shop' } }, attachments: { enabled: true } });
    stage.script(() => 'Seen');
    const [chat, other] = [await stage.server.chat(acme.id), await stage.server.chat(acme.id)];
    const upload = await chat.upload(new Blob(['Order A-1']), "Kim's résumé.txt");
    await chat.send('See this', { files: [upload] });
    await chat.idle();
    const file = await acme.conversations.attachment(chat.conversationId, partsOf(chat, 'file')[0].id);
    expect([file.name, file.type, await file.text()]).toEqual(["Kim's résumé.txt", 'text/plain', 'Order A-1']);
    await expect(acme.conversations.attachment(other.conversationId, upload.id)).rejects.toMatchObject({
      code: 'not_found',
    });
  });

  overHttp("treats another tenant's conversation as one that does not exist", async () => {
    stage.script(() => 'Hello');
    const chat = await stage.chat(['refund']);
    const reply = await say(chat, 'Hi');
    const { conversations } = await fresh();
    const attempts = {
      get: undefined,
      timeline: reply.id,
      followUp: reply.id,
      attachment: 'f',
      post: { text: 'x' },
      takeOver: { operator: 'Eve' },
      handBack: undefined,
      delete: undefined,
    };
    for (const [method, argument] of Object.entries(attempts))
      await expect(conversations[method](chat.conversationId, argument), method).rejects.toMatchObject({
        code: 'not_found',
      });
    expect((await say(chat, 'Still there?')).position).toBe(3);
  });

  overHttp('manages keys, grants and webhooks', async () => {
    const { keys, grants, webhooks } = sdk().tenant(await stage.server.tenant());
    expect(await grants.get()).toBeNull();
    const { key, ...shown } = await keys.create({ name: 'CI' });
    expect(await keys.list()).toEqual([{ ...shown, hint: key.slice(-4) }]);
    expect(await grants.set({ tools: ['refund'] })).toMatchObject({ tools: ['refund'], hosts: [] });
    expect([await keys.revoke(shown.id), await keys.revoke(shown.id)]).toEqual([true, false]);
    const { secret, ...webhook } = await webhooks.create({ url: 'https://hooks.example/foyer', events: ['budget'] });
    expect(await webhooks.update(webhook.id, {})).toEqual(webhook);
    await webhooks.update(webhook.id, { enabled: false });
    expect(await webhooks.list()).toEqual([{ ...webhook, enabled: false }]);
    expect(await webhooks.deliveries(webhook.id, { limit: 1 })).toEqual([]);
    await expect(webhooks.redeliver(webhook.id, 'none')).rejects.toMatchObject({ code: 'not_found' });
    expect(await webhooks.delete(webhook.id)).toBe(true);
  });

  test('names what is wrong with a call', async () => {
    const acme = await fresh();
    const mistakes = [
      [() => acme.conversations.list({ limit: 0 }), 'limit'],
      [() => sdk().tenants.list({ limit: -1 }), 'limit'],
      [() => acme.conversations.list({ serach: 'x' }), 'serach'],
      [() => acme.conversations.list({ after: 'x' }), 'after'],
      [() => acme.conversations.list({ userId: { $ne: '' } }), 'userId'],
      [() => acme.conversations.get(undefined), 'id'],
      [() => acme.conversations.post('c', { text: ' ' }), 'text'],
      [() => acme.users.erase(), 'user id'],
      [() => acme.stats({ days: 'many' }), 'days'],
      [() => acme.webhooks.create({ url: 'file:///hooks' }), 'url'],
      [() => sdk().tenants.put(acme.id, {}, { ifversion: 1 }), 'ifversion'],
      [() => sdk().tenants.rollback(acme.id), 'version'],
    ];
    for (const [call, word] of mistakes)
      await expect(call()).rejects.toMatchObject({ code: 'invalid_request', message: expect.stringContaining(word) });
    await expect(acme.grants.set({ hosts: ['http://a/b'] })).rejects.toThrow('Write a host');
    await expect(sdk().tenant('nobody').stats()).rejects.toMatchObject({ code: 'unknown_tenant' });
  });
});
