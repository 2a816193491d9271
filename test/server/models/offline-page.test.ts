import { describe, expect, it } from 'vitest';
import { answered, modelsWith, tool } from './asking.js';
import { restaurant, round, routed } from './offline-tenants.js';

const { ask } = modelsWith();
const text = { type: 'string' };
const pages = { 'My loans': '/loans', 'Reading list': '/list', 'Opening hours': '/hours', 'Sign out': '/bye' };
const opener = tool('open_page', 'write', 'Takes the customer to another page', { url: text }, { pages });
const reserve = tool('reserve_book', 'write', 'Reserve copies of a book', {
  book_id: text,
  'quantity?': { type: 'integer' },
});
const renew = tool('renew_loan', 'write', 'Renew a loan', { loan: { type: 'string', pattern: '^L-\\d+$' } });
const desk = { description: 'Reserves books and renews loans', tools: [reserve, renew, opener] };
const BOOK = { title: 'Emma · Library', data: { book: { id: 'b77', title: 'Emma' } } };
const found = (id) => ({ tool: 'find_book', arguments: {}, outcome: 'done', result: { book_id: id } });

/** Plays an agent to its answer, and gives its calls and then its words. `later` are the tools after a page has opened. */
async function play(query, { page, pastCalls, outcome, tools = desk.tools, later = tools } = {}) {
  const [made, after] = [[], []];
  for (;;) {
    const hasMoved = made.some(([name]) => name === 'open_page');
    const request = round({ tools: hasMoved ? later : tools }, query, { pastCalls, after });
    const reply = await ask({ ...request, purpose: { ...request.purpose, page } });
    if (reply.calls.length === 0) return { made, said: reply.text, choices: reply.choices };
    made.push(...reply.calls.map((call) => [call.name, call.arguments]));
    after.push(...answered(reply, outcome));
  }
}

describe('what the page shows', () => {
  it.each([
    ['reserve three of these', { page: BOOK }, { book_id: 'b77', quantity: 3 }],
    ['please reserve this book', { page: { data: { bookId: 'b5' } } }, { book_id: 'b5' }],
    ['reserve it', { page: BOOK }, { book_id: 'b77' }],
    ['reserve it', { page: BOOK, pastCalls: [found('b1')] }, { book_id: 'b1' }],
    ['reserve book b9', { page: BOOK }, { book_id: 'b9' }],
    ['renew this loan', { page: { url: 'https://library.example/loans/L-42' } }, { loan: 'L-42' }],
  ])('or what was spoken of fills in "%s" (%#)', async (query, given, args) => {
    expect((await play(query, given)).made[0][1]).toEqual(args);
  });

  it.each([
    ['reserve this', {}],
    ['reserve this', { page: { data: { book_id: ['b1', 'b2'] } } }],
    ['reserve this', { page: BOOK, pastCalls: [found('b1')] }],
    ['reserve a book on birds', { page: BOOK }],
    ['reserve another book', { page: BOOK }],
  ])('is not guessed at in "%s" (%#)', async (query, given) => {
    expect((await play(query, given)).made).toEqual([['reserve_book', {}]]);
  });
});

describe('a request for several things', () => {
  const item = { enum: ['Oak Table', 'Desk Lamp', 'Salt and Pepper Set', 'Wool Rug'] };
  const quantity = { type: 'integer', minimum: 1, default: 1 };
  const add = tool('add_to_basket', 'write', 'Put an item in the basket', { item, quantity });
  const search = tool('search_items', 'read', 'Search the catalogue, with prices', { query: text });
  const shop = { tools: [add, search, renew, opener], page: { data: { item: 'Oak Table' } } };
  /** Each call's values. One that lacks its item, or has a null, becomes a form. */
  const valuesOf = async (query, given = shop) =>
    (await play(query, given)).made.map(([, args]) => Object.values(args).map(String).join(' '));

  it.each([
    ['add this and a lamp', ['Oak Table 1', 'Desk Lamp 1']],
    ['add a lamp & this', ['Desk Lamp 1', 'Oak Table 1']],
    ['add 2 of these, three lamps and a rug to my basket', ['Oak Table 2', 'Desk Lamp 3', 'Wool Rug 1']],
    ['add a Salt and Pepper Set and a rug', ['Salt and Pepper Set 1', 'Wool Rug 1']],
    ['add this and a unicorn', ['Oak Table 1', '1']],
    ['add this but not the lamp', ['Oak Table 1']],
    ['add this and don’t add a lamp', ['Oak Table 1']],
    ['add a lamp instead of this', ['Desk Lamp 1']],
    ['add this or a lamp', ['1']],
    ['add a lamp to go with this', ['1']],
    ['add two of these, thanks', ['Oak Table 2']],
    ['add tow of these', ['Oak Table null']],
    ['add twenty five of these', ['Oak Table null']],
    ['add two dozen of these', ['Oak Table null']],
    ['pls add this and a rug, take me to my loans', ['Oak Table 1', 'Wool Rug 1', '/loans']],
    ['renew L-1 and the other loan', ['L-1', '']],
    ['renew L-1, wrong date', ['L-1']],
    ['how much are these?', ['Oak Table']],
    ['how much is this and a lamp?', ['Oak Table', 'lamp']],
  ])('does each or asks: "%s"', async (query, values) => {
    expect(await valuesOf(query)).toEqual(values);
  });

  it('asks what "this" is on a page that shows nothing', async () => {
    const elsewhere = { ...shop, page: { title: 'Home' } };
    expect(await valuesOf('add this and a lamp', elsewhere)).toEqual(['1', 'Desk Lamp 1']);
    expect((await play('how much are these?', elsewhere)).said).toContain('Which one');
  });

  it('names a part that no tool took', async () => {
    const { made, said } = await play('add this and send me an invoice', shop);
    expect([made.length, said]).toEqual([1, expect.stringContaining('I haven’t dealt with “send me an invoice”')]);
  });

  it('sends each part to the agent that can do it', async () => {
    const tenant = {
      diary: { description: 'Your diary', tools: [tool('add_to_diary', 'write', 'Add an event', { title: text })] },
      basket: { description: 'The basket', tools: [add] },
      range: { description: 'Our range', tools: [search] },
    };
    const namesFor = async (query) =>
      (await routed(tenant, query, { lastAgent: 'basket' })).agents.map(({ name }) => name);
    expect(await namesFor('add this and a unicorn')).toEqual(['basket']);
    expect(await namesFor('add this and that to my diary')).toEqual(['diary']);
    expect(await namesFor('how much are these?')).toEqual(['range']);
    expect(await namesFor('how much are these and add a lamp')).toEqual(['range', 'basket']);
  });
});

