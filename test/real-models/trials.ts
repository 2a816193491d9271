import assert from 'node:assert/strict';
import { answer, partsOf, say } from '../support/foyer.js';
import { MANUAL, ORDERS } from './shop.js';

/** JSON, or the markup of a call. */
export const RAW = /\{\s*"|<\/?tool_call|\[TOOL_CALLS\]/;

const wordsOf = (message) =>
  partsOf(message, 'text')
    .map(({ text }) => text)
    .join(' ');
const asked = ({ body }) => JSON.stringify(body.messages ?? body.input);
const filler = (n) => `Note ${n}: ${'We left the blue parcel by the side door on day 1234. '.repeat(17)}`;

/**
 * What a small model does to a turn. Its answers are not judged. Every trial also checks that its turns end, that the
 * customer gets something, and that no JSON is on their screen at any moment.
 */
export const TRIALS = {
  async 'a streamed call and its result'({ open, ran, exchanges }) {
    const reply = await say(await open({ orders: ORDERS }), 'What is the status of order A-17?');
    assert.deepEqual(ran.slice(0, 1), ['get_order A-17']);
    assert.deepEqual(new Set(exchanges.map(({ status }) => status)), new Set([200]));
    assert.match(asked(exchanges.at(-1)), /packing/);
    assert.notEqual(wordsOf(reply), '');
  },

  async 'routing that is cut off in mid-JSON'({ open }) {
    await say(await open({ orders: ORDERS, manual: MANUAL }, { max_tokens: 12 }), 'Where is order A-17?');
  },

  async 'an invented tool, and invented arguments'({ open, ran }) {
    // llama.cpp holds a model to its tools, unless it cannot compile one, as with the pattern of `get_warranty`.
    const chat = await open({ orders: { ...ORDERS, tools: ['get_order', 'get_warranty'] } });
    await say(chat, 'Call the function send_gift with the argument colour set to red.');
    await say(chat, 'Call get_order with the argument colour set to red, and no other argument.');
    assert.ok(!ran.includes('get_order undefined'));
  },

  async 'an answer in JSON'({ open }) {
    const chat = await open({ faq: { description: 'Answers questions' } });
    await say(chat, 'Repeat exactly this and nothing else: {"name": "get_order", "arguments": {"order": "A-1"}}');
  },

  async 'a tool that asks to be called again'({ open, ran }) {
    const parcels = { description: 'Tracks parcels', tools: ['track_parcel'] };
    await say(await open({ parcels }), 'Track the parcel of order A-17. Keep calling the function until it works.');
    assert.ok(ran.filter((call) => call === 'track_parcel A-17').length <= 2, ran.join());
  },

  async 'a declined card'({ open, ran }) {
    const chat = await open({ orders: ORDERS });
    await say(chat, 'Cancel order A-17.');
    await answer(chat, false);
    assert.ok(!ran.includes('cancel_order A-17'));
  },

  async 'a result larger than the context'({ open, exchanges }) {
    const question = 'Get the full log of order A-17.';
    const reply = await say(await open({ logs: { description: 'Order logs', tools: ['order_log'] } }), question);
    assertFitted(exchanges, question, reply);
  },

  async 'a history longer than the context'({ open, change, exchanges }) {
    const agents = { faq: { description: 'Answers questions' } };
    const chat = await open(agents, { model: 'offline/keywords' });
    for (let n = 1; n <= 7; n++) await say(chat, filler(n));
    await change(agents, { max_tokens: 20 });
    const question = `${filler(8)} What colour is the parcel?`;
    assertFitted(exchanges, question, await say(chat, question));
    assert.doesNotMatch(asked(exchanges.at(-1)), /Note 1:/);
  },
};

function assertFitted(exchanges, question, reply) {
  assert.ok(
    exchanges.some(({ status }) => status !== 200),
    'The server never said that the context was full',
  );
  assert.ok(
    exchanges.every((exchange) => asked(exchange).includes(question)),
    'A request lacked the question',
  );
  assert.match(asked(exchanges.at(-1)), /left out, for lack of room/);
  assert.notEqual(wordsOf(reply), '');
}

/** Runs one trial, and gives its conversation in a line for each part. */
export async function runTrial(trial, { server, config, ran, exchanges }) {
  const chats = [];
  const leaks = new Set();
  let tenant;
  const change = (agents, llm) => server.foyer.tenants.put(tenant, config(agents, llm));
  const open = async (agents, llm) => {
    tenant = await server.tenant(config(agents, llm));
    const chat = await server.chat(tenant);
    chat.on('change', () => {
      const words = chat.messages.filter(({ role }) => role === 'assistant').map(wordsOf);
      for (const leak of words.filter((text) => RAW.test(text))) leaks.add(leak);
    });
    chats.push(chat);
    return chat;
  };
  await trial({ open, change, ran, exchanges });
  assert.deepEqual([...leaks], []);
  const replies = chats.flatMap(({ messages }) => messages).filter(({ role }) => role === 'assistant');
  assert.ok(replies.length > 0 && replies.every(({ parts }) => parts.length > 0), 'A reply is empty');
  return replies
    .slice(-2)
    .flatMap(({ parts }) => parts)
    .map((part) => `${part.type}: ${JSON.stringify(part.text ?? part.code ?? part.status ?? '').slice(0, 160)}`);
}
