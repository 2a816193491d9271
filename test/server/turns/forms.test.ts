import { ToolError } from 'foyer-chat';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { plainReason } from '../../../server/assistant/gateway/plain-reason.js';
import { changesSubject, givesUp, wouldConfirm } from '../../../server/assistant/turns/answer-words.js';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, pendingCard, say, until } from '../../support/foyer.js';
import { startA2aPeer } from '../../support/peers/a2a-peer.js';
import { startScriptedMcp } from '../../support/peers/scripted-mcp.js';
import { startStatelessMcp } from '../../support/peers/stateless-mcp.js';
import { calls, resultsIn, type Stage, startStage } from '../../support/stage.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage({ drainSeconds: 0 });
});
afterAll(() => stage.server.close());

const ORDER = { type: 'string', title: 'Order', pattern: '^[Tt][Cc]-\\d{4}$' };

/** The model calls a tool for "go", and reads typed answers as `reader` says: by default, not at all. */
function script(call, reader = () => 'no JSON') {
  stage.script((request) => {
    if (request.purpose.kind === 'custom') return reader(JSON.parse(request.messages[0].text));
    if (request.purpose.query !== 'go') return 'something else';
    const [result] = resultsIn(request);
    return result ? `${result.outcome}: ${result.content}` : { calls: [{ ...call(request), askUser: true }] };
  });
}

async function formFor(properties, { reader = undefined, ...tool } = {}) {
  script(() => ({ name: 'book' }), reader);
  const input_schema = { type: 'object', properties, required: Object.keys(properties) };
  const chat = await stage.chat([stage.tool('book', { input_schema, confirmation: 'none', ...tool })]);
  await say(chat, 'go');
  return chat;
}

async function askedBy(protocol, peer, name, args) {
  onTestFinished(peer.close);
  script(({ tools }) => calls([tools.find((tool) => tool.name.endsWith(name)).name, args]).calls[0]);
  const tenant = await stage.tenant({ agents: {} });
  const { contracts } = stage.server.foyer.tenant(tenant);
  await contracts.approve((await contracts.submit({ protocol, url: peer.url })).id, { install: 'automatic' });
  const chat = await stage.server.chat(tenant);
  await say(chat, 'go');
  await answer(chat);
  return chat;
}

/** A server of the handshake era, whose tool asks for these fields while its request stays open. */
async function heldQuestion(properties, refuses = () => false) {
  const heard = [];
  let hear;
  const server = await startScriptedMcp({
    before: ({ result }) => void (result && hear(result)),
    POST: ({ response }) => void response.writeHead(202).end(),
    'tools/call': async ({ id, response }) => {
      const send = (message) => response.write(`data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`);
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      const requestedSchema = { type: 'object', properties, required: Object.keys(properties) };
      send({ id: `q${heard.length}`, method: 'elicitation/create', params: { message: 'Tell me', requestedSchema } });
      heard.push(await new Promise((resolve) => (hear = resolve)));
      const text = refuses(heard.at(-1));
      send({ id, result: { isError: Boolean(text), content: [{ type: 'text', text: text || 'Booked' }] } });
      response.end();
    },
  });
  return { server, heard };
}

it('ends a held question at a shutdown, so that the outcome of its action is known', async () => {
  const { server, heard } = await heldQuestion({ weekday: { type: 'string' } }, () => 'No weekday');
  const chat = await askedBy('mcp_remote', server, 'act', {});
  await stage.restart();
  await until(chat, () => textOf(chat.messages.at(-1)).startsWith('refused'));
  expect(heard).toEqual([{ action: 'decline' }]);
  expect(partsOf(chat, 'card').at(-1).status).toBe('expired');
});

