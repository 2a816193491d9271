import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { scriptedModel } from '../../../server/kit/testing/index.js';
import { rankTools } from '../../../server/models/meaning/shortlist.js';
import { answered, modelsWith, tool } from './asking.js';
import { bank, helpdesk, moves, restaurant, round, routed } from './offline-tenants.js';

const { ask } = modelsWith();
const tenants = { bank, restaurant, helpdesk };

beforeAll(() => {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2026-03-27T23:30:00Z') });
});
afterAll(() => {
  vi.useRealTimers();
});

describe('a request becomes a call', () => {
  it.each([
    ['bank', 'show my cards', 'list_cards', {}],
    ['bank', 'Please freeze card-4411', 'freeze_card', { card_id: 'CARD-4411' }],
    ['bank', 'could you block my card 4411?', 'freeze_card', { card_id: 'CARD-4411' }],
    ['bank', 'unfreeze CARD-4411', 'unfreeze_card', { card_id: 'CARD-4411' }],
    ['bank', 'I lost my card', 'freeze_card', {}],
    ['bank', 'turn off contactless for CARD-4411', 'set_contactless', { card_id: 'CARD-4411', enabled: false }],
    ['bank', "What's my savings balance?", 'get_balance', { account: 'savings' }],
    ['bank', 'how much money do I have?', 'get_balance', {}],
    [
      'bank',
      'transactions from 1 March 2026 to 5 March 2026',
      'list_transactions',
      { from: '2026-03-01', to: '2026-03-05' },
    ],
    [
      'bank',
      'transfer $1,250.50 to checking from savings',
      'transfer_money',
      { from: 'savings', to: 'checking', amount: 1250.5 },
    ],
    ['bank', 'send my statement to kim@example.com.', 'email_statement', { email: 'kim@example.com' }],
    ['restaurant', 'Is there a table free on Monday?', 'check_availability', { date: '2026-03-30' }],
    [
      'restaurant',
      'book a table for four tomorrow at 7 on the terrace',
      'createReservation',
      { starts_at: '2026-03-28T19:00:00Z', party_size: 4, seating: 'terrace' },
    ],
    ['restaurant', "I'd like to reserve a table tomorrow", 'createReservation', {}],
    ['restaurant', 'my reservations', 'listReservations', {}],
    ['restaurant', 'cancel my booking R-77', 'cancelReservation', { reservationId: 'R-77' }],
    ['restaurant', 'cancle my reservation', 'cancelReservation', {}],
    ['restaurant', 'Do you have vegan dishes?', 'search_menu', { query: 'vegan dishes' }],
    ['restaurant', 'Will it rain in San Sebastián tomorrow?', 'get_forecast', { city: 'San Sebastián' }],
    ['helpdesk', 'what happened to ticket #512?', 'tickets.get', { id: 512 }],
    ['helpdesk', 'show my open tickets', 'tickets.list', { status: 'open' }],
    ['helpdesk', 'which tickets are on hold?', 'tickets.list', { status: 'on_hold' }],
    [
      'helpdesk',
      'open a high priority ticket "Why is printer 3 on fire?"',
      'tickets.create',
      { body: { title: 'Why is printer 3 on fire?', priority: 'high' } },
    ],
    [
      'helpdesk',
      'create a ticket about my broken screen',
      'tickets.create',
      { body: { title: 'my broken screen', priority: 'low' } },
    ],
    ['helpdesk', 'close ticket 512 because it works now', 'tickets.close', { id: 512, reason: 'it works now' }],
    ['helpdesk', 'I forgot my password', 'reset_password', {}],
    ['helpdesk', 'onboard a colleague', 'skill_onboard', {}],
    ['helpdesk', 'I need parking on Friday', 'ask_facilities', { message: 'I need parking on Friday' }],
  ])('%s: %s', async (tenant, query, name, input) => {
    expect(await moves(tenants[tenant], query)).toEqual([[name, input]]);
  });

  it('leaves what is missing to a form card', async () => {
    const { calls, stop } = await ask(round(bank.money, 'transfer 20'));
    expect(stop).toBe('tools');
    expect(calls).toMatchObject([{ name: 'transfer_money', arguments: { amount: 20 }, askUser: true }]);
  });

  it("reads a date in the customer's zone, across a change of the clocks", async () => {
    const query = 'book a table for 2 tomorrow at 3pm';
    const [[, input]] = await moves(restaurant, query, { timeZone: 'Europe/Berlin' });
    expect(input.starts_at).toBe('2026-03-29T15:00:00+02:00');
    expect((await moves(restaurant, query, { timeZone: 'Nowhere/Else' }))[0][1].starts_at).toBe('2026-03-28T15:00:00Z');
  });

  it('tells a look-up from a change in a language whose verbs it does not know', async () => {
    const tools = [
      tool('bestellung_stornieren', 'write', 'Eine Bestellung stornieren'),
      tool('bestellung_anzeigen', 'read', 'Eine Bestellung anzeigen'),
    ];
    const called = async (query) => (await ask(round({ tools }, query))).calls.map(({ name }) => name);
    expect(await called('Bitte meine Bestellung stornieren')).toEqual(['bestellung_stornieren']);
    expect(await called('meine Bestellung')).toEqual(['bestellung_anzeigen']);
  });

  it('is not hung or broken by a pattern', async () => {
    const fields = { code: { type: 'string', pattern: '^(a+)+\\d$' }, 'key?': { type: 'string', pattern: '(?=x' } };
    const tools = [tool('check_code', 'read', 'Check a code', fields)];
    const { calls } = await ask(round({ tools }, `check code ${'a'.repeat(80)}11 aa1`));
    expect(calls[0].arguments.code).toBe('aa1');
  });

  it('answers any text', async () => {
    const word = fc.constantFrom('cancel', 'and', '"', ':', '(', '$', '#5', 'to', 'it', '?', '\n', 'tomorrow', '取消');
    const text = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.array(word).map((words) => words.join(' ')),
    );
    const agent = { tools: Object.values({ ...bank, ...restaurant, ...helpdesk }).flatMap(({ tools = [] }) => tools) };
    await fc.assert(
      fc.asyncProperty(text, async (query) => {
        const reply = await ask(round(agent, query));
        return reply.text !== '' || reply.calls.length > 0;
      }),
      { numRuns: 150, seed: 1 },
    );
  });
});

