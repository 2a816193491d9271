import { describe, expect, it } from 'vitest';
import { shortfallOf } from '../../../server/models/offline/sentences.js';
import { answered, modelsWith, tool } from './asking.js';
import { bank, helpdesk, restaurant, round } from './offline-tenants.js';

const { ask } = modelsWith();
const text = { type: 'string' };
const item = { enum: ['Oak Table', 'Desk Lamp'] };
const furniture = {
  tools: [
    tool('add_to_basket', 'write', 'Put an item in the basket', { item }),
    tool('remove_from_basket', 'write', 'Remove an item', { item }),
    tool('view_basket', 'read', 'List what is in the basket'),
    tool('change_address', 'write', 'Change the delivery address', { street: text }),
  ],
};
const chores = { tools: [tool('add_task', 'write', 'Add a task', { title: text })] };
const agents = { ...bank, ...restaurant, ...helpdesk, furniture, chores };
const labelsOf = ({ choices = [] }) => choices.map(({ label }) => label);

describe('a request for a change that no tool makes', () => {
  it.each([
    ['furniture', 'add a gift note', ['Add to basket']],
    ['furniture', 'could you add gift wrap to this?', ['Add to basket']],
    ['furniture', 'change my email address', ['Change address']],
    ['tables', 'I want to cancel my newsletter', ['Cancel reservation']],
    ['tables', 'reserve a taxi tomorrow at 7', ['Create reservation', 'List reservations']],
    ['cards', 'freeze my membership', ['Freeze card']],
    ['tables', 'cancel the cake for R-77', ['Cancel reservation']],
    ['menu', 'add the fish dish to my favourites', ['Search menu']],
    ['access', 'delete my review', []],
    ['furniture', 'empty my basket', ['View basket']],
    ['tables', 'please upgrade my reservation', ['List reservations']],
  ])('makes no call, and says so: %s, "%s"', async (agent, query, buttons) => {
    const reply = await ask(round(agents[agent], query));
    expect([reply.calls, labelsOf(reply)]).toEqual([[], buttons]);
    expect(reply.text).toMatch(/^I’m not sure that I can do that here/);
    expect(shortfallOf(reply.text)).toBe('unknown');
  });

  it('is not taken for the thing last spoken of', async () => {
    const pastCalls = [
      { tool: 'listReservations', arguments: {}, outcome: 'done', result: [{ id: 'R-1', for: 'brunch' }] },
    ];
    const callsFor = async (query) => (await ask(round(agents.tables, query, { pastCalls }))).calls;
    expect(await callsFor('cancel newsletter')).toEqual([]);
    expect(await callsFor('cancel the brunch')).toMatchObject([{ arguments: { reservationId: 'R-1' } }]);
  });

  it('is named when it stands beside one that is met', async () => {
    const query = 'add a lamp and add a gift note';
    const first = await ask(round(furniture, query));
    expect(first.calls).toHaveLength(1);
    expect((await ask(round(furniture, query, { after: answered(first) }))).text).toContain('“add a gift note”');
  });

  it('reaches the tool by its button', async () => {
    const { choices } = await ask(round(agents.tables, 'cancel my birthday dinner'));
    expect((await ask(round(agents.tables, choices[0].message))).calls).toMatchObject([{ name: 'cancelReservation' }]);
  });

  it.each([
    ['furniture', 'add a lamp to my trolley', 'add_to_basket', { item: 'Desk Lamp' }],
    ['furniture', 'add a sofa to my basket', 'add_to_basket', {}],
    ['furniture', 'take the lamp out of my basket', 'remove_from_basket', { item: 'Desk Lamp' }],
    ['furniture', 'open my basket', 'view_basket', {}],
    ['chores', 'add oat milk', 'add_task', { title: 'Oat milk' }],
    ['tables', 'cancel it, my plans have changed', 'cancelReservation', {}],
    ['tables', 'cancel right now please', 'cancelReservation', {}],
    ['tables', 'reserve for four people', 'createReservation', { party_size: 4 }],
    ['tables', 'cancel dinner R-77', 'cancelReservation', { reservationId: 'R-77' }],
    ['money', 'transfer 20 euros', 'transfer_money', { amount: 20 }],
    ['money', 'send me my balance', 'get_balance', {}],
  ])('is not heard in %s, "%s"', async (agent, query, name, input) => {
    expect((await ask(round(agents[agent], query))).calls.map((call) => [call.name, call.arguments])).toEqual([
      [name, input],
    ]);
  });
});

describe('a question that asks more than its subject', () => {
  it.each([
    ['Is the risotto vegan?', 'doubtful'],
    ['Do you have a vegan risotto?', 'doubtful'],
    ['Do you have a mushroom risotto?', undefined],
    ['Who makes the risotto dish?', 'doubtful'],
    ['Is the dish vegan?', 'doubtful'],
    ['Do you have a mushroom dish?', undefined],
    ['Do you have rice?', undefined],
    ['find me a warming risotto', undefined],
  ])('is settled by a search only if the result has its words: "%s"', async (query, shortfall) => {
    const call = await ask(round(agents.menu, query));
    expect(call.calls).toHaveLength(1);
    const after = answered(call, 'done', { content: '[{"name":"Risotto","with":"mushrooms"}]' });
    expect(shortfallOf((await ask(round(agents.menu, query, { after }))).text)).toBe(shortfall);
  });
});