describe('a request to open a page', () => {
  it.each([
    ['Take me to my loans', '/loans'],
    ['could you go to the reading list please', '/list'],
    ['open the opening hours page', '/hours'],
    ['go to /events/may.', '/events/may'],
  ])('is understood in "%s"', async (query, url) => {
    expect((await play(query)).made).toEqual([['open_page', { url }]]);
  });

  it.each(['Do not take me to my loans', 'How do I sign out?', 'open an account'])(
    'is not heard in "%s"',
    async (query) => {
      expect((await play(query)).made).toEqual([]);
    },
  );

  it('asks where the page is not known', async () => {
    const { made, choices } = await play('take me to the archive');
    expect([made, choices.map(({ label }) => label)]).toEqual([[], Object.keys(pages)]);
  });

  it('waits for what comes before it, and is dropped if that is declined', async () => {
    const query = 'reserve two of these and take me to my loans';
    const reserved = ['reserve_book', { book_id: 'b77', quantity: 2 }];
    expect((await play(query, { page: BOOK })).made).toEqual([reserved, ['open_page', { url: '/loans' }]]);
    expect((await play(query, { page: BOOK, outcome: 'declined' })).made).toEqual([reserved]);
  });

  it('is followed by what the new page’s tools can do', async () => {
    const { made } = await play('go to my loans, then renew L-7', { tools: [opener], later: desk.tools });
    expect(made.map(([name]) => name)).toEqual(['open_page', 'renew_loan']);
  });

  it('is routed after another agent’s part', async () => {
    const decision = await routed({ ...restaurant, desk }, 'cancel my booking R-77 and take me to my loans');
    expect([decision.mode, decision.agents.at(-1)]).toEqual([
      'sequential',
      { name: 'desk', task: 'take me to my loans' },
    ]);
    expect(decision.agents).toHaveLength(2);
  });
});

describe('a question about the business itself', () => {
  it('goes to the documents, whatever its other words are like', async () => {
    const diary = { description: 'Appointments', tools: [tool('list_appointments', 'read', 'Your appointments')] };
    const help = { description: 'Help pages', passages: [] };
    const { agents } = await routed({ diary, help }, 'Do you have a branch I can visit?');
    expect(agents.map(({ name }) => name)).toEqual(['help']);
  });

  it.each([
    ['How do I store old books?\n\nStore them upright.', /couldn’t find/],
    ['Our store is on Mill Lane, where you can ask how to store old books.', /Mill Lane/],
  ])('is answered only by a page that speaks of it: %s', async (passage, said) => {
    expect((await ask(round({ passages: [['Help', passage]] }, 'Where is your store?'))).text).toMatch(said);
  });

  const tools = [tool('search_books', 'read', 'Search the books in the shop', { query: text })];
  it.each([
    ['Do you have a branch near the station?', false],
    ['Have you got a physical shop?', false],
    ['Do you have an app?', false],
    ['Do you have an atlas?', true],
    ['Do you have any atlases in your shop?', true],
    ['Do you sell a guide to the app store?', true],
  ])('is no search of the catalogue: "%s" searches: %s', async (query, searches) => {
    expect((await play(query, { tools })).made.length > 0).toBe(searches);
  });
});
