import fc from 'fast-check';
import { createAdmin } from 'foyer-chat/admin';
import Papa from 'papaparse';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { csvFile } from '../../../server/management/customers/csv-file.js';
import { usersMatching } from '../../../server/management/customers/user-list.js';
import { answer, pendingCard, say } from '../../support/foyer.js';
import { LONG } from '../../support/long.js';
import { callThenReport, resultsIn, type Stage, startStage } from '../../support/stage.js';
import { databaseOf } from '../admin/stored.js';

const ADMIN_KEY = 'the-admin-key-of-the-customer-tests';
const text = { type: 'string' };
let stage: Stage;
let database;
beforeAll(async () => {
  stage = await startStage({ adminKey: ADMIN_KEY });
  stage.tool('refund');
  stage.tool('lose', { run: () => Promise.reject(new Error('The line went dead.')) });
  const properties = { street: text, code: { type: 'string', format: 'password' } };
  stage.tool('move', { input_schema: { type: 'object', properties, required: ['street', 'code'] } });
  stage.tool('unlock', { input_schema: { type: 'object', properties: { pin: text }, required: ['pin'] } });
  database = databaseOf(stage.server);
});
afterAll(() => database.close());

async function shop(config = {}) {
  const agents = { shop: { description: 'The shop', tools: ['refund', 'lose', 'move', 'unlock'] } };
  const id = await stage.tenant({ agents, handoff: { enabled: true }, ...config });
  stage.script(() => 'Noted');
  const api = createAdmin({ url: stage.server.url, key: ADMIN_KEY }).tenant(id);
  async function write(user, ...texts) {
    const chat = await stage.server.chat(id, { user: typeof user === 'string' ? { id: user } : user });
    if (chat.messages.length > 0) await chat.newConversation();
    for (const one of texts) await say(chat, one);
    return chat;
  }
  // The many searches are made in process, which costs less.
  const { conversations, users } = stage.server.foyer.tenant(id);
  const found = async (search, more = {}) =>
    (await conversations.list({ search, ...more })).conversations.map(({ userId }) => userId).join();
  const people = async (search, more = {}) =>
    (await users.list({ search, ...more })).users.map((user) => user.id).join();
  return { id, api, write, found, people };
}

async function expectEach(look, cases) {
  const results = {};
  for (const search of Object.keys(cases)) results[search] = await look(search);
  expect(results).toEqual(cases);
}

const withForm = (name) => (request) =>
  resultsIn(request).length > 0 ? 'Done' : { calls: [{ name, arguments: {}, askUser: true }] };

const rowsOf = async (file) => Papa.parse(await (await file).text(), { header: true, skipEmptyLines: true }).data;

