// Realistic conversations for the console's benchmarks. A few kinds are really played, and the rest are copies of what
// those stored, each with ids, times, a customer and a subject of its own. So the seed follows the stored format by itself.
import { createFoyer, defineTool } from 'foyer-chat';
import { connect } from 'foyer-chat/client';
import type { Db } from 'mongodb';
import { answer, say } from '../../support/foyer.js';
import { customerOf, generator, SUBJECTS } from './subjects.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const BATCH = 1000;
const POLICY =
  'Orders leave our warehouse within two working days, and you get a tracking link by email. Returns are free for thirty days, ' +
  'and a refund reaches your card within five working days of our receiving the parcel. Sale items can be exchanged or returned ' +
  'for credit. If anything arrives damaged, send a photo and we replace it at no cost.';

const ORDER = { type: 'object', properties: { order: { type: 'string' } }, required: ['order'] };
export const TOOLS = [
  defineTool({
    name: 'get_order',
    description: 'Look up an order',
    risk: 'read',
    input_schema: ORDER,
    run: ({ order }) => {
      if (order === 'lost') throw new Error('The warehouse did not answer.');
      return { order, status: 'shipped', items: [{ name: 'Linen shirt', price: 49 }], carrier: 'DHL' };
    },
  }),
  defineTool({ name: 'cancel_order', description: 'Cancel an order', input_schema: ORDER, run: () => ({ ok: true }) }),
];

export const CONFIG = {
  defaults: { llm: { model: 'played/any' } },
  supervisor: { speculation: false },
  handoff: { enabled: true },
  agents: {
    help: { description: 'Questions about the shop', rag: { namespace: 'help' } },
    orders: { description: 'Tracks and cancels orders', tools: ['get_order', 'cancel_order'] },
  },
  rules: [
    {
      name: 'unshipped',
      tools: ['cancel_order'],
      require: 'args.order != "sent"',
      message: 'That order has left already.',
    },
  ],
};

/** The next reply: the routing mode or agent, the words, and a call to make first. */
let next = {};
export const PLAYED = {
  async generate(model, { purpose, messages }) {
    const { to, text = 'The customer needs help.', call } = next;
    const said = (reply, calls = []) => ({
      model,
      text: reply,
      calls,
      stop: calls.length > 0 ? 'tools' : 'end',
      usage: { input: purpose.kind === 'route' ? 420 : 1150, output: 20 + Math.ceil(reply.length / 4) },
    });
    const route =
      to in CONFIG.agents ? { mode: 'parallel', agents: [{ name: to, task: '' }] } : { mode: to, reply: text };
    if (purpose.kind === 'route') return said(JSON.stringify(route));
    const isFirst = call && purpose.kind === 'agent' && !messages.some(({ role }) => role === 'tool');
    return isFirst ? said('', [{ id: 'call', name: call[0], arguments: { order: call[1] } }]) : said(text);
  },
};

function turn(chat, text, reply) {
  next = reply;
  return say(chat, text);
}

// A copy has its own words in place of these.
const KNOWN = 'Are returns free, KNOWN_QUESTION';
const UNKNOWN = 'Please tell me UNKNOWN_QUESTION';
const hello = (chat) => turn(chat, 'Hello', { to: 'small_talk', text: 'Hello! How can I help?' });
const thanks = (chat) => turn(chat, 'Great, thanks', { to: 'thanks', text: 'You are welcome!' });
const known = (chat) => turn(chat, KNOWN, { to: 'help', text: `${POLICY.slice(0, 210)} [1]` });
const unknown = (chat) => turn(chat, UNKNOWN, { to: 'help', text: 'Sorry, our help pages say nothing about that.' });
const track = (chat, order = 'ORDER_ID') =>
  turn(chat, 'Where is order ORDER_ID?', {
    to: 'orders',
    call: ['get_order', order],
    text: 'It is with DHL, and comes on Friday.',
  });
const cancel = (chat, order = 'ORDER_ID') =>
  turn(chat, 'Please cancel ORDER_ID', {
    to: 'orders',
    call: ['cancel_order', order],
    text: 'Is there anything else?',
  });
const rate = (rating) => (chat) => chat.feedback(chat.messages.at(-1).id, { rating });
async function toStaff(chat, { conversations }) {
  await chat.requestHandoff();
  await conversations.takeOver(chat.conversationId, { operator: 'Ana' });
  await conversations.post(chat.conversationId, { text: 'STAFF_REPLY' });
  await conversations.handBack(chat.conversationId);
}

/** Each with its share of a hundred. */
const KINDS = [
  [4, hello],
  [18, known],
  [10, hello, known, known, thanks],
  [6, known, rate('up')],
  [14, (chat) => track(chat), known],
  [8, hello, (chat) => track(chat), thanks],
  [9, (chat) => track(chat), (chat) => cancel(chat), (chat) => answer(chat), thanks],
  [3, (chat) => cancel(chat, 'sent')],
  [3, (chat) => cancel(chat), (chat) => answer(chat, false)],
  [5, (chat) => turn(chat, 'I have a problem with an order', { to: 'orders', text: 'Which order is it?' })],
  [1, (chat) => track(chat, 'lost')],
  [7, known, unknown],
  [2, known, rate('down')],
  [10, hello, unknown, toStaff],
];