describe('a value that the message leaves open is asked for', () => {
  const days = ['Monday', 'Tuesday', 'Wednesday'];
  const tools = [
    tool('book_pickup', 'write', 'Book a pickup', { day: { enum: days, default: 'Monday' } }),
    tool('book_visit', 'write', 'Book a visit', {
      date: { type: 'string', format: 'date' },
      guests: { type: 'integer' },
    }),
    ...bank.cards.tools,
    ...restaurant.weather.tools,
  ];
  const pastCalls = [{ tool: 'freeze_card', arguments: { card_id: 'CARD-1000' }, outcome: 'done', result: {} }];

  it.each([
    ['book a pickup any day but Monday', {}],
    ['book a pickup, except on Monday, Tuesday or Wednesday', {}],
    ['book a pickup on a day other than Tuesday', {}],
    ["book a pickup, I can't do Tuesday", {}],
    ['book a pickup, Tuesday doesn’t work', {}],
    ['book a pickup on Tuesday or Wednesday', {}],
    ['book a pickup on Tuesday, not Monday', { day: 'Tuesday' }],
    ['book a pickup, not Monday but Wednesday', { day: 'Wednesday' }],
    ['book a pickup on Wednesday instead of Tuesday', { day: 'Wednesday' }],
    ['book a visit for 3 guests any day but Monday', { guests: 3 }],
    ['book a visit after Monday', {}],
    ['book a visit on Monday for more than 3 guests', { date: '2026-03-30' }],
    ['freeze every card except CARD-1000', {}],
    ["freeze CARD-2000, I haven't got it", { card_id: 'CARD-2000' }],
    ['show the forecast anywhere other than in Oslo', {}],
  ])('%s', async (query, input) => {
    const { calls } = await ask(round({ tools }, query, { pastCalls }));
    expect(calls.map((call) => call.arguments)).toEqual([input]);
  });

  it('leaves what is ruled out from a search, and keeps it in a reason', async () => {
    expect(await moves(restaurant, 'search the menu for any soup except tomato')).toEqual([
      ['search_menu', { query: 'soup' }],
    ]);
    expect(await moves(helpdesk, 'close ticket 5 because it is not broken')).toEqual([
      ['tickets.close', { id: 5, reason: 'it is not broken' }],
    ]);
  });
});