describe('a message typed while a question waits', () => {
  it('reaches an A2A agent, and the reply goes on below it', async () => {
    const peer = await startA2aPeer({ line: '1.0' });
    const chat = await askedBy('a2a_peer', peer, 'quote', { message: 'ship a box' });
    expect(textOf(await say(chat, 'San José'))).toContain('Shipped.');
    expect(peer.received.at(-1).said).toBe('San José');
    expect(chat.messages.map(({ role }) => role)).toEqual(['user', 'user', 'assistant']);
    expect(textOf(await say(chat, 'hello'))).toBe('something else');
    expect((await stage.server.chat(stage.lastTenant, { token: chat.token })).messages).toEqual(chat.messages);
  });

  it("reaches each of an MCP server's questions in its type", async () => {
    const server = await startStatelessMcp();
    const chat = await askedBy('mcp_remote', server, 'book', { day: 'Friday' });
    await say(chat, '4 of us');
    await say(chat, 'Mark Smith');
    expect(server.bookings).toMatchObject([{ seats: 4, name: 'Mark Smith' }]);
  });

  it.each([
    [{ type: 'string', enum: ['mon', 'tue'], enumNames: ['Monday', 'Tuesday'] }, 'tuesday, please', 'tue'],
    [ORDER, 'It is TC-1043.', 'TC-1043'],
    [{ type: 'number' }, '12,50', 12.5],
    [{ type: 'boolean', title: 'Window seat' }, 'Yes', true],
  ])('fills a field of %j', async (field, text, value) => {
    await say(await formFor({ field }), text);
    expect(stage.ran).toMatchObject([{ args: { field: value } }]);
  });

  it.each(['any day but Monday', 'a day other than Monday', 'Monday is out'])('asks again after "%s"', async (text) => {
    const chat = await formFor({ day: { enum: ['Monday', 'Tuesday'] } });
    await say(chat, text);
    expect([pendingCard(chat).reason, stage.ran]).toEqual([expect.stringContaining('Day'), []]);
  });

  it('fills the fields of a longer form that it cannot be mistaken about', async () => {
    const chat = await formFor({
      day: { enum: ['Monday', 'Tuesday'] },
      seats: { type: 'integer' },
      name: { type: 'string' },
    });
    await say(chat, 'Tuesday for 4');
    expect(pendingCard(chat).reason).toBe('Name is required.');
    await say(chat, 'Kim');
    expect(stage.ran).toMatchObject([{ args: { day: 'Tuesday', seats: 4, name: 'Kim' } }]);
  });

  it('reaches a question that holds its request open', async () => {
    const { server, heard } = await heldQuestion({ weekday: { type: 'string' } });
    const chat = await askedBy('mcp_remote', server, 'act', {});
    expect(textOf(await say(chat, 'Tuesday'))).toMatch(/^done/);
    expect(heard).toEqual([{ action: 'accept', content: { weekday: 'Tuesday' } }]);
  });

  it('never confirms, on a form or on the card that follows it', async () => {
    const chat = await formFor({ confirm: { type: 'boolean' } }, { confirmation: 'confirm' });
    await say(chat, 'yes');
    expect(pendingCard(chat)).toMatchObject({ kind: 'form', reason: expect.stringContaining('cannot confirm') });
    await answer(chat, true, { confirm: true });
    await say(chat, 'yes');
    expect(partsOf(chat, 'card').at(-1)).toMatchObject({ kind: 'confirm', status: 'superseded' });
    expect(stage.ran).toEqual([]);
  });

  it('is told what is wrong with a slip, once', async () => {
    const chat = await formFor({ order: { ...ORDER, examples: ['TC-1000'] } });
    await say(chat, '1043');
    expect(pendingCard(chat).reason).toBe('Order should look like TC-1000.');
    expect(textOf(await say(chat, 'shipping'))).toBe('something else');
  });

  it('is answered for itself if it changes the subject', async () => {
    const chat = await formFor({ day: { type: 'string' } });
    expect(textOf(await say(chat, 'Actually, where is my order?'))).toBe('something else');
    expect(partsOf(chat, 'card')).toMatchObject([{ status: 'superseded' }]);
    expect(stage.ran).toEqual([]);
  });

  it('is read by the model where there is one, a part of a form at a time', async () => {
    const readings = {
      'Geht es am Dienstag?': { answers: true, fields: [{ name: 'day', value: 'Dienstag' }] },
      'wir sind vier': { answers: true, fields: [{ name: 'seats', value: '4' }] },
      'Meine Rechnung stimmt nicht': { answers: false, fields: [] },
    };
    const reader = ({ message }) => ({ json: readings[message] });
    const chat = await formFor({ day: { type: 'string' }, seats: { type: 'integer' } }, { reader });
    await say(chat, 'Geht es am Dienstag?');
    expect(pendingCard(chat)).toMatchObject({ reason: 'Seats is required.', fields: [{ value: 'Dienstag' }, {}] });
    await say(chat, 'wir sind vier');
    expect(stage.ran).toMatchObject([{ args: { day: 'Dienstag', seats: 4 } }]);

    const other = await formFor({ day: { type: 'string' } }, { reader });
    expect(textOf(await say(other, 'Meine Rechnung stimmt nicht'))).toBe('something else');
  });

  const weekday = { kind: 'form', title: 'Tables', tool: 'book_table', description: 'Which weekday?', fields: [] };
  const isAnswer = (text, card = weekday) => !givesUp(text) && !changesSubject(text, card);

  it.each([
    ['Do you want to cancel the booking?', true, 'yes', true],
    ['This will delete 3 events. Is that right?', 'yes', 'yes', true],
    ['Wirklich alle Termine löschen?', true, 'ja', true],
    ['Type DELETE to confirm', 'DELETE', 'DELETE', true],
    ['Enter the name of the project to confirm', 'acme', 'acme', true],
    ['Are you sure?', 'Delete it', 'delete it', true],
    ['The fee is $40.', 'Proceed', 'proceed', true],
    ['Are you sure?', false, 'no', false],
    ['Do you have a loyalty card?', true, 'yes', false],
    ['Which day should I book?', 'Tuesday', 'Tuesday', false],
    ['Please confirm your email address', 'kim@example.com', 'kim@example.com', false],
  ])('is told from leave to act, for "%s" and %j', (description, value, text, confirms) => {
    const fields = [{ label: 'Answer', options: [] }];
    expect(wouldConfirm({ ...weekday, description, fields }, [value], text)).toBe(confirms);
  });

  it('is told from a new request by its words, with no model', () => {
    const answers = [
      'Tuesday',
      'Tuesday?',
      'how about Tuesday?',
      'book it for Tuesday',
      'I want Friday',
      '火曜日',
      'Any day',
    ];
    const others = ['never mind', 'cancel', 'Cancel order A-1', 'I want to talk to a person', 'show my orders', 'hi'];
    others.push('What are your opening hours', 'I need help with my bill', 'Can you refund A-1', 'Wo ist mein Paket?');
    expect([...answers, ...others].filter((text) => isAnswer(text))).toEqual(answers);
    expect(isAnswer('I want to change the size', { ...weekday, description: 'Why are you returning it?' })).toBe(true);
  });
});

