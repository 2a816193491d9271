import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { startAnthropic } from '../../support/stand-ins/anthropic.js';
import { startGemini, startOllama, startOpenAi } from '../../support/stand-ins/openai.js';
import { answered, modelsWith, tool } from './asking.js';

const pay = tool('pay', 'write', 'Pay someone', { to: { type: 'string' }, amount: { type: 'number' } });
const hi = { role: 'user', text: 'Hi' };
const long = 'operation_'.repeat(14);
const awkward = [
  tool(`${long}a`, 'read', 'One', { $top: { type: 'integer', minimum: 1 }, 'filter[id]': { type: 'string' } }),
  tool(`${long}b`, 'read', ''),
  tool('1 résumé.get', 'read', 'Cut \ud83d', { size: { enum: ['Small', 'Large'] }, 'n?': { enum: [1, 2] } }),
  {
    ...tool('tree', 'read', 'Shapes'),
    input_schema: {
      $schema: 'http://json-schema.org/draft-07/schema#',
      type: 'object',
      'x-internal': true,
      anyOf: [{ required: ['node'] }, { required: ['pair'] }],
      properties: {
        node: { $ref: '#/definitions/Node' },
        pair: { type: 'array', items: [{ type: 'number' }, { type: 'string' }], example: [1, 'a'] },
        list: { type: 'array' },
        note: { type: ['string', 'null'], nullable: true, pattern: '^a\\_b$' },
        pet: {
          oneOf: [{ const: 'cat' }, { allOf: [{ properties: { name: { type: 'string' } } }] }],
          discriminator: {},
        },
      },
      definitions: { Node: { properties: { children: { type: 'array', items: { $ref: '#/definitions/Node' } } } } },
    },
  },
];

