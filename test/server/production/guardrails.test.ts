import fc from 'fast-check';
import { Agent } from 'foyer-chat';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { redactPii } from '../../../server/assistant/guardrails/redact-pii.js';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, pendingCard, say } from '../../support/foyer.js';
import { LONG } from '../../support/long.js';
import { gate, resultsIn, route, type Stage, startStage, textIn } from '../../support/stage.js';

class Blurter extends Agent {
  run = async () => 'write to boss@example.com';
}

let stage: Stage;
beforeAll(async () => {
  const guardrails = {
    no_word: (text, { config }) => !text.includes(config.word),
    broken: () => Promise.reject(new Error('down')),
  };
  stage = await startStage({ guardrails, agents: { Blurter } });
});
afterAll(() => stage.server.close());

const shop = { description: 'Shop' };
const pii = (fail_action) => [{ type: 'pii_detection', fail_action }];
const stored = async (chat) =>
  JSON.stringify(await stage.server.foyer.tenant(stage.lastTenant).users.export(chat.session.user.id));

describe('input rules', () => {
  it.each([
    ["a tenant's", { agents: { shop }, guardrails: { input: pii('redact') } }],
    ["an agent's", { agents: { shop: { ...shop, guardrails: { input: pii('redact') } } } }],
  ])('of %s redact before anything is stored or sent to a model', async (_whose, config) => {
    stage.script(() => 'ok');
    const chat = await stage.chat(config);
    await chat.send('card 4111 1111 1111 1111', {
      context: { url: 'https://shop.example/?to=me%40example.com', data: { who: ['me@example.com'] } },
    });
    await chat.idle();
    await chat.feedback(chat.messages[1].id, { rating: 'down', comment: 'Write to me@example.com' });
    expect(textOf(chat.messages[0])).toBe('card [CREDIT_CARD]');
    expect((await stored(chat)) + textIn(stage.requests[0])).not.toMatch(/4111 1111|me(@|%40)example/);
  });

  it("keep what an agent's rule blocked out of the next turn's history", async () => {
    stage.script(() => 'ok');
    const chat = await stage.chat({ agents: { shop: { ...shop, guardrails: { input: pii('block') } } } });
    await say(chat, 'card 4111 1111 1111 1111');
    expect(textOf(await say(chat, 'go ahead'))).toBe('ok');
    expect(stage.requests.map(textIn).join()).not.toContain('4111');
  });

  it('block a message unstored, also when the rule itself fails', async () => {
    for (const rule of [
      { type: 'max_length', config: { max_characters: 3 } },
      { type: 'no_word', config: { word: 'bad' } },
      { type: 'broken', fail_action: 'redact' },
    ]) {
      const chat = await stage.chat({ agents: { shop }, guardrails: { input: [rule] } });
      await expect(chat.send('a bad word')).rejects.toMatchObject({ code: 'blocked' });
      expect(await stored(chat)).not.toContain('a bad word');
    }
  });

  it('warn with an event, and let the message pass', async () => {
    const warned = gate();
    stage.script(() => 'ok');
    const chat = await stage.chat({ agents: { shop }, guardrails: { input: pii('warn') } });
    stage.server.foyer.on('guardrail', warned.open);
    await say(chat, 'me@example.com');
    expect([textOf(chat.messages[0]), await warned]).toMatchObject([
      'me@example.com',
      { direction: 'input', rule: 'pii_detection', action: 'warn' },
    ]);
  });

  it('of an agent block only what is routed to it', async () => {
    const agents = { open: shop, strict: { ...shop, guardrails: { input: pii('block') } } };
    stage.script(({ purpose }) => (purpose.kind === 'route' ? route(purpose.query.split(' ')[0]) : 'ok'));
    const chat = await stage.chat({ agents });
    expect(textOf(await say(chat, 'open me@example.com'))).toBe('ok');
    expect(partsOf(await say(chat, 'strict me@example.com'), 'error')[0].code).toBe('blocked');
    expect(stage.requests.map(({ purpose }) => purpose.agent).filter(Boolean)).toEqual(['open']);
  });
});

