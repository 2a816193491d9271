import { json } from 'node:stream/consumers';
import { ToolError } from 'foyer-chat';
import { createAdmin } from 'foyer-chat/admin';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, pendingCard, say, startFoyer, until } from '../../support/foyer.js';
import { startScriptedMcp } from '../../support/peers/scripted-mcp.js';
import { serve } from '../../support/peers/serve.js';
import { calls, gate, resultsIn, type Stage, startStage, textIn } from '../../support/stage.js';
import { databaseOf } from '../admin/stored.js';
import { approvalCards, KIM, LARGE, script, waitingForStaff } from './desk.js';

let stage: Stage;
let database;
beforeAll(async () => {
  stage = await startStage({ adminKey: 'an admin key that is long enough for the tests' });
  database = databaseOf(stage.server);
});
afterAll(() => database.close());

const agents = (...tools) => ({ shop: { description: 'The shop', tools } });

describe('a call that a rule puts before staff', () => {
  it('waits after the customer confirms, and is sent once when staff approve; one that meets the rule does not wait', async () => {
    const { chat, approval, waiting, decide, shop, ask } = await waitingForStaff(stage);
    expect(approval).toMatchObject({
      conversationId: chat.conversationId,
      userId: 'u_42',
      tool: 'refund',
      arguments: { amount: 500 },
      rule: 'large-refunds',
      createdAt: expect.stringMatching(/^\d{4}-.*Z$/),
    });
    expect(pendingCard(chat)).toMatchObject({ kind: 'approval', answeredBy: 'staff', reason: LARGE.message });
    expect(stage.ran).toEqual([]);

    expect(textOf(await decide(true, { note: 'Checked the photo' }))).toBe('done');
    expect(stage.ran).toMatchObject([{ tool: 'refund', args: { amount: 500 }, user: 'u_42' }]);
    expect(await waiting()).toEqual([]);
    const decision = { approve: true, operator: 'Ana', note: 'Checked the photo' };
    expect(await shop().approvals.get(approval.id)).toMatchObject({
      status: 'approved',
      decision,
      result: { outcome: 'done' },
    });

    expect(textOf(await ask('refund 200'))).toBe('done');
    expect([await waiting(), stage.ran.at(-1).args]).toEqual([[], { amount: 200 }]);
  });

  it('shows staff the facts and their note, and the customer and the model only the message', async () => {
    stage.tool('risk', { risk: 'read', run: () => ({ score: 'SCORE-97' }) });
    const facts = { risk: { tool: 'risk', arguments: { amount: 'args.amount' } } };
    const rules = [{ ...LARGE, facts, require: "risk.score == 'low'" }];
    const { chat, approval, decide, shop } = await waitingForStaff(stage, { config: { rules } });
    expect(approval.rules).toEqual([
      { rule: LARGE.name, require: rules[0].require, message: LARGE.message, facts: { risk: { score: 'SCORE-97' } } },
    ]);

    const reply = await decide(false, { note: 'Looks like FRAUD', message: 'Please send a photo.' });
    expect(textOf(reply)).toBe('refused: A member of staff has turned this request down. Please send a photo.');
    expect(approvalCards(chat)).toMatchObject([{ status: 'declined', message: 'Please send a photo.' }]);
    await say(chat, 'why');
    expect(JSON.stringify([chat.messages, stage.requests])).not.toMatch(/SCORE|FRAUD|Ana/);
    expect(JSON.stringify(await shop().users.export('u_42'))).not.toContain('SCORE');
    expect(stage.ran.map(({ tool }) => tool)).not.toContain('refund');
  });

  it('keeps the first decision, and tells the others who made it', async () => {
    const { approval, shop, settled } = await waitingForStaff(stage);
    const other = await startFoyer({ ...stage.server.options, tools: stage.tools });
    onTestFinished(() => other.close());
    const desks = [shop(), other.foyer.tenant(shop().id)];
    const names = ['Ana', 'Bo', 'Cy', 'Di'];
    const results = await Promise.allSettled(
      names.map((operator, n) => desks[n % 2].approvals.decide(approval.id, { approve: true, operator })),
    );
    const winner = names[results.findIndex(({ status }) => status === 'fulfilled')];
    const conflict = { code: 'conflict', message: `${winner} has already approved this request.` };
    expect(results.flatMap((result) => result.reason ?? [])).toMatchObject([conflict, conflict, conflict]);
    await settled();
    await expect(shop().approvals.decide(approval.id, { approve: false })).rejects.toMatchObject(conflict);
    expect(stage.ran).toHaveLength(1);
  });

  it('cannot be accepted by the customer, who can withdraw it', async () => {
    const { chat, approval, shop, waiting, settled } = await waitingForStaff(stage);
    const { id } = pendingCard(chat);
    for (const values of [undefined, { phrase: 'confirm' }, { apiKey: 'key' }])
      await expect(chat.answer(id, { accept: true, values })).rejects.toMatchObject({ code: 'forbidden' });
    await expect(chat.connectTicket(id)).rejects.toMatchObject({ code: 'not_found' });
    await say(chat, 'yes, approved');
    expect(await waiting()).toHaveLength(1);

    expect(await chat.answer(id, { accept: false })).toBe('declined');
    expect(textOf(await settled())).toMatch(/^declined: They withdrew/);
    expect(await chat.answer(id, { accept: true })).toBe('declined');
    await expect(shop().approvals.decide(approval.id, { approve: true })).rejects.toThrow('The customer has withdrawn');
    expect(stage.ran).toEqual([]);
  });

  it('expires, and the customer is told', async () => {
    const limits = { approval_ttl_seconds: 1.5 };
    const { chat, approval, shop, settled } = await waitingForStaff(stage, { config: { limits } });
    expect(textOf(await settled())).toBe('refused: No member of staff got to this request in time.');
    expect(approvalCards(chat)).toMatchObject([{ status: 'expired' }]);
    await expect(shop().approvals.decide(approval.id, { approve: true })).rejects.toThrow('has expired');
    expect(stage.ran).toEqual([]);
  });

  it('is not put to staff again by a model that will not take no', async () => {
    const { chat, decide, waiting } = await waitingForStaff(stage, { tool: { confirmation: 'none' } });
    stage.script((request) => (resultsIn(request).length < 2 ? calls(['refund', { amount: 500 }]) : 'Sorry.'));
    await decide(false);
    expect(approvalCards(chat)).toHaveLength(1);
    expect(await waiting()).toEqual([]);
  });
});

