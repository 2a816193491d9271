import { afterAll, beforeAll, expect, it } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { say } from '../../support/foyer.js';
import { gate, startStage } from '../../support/stage.js';

let stage;
beforeAll(async () => {
  stage = await startStage();
  stage.script(() => 'ok');
});
afterAll(() => stage?.server.close());

const sign = (id) => stage.server.foyer.tenant(stage.lastTenant).signUser({ id });
const said = (chat) => chat.messages.filter(({ role }) => role === 'user').map(textOf);

/** Takes the chat offline, until the function that it gives is called. */
function disconnect(chat) {
  const { token } = chat;
  const back = gate();
  chat.identify(() => back.then(() => token)).catch(() => {});
  return back.open;
}

it('sends what was written offline to the conversation that it was written in', async () => {
  const chat = await stage.chat([], { user: { id: 'kim' } });
  await say(chat, 'old');
  const old = chat.conversationId;
  await chat.newConversation();
  await say(chat, 'recent');
  const reconnect = disconnect(chat);
  const steps = [
    chat.newConversation(),
    chat.send('new'),
    chat.open(old),
    chat.send('old again'),
    chat.newConversation(),
  ];
  reconnect();
  await Promise.all(steps);
  const all = [];
  for (const { id } of (await chat.conversations()).conversations) all.push(await chat.open(id).then(() => said(chat)));
  expect(all.sort()).toEqual([['new'], ['old', 'old again'], ['recent']]);
});

it.each(['a logout', 'another user'])('drops the transcript and the unsent messages at once, at %s', async (change) => {
  const chat = await stage.chat([], { user: { id: 'ann' } });
  const bob = await sign('bob');
  await say(chat, 'stored');
  disconnect(chat);
  void chat.newConversation();
  const unsent = chat.send('unsent').catch(({ code }) => code);
  if (change === 'a logout') void chat.logout();
  const signedIn = chat.identify(bob);
  expect([chat.messages, chat.session]).toEqual([[], undefined]);
  await signedIn;
  expect([await unsent, chat.messages, (await chat.conversations()).conversations]).toEqual(['closed', [], []]);
});

it('gives the next user nothing of a visitor who logged out', async () => {
  const chat = await stage.chat([]);
  await say(chat, 'as a visitor');
  await chat.logout();
  await chat.identify(await sign('bob'));
  expect((await chat.conversations()).conversations).toEqual([]);
});

it("refuses a new conversation that has another customer's id", async () => {
  const ann = await stage.chat([], { user: { id: 'ann' } });
  await say(ann, 'mine');
  const opening = stage.server.chat(stage.lastTenant, { conversationId: ann.conversationId, fresh: true });
  await expect(opening).rejects.toMatchObject({ code: 'not_found' });
});

it('takes the repeat of a stored message as sent, though a sign-in has moved its conversation meanwhile', async () => {
  const first = await stage.chat([]);
  const tenant = stage.lastTenant;
  await say(first, 'once');
  const { conversationId } = first;
  const repeat = { id: first.messages[0].id, text: 'once', conversationId };
  await first.identify(await sign('bob'));
  const { link } = await stage.server.chat(tenant);
  expect(await link.request('message:send', repeat)).toEqual({ seq: 0 });
  expect(said(first)).toEqual(['once']);

  const refused = { code: 'not_found' };
  await expect(link.request('message:send', { ...repeat, id: 'a'.repeat(24) })).rejects.toMatchObject(refused);
  for (const other of [await stage.server.chat(tenant, { user: { id: 'ann' } }), await stage.chat([])])
    await expect(other.link.request('message:send', repeat)).rejects.toMatchObject(refused);
});

it('keeps a comment when its rating changes, until the comment is emptied', async () => {
  const chat = await stage.chat([]);
  const { id } = await say(chat, 'hello');
  const after = (feedback) => chat.feedback(id, feedback).then(() => chat.messages[1].feedback);
  await after({ rating: 'down', comment: 'Too short' });
  expect(await after({ rating: 'up' })).toEqual({ rating: 'up', comment: 'Too short' });
  expect(await after({ rating: 'up', comment: '' })).toEqual({ rating: 'up' });
});