describe('what is not a message', () => {
  const CARD = 'my card is 4111 1111 1111 1111';
  const schema = {
    type: 'object',
    properties: { note: { type: 'string' }, more: { type: 'array', items: { type: 'string' } }, n: { type: 'number' } },
    required: ['note', 'more', 'n'],
  };
  async function atForm(ofTenant, ofAgent = [], input_schema = schema) {
    const tools = [stage.tool('note', { input_schema, confirmation: 'none' })];
    stage.script((request) => (resultsIn(request).length > 0 ? 'ok' : { calls: [{ name: 'note', askUser: true }] }));
    const agents = { shop: { ...shop, tools, guardrails: { input: ofAgent } } };
    const chat = await stage.chat({ agents, guardrails: { input: ofTenant } });
    await say(chat, 'hi');
    return chat;
  }

  it("is redacted in a form's values, before the tool gets them", async () => {
    const chat = await atForm(pii('redact'));
    await answer(chat, true, { note: CARD, more: ['a', CARD], n: 3 });
    expect(stage.ran[0].args).toEqual({
      note: 'my card is [CREDIT_CARD]',
      more: ['a', 'my card is [CREDIT_CARD]'],
      n: 3,
    });
    expect(await stored(chat)).not.toContain('4111 1111');
  });

  it.each([
    ["a tenant's rule", pii('block'), [], { note: CARD }],
    ["the agent's rule", [], pii('block'), { note: CARD }],
    ['a rule that cannot redact a number', pii('redact'), [], { n: 4111111111111111 }],
  ])('is refused in a form by %s, which names the field and stays open', async (_name, ofTenant, ofAgent, typed) => {
    const chat = await atForm(ofTenant, ofAgent);
    await expect(answer(chat, true, { note: 'a', more: [], n: 3, ...typed })).rejects.toMatchObject({
      code: 'blocked',
      problems: [{ path: Object.keys(typed)[0] }],
    });
    expect([pendingCard(chat).kind, /4111 ?1111/.test(await stored(chat))]).toEqual(['form', false]);
  });

  it("is refused by the agent's rule when it is typed in the chat as the form's answer", async () => {
    const card = { type: 'object', properties: { note: { type: 'string' } }, required: ['note'] };
    const chat = await atForm([], pii('block'), card);
    await expect(chat.send('4111-1111-1111-1111')).rejects.toMatchObject({ code: 'blocked' });
    await chat.answer(pendingCard(chat).id, { accept: false, values: { note: CARD } });
    await chat.idle();
    expect([stage.ran, /4111.1111/.test(await stored(chat))]).toEqual([[], false]);
  });

  const withFiles = (input) => stage.chat({ agents: { shop }, attachments: { enabled: true }, guardrails: { input } });

  it('is redacted in an attached file, for the model and for whoever opens it', async () => {
    stage.script(() => 'ok');
    const chat = await withFiles([...pii('redact'), { type: 'max_length', config: { max_characters: 10 } }]);
    const file = await chat.upload(new Blob([CARD]), 'me@example.com.txt');
    await chat.send('see this', { files: [file] });
    await chat.idle();
    expect(textIn(stage.requests[0])).toContain('my card is [CREDIT_CARD]');
    expect([file.name, await (await fetch(await chat.fileUrl(file.id))).text()]).toEqual([
      '[EMAIL].txt',
      'my card is [CREDIT_CARD]',
    ]);
    expect(await stored(chat)).not.toContain('4111 1111');
  });

  it.each(['utf8', 'utf16le'])('is not kept in what a page in %s hides', async (encoding) => {
    const chat = await withFiles(pii('redact'));
    const page = `\ufeff<!doctype html><p>Receipt</p><!-- ${CARD} --><input type="hidden" value="${CARD}">`;
    const file = await chat.upload(new Blob([Buffer.from(page, encoding)]), 'receipt.html');
    expect(await (await fetch(await chat.fileUrl(file.id))).text()).toBe('Receipt');
  });

  it('is blocked in an attached file, which is never stored', async () => {
    const chat = await withFiles(pii('block'));
    await expect(chat.upload(new Blob([CARD]), 'a.txt')).rejects.toMatchObject({ code: 'blocked' });
    expect(JSON.parse(await stored(chat)).files).toEqual([]);
  });
});

describe('output rules', () => {
  const leak = 'write to boss@example.com';
  const ways = {
    'a streamed answer': [{ shop }, undefined],
    'a direct reply': [{ a: shop, b: shop }, { json: { mode: 'direct', reply: leak } }],
    'a synthesis': [{ a: shop, b: shop }, route('a', 'b')],
    "a custom agent's answer": [{ shop: { ...shop, class: 'Blurter' } }, undefined],
  };

  async function everShown(config, routing) {
    stage.script(async ({ purpose }, { onText }) => {
      if (purpose.kind === 'route') return routing;
      for (const character of leak) onText(character);
      return leak;
    });
    const chat = await stage.chat(config);
    let shown = '';
    chat.on('change', () => {
      shown += JSON.stringify(chat.messages.slice(1).map(textOf));
    });
    return { reply: await say(chat, 'hi'), shown };
  }

  it.each(Object.entries(ways))('see %s before the customer sees any of it', async (_name, [agents, routing]) => {
    const redacted = await everShown({ agents, guardrails: { output: pii('redact') } }, routing);
    expect([textOf(redacted.reply), /boss|"w"/.test(redacted.shown)]).toEqual(['write to [EMAIL]', false]);
    const blocked = await everShown({ agents, guardrails: { output: pii('block') } }, routing);
    expect([partsOf(blocked.reply, 'error')[0].code, blocked.shown.includes('w')]).toEqual(['blocked', false]);
  });

  it('of an agent apply before its answer goes into a synthesis', async () => {
    await everShown({ agents: { a: { ...shop, guardrails: { output: pii('redact') } }, b: shop } }, route('a', 'b'));
    expect(stage.requests.at(-1).purpose.outputs.map(({ text }) => text)).toEqual(['write to [EMAIL]', leak]);
  });
});

