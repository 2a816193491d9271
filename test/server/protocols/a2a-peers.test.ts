import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { createAdapter } from '../../../server/tools/a2a/adapter.js';
import { startA2aPeer } from '../../support/peers/a2a-peer.js';
import { adapterRig, resuming } from '../../support/peers/adapter-rig.js';

const rig = adapterRig(createAdapter);
afterAll(rig.close);

const shipped = {
  state: 'completed',
  text: 'Shipped.',
  data: { parcel: 7 },
  files: [{ name: '7.pdf', url: 'https://courier.example/7.pdf' }],
};

describe.each([
  { line: '1.0', streaming: true, binding: 'JSONRPC' },
  { line: '1.0', streaming: false, binding: 'JSONRPC' },
  { line: '1.0', streaming: true, binding: 'HTTP+JSON' },
  { line: '0.3', streaming: true, binding: 'JSONRPC' },
  { line: '0.3', streaming: false, binding: 'JSONRPC' },
  { line: '0.3', streaming: true, binding: 'HTTP+JSON' },
])('a $line peer over $binding, streaming $streaming', (options) => {
  let peer;
  let contract;
  beforeAll(async () => {
    peer = await startA2aPeer(options);
    ({ contract } = await rig.discover(peer.url));
  });
  afterEach(() => {
    peer.before = undefined;
  });
  afterAll(() => peer.close());

  const say = (message, more) => rig.call(contract, 'ship', { message }, more);

  it('has a tool for each skill, all with the highest risk', () => {
    expect(contract).toMatchObject({ agent_id: 'courier', publisher: 'Courier Ltd', intents: ['How much?'] });
    expect(contract.tools).toMatchObject([
      { name: 'quote', risk: 'write', confirmation: 'confirm', input_schema: { required: ['message'] } },
      { name: 'ship', risk: 'write' },
    ]);
  });

  it('gives a plain reply, a task and a rejection as plain JSON', async () => {
    expect(await say('hello')).toMatchObject({ status: 'done', result: { text: 'Hello there' } });
    expect(await say('send it')).toMatchObject({
      status: 'done',
      result: { ...shipped, files: [{ url: shipped.files[0].url }] },
    });
    expect(await say('dynamite')).toMatchObject({
      status: 'refused',
      reason: expect.stringContaining('We do not carry that'),
    });
  });

  it('does not take a failed task for one that did nothing', async () => {
    expect(await say('fragile')).toMatchObject({ status: 'unknown', reason: 'The task failed: The van broke down' });
  });

  it('sends a follow-up with the same context and no task', async () => {
    const { memory } = await say('send it');
    await say('and another', { memory });
    expect(memory.contextId).toBeTruthy();
    expect(peer.received.at(-1)).toEqual({ said: 'and another', contextId: memory.contextId, taskId: undefined });
  });

  it("sends an answer with that task's ids, from another process", async () => {
    const other = adapterRig(createAdapter);
    onTestFinished(other.close);
    const asked = await say('ship it');
    expect(asked).toMatchObject({ status: 'input_required', request: { message: 'To which city?' } });
    const answer = { accept: true, values: { answer: 'Oslo' } };
    const done = await other.call(contract, 'ship', { message: 'ship it' }, resuming(asked, answer));
    expect(done.result.text).toBe('Parcel weighed.\n\nShipped.');
    const taskId = [...peer.states.keys()].at(-1);
    expect(peer.received.at(-1)).toEqual({ said: 'Oslo', taskId, contextId: asked.memory.contextId });
  });

  it("uses the peer's own form, and keeps its values through a 401", async () => {
    const asked = await say('insure it');
    expect(asked.request.schema.required).toEqual(['value']);
    peer.before = (request, response) => !request.headers.authorization && response.sendStatus(401);
    const turnedAway = await say('insure it', resuming(asked, { accept: true, values: { value: 90 } }));
    expect(turnedAway.status).toBe('unauthorized');
    const credential = { headers: { authorization: 'Bearer new' } };
    expect(await say('insure it', { ...resuming(turnedAway), credential })).toMatchObject({ status: 'done' });
    expect(peer.received.at(-1).said).toEqual({ value: 90 });
  });

  it('cancels the task when its form is declined', async () => {
    const asked = await say('ship it');
    expect(await say('ship it', resuming(asked, { accept: false }))).toMatchObject({ status: 'refused' });
    expect(peer.states.get(asked.state.taskId)).toMatch(/canceled/i);
  });

  it('continues the same task after auth-required', async () => {
    const withSignIn = { ...contract, auth: { type: 'oauth2' } };
    const asked = await rig.call(withSignIn, 'ship', { message: 'account balance' });
    expect(asked.status).toBe('unauthorized');
    expect(await say('account balance', resuming(asked))).toMatchObject({ status: 'done' });
    expect(peer.received.at(-1).taskId).toBe(asked.state.taskId);
  });

  it('cancels a task that wants a sign-in which the contract does not offer', async () => {
    expect(await say('account balance')).toMatchObject({
      status: 'refused',
      reason: expect.stringContaining('Sign in first'),
    });
    expect([...peer.states.values()].at(-1)).toMatch(/canceled/i);
  });

  it('shows the page of a sign-in that the peer runs by itself', async () => {
    expect(await say('customs')).toMatchObject({
      status: 'input_required',
      request: { url: 'https://courier.example/login' },
    });
  });

  it('shows progress, and finishes a task whose connection was cut without sending it again', async () => {
    const progress = [];
    const onProgress = ({ message }) => {
      progress.push(message);
      peer.server.closeAllConnections();
      peer.events.emit('arrive');
    };
    expect(await say('track one', { onProgress })).toMatchObject({ status: 'done', result: { text: 'Shipped.' } });
    expect(progress).toEqual(['On the van']);
    expect(peer.received.filter(({ said }) => said === 'track one')).toHaveLength(1);
  });

  it('cancels the task when the call is stopped', async () => {
    const stop = new AbortController();
    expect(await say('track two', { signal: stop.signal, onProgress: () => stop.abort() })).toMatchObject({
      status: 'unknown',
    });
    expect([...peer.states.values()].at(-1)).toMatch(/canceled/i);
  });

  it.each([
    [503, 'unknown'],
    [400, 'refused'],
    [401, 'unauthorized'],
  ])('sends once when the answer is %i', async (code, status) => {
    let requests = 0;
    peer.before = (_request, response) => ++requests && response.sendStatus(code);
    expect([(await say('send it')).status, requests]).toEqual([status, 1]);
  });
});