/** Makes the tenant, and gives what each kind of conversation stored. */
async function play(db: Db, tenant: string, options) {
  const foyer = await createFoyer({ ...options, tools: TOOLS, providers: { played: PLAYED }, localModel: 'none' });
  const ids = [];
  try {
    await foyer.tenants.put(tenant, CONFIG);
    const api = foyer.tenant(tenant);
    await api.knowledge.put('help', { id: 'policy', title: 'Delivery and returns', text: POLICY });
    const { url } = await foyer.listen({ port: 0, host: '127.0.0.1' });
    for (const [index, [, ...steps]] of KINDS.entries()) {
      const user = { id: `USER_ID_${index}_`, name: 'USER_NAME', email: 'USER_EMAIL' };
      const chat = await connect({ url, tenant, token: await api.signUser(user) });
      for (const step of steps) await step(chat, api);
      ids.push(chat.conversationId);
      chat.close();
    }
  } finally {
    await foyer.close();
  }
  const played = [];
  for (const _id of ids) {
    const conversation = await db.collection('conversations').findOneAndDelete({ _id });
    const messages = await db.collection('messages').find({ conversationId: _id }).toArray();
    await db.collection('messages').deleteMany({ conversationId: _id });
    played.push({ conversation, messages });
  }
  return played;
}

const BLANKS = new RegExp(
  `${KNOWN}|${UNKNOWN}|STAFF_REPLY|ORDER_ID|USER_ID_\\d+_|USER_NAME|USER_EMAIL|\\b[0-9a-f]{24}\\b|\\d{4}-\\d\\d-\\d\\dT[\\d:.]{12}Z|(?<="startedAt":)\\d+|(?<="firstTextMs":)[\\d.]+`,
  'g',
);

function copyOf({ conversation, messages }, { index, at, random }) {
  const shift = at - conversation.createdAt.getTime();
  const pick = (list) => list[Math.floor(random() * list.length)];
  // A few subjects are asked about often, and most seldom.
  const subject = SUBJECTS.unknown[Math.floor(random() ** 2.5 * SUBJECTS.unknown.length)];
  const customer = customerOf(Math.floor(index * 0.7 * random() ** 0.2));
  const firstTextMs = Math.round(350 + 1800 * random() ** 4 + 300 * random());
  const blanks = {
    [KNOWN]: pick(SUBJECTS.known),
    [UNKNOWN]: pick(subject.questions),
    STAFF_REPLY: subject.reply,
    ORDER_ID: `A-${100_000 + index}`,
    USER_NAME: customer.name,
    USER_EMAIL: customer.email,
  };
  const fill = (found) => {
    if (found in blanks) return blanks[found];
    if (found.startsWith('USER_ID')) return customer.id;
    if (found.endsWith('Z')) return new Date(Date.parse(found) + shift).toISOString();
    if (found.length === 24) return index.toString(16).padStart(8, '0') + found.slice(8);
    return String(Number(found) > DAY_MS ? Number(found) + shift : firstTextMs);
  };
  const copied = (value) => {
    if (typeof value === 'string') return value.replace(BLANKS, fill);
    return value instanceof Date ? new Date(value.getTime() + shift) : value;
  };
  const copy = (record) => Object.fromEntries(Object.entries(record).map(([name, value]) => [name, copied(value)]));
  return { conversation: copy(conversation), messages: messages.map(copy) };
}

/**
 * Makes `tenant`, with `count` conversations over the last `days`, as turns leave them. `options` are `createFoyer`'s, and
 * name the database of `db`. Serve the tenant with `TOOLS` and `providers: { played: PLAYED }`.
 */
export async function seedConversations(db: Db, { tenant, count, days, options }) {
  const played = await play(db, tenant, options);
  const hundred = KINDS.flatMap(([share], kind) => Array(share).fill(played[kind]));
  const random = generator(1);
  const [now, today] = [Date.now(), Date.now() % DAY_MS];
  let writing;
  let messageCount = 0;
  for (let start = 0; start < count; start += BATCH) {
    const copies = Array.from({ length: Math.min(BATCH, count - start) }, (_, offset) => {
      const index = start + offset;
      const age = (1 - (index + random()) / count) ** 1.15 * ((days - 1) * DAY_MS + today - 60_000);
      return copyOf(hundred[Math.floor(random() * 100)], { index, at: Math.round(now - 30_000 - age), random });
    });
    const messages = copies.flatMap((copy) => copy.messages);
    messageCount += messages.length;
    await writing;
    const fast = { ordered: false, writeConcern: { w: 1 } };
    writing = Promise.all([
      db.collection('conversations').insertMany(
        copies.map((copy) => copy.conversation),
        fast,
      ),
      db.collection('messages').insertMany(messages, fast),
    ]);
  }
  await writing;
  return { messages: messageCount };
}