describe('after an approval', () => {
  it('sends nothing if the preview now refuses', async () => {
    let isOpen = true;
    const preview = () => (isOpen ? { title: 'Refund' } : Promise.reject(new ToolError('It was refunded.')));
    const { decide, shop, approval } = await waitingForStaff(stage, { tool: { preview } });
    isOpen = false;
    expect(textOf(await decide())).toBe('refused: It was refunded.');
    expect((await shop().approvals.get(approval.id)).result).toEqual({
      outcome: 'refused',
      reason: 'It was refunded.',
    });
    expect(stage.ran).toEqual([]);
  });

  it('sends nothing if a fact now breaks another rule', async () => {
    let status = 'delivered';
    stage.tool('order', { risk: 'read', run: () => ({ status }) });
    const facts = { order: { tool: 'order', arguments: { amount: 'args.amount' } } };
    const delivered = { name: 'delivered', tools: ['refund'], facts, require: "order.status == 'delivered'" };
    const { decide } = await waitingForStaff(stage, { config: { rules: [LARGE, delivered] } });
    status = 'refunded';
    expect(textOf(await decide())).toMatch(/^refused/);
    expect(stage.ran.map(({ tool }) => tool)).not.toContain('refund');
  });

  it.each(['none', 'confirm'] as const)('asks both again if the card has changed (confirmation: %s)', async (kind) => {
    let fee = '$1';
    const preview = () => ({ rows: [{ label: 'Fee', value: fee }] });
    const tool = kind === 'none' ? { preview, confirmation: kind } : { preview };
    const { chat, decide, waiting, shop } = await waitingForStaff(stage, { tool });
    fee = '$90';
    await decide();
    expect(pendingCard(chat)).toMatchObject({ kind: 'confirm', changes: [{ before: '$1', after: '$90' }] });
    await answer(chat);
    const [second] = await waiting();
    expect(second.card.rows).toEqual([{ label: 'Fee', value: '$90' }]);
    expect(stage.ran).toEqual([]);
    const ended = gate();
    onTestFinished(stage.server.foyer.on('turn_ended', () => ended.open()));
    await shop().approvals.decide(second.id, { approve: true });
    await ended;
    expect(stage.ran).toHaveLength(1);
  });

  it.each(['fact', 'preview'])('returns to the queue if its %s cannot be had', async (failing) => {
    let down = '';
    const unless = (part, value) => () => (down === part ? Promise.reject(new Error('Unavailable')) : value);
    stage.tool('order', { risk: 'read', run: unless('fact', { total: 1 }) });
    const facts = { order: { tool: 'order', arguments: { amount: 'args.amount' } } };
    const rules = [{ ...LARGE, facts, require: 'args.amount <= order.total' }];
    const tool = { preview: unless('preview', { title: 'Refund' }) };
    const { chat, decide, waiting, shop } = await waitingForStaff(stage, { tool, config: { rules } });
    const refunds = () => stage.ran.filter(({ tool }) => tool === 'refund');
    down = failing;
    await decide();
    const [again] = await waiting();
    expect(again).toMatchObject({ arguments: { amount: 500 }, setback: expect.stringContaining('could not') });
    expect(refunds()).toEqual([]);
    down = '';
    await shop().approvals.decide(again.id, { approve: true });
    await until(chat, () => textOf(chat.messages.at(-1)) === 'done');
    expect(refunds()).toHaveLength(1);
  });

  it("returns to the queue if the tool's server is down", async () => {
    const inputSchema = { type: 'object', properties: { amount: { type: 'number' } } };
    const bank = await startScriptedMcp({ 'tools/list': () => ({ tools: [{ name: 'pay', inputSchema }] }) });
    const tenant = await stage.tenant({});
    const { contracts, approvals } = stage.server.foyer.tenant(tenant);
    const draft = await contracts.submit({ protocol: 'mcp_remote', agent_id: 'bank', url: bank.url });
    await contracts.approve(draft.id, { install: 'automatic' });
    await stage.server.foyer.tenants.patch(tenant, { rules: [{ ...LARGE, tools: ['bank.pay'] }] });
    stage.script(script);
    const chat = await stage.server.chat(tenant);
    await say(chat, 'pay 500');
    await answer(chat);
    await bank.close();
    await approvals.decide((await approvals.list()).approvals[0].id, { approve: true });
    await until(chat, () => approvalCards(chat).length === 2);
    expect((await approvals.list()).approvals).toMatchObject([{ setback: expect.any(String) }]);
  });

  it('keeps to a rule that was added during the wait', async () => {
    const { decide, tenant } = await waitingForStaff(stage);
    const closed = { name: 'closed', tools: ['refund'], require: 'false', message: 'Refunds are closed.' };
    await stage.server.foyer.tenants.patch(tenant, { rules: [LARGE, closed] });
    expect(textOf(await decide())).toBe('refused: Refunds are closed.');
    expect(stage.ran).toEqual([]);
  });

  it('goes on after a restart and a change of config', async () => {
    const { chat, tenant, shop, approval, waiting, settled } = await waitingForStaff(stage);
    chat.close();
    await stage.server.foyer.tenants.patch(tenant, { agents: { ...agents('refund'), other: { description: 'More' } } });
    await stage.restart();
    expect(await waiting()).toEqual([approval]);
    await shop().approvals.decide(approval.id, { approve: true });
    const later = await stage.server.chat(tenant, { user: KIM });
    expect(textOf(await settled(later))).toBe('done');
    expect(stage.ran).toHaveLength(1);
    await say(later, 'thanks');
    expect(textIn(stage.requests.findLast(({ purpose }) => purpose.kind === 'route'))).toContain('approved it; done');
  });
});