describe('nothing is changed', () => {
  it.each([
    ['bank', 'Is CARD-4411 frozen?'],
    ['bank', 'what happens if I freeze my card'],
    ['bank', 'Can I transfer money abroad?'],
    ['bank', 'Can I freeze CARD-4411?'],
    ['bank', "Don't freeze my card"],
    ['bank', 'could you tell me how to freeze a card'],
    ['restaurant', 'Did you cancel reservation R-77?'],
    ['restaurant', 'show my booking'],
    ['restaurant', 'I do not want to cancel my reservation'],
    ['helpdesk', 'I want to know how to delete my account'],
    ['helpdesk', 'my account'],
    ['helpdesk', 'How do I close a ticket? It is number 5. Thanks'],
    ['helpdesk', 'is ticket 5 closed'],
  ])('%s: %s', async (tenant, query) => {
    const changing = Object.values(tenants[tenant]).flatMap(({ tools = [] }) =>
      tools.filter(({ risk }) => risk !== 'read'),
    );
    const called = (await moves(tenants[tenant], query)).filter(Array.isArray).map(([name]) => name);
    expect(changing.filter(({ name }) => called.includes(name))).toEqual([]);
  });

  it('offers the change that a question hints at, and starts it on "yes"', async () => {
    const question = 'How do I reset my password?';
    const [offer] = await moves(helpdesk, question);
    expect(offer).toContain('“Reset password”');
    const before = [
      { role: 'user', text: question },
      { role: 'assistant', text: offer },
    ];
    expect(await moves(helpdesk, 'yes please', { lastAgent: 'access', before })).toEqual([['reset_password', {}]]);
  });
});

describe('follow-ups', () => {
  const cards = [
    { id: 'CARD-1000', label: 'Gold Visa' },
    { id: 'CARD-2000', label: 'Travel debit' },
  ];
  const listed = { tool: 'list_cards', arguments: {}, outcome: 'done', result: { cards } };
  const frozen = { tool: 'freeze_card', arguments: { card_id: 'CARD-2000' }, outcome: 'done', result: { ok: true } };

  it.each([
    ['freeze the second one', [listed], 'freeze_card', { card_id: 'CARD-2000' }],
    ['freeze the gold card', [listed], 'freeze_card', { card_id: 'CARD-1000' }],
    ['freeze it', [listed], 'freeze_card', {}],
    ['freeze the fifth one', [listed], 'freeze_card', {}],
    ['unfreeze it', [listed, frozen], 'unfreeze_card', { card_id: 'CARD-2000' }],
    ['freeze the first one too', [listed, frozen], 'freeze_card', { card_id: 'CARD-1000' }],
    ['freeze my other card', [listed, frozen], 'freeze_card', {}],
    ['freeze the platinum card', [listed, frozen], 'freeze_card', {}],
    ['I changed my mind, unfreeze it', [frozen], 'unfreeze_card', { card_id: 'CARD-2000' }],
    ['freeze card 12', [frozen], 'freeze_card', {}],
    ['yes', [{ ...frozen, outcome: 'dismissed' }], 'freeze_card', { card_id: 'CARD-2000' }],
  ])('%s', async (query, pastCalls, name, input) => {
    expect(await moves(bank, query, { lastAgent: 'cards', pastCalls })).toEqual([[name, input]]);
  });

  it('looks up a row of a list, and asks the last thing again with a new value', async () => {
    const tickets = [{ tool: 'tickets.list', arguments: {}, outcome: 'done', result: [{ id: 7 }, { id: 9 }] }];
    expect(await moves(helpdesk, 'the second one', { lastAgent: 'tickets', pastCalls: tickets })).toEqual([
      ['tickets.get', { id: 9 }],
    ]);
    const pastCalls = [{ tool: 'get_forecast', arguments: { city: 'Oslo' }, outcome: 'done', result: {} }];
    expect(await moves(restaurant, 'What about Bergen?', { lastAgent: 'weather', pastCalls })).toEqual([
      ['get_forecast', { city: 'Bergen' }],
    ]);
  });
});