it("puts a form's errors in plain words", async () => {
  const cases = [
    [{ ...ORDER, description: 'As on your receipt' }, '1043', 'does not look right. As on your receipt'],
    [{ ...ORDER, examples: ['TC-1000'] }, '1043', 'should look like TC-1000'],
    [{ ...ORDER, description: 'Matches ^TC-\\d{4}$' }, '1043', 'does not look right'],
    [{ anyOf: [ORDER, { type: 'string', format: 'uuid' }] }, 'x', 'does not look right'],
    [{ type: 'array', items: { ...ORDER, example: 'TC-1000' } }, ['x'], 'should look like TC-1000'],
    [{ enum: ['next_day', 'standard'] }, 'x', 'must be one of: Next day, Standard'],
    [{ type: 'integer', multipleOf: 5 }, 7, 'must be in steps of 5'],
    [{ type: 'integer', maximum: 5 }, 7, 'must be at most 5'],
  ];
  const byField = (column) => Object.fromEntries(cases.map((row, index) => [`field${index}`, row[column]]));
  const error = await answer(await formFor(byField(0)), true, byField(1)).catch((thrown) => thrown);
  const messages = cases.map(([, , message]) => message);
  expect(error).toMatchObject({ code: 'invalid_answer', problems: messages.map((message) => ({ message })) });
  for (const message of messages) expect(error.message).toMatch(new RegExp(`(Order|Field ?\\d) ${message}\\.`));
});

