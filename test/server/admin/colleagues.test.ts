import { createAdmin } from 'foyer-chat/admin';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { say, until } from '../../support/foyer.js';
import { gate } from '../../support/stage.js';
import { rewardsCard } from './agent-card.js';
import { ADMIN_KEY, startAdminStage } from './rig.js';

let stage;
beforeAll(async () => {
  stage = await startAdminStage();
});
afterAll(() => stage.server.close());

const conflict = (words) => ({ code: 'conflict', message: expect.stringContaining(words) });
/** Two programs, each with a client of its own. */
const colleagues = (tenant) => [stage.server.foyer.tenant(tenant), client(tenant)];
const client = (tenant) => createAdmin({ url: stage.server.url, key: ADMIN_KEY }).tenant(tenant);

describe('contracts', () => {
  async function approved() {
    const [ana, ben] = colleagues(await stage.tenant({})).map(({ contracts }) => contracts);
    const submit = (description, more = {}) =>
      ana.submit({ ...rewardsCard(stage.server.url, description), by: 'Ana', ...more });
    const first = await ana.approve((await submit('One')).id, { install: 'automatic' });
    const statuses = async () => (await ana.list()).map(({ status }) => status).reverse();
    return { ana, ben, submit, first, statuses };
  }

  test('a stale approval brings back neither an earlier version nor an overtaken draft', async () => {
    const { ana, ben, submit, first, statuses } = await approved();
    const draft = await submit('Two');
    await ana.approve((await submit('Three')).id, { by: 'Ana', note: 'Looks right' });
    for (const { id } of [first, draft])
      await expect(ben.approve(id, { note: 'Mine' })).rejects.toMatchObject(conflict('approved by Ana: "Looks right"'));
    expect(await statuses()).toEqual(['superseded', 'superseded', 'approved']);
    await ben.rollback(first.id);
    expect(await statuses()).toEqual(['approved', 'superseded', 'superseded']);
  });

  test('revoking an earlier version stops the agent, unless only that version is meant', async () => {
    const { ana, ben, submit, first, statuses } = await approved();
    const second = await ana.approve((await submit('Two')).id);
    await ana.approve((await submit('Three')).id);
    await ben.revoke(first.id, { version_only: true });
    expect(await statuses()).toEqual(['revoked', 'superseded', 'approved']);
    await ben.revoke(second.id, { by: 'Ben' });
    expect(await statuses()).toEqual(['revoked', 'revoked', 'revoked']);
    expect(await ana.revoke(second.id, { by: 'Ana' })).toMatchObject({ by: 'Ben' });
  });

  test('a note changes no setting, and a decision that names an old revision is refused', async () => {
    const { ana, ben, submit, first } = await approved();
    const draft = await submit('Two');
    expect((await ben.get(first.id)).revision).toBe(first.revision);
    const amended = await ana.approve(first.id, { install: 'required', tools: { points: { risk: 'admin' } } });
    for (const [method, { id, revision }] of [
      ['approve', first],
      ['rollback', first],
      ['revoke', first],
      ['approve', draft],
      ['reject', draft],
    ])
      await expect(ben[method](id, { if_revision: revision })).rejects.toMatchObject(conflict('has changed'));
    const noted = await ben.approve(first.id, { note: 'Checked' });
    expect(noted).toMatchObject({ install: 'required', effective: amended.effective });
    await ben.approve(first.id, { install: 'automatic', if_revision: noted.revision });
  });

  test("a submission that names what was pending does not set aside a colleague's", async () => {
    const { submit, statuses } = await approved();
    const { id } = await submit('Two');
    await expect(submit('Three', { if_pending: [] })).rejects.toMatchObject(conflict('Ana submitted'));
    await submit('Three', { if_pending: [id] });
    expect(await statuses()).toEqual(['approved', 'superseded', 'pending']);
  });
});