describe('routing', () => {
  it('greets, and says what it can do when nothing matches', async () => {
    expect((await routed(bank, 'Hi there!')).reply).toMatch(/^Hello! I’m Ada\..*- Debit and credit cards/s);
    expect((await routed(bank, 'purple monkey')).reply).toMatch(/^Sorry.*- Debit and credit cards/s);
    expect((await routed({}, 'hello')).reply).toContain('can’t help here');
  });

  it('gives each part of a request to its own agent', async () => {
    expect(await moves(bank, 'Freeze CARD-4411 and show my balance')).toEqual([
      ['freeze_card', { card_id: 'CARD-4411' }],
      ['get_balance', {}],
    ]);
    expect((await routed(bank, 'Freeze CARD-4411 and show my balance')).mode).toBe('parallel');
    expect((await routed(bank, 'show my balance, then freeze CARD-4411')).mode).toBe('sequential');
  });

  it('makes two calls for two requests to one agent', async () => {
    expect(await moves(helpdesk, 'show ticket 4 and close it')).toEqual([
      ['tickets.get', { id: 4 }],
      ['tickets.close', { id: 4 }],
    ]);
  });

  it('makes a call for each id in a list', async () => {
    expect(await moves(bank, 'freeze CARD-1000 and CARD-2000')).toEqual([
      ['freeze_card', { card_id: 'CARD-1000' }],
      ['freeze_card', { card_id: 'CARD-2000' }],
    ]);
  });

  it('searches for a thing that no description names', async () => {
    expect(await moves(restaurant, 'I want some paella')).toEqual([['search_menu', { query: 'paella' }]]);
  });

  it('does not search for a thing that the customer only tells of', async () => {
    const search = tool('search_shop', 'read', 'Search the mugs and kettles on sale', { query: { type: 'string' } });
    const called = async (query) => (await ask(round({ tools: [search] }, query))).calls.length;
    expect(await called('My mug showed up cracked')).toBe(0);
    expect(await called('The kettle came with a dent')).toBe(0);
    expect(await called('Do you have a mug?')).toBe(1);
    expect(await called('blue mugs')).toBe(1);
  });

  it('goes by spelling in a language whose grammar it does not know', async () => {
    const garage = {
      termine: { description: 'Termine für Inspektion und Reparatur', intents: ['ich möchte einen Termin'] },
      reifen: { description: 'Reifen wechseln und einlagern' },
    };
    expect((await routed(garage, 'Was kostet der Reifenwechsel?')).agents).toMatchObject([{ name: 'reifen' }]);
    expect(await routed(garage, 'Wie wird das Wetter?')).toMatchObject({ mode: 'direct' });
  });

  it('picks a skill only when it is meant', async () => {
    const skills = [
      { name: 'close_account', description: 'Pay out and close the account', intents: ['leave the bank'] },
    ];
    expect(await routed(bank, 'I want to leave the bank', { skills })).toMatchObject({ skill: 'close_account' });
    expect(await routed(bank, 'close my account', { skills })).toMatchObject({ mode: 'skill' });
    expect(await routed(bank, 'show my account balance', { skills })).toMatchObject({ agents: [{ name: 'money' }] });
  });

  it('shortlists tools, the best first', async () => {
    const many = Array.from({ length: 300 }, (_, n) => tool(`get_thing_${n}`, 'read', `Get thing ${n}`));
    const ranked = await rankTools('block my card', [...many, ...bank.cards.tools]);
    expect(ranked).toHaveLength(60);
    expect(ranked[0]).toBe('freeze_card');
  });
});

describe('knowledge', () => {
  it.each([
    ['bank', 'When are your branches open?', '> Our branches are open from 9 to 5 on weekdays. [2]'],
    ['bank', 'What does a transfer abroad cost?', '> A transfer abroad costs 4 euros. Transfers at home are free. [1]'],
    ['helpdesk', 'what is the guest wifi', '> The guest wifi is called Lobby. [1]'],
    ['bank', 'Who won the world cup?', 'I couldn’t find anything about that. Try asking in other words.'],
  ])('%s: %s', async (tenant, query, answer) => {
    expect(await moves(tenants[tenant], query)).toEqual([answer]);
  });

  it('says that it is not sure when the passage has only half of the question', async () => {
    const passages = [['Storage', 'Keep beans in a dark cupboard.']];
    expect((await ask(round({ passages }, 'Are your beans organic?'))).text).toMatch(/^I’m not sure/);
  });

  it('quotes the answer under a question, and not the question', async () => {
    const passages = [['FAQ', 'Are dogs allowed?\nOnly on the terrace.\nIs there parking?\nBehind the church.']];
    expect((await ask(round({ passages }, 'Is a dog allowed?'))).text).toBe('> Only on the terrace. [1]');
  });

  it('chooses between the tools and the passages of one agent', async () => {
    const agent = { ...bank.money, passages: bank.faq.passages };
    expect((await ask(round(agent, 'What does a transfer abroad cost?'))).text).toContain('[1]');
    expect((await ask(round(agent, 'What is my balance?'))).calls).toMatchObject([{ name: 'get_balance' }]);
  });
});