it.each([
  ['mail josé.p+x@mail.example.co.uk.', 'mail [EMAIL].'],
  ['4111-1111-1111-1111 or 378282246310005', '[CREDIT_CARD] or [CREDIT_CARD]'],
  ['IBAN DE89 3704 0044 0532 0130 00, thanks', 'IBAN [IBAN], thanks'],
  ['+44 20 7946 0958, (415) 555-0100 or 030 1234567', '[PHONE], [PHONE] or [PHONE]'],
  ['123-45-6789 from 192.0.2.1.', '[SSN] from [IP_ADDRESS].'],
  [
    'order A-1042 of 2026-12-25, $1,299.00, parcel 4111111111111112, v1.2.3',
    'order A-1042 of 2026-12-25, $1,299.00, parcel 4111111111111112, v1.2.3',
  ],
])('redacts %j', async (text, redacted) => {
  expect(await redactPii(text)).toBe(redacted);
});

it.each([
  ['BE68 5390 0754 7034 BIC GEBABEBB', '[IBAN] BIC GEBABEBB'],
  ['exp 12/2027 4111 1111 1111 1111', 'exp 12/2027 [CREDIT_CARD]'],
])('finds a number that runs into its neighbour: %s', async (text, redacted) => {
  expect(await redactPii(text)).toBe(redacted);
});

it.each([
  ['gb82 west 1234 5698 7654 32 thanks', '[IBAN] thanks'],
  ['IBANDE89370400440532013000', 'IBAN[IBAN]'],
  ['３７８２ ８２２４６３ １０００５ です', '[CREDIT_CARD] です'],
  ['٤١١١ ١١١١ ١١١١ ١١١١', '[CREDIT_CARD]'],
  ['4111 1111\r\n1111 1111', '[CREDIT_CARD]'],
  ['about my order, call 07700900123; SSN-123-45-6789', 'about my order, call [PHONE]; SSN-[SSN]'],
  ['order 5555555555554444', 'order [CREDIT_CARD]'],
  ['41111111 11111111 12/27', '[CREDIT_CARD] 12/27'],
  ['06 12 34 56 78, (020) 7946 0958 or 0044 20 7946 0958', '[PHONE], [PHONE] or [PHONE]'],
  ['ＫＩＭ＠example.com, 123.45.6789, 2001:db8::8a2e:7334', '[EMAIL], [SSN], [IP_ADDRESS]'],
])('finds it as people type it: %s', async (text, redacted) => {
  expect(await redactPii(text)).toBe(redacted);
});

it('leaves lists of dates, prices and order numbers as they are', async () => {
  const two = fc.integer({ min: 10, max: 28 });
  const seven = fc.integer({ min: 1_000_000, max: 9_999_999 });
  const text = fc.oneof(
    fc.tuple(two, two).map(([a, b]) => `2026-12-${a} - 2026-12-${b}`),
    fc.array(two, { minLength: 4, maxLength: 6 }).map((cents) => cents.map((cent) => `45.${cent}`).join(' ')),
    fc.tuple(seven, seven).map(([a, b]) => `order 402-${a}-${b}`),
    fc.tuple(seven, seven).map(([a, b]) => `it is 10${a}${b}, from 170${a}${b}`),
    fc.tuple(seven, two).map(([a, b]) => `Order #03${a}, EAN 4006${a}${b}, #00${a}, ORD-1${b}-${b}-10${b}`),
    fc.tuple(two, two).map(([a, b]) => `come at ${a} tomorrow or by ${b} on the day after at the very latest`),
    fc.array(two, { minLength: 4, maxLength: 8 }).map((rows) => rows.map((row) => `45${row}`).join('\n')),
  );
  await fc.assert(
    fc.asyncProperty(text, async (typed) => (await redactPii(typed)) === typed),
    { seed: 1, numRuns: LONG ? 3000 : 500 },
  );
});

it('redacts in any case, with any separator, at any place in a long text', async () => {
  const typed = fc.record({
    sample: fc.constantFrom(
      ['4111 1111 1111 1111', '[CREDIT_CARD]'],
      ['3782 822463 10005', '[CREDIT_CARD]'],
      ['GB82 WEST 1234 5698 7654 32', '[IBAN]'],
    ),
    gap: fc.constantFrom(
      '',
      ' ',
      '  ',
      '\t',
      '\u00a0',
      '\u202f',
      '\u2009',
      '\u200b',
      '-',
      '\u2011',
      '\u2013',
      ' - ',
      '.',
      '/',
    ),
    isLower: fc.boolean(),
    at: fc.integer({ min: 8150, max: 8200 }),
  });
  const isRedacted = fc.asyncProperty(typed, async ({ sample: [text, name], gap, isLower, at }) => {
    const before = 'Zoë\u00a0– '.repeat(2000).slice(-at);
    const written = (isLower ? text.toLowerCase() : text).replaceAll(' ', gap);
    return (await redactPii(`${before}${written} is mine`)) === `${before}${name} is mine`;
  });
  await fc.assert(isRedacted, { seed: 1, numRuns: LONG ? 100 : 40 });
});