test('of two writes to a document that name the same state, one is refused', async () => {
  const both = colleagues(await stage.tenant({})).map(({ knowledge }) => knowledge);
  const [ana, ben] = both;
  const listed = async () => (await ben.list('help', { id: 'returns' })).documents;
  await ana.put('help', { id: 'other', text: 'Other' });
  let ifUpdatedAt = 'never';
  for (const round of ['added', 'changed']) {
    const put = (knowledge, who) =>
      knowledge.put('help', { id: 'returns', text: `# ${round} ${who}` }, { ifUpdatedAt });
    const results = await Promise.allSettled(both.map(put));
    const outcomes = results.map(({ value, reason }) => value?.status ?? reason.code);
    expect(outcomes.toSorted()).toEqual([round, 'conflict']);
    expect(await listed()).toMatchObject([{ title: `${round} ${outcomes.indexOf(round)}` }]);
    await expect(ben.delete('help', 'returns', { ifUpdatedAt })).rejects.toMatchObject({ code: 'conflict' });
    [{ updatedAt: ifUpdatedAt }] = await listed();
  }
  expect(await ben.delete('help', 'returns', { ifUpdatedAt })).toBe(true);
});

describe('hand-offs', () => {
  const kim = { id: 'u_42', name: 'Kim', email: 'kim@acme.example' };

  async function desk(timeout_seconds = 300, user = undefined) {
    stage.script(({ messages }) => `Answer to ${messages.at(-1).text.match(/Q\d+/g)?.at(-1)}`);
    const agents = { shop: { description: 'Shop' } };
    const chat = await stage.chat({ agents, handoff: { enabled: true, timeout_seconds } }, { user });
    const [ana, ben] = colleagues(stage.lastTenant).map(({ conversations }) => conversations);
    const said = () => chat.messages.map(textOf);
    const answered = (question) => until(chat, () => !chat.busy && said().includes(`Answer to ${question}`));
    return { chat, id: chat.conversationId, ana, ben, said, answered };
  }

  test('someone who has lost a conversation can neither reply nor hand back, named or not', async () => {
    const { id, ana, ben } = await desk();
    const stranger = client(stage.lastTenant).conversations;
    await ana.takeOver(id, { operator: 'Ana' });
    await ben.takeOver(id, { operator: 'Ben', force: true });
    for (const stale of [
      () => ana.post(id, { text: 'Late' }),
      () => ana.handBack(id),
      () => stranger.post(id, { text: 'Late', author: 'Ana' }),
      () => stranger.handBack(id, { operator: 'Ana' }),
      () => stranger.post(id, { text: 'Whose?' }),
      () => stranger.handBack(id),
    ])
      await expect(stale()).rejects.toMatchObject(conflict('Ben has this conversation'));
    await ben.post(id, { text: 'Mine' });
    await stranger.post(id, { text: 'Shipped', author: 'Courier' });
    await ben.handBack(id);
    await expect(ana.post(id, { text: 'Late', author: 'Ana' })).rejects.toMatchObject(conflict('The assistant has'));
    await ben.post(id, { text: 'One more thing', author: 'Ben' });
    expect((await ana.get(id)).messages.map(({ author }) => author)).toEqual(['Ben', 'Courier', 'Ben']);
  });

  test('a write that names what it saw is refused once the customer or a colleague has changed that', async () => {
    const { chat, id, ana, ben } = await desk();
    await chat.requestHandoff();
    let { seq: seenSeq } = await ana.get(id);
    await chat.leaveEmail(kim.email);
    await expect(ana.handBack(id, { seenSeq })).rejects.toMatchObject(conflict(kim.email));
    await expect(ana.delete(id, { seenSeq })).rejects.toMatchObject(conflict('not deleted'));
    await ben.takeOver(id, { operator: 'Ben' });
    const seizure = ana.takeOver(id, { operator: 'Ana', force: true, seenSeq });
    await expect(seizure).rejects.toMatchObject(conflict('Ben has'));
    ({ seq: seenSeq } = await ana.get(id));
    await ben.delete(id, { seenSeq });
    await expect(ana.get(id)).rejects.toMatchObject({ code: 'not_found' });
  });

  test('an address stays through a second request, a hand-back and its being marked as done', async () => {
    const { chat, id, ana } = await desk(0.05);
    await chat.requestHandoff();
    await until(chat, () => chat.handoff?.status === 'missed');
    await chat.leaveEmail(kim.email);
    for (const change of [
      () => chat.requestHandoff(),
      () => ana.takeOver(id, { operator: 'Ana' }),
      () => ana.handBack(id),
      () => chat.requestHandoff(),
      () => ana.handBack(id),
    ]) {
      await change();
      const { email, handoff } = await ana.get(id);
      expect([email, handoff ? handoff.email : email]).toEqual([kim.email, kim.email]);
    }
    const { users } = client(stage.lastTenant);
    expect((await users.export(chat.session.user.id)).conversations).toMatchObject([{ email: kim.email }]);

    const listed = async (handoff) => (await ana.list({ handoff })).conversations.length;
    expect(await Promise.all(['any', 'ended', 'ever'].map(listed))).toEqual([0, 1, 1]);
    await chat.leaveEmail('typed-meanwhile@acme.example');
    expect(await Promise.all(['missed', 'ended', 'ever'].map(listed))).toEqual([1, 0, 1]);
  });

  test('a customer who asks for a person before any message is listed by name', async () => {
    const { chat, id, ana } = await desk(300, kim);
    await chat.requestHandoff();
    expect((await ana.list({ handoff: 'any' })).conversations).toMatchObject([{ userName: 'Kim' }]);
    expect((await ana.get(id)).user).toMatchObject(kim);
  });

  test('a conversation whose operator has gone returns to the queue, and then to the assistant', async () => {
    const { chat, id, ana, said, answered } = await desk(0.05);
    const statuses = new Set();
    chat.on('change', () => chat.handoff && statuses.add(chat.handoff.status));
    await ana.takeOver(id, { operator: 'Ana' });
    await ana.post(id, { text: 'One moment' });
    expect((await ana.get(id)).handoff.until).toBeUndefined();
    await chat.send('Q1');
    await answered('Q1');
    expect([[...statuses], said()]).toEqual([
      ['active', 'requested', 'missed'],
      ['One moment', 'Q1', 'Answer to Q1'],
    ]);
    await expect(ana.post(id, { text: 'Back' })).rejects.toMatchObject(conflict('Nobody answered in time'));
    await ana.handBack(id);
    expect((await ana.get(id)).handoff).toBeUndefined();
  });

  test('the assistant answers what no person did, however it was left waiting', async () => {
    const { chat, id, ana, said, answered } = await desk();
    await chat.requestHandoff();
    await chat.send('Q1');
    await ana.takeOver(id, { operator: 'Ana' });
    const { seq: seenSeq } = await ana.get(id);
    await chat.send('Q2');
    await ana.post(id, { text: 'Ana on Q1', seenSeq });
    await chat.send('Q3');
    await ana.handBack(id);
    await answered('Q3');
    expect(said()).toEqual(['Q1', 'Q2', 'Answer to Q2', 'Ana on Q1', 'Q3', 'Answer to Q3']);

    const [asked, never] = [gate(), gate()];
    stage.script(() => asked.open() ?? never);
    await chat.send('Q4');
    await asked;
    await chat.send('Queued behind it');
    await ana.takeOver(id, { operator: 'Ana' });
    stage.script(() => 'Answer to Q5');
    await ana.handBack(id);
    await answered('Q5');
    expect(said().slice(-2)).toEqual(['Queued behind it', 'Answer to Q5']);
  });

  test("a program's note is no reply, and someone who leaves puts only their own conversation in the queue", async () => {
    const { chat, id, ana, ben, answered } = await desk();
    await ana.takeOver(id, { operator: 'Ana' });
    await chat.send('Q1');
    await ben.post(id, { text: 'Shipped', author: 'Courier' });
    expect((await ana.get(id)).handoff.until).toBeDefined();
    await expect(ben.handBack(id, { operator: 'Ben', to: 'queue' })).rejects.toMatchObject(conflict('Ana has'));
    await ana.handBack(id, { to: 'queue' });
    expect((await ben.get(id)).handoff).toMatchObject({ status: 'requested', until: expect.any(String) });
    await ben.handBack(id);
    await answered('Q1');

    await chat.requestHandoff();
    expect(await ana.post(id, { text: 'Me again', author: 'Ana' })).toMatchObject({ role: 'operator' });
  });

  test('an erasure says how much it erased, and does not take an address for an id', async () => {
    const { chat } = await desk(300, kim);
    await say(chat, 'Q1');
    chat.close();
    const { users } = client(stage.lastTenant);
    const mistaken = { code: 'not_found', message: expect.stringMatching(/no user with the id.*"u_42"/) };
    await expect(users.erase('Kim@acme.example')).rejects.toMatchObject(mistaken);
    await expect(users.export(kim.email)).rejects.toMatchObject(mistaken);
    expect(await users.erase(kim.id)).toMatchObject({ found: true, conversations: 1, files: 0 });
    expect(await users.erase(kim.id)).toMatchObject({ found: false, conversations: 0 });
  });
});