describe('after a call', () => {
  it.each([
    ['show my cards', 'done', { content: '{"pin":"1234"}' }, 'That’s what I found.'],
    ['show my cards', 'done', { content: '{"cards":[]}' }, 'I didn’t find anything.'],
    ['show my cards', 'failed', { reason: 'ECONNRESET' }, 'Sorry, I couldn’t get that just now. Please try again.'],
    ['freeze CARD-1000', 'done', {}, 'That’s done.'],
    ['freeze CARD-1000', 'refused', { reason: 'It is frozen already' }, 'It is frozen already.'],
    ['freeze CARD-1000', 'declined', {}, 'All right, I haven’t done that.'],
    [
      'freeze CARD-1000',
      'unknown',
      {},
      'I couldn’t tell whether that went through. Please check before you try again.',
    ],
  ])('%s: %s %o', async (query, outcome, more, sentence) => {
    const after = answered(await ask(round(bank.cards, query)), outcome, more);
    expect(await ask(round(bank.cards, query, { after }))).toMatchObject({ shown: sentence, calls: [] });
  });
});

describe('the other purposes', () => {
  const say = async (purpose, more) => (await ask({ purpose, ...more })).text;

  it('briefs, joins and summarises', async () => {
    const outputs = [
      { agent: 'a', text: 'One.' },
      { agent: 'b', text: 'One.' },
      { agent: 'c', text: 'Stack trace', failed: true },
    ];
    expect(await say({ kind: 'brief', task: 'Do two', outputs })).toBe('Do two');
    expect(await say({ kind: 'synthesis', query: 'q', outputs })).toBe(
      'One.\n\nI couldn’t finish part of that. Please try it again.',
    );
    const calls = [
      { tool: 'list_cards', arguments: {}, outcome: 'done', result: [1] },
      { tool: 'freeze_card', arguments: {}, outcome: 'declined' },
    ];
    expect(await say({ kind: 'summarise', query: 'q', calls })).toBe('All right, I haven’t done that.');
  });

  it('keeps a running summary from growing', async () => {
    const turns = Array.from({ length: 400 }, (_, n) => ({ role: 'user', text: `Question ${n}` }));
    const summary = await say({ kind: 'history', summary: 'Earlier.', turns });
    expect(summary.length).toBeLessThanOrEqual(1200);
    expect(summary).toMatch(/Question 399$/);
  });

  it("fills a skill's step from earlier results", async () => {
    const results = [{ tool: 'whoami', arguments: {}, outcome: 'done', result: { user: { email: 'a@b.example' } } }];
    const { calls } = await ask({ purpose: { kind: 'plan', query: 'go', results }, tools: [bank.money.tools[3]] });
    expect(calls).toMatchObject([{ name: 'email_statement', arguments: { email: 'a@b.example' } }]);
  });

  it('splits only independent requests', async () => {
    const split = async (query) =>
      JSON.parse(await say({ kind: 'decompose', query, tools: helpdesk.tickets.tools, maxCount: 3 })).tasks;
    expect(await split('list my tickets and close ticket 4')).toEqual([
      { instruction: 'list my tickets', tools: ['tickets.list'] },
      { instruction: 'close ticket 4', tools: ['tickets.close'] },
    ]);
    expect(await split('show ticket 4 and close it')).toEqual([]);
  });
});

describe('as a fallback', () => {
  const down = scriptedModel(() => Promise.reject(new Error('down')));
  const fallback = (request) =>
    modelsWith({ down }).ask(request, { model: 'down/any', fallback_model: 'offline/keywords' });

  it('reads and quotes, and changes nothing', async () => {
    expect((await fallback(round(bank.cards, 'show my cards'))).calls).toMatchObject([{ name: 'list_cards' }]);
    expect((await fallback(round(bank.faq, 'When are branches open?'))).text).toContain('[2]');
    const refused = await fallback(round(bank.cards, 'freeze CARD-1000'));
    expect(refused).toMatchObject({ calls: [], text: expect.stringContaining('can’t make changes') });
    const purpose = { kind: 'plan', query: 'freeze CARD-1000', results: [] };
    expect((await fallback({ purpose, tools: [bank.cards.tools[1]] })).calls).toEqual([]);
  });
});