describe.each([
  ['anthropic/claude-sonnet-5-6', startAnthropic, 'max_tokens'],
  ['openai/gpt-6-astra', startOpenAi, 'max_output_tokens'],
  ['openai/gpt-4.1', startOpenAi, 'length'],
  ['gemini/gemini-3-flash', startGemini, 'length'],
  ['ollama/qwen3:8b', startOllama, 'length'],
  ['groq/meta/llama-4', startOpenAi, 'length'],
])('%s', (model, start, cutShort) => {
  let standIn;
  let logged;
  let ask;
  const connect = (settings?) => {
    const made = modelsWith({
      [model.split('/')[0].replace('gemini', 'google')]: { ...standIn.provider, ...settings },
    });
    logged = made.logged;
    return (request?, more?) => made.ask(request, { model }, more);
  };
  beforeAll(async () => {
    standIn = await start();
    ask = connect();
  });
  afterEach(() => {
    const violations = [...standIn.violations];
    standIn.reset();
    expect(violations).toEqual([]);
  });
  afterAll(() => standIn.close());

  it('streams text as it comes, and counts all input tokens', async () => {
    let release;
    standIn.queue({ text: 'Héllo 🌍 there', hold: new Promise((resolve) => (release = resolve)) });
    const reply = await ask({}, { onText: () => release() });
    expect(reply).toMatchObject({ model, text: 'Héllo 🌍 there', shown: 'Héllo 🌍 there', stop: 'end' });
    expect(reply.usage).toEqual({ input: 100, output: 8 });
    expect(standIn.requests[0].body.model).toBe(model.slice(model.indexOf('/') + 1));
  });

  it('carries parallel calls and their signatures through three rounds', async () => {
    const call = (to) => ({ name: 'pay', arguments: { to, amount: 1 } });
    standIn.queue({ text: '\n', calls: [call('ann'), call('bob')] }, { text: 'And', calls: [call('cy')] }, 'Paid.');
    const first = await ask({ tools: [pay] });
    expect(first.calls).toMatchObject([call('ann'), call('bob')]);
    const messages = [hi, ...answered(first)];
    messages.push(...answered(await ask({ tools: [pay], messages }), 'declined', { content: 'Declined' }));
    expect((await ask({ tools: [pay], messages })).text).toBe('Paid.');
    expect(standIn.requests.map(({ results }) => results.length)).toEqual([0, 2, 1]);
  });

  it('shows awkward tools safely, and maps their calls back', async () => {
    standIn.script(({ tools, body, results }) => {
      const [first] = body.tools;
      const [top, filter] = Object.keys((first.input_schema ?? (first.function ?? first).parameters).properties);
      const calls = [
        { name: tools[0], arguments: { [top]: 5, [filter]: 'x' } },
        { name: tools[1] },
        { name: tools[2], arguments: { size: 'small' } },
      ];
      return results.length > 0 ? 'Done.' : { calls };
    });
    const reply = await ask({ tools: awkward });
    expect(reply.calls.map(({ name, arguments: input }) => [name, input])).toEqual([
      [`${long}a`, { $top: 5, 'filter[id]': 'x' }],
      [`${long}b`, {}],
      ['1 résumé.get', { size: 'Small' }],
    ]);
    await connect()({
      tools: awkward.toReversed(),
      messages: [
        hi,
        ...answered({ ...reply, raw: undefined, calls: reply.calls.map((call, n) => ({ ...call, id: `other:${n}` })) }),
      ],
    });
    const [before, after] = standIn.requests;
    expect(after.tools.toReversed()).toEqual(before.tools);
    expect(JSON.stringify(after.body.messages ?? after.body.input)).not.toContain('filter[id]');
    expect(JSON.stringify(before.body.tools)).toContain('Give node, or pair.');
  });

  it('keeps the digits of a long number, there and back', async () => {
    standIn.queue({ calls: [{ name: 'pay', arguments: '{"to":9007199254740993,"amount":0.1}' }] });
    const reply = await ask({ tools: [pay] });
    const digits = '9007199254740993';
    expect(reply.calls).toMatchObject([{ arguments: { to: digits, amount: 0.1 }, numbers: [digits] }]);
    await ask({ tools: [pay], messages: [hi, ...answered(reply)] });
    expect(JSON.stringify(standIn.requests[1].body)).toContain(digits);
  });

  it('repairs any history', async () => {
    const call = { id: 'same', name: 'gone.tool', arguments: {} };
    const messages = [
      { role: 'assistant', text: 'Welcome' },
      { role: 'user', text: '\n' },
      { role: 'tool', results: [{ callId: 'orphan', outcome: 'done', content: 'x' }] },
      { role: 'user', text: 'Half \ud83d', images: [{ mediaType: 'image/tiff', base64: 'AA==' }] },
      { role: 'assistant', text: ' ', calls: [call] },
      { role: 'user', text: 'Well?' },
      { role: 'assistant', text: '', calls: [call] },
      { role: 'tool', results: [{ callId: 'same', outcome: 'failed', content: '' }] },
      { role: 'assistant', text: 'Bye' },
    ];
    expect((await ask({ messages, tools: [pay], system: '' })).text).toBe('Hello.');
    expect((await ask({ messages })).text).toBe('Hello.');
  });

  it('sends images', async () => {
    await ask({ messages: [{ role: 'user', text: '', images: [{ mediaType: 'image/png', base64: 'iVBORw0K' }] }] });
    expect(JSON.stringify(standIn.requests[0].body)).toMatch(/(image\/png.*|"images":\[")iVBORw0K/);
  });

  it('asks for structured output, and reads it', async () => {
    const schema = {
      type: 'object',
      properties: { mode: { enum: ['direct'] }, steps: { type: 'array', minItems: 2, items: { type: 'integer' } } },
      required: ['mode', 'steps'],
    };
    standIn.queue('```json\n{"mode":"Direct","steps":[1,2]}\n```');
    expect(JSON.parse((await ask({ schema })).text)).toEqual({ mode: 'direct', steps: [1, 2] });
    await ask({ schema: { type: 'object', properties: { next: { $ref: '#' } } } });
    expect(standIn.requests.map(({ structured }) => structured)).toEqual([true, false]);
    expect(standIn.requests[1].system).toContain('"$ref"');
  });

  it('runs nothing from a reply that was cut short, and marks arguments that do not parse', async () => {
    standIn.queue(
      { calls: [{ name: 'pay', arguments: { to: 'bob', amount: 12 } }], stop: cutShort },
      { calls: [{ name: 'pay', arguments: '{"to":"bob","amount":12' }] },
    );
    expect(await ask({ tools: [pay] })).toMatchObject({ stop: 'length', calls: [] });
    const broken = await ask({ tools: [pay] });
    expect(broken.calls).toMatchObject([{ arguments: {}, malformed: expect.any(String) }]);
    await ask({ tools: [pay], messages: [hi, ...answered(broken, 'invalid')] });
  });

  it.each(['overloaded', 'close', 'cut', 'garbage'])(
    'replaces partial text after "%s" in mid-stream',
    async (fault) => {
      standIn.queue({ text: 'Half a', fault }, 'A whole reply');
      expect(await ask()).toMatchObject({ text: 'A whole reply', shown: 'A whole reply' });
    },
  );

  it('gives up on silence', async () => {
    standIn.script(() => ({ text: 'Half', fault: 'stall' }));
    await expect(connect({ stallSeconds: 0.06 })()).rejects.toThrow(/it went silent for 0.06 s.*stall_seconds/);
  });

  it('retries what may pass, three times, and nothing else', async () => {
    standIn.queue({ status: 429, retryAfter: 0 }, { status: 529 }, 'Third time');
    expect((await ask()).text).toBe('Third time');
    standIn.queue({ status: 500 }, { status: 500 }, { status: 500, message: 'Still down' });
    await expect(ask()).rejects.toMatchObject({
      code: 'model_failed',
      message: `${model} failed: HTTP 500: Still down.`,
    });
    standIn.queue({ status: 400 }, { status: 429, retryAfter: 3600 });
    await expect(ask()).rejects.toThrow('HTTP 400');
    await expect(ask()).rejects.toThrow('HTTP 429');
    expect(standIn.requests).toHaveLength(8);
  });

  it('puts x-should-retry above the status', async () => {
    standIn.queue({ status: 403, headers: { 'x-should-retry': 'true' } }, 'Second time');
    expect((await ask()).text).toBe('Second time');
    standIn.queue({ status: 529, headers: { 'x-should-retry': 'false' } });
    await expect(ask()).rejects.toThrow('HTTP 529');
    expect(standIn.requests).toHaveLength(3);
    standIn.script(() => ({ status: 400, headers: { 'x-should-retry': 'true' } }));
    await expect(ask()).rejects.toThrow('HTTP 400');
    expect(standIn.requests).toHaveLength(6);
  });

  it.each([
    [
      400,
      'messages.0.content.0.image.source.base64.data: At least one of the image dimensions exceed max allowed size',
    ],
    [400, 'Multimodal data provided, but model does not support multimodal requests.'],
    [404, 'No endpoints found that support image input'],
    [413, 'Request exceeds the maximum allowed number of bytes'],
    [500, 'image input is not supported - hint: if this is unexpected, you may need to provide the mmproj'],
  ])('asks again with a note in place of an image that is refused with %i', async (status, message) => {
    standIn.queue({ status, message });
    const images = [{ mediaType: 'image/png', base64: 'aGk=' }];
    expect((await ask({ messages: [{ ...hi, images }] })).text).toBe('Hello.');
    expect(standIn.requests[1].said).toMatch(/^\[.*cannot see.*\]\n\nHi$/);
    expect(JSON.stringify(standIn.requests[1].body)).not.toContain('aGk=');
  });

  it('follows no redirect', async () => {
    standIn.queue({ status: 307, headers: { location: `${standIn.url}/elsewhere` } });
    await expect(ask()).rejects.toThrow('HTTP 307');
    expect(standIn.requests).toHaveLength(1);
  });

  it('hangs up when it is stopped', async () => {
    const stop = new AbortController();
    const reason = new Error('stopped');
    standIn.queue({ text: 'Half', fault: 'stall' });
    await expect(ask({}, { signal: stop.signal, onText: () => stop.abort(reason) })).rejects.toBe(reason);
    await standIn.requests[0].closed;
    expect(standIn.requests).toHaveLength(1);
  });

  it('keeps the key out of errors and logs', async () => {
    standIn.queue({ status: 500, message: standIn.apiKey }, { status: 403, message: `${standIn.apiKey} is barred` });
    const error = await connect()().catch((failure) => failure);
    expect(error.message).toContain('[hidden] is barred');
    expect(logged).toHaveLength(2);
    expect(`${error.stack} ${error.cause} ${logged}`).not.toContain('sk-stand-in');
  });
});