describe('a search of conversations', () => {
  test('finds words as people type them, in any script and in different messages', async () => {
    const { api, write, found } = await shop();
    await write('a', 'The crème brûlée of order #A-1042 is late', 'It was for O’Brien in Łódź 🎂');
    await write('b', '我的订单1042还没有退款\n荷物が届きません。iPhoneケースです');
    await write('c', 'Order 77, creme fraiche. Где мой ЗАКАЗ? أين طَلَبي');
    await (await shop()).write('other', 'creme');
    await expectEach(found, {
      creme: 'c,a',
      CRÈME: 'c,a',
      'lodz brulee': 'a',
      'brulee fraiche': '',
      '#1042': 'b,a',
      '#77': 'c',
      'a-1042': 'a',
      A1042: 'a',
      "o'brien": 'a',
      '🎂': 'a',
      退款: 'b',
      '订单 1042': 'b',
      退货: '',
      届きません: 'b',
      'ｉＰｈｏｎｅ ｹｰｽ': 'b',
      заказ: 'c',
      طلبي: 'c',
      noted: 'c,b,a',
      '.*': '',
      '(late\\': 'a',
      ' ': 'c,b,a',
    });
    expect((await api.conversations.list({ search: '#a1042' })).conversations[0].match).toBe('…#A-1042 is late');
  });

  test('finds a word or a long number that was typed without its punctuation', async () => {
    const { write, found, people } = await shop();
    await write({ id: 'a', name: 'Anne-Marie Roy' }, 'The T-shirt of order 112-4455667, at 10:42. Call 555.123.4567');
    await write({ id: 'b', name: '山田 太郎' }, 'Hello');
    await expectEach(found, { tshirt: 'a', 1124455667: 'a', 5551234567: 'a', 1042: '', 山田太郎: 'b' });
    await expectEach(people, { annemarie: 'a', 山田太郎: 'b', '太郎 山田': 'b' });
  });

  test('finds a name whether its umlauts are written, spelled out or left out', async () => {
    const { api, write, found, people } = await shop();
    await write({ id: 'a', name: 'Jörg Müller' }, 'It is for Søren in Ålesund, at the Bäckerei'.normalize('NFD'));
    await write({ id: 'b', name: 'Joerg Mueller' }, 'It is for Soeren, and blue');
    await write({ id: 'c', name: 'Joerg Muller' }, 'It is blunt');
    const names = {
      mueller: 'b,a',
      MÜLLER: 'c,b,a',
      muller: 'c,a',
      'jörg müller': 'c,b,a',
      Möller: '',
      'ü.*': 'c,b,a',
    };
    await expectEach(people, names);
    await expectEach(found, { ...names, soeren: 'b,a', søren: 'b,a', aalesund: 'a', blue: 'b' });
    expect((await api.conversations.list({ search: 'baeckerei' })).conversations[0].match).toMatch(/ckerei$/);
  });

  test('finds a long number however either side grouped its digits', async () => {
    const { api, write, found } = await shop();
    const forms = [
      '555 123 4567',
      '555-123-4567',
      '5551234567',
      '(555) 123 - 4567',
      '55 51\u00a023 45 67',
      '555/1234.567',
    ];
    for (const [index, form] of forms.entries()) await write(`u${index}`, `Call +1 ${form}, please`);
    await write('other', 'Order 1043 came on 2026-10-12. Call 555 or 1234568 about order 1044');
    await expectEach(found, Object.fromEntries(forms.map((form) => [form, 'u5,u4,u3,u2,u1,u0'])));
    await expectEach(found, { '1044 1043': 'other', 1012: '', 5551234568: '' });
    const { conversations } = await api.conversations.list({ search: '5551234567', userId: 'u0' });
    expect(conversations[0].match).toContain('555 123 4567');
  });

  test('finds any stretch of what was written', async () => {
    const { write, found } = await shop();
    const letters = fc.constantFrom(...'abÉßİ019 -#.’退款ケーก้ж한🎂');
    const texts = fc.sample(fc.array(letters, { minLength: 8, maxLength: 14, size: 'max' }), {
      seed: 2,
      numRuns: LONG ? 25 : 12,
    });
    await write('kim', texts.map((one) => one.join('')).join(' '));
    const stretches = texts.map((one, index) => one.slice(index % 4, -1).join(''));
    await expectEach(found, Object.fromEntries(stretches.map((stretch) => [stretch, 'kim'])));
  });

  test("finds a customer's name, staff's replies and comments, with filters, and no private note", async () => {
    const { api, write, found } = await shop();
    const zoe = await write({ id: 'u_1', name: 'Zoë Müller', email: 'zoe@example.com' }, 'Where is my kettle');
    const kim = await write('u_2', 'My kettle leaks');
    expect(await found('kettle')).toBe('u_2,u_1');
    await zoe.feedback(zoe.messages[1].id, { rating: 'down', comment: 'Utterly useless' });
    await api.conversations.takeOver(kim.conversationId, { operator: 'Ana' });
    await api.conversations.post(kim.conversationId, { text: 'A **courier** is coming' });
    await api.inbox.addNote(kim.conversationId, { text: 'Suspicious', author: 'Ana' });
    // The entries are out of date here, and current below.
    expect(await found(undefined, { feedback: 'down' })).toBe('u_1');
    await expectEach(found, {
      'zoe muller': 'u_1',
      'muller kettle': 'u_1',
      'zoe@example.com': 'u_1',
      u_2: 'u_2',
      [kim.conversationId]: 'u_2',
      useless: 'u_1',
      'courier leaks': 'u_2',
      suspicious: '',
    });
    expect(await found('kettle', { feedback: 'down' })).toBe('u_1');
    expect(await found('kettle', { handoff: 'active' })).toBe('u_2');
    expect(await found('kettle', { userId: 'u_1', unknownOutcome: false })).toBe('u_1');
    const { next } = await api.conversations.list({ search: 'kettle', limit: 1 });
    expect(await found('kettle', { after: next })).toBe('u_1');
    await zoe.feedback(zoe.messages[1].id, null);
    expect(await found('useless')).toBe('');
  });

  test('finds what forms and waiting cards hold, but for their secrets', async () => {
    const { api, write, found } = await shop();
    stage.script(withForm('move'));
    const mover = await write('mover', 'I have moved');
    await answer(mover, true, { street: 'Rue Lepic', code: 'Tr0ub4dor& horse' });
    expect(pendingCard(mover)).toMatchObject({ kind: 'confirm', arguments: { code: 'Tr0ub4dor& horse' } });
    stage.script(withForm('unlock'));
    const locked = await write('locked', 'Unlock order 948271');
    await answer(locked, true, { pin: '4827' });
    await expectEach(found, { lepic: 'mover', tr0ub4dor: '', horse: '', 948271: 'locked' });
    await answer(await write('typed', 'Unlock it, my PIN is 5519.'), true, { pin: '5519' });
    expect(await found('5519')).toBe('');
    expect((await api.conversations.list({ search: 'my' })).conversations[0].match).toBeUndefined();
    await answer(await write('german', 'Use Zwölf'), true, { pin: 'Zwölf' });
    await expectEach(found, { zwölf: '', zwoelf: '' });
    await answer(mover);
    await expectEach(found, { lepic: 'mover', tr0ub4dor: '' });
  });
});