describe('the queue', () => {
  it('runs from the oldest to the newest, a page at a time', async () => {
    const { ask, shop, chat } = await waitingForStaff(stage, { tool: { confirmation: 'none' } });
    expect(partsOf(chat, 'card').map(({ kind }) => kind)).toEqual(['approval']);
    for (const amount of [900, 300]) await ask(`refund ${amount}`);
    const first = await shop().approvals.list({ limit: 2 });
    const second = await shop().approvals.list({ limit: 2, after: first.next });
    const amounts = [first, second].map(({ approvals }) => approvals.map((one) => one.arguments.amount));
    expect(amounts).toEqual([[500, 900], [300]]);
    expect([first.total, second.next]).toEqual([3, undefined]);
    await expect(shop().approvals.list({ after: 'x' })).rejects.toMatchObject({ code: 'invalid_request' });
  });

  it("is open over HTTP to its tenant's key, and to no other", async () => {
    const { approval, shop, settled, tenant } = await waitingForStaff(stage);
    const stranger = await stage.server.tenant();
    const adminOf = async (id) => {
      const { key } = await stage.server.foyer.tenant(id).keys.create({ name: 'staff' });
      return createAdmin({ url: stage.server.url, key });
    };
    const theirs = await adminOf(stranger);
    expect(await theirs.tenant(stranger).approvals.list()).toEqual({ approvals: [], total: 0 });
    const missing = await theirs
      .tenant(stranger)
      .approvals.get('no.such.id')
      .catch((error) => error);
    expect(missing.code).toBe('not_found');
    await expect(theirs.tenant(stranger).approvals.get(approval.id)).rejects.toEqual(missing);
    await expect(theirs.tenant(stranger).approvals.decide(approval.id, { approve: true })).rejects.toEqual(missing);
    await expect(theirs.tenant(tenant).approvals.decide(approval.id, { approve: true })).rejects.toThrow();
    expect((await shop().approvals.get(approval.id)).status).toBe('pending');

    await shop().grants.set({ tools: ['refund'], providers: ['scripted'] });
    const ours = (await adminOf(tenant)).tenant(tenant);
    expect((await ours.approvals.list()).approvals).toEqual([approval]);
    await expect(ours.approvals.decide(approval.id, { approve: 'no' })).rejects.toMatchObject({
      code: 'invalid_request',
    });
    expect(await ours.approvals.decide(approval.id, { approve: true })).toMatchObject({ status: 'approved' });
    expect(textOf(await settled())).toBe('done');
  });

  it('tells listeners, webhooks and the audit log', async () => {
    const { ask, shop, waiting, audited, chat } = await waitingForStaff(stage);
    const [heard, posted, both] = [[], [], gate()];
    onTestFinished(stage.server.foyer.on('approval', (event) => heard.push(event)));
    const hook = await serve(async (request, response) => {
      if (posted.push((await json(request)).data) === 2) both.open();
      response.end();
    });
    onTestFinished(() => hook.close());
    await shop().webhooks.create({ url: hook.url, events: ['approval'] });
    await ask('refund 700');
    const { id } = (await waiting())[1];
    await shop().approvals.decide(id, { approve: false, operator: 'Ana', note: 'No receipt' });
    await both;
    const about = { approvalId: id, conversationId: chat.conversationId, rule: LARGE.name, arguments: { amount: 700 } };
    expect(heard).toMatchObject([
      { ...about, status: 'pending' },
      { ...about, status: 'declined', operator: 'Ana', note: 'No receipt' },
    ]);
    expect(posted).toEqual(expect.arrayContaining(heard));
    await expect.poll(audited).toEqual(['declined', 'pending', 'pending']);
  });
});