describe('a form that the tool refuses', () => {
  const fields = { order: ORDER, street: { type: 'string' } };
  const find = ({ order }) => {
    if (order !== 'TC-1043') throw new ToolError(`There is no order ${order}.`);
    return { title: 'Move it' };
  };

  it.each([
    ['its run', { run: find }],
    ['its preview', { preview: find, confirmation: 'confirm' }],
  ])('opens again, filled in, with the reason of %s', async (_, tool) => {
    const chat = await formFor(fields, tool);
    await answer(chat, true, { order: 'TC-9999', street: '1 Long Road' });
    expect(pendingCard(chat)).toMatchObject({
      reason: 'There is no order TC-9999.',
      fields: [{ value: 'TC-9999' }, { value: '1 Long Road' }],
    });
    await answer(chat, true, { order: 'TC-1043' });
    if (tool.preview) await answer(chat);
    await until(chat, () => textOf(chat.messages.at(-1)).startsWith('done'));
    expect(stage.ran.at(-1).args).toEqual({ order: 'TC-1043', street: '1 Long Road' });
    expect(new Set(stage.ran.map(({ key }) => key)).size).toBe(stage.ran.length);
  });

  it("opens again if it was a remote agent's, whose question then has its answer", async () => {
    const text = { type: 'string' };
    const refuses = ({ content }) => content.order !== 'TC-1043' && 'There is no such order.';
    const { server, heard } = await heldQuestion({ order: text, street: text }, refuses);
    const chat = await askedBy('mcp_remote', server, 'act', {});
    await answer(chat, true, { order: 'TC-9999', street: '1 Long Road' });
    expect(pendingCard(chat)).toMatchObject({
      reason: 'There is no such order.',
      fields: [{}, { value: '1 Long Road' }],
    });
    await answer(chat, true, { order: 'TC-1043' });
    expect(textOf(await answer(chat))).toMatch(/^done/);
    expect(heard.at(-1).content).toEqual({ order: 'TC-1043', street: '1 Long Road' });
  });

  it('stays closed when the outcome is unknown', async () => {
    const chat = await formFor(fields, { run: () => Promise.reject(new Error('cut off')) });
    expect(textOf(await answer(chat, true, { order: 'TC-1043', street: 'x' }))).toMatch(/^unknown/);
  });

  it.each([
    ['HTTP 404 Not Found: {"error":{"code":"no_order","message":"No such order."}}', 'No such order.'],
    ['HTTP 422 Unprocessable Entity: {"detail":[{"loc":["body"],"msg":"Unknown postcode"}]}', 'Unknown postcode'],
    ['Sold out (MCP error -32602)', 'Sold out'],
    ['HTTP 400 Bad Request: {"error":"order_not_found"}', 'These details were not accepted. Please check them.'],
    ['HTTP 409 Conflict', 'These details were not accepted. Please check them.'],
  ])('shows only the sentence of %s', (reason, shown) => expect(plainReason(reason)).toBe(shown));
});

it('gives no model, and no test made from the chat, what was typed into a field that its format or label makes secret', async () => {
  const secrets = { code: 'open-sesame', digits: 441_773 };
  const sent = [];
  const run = (args) => (sent.push(args) === 1 ? Promise.reject(new ToolError('There is no such order.')) : 'Booked');
  const reader = () => JSON.stringify({ answers: true, fields: [{ name: 'order', value: 'TC-1043' }] });
  const chat = await formFor(
    { order: ORDER, code: { type: 'string', format: 'password' }, digits: { type: 'integer', title: 'Your PIN' } },
    { run, reader },
  );
  await answer(chat, true, { order: 'TC-1042', ...secrets });
  await say(chat, 'sorry, I meant the order after that one');
  await say(chat, 'thanks');
  expect(sent.at(-1)).toEqual({ order: 'TC-1043', ...secrets });
  const told = JSON.stringify(stage.requests.map(({ system, messages }) => [system, messages]));
  const made = await stage.server.foyer.tenant(stage.lastTenant).tests.fromConversation(chat.conversationId);
  for (const text of [told, made.text]) {
    expect(text).toMatch(/TC-1042.*TC-1043/s);
    expect(text).not.toMatch(/open-sesame|441773/);
  }
});