describe('customers', () => {
  test('are listed once each, and found by parts of a name, an address or an id', async () => {
    const { api, write, people, found } = await shop();
    const jose = { id: 'u_4711', name: 'José García', email: 'jg@example.com', attributes: { plan: 'gold' } };
    await write(jose, 'Hello');
    await write({ id: '3f2b8c1e-77aa-4ada-9c01-5e6f7a8b9c0d', name: '王小明' }, 'Is Garcia there?');
    const visitor = await write(undefined, 'I need a person');
    await visitor.requestHandoff();
    await visitor.leaveEmail('Ada.L@post.example');
    await write(jose, 'Hello again');
    const [, anon, uuid] = (await people()).split(',');
    await expectEach(people, {
      '': ['u_4711', anon, uuid].join(),
      'garcia jos': 'u_4711',
      'JG@example': 'u_4711',
      471: 'u_4711',
      小明: uuid,
      '3f2b8c1e': uuid,
      ada: anon,
      '@post.example': anon,
      [anon]: anon,
      [`Visitor ${anon.slice(-4)}`]: anon,
      hello: '',
    });
    expect(await found('ada.l@post.example')).toBe(anon);
    expect(await people('', { signedIn: false })).toBe(anon);
    const paged = [];
    let page = {};
    do {
      page = await api.users.list({ limit: 1, after: page.next });
      paged.push(...page.users);
    } while (page.next);
    expect(paged).toMatchObject([
      { id: 'u_4711', name: 'José García', signedIn: true, conversations: 2 },
      { id: anon, leftEmail: 'Ada.L@post.example', signedIn: false },
      { id: uuid },
    ]);

    await visitor.identify(await api.signUser(jose));
    expect(await people(anon)).toBe('');
    expect(await found('garcia person')).toBe('u_4711');
    expect(await api.users.get('u_4711')).toMatchObject({
      conversations: 3,
      leftEmail: 'Ada.L@post.example',
      attributes: { plan: 'gold' },
    });
    await api.users.erase('u_4711');
    expect([await people(), await found('hello')]).toEqual([uuid, '']);
    await expect(api.users.get('u_4711')).rejects.toMatchObject({ code: 'not_found' });
  });

  test('keep their actions, without secrets, when their conversations are gone', async () => {
    const { api, write } = await shop();
    stage.script(callThenReport(['unlock', { pin: '4827', cardNumber: '4111', ssn: '078', pwd: 'x', door: 'A' }]));
    const chat = await write('kim', 'Unlock it');
    const reply = await answer(chat);
    const { conversationId } = chat;
    await api.conversations.delete(conversationId);
    const shown = { pin: '[hidden]', cardNumber: '[hidden]', ssn: '[hidden]', pwd: '[hidden]', door: 'A' };
    expect(await api.users.get('kim')).toMatchObject({
      conversations: 0,
      actions: [{ tool: 'unlock', arguments: shown, conversationId, turnId: reply.id }],
    });
    await expect((await shop()).api.users.get('kim')).rejects.toMatchObject({ code: 'not_found' });
  });
});

describe('CSV', () => {
  test('gives each list with its filters, and the audit log records it', async () => {
    const rules = [{ name: 'large', tools: ['refund'], require: 'args.amount < 10', otherwise: 'approve' }];
    const { api, write } = await shop({ rules });
    const zoe = await write({ id: '00123', name: 'Zoë "Z", Müller' }, '=HYPERLINK("x") do you wrap gifts?');
    await zoe.feedback(zoe.messages[1].id, { rating: 'down' });
    stage.script(callThenReport(['refund', { amount: 50 }]));
    await answer(await write('42', 'Refund the gifts'));
    stage.script(callThenReport(['lose', { amount: 7 }]));
    await answer(await write('lost', 'Pay me'));

    const file = await api.csv.conversations({ search: 'gifts' });
    expect([...new Uint8Array(await file.arrayBuffer()).slice(0, 3)]).toEqual([0xef, 0xbb, 0xbf]);
    expect(await rowsOf(file)).toMatchObject([
      { 'Customer id': '42', 'Began (UTC)': expect.stringMatching(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/) },
      { 'Customer id': "'00123", Name: 'Zoë "Z", Müller', Title: `'=HYPERLINK("x") do you wrap gifts?` },
    ]);
    expect(await rowsOf(api.csv.conversations({ feedback: 'down' }))).toMatchObject([{ 'Rated not helpful': 'yes' }]);
    expect(await rowsOf(api.csv.conversations({ unknownOutcome: true }))).toMatchObject([{ Title: 'Pay me' }]);
    expect(await (await api.csv.users({ search: 'zoe', delimiter: ';' })).text()).toContain(';"Zoë ""Z"", Müller";');
    expect(await rowsOf(api.csv.approvals())).toMatchObject([{ Rules: 'large', Arguments: '{"amount":50}' }]);
    expect(await rowsOf(api.csv.unknownOutcomes())).toMatchObject([{ Tools: 'lose', 'Customer id': 'lost' }]);
    expect(await rowsOf(api.csv.gaps())).toMatchObject([{ 'Times asked': '1', 'Rated not helpful': '1' }]);
    const recorded = await rowsOf(api.csv.audit({ type: 'managed' }));
    expect(recorded).toHaveLength(7);
    expect(recorded[0]).toMatchObject({ Who: 'The admin key', What: 'tenant.csv.gaps' });
  });

  test('has a row for a customer who writes while the file is being made', async () => {
    const { id, write } = await shop();
    const oldest = await write('a', 'Hello');
    for (const user of 'bcd') await write(user, 'Hello');
    const listed = [];
    for await (const batch of usersMatching(database.db.collection('conversations'), id, {
      batchSize: 1,
      whole: true,
    })) {
      if (listed.length === 0) await say(oldest, 'Me again');
      listed.push(...batch.map(({ userId }) => userId));
    }
    expect(listed).toEqual([...'dcba']);
  });

  test('keeps a cell whole in a spreadsheet that splits at commas, semicolons and tabs alike', async () => {
    const columns = { text: (cell) => cell };
    for (const delimiter of ',;') {
      const file = await csvFile({ name: 'x', delimiter, columns, batches: [['a;=1', 'a,=1', 'a\t=1']] });
      expect(await file.text()).toContain('text\r\n"a;=1"\r\n"a,=1"\r\n"a\t=1"\r\n');
    }
  });

  test('keeps any text whole, and lets none become a formula or another number', async () => {
    const cellsOf = async (cells) => {
      const columns = { text: (cell) => cell, end: () => 1 };
      return (await rowsOf(csvFile({ name: 'x', delimiter: ',', columns, batches: [cells] }))).map((row) => row.text);
    };
    const changed = [
      '=1+1',
      ' =1\n2',
      '+49 30',
      '-1',
      '@kim',
      '007',
      '1234567890123456',
      '12e34',
      '3-4',
      '1/2',
      '1.50',
      '\0=1+1',
      'true',
      '#N/A',
      'MAR1',
      '5 May 2024',
      'Dec-10',
      '5pm',
      '12 €',
      '００７',
      '2024-01-02 03:04:05',
      "'tis",
    ];
    expect(await cellsOf(changed)).toEqual(changed.map((cell) => `'${cell}`));
    const kept = ['42', '0', 'u_42', '2 mugs', 'May', 'Mark 2', 'true story', '#1042', 'a=b', '王'];
    expect(await cellsOf(kept)).toEqual(kept);
    const cell = fc.string({ unit: fc.constantFrom(...'=+@-1e,;\'"\r\n\t aé') });
    await fc.assert(
      fc.asyncProperty(cell, async (given) => {
        const [read] = await cellsOf([given]);
        expect(read.replace(/^'/, '')).toBe(given);
        expect(read).not.toMatch(/^\s*[=+@-]/);
      }),
      { seed: 1 },
    );
  });
});
