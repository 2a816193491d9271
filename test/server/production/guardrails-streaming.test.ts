import { setImmediate as lap } from 'node:timers/promises';
import fc from 'fast-check';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Guardrails } from '../../../server/assistant/guardrails/guardrails.js';
import { settledLength } from '../../../server/assistant/guardrails/pii.js';
import { redactPii } from '../../../server/assistant/guardrails/redact-pii.js';
import { ScreenedStream } from '../../../server/assistant/guardrails/screened-stream.js';
import { textOf } from '../../../shared/messages.js';
import { partsOf, say, until } from '../../support/foyer.js';
import { LONG } from '../../support/long.js';
import { gate, type Stage, startStage } from '../../support/stage.js';

const PHRASES = /Dr\. Evil|top\nsecret|机密。文件|\bass\b/g;
function phrases(text, { config }) {
  const redacted = text.replace(PHRASES, config.with ?? '***');
  return { passed: redacted === text, redacted };
}
phrases.lookahead = 10;

const rule = (type, fail_action, config = {}) => ({ type, fail_action, config });
const pii = (action) => rule('pii_detection', action);

const FOUND = [
  ...['kim.lee@mail.example.co.uk', '4111 1111 1111 1111', '4111. 1111. 1111. 1111', '4111 1111\n1111 1111'],
  ...['４１１１ １１１１\r\n１１１１ １１１１', 'GB82 WEST 1234\n5698 7654 32', 'gb. 82 west. 1234 5698 7654 32'],
  ...['+44 20. 7946 0958', '(415) 555-0100', '123 - 45 - 6789', '192.0.2.1', '2001:db8::8a2e:7334', '李@例え。jp'],
  ...['jose\u0301@mail.example', 'राम@उदाहरण.भारत', '李@例え.中国', 'Dr. Evil', 'top\nsecret', '机密。文件', 'ass'],
];
const PLAIN = [
  ...['. ', '. ', '\n', ' ', ' ', '! ', '。', '、', ', ', '.', '-', '@example.com', 'order ', 'IBAN', 'e.g. ', 'Dr. '],
  ...[
    'It costs 3.50',
    'is',
    'ist',
    '12',
    '1111',
    '😀',
    '𝒜',
    'We have sent it',
    '请稍等',
    'กรุณารอสักครู่',
    '۔',
    'and so on '.repeat(22),
    '字'.repeat(210),
  ],
];
const texts = (maxLength) =>
  fc
    .array(fc.oneof(fc.constantFrom(...FOUND), fc.constantFrom(...PLAIN), fc.constantFrom(...PLAIN)), {
      maxLength,
      size: 'max',
    })
    .map((pieces) => pieces.join(''));

describe('a text that is still being written', () => {
  const guardrails = new Guardrails({ raise: async () => {} }, pino({ level: 'silent' }));
  guardrails.register({ phrases });
  const under = (rules) => ({ direction: 'output', rules, caller: { tenant: 't', user: {} }, conversationId: 'c' });

  /** Every state that was on show, as `text` came in chunks of these sizes. */
  async function watch(text, sizes, screen) {
    const states = [''];
    const stream = new ScreenedStream(screen, {
      append: (more) => states.push(states.at(-1) + more),
      takeBack: () => states.push(''),
    });
    for (let at = 0, chunk = 0; at < text.length; chunk++) {
      const size = sizes[chunk % sizes.length];
      stream.write(text.slice(at, at + size));
      at += size;
      await lap();
    }
    await lap();
    stream.close();
    return states;
  }

  it('shows only starts of what the whole comes to, however it is cut into chunks', async () => {
    const action = fc.constantFrom('redact', 'redact', 'block');
    const anyRule = fc.oneof(
      action.map(pii),
      fc.tuple(action, fc.constantFrom('', '*', 'a long stand-in')).map(([a, to]) => rule('phrases', a, { with: to })),
      fc.tuple(action, fc.nat(400)).map(([a, max_characters]) => rule('max_length', a, { max_characters })),
    );
    const rules = fc.array(anyRule, { minLength: 1, maxLength: 3 });
    const sizes = fc.array(fc.integer({ min: 1, max: 25 }), { minLength: 1 });
    let streamed = 0;
    const holds = fc.asyncProperty(texts(25), sizes, rules, async (text, sizes, rules) => {
      const states = await watch(text, sizes, guardrails.forStarts(under(rules)));
      const whole = await guardrails.screen(text, under(rules)).catch(() => undefined);
      // A blocked text may show nothing that redaction would have taken out of it.
      const redacting = rules.map((one) => ({ ...one, fail_action: 'redact' }));
      const allowed = whole ?? (await guardrails.screen(text, under(redacting)));
      for (const state of states) expect([allowed.slice(0, state.length), state.isWellFormed()]).toEqual([state, true]);
      if (states.length > 1) streamed++;
    });
    await fc.assert(holds, { seed: 1, numRuns: LONG ? 400 : 120 });
    expect(streamed).toBeGreaterThan(LONG ? 200 : 60);
  });

  it('has the same personal data before its settled length, wherever it breaks off', async () => {
    const holds = fc.asyncProperty(texts(6), async (pieces) => {
      const text = pieces.slice(-120).toWellFormed();
      const whole = await redactPii(text);
      for (const end of new Set(
        Array.from(text, (_, at) => settledLength(text.slice(0, at).replace(/\p{Cs}$/u, ''))),
      )) {
        const start = await redactPii(text.slice(0, end));
        expect(whole.slice(0, start.length)).toBe(start);
      }
    });
    await fc.assert(holds, { seed: 1, numRuns: LONG ? 400 : 120 });
  });

  it.each([
    ['Chinese', '您的订单已经发货。'.repeat(60)],
    ['words with no sentence end', 'and then some more '.repeat(60)],
    ['a list of prices', '- Lamp: $12.50 each\n'.repeat(30)],
  ])('keeps up with %s', async (_name, text) => {
    const screen = guardrails.forStarts(under([pii('redact'), rule('phrases', 'block')]));
    const states = await watch(text, [7], screen);
    expect([states.length > 4, text.length - states.at(-1).length < 250]).toEqual([true, true]);
  });

  it.each([
    ['Urdu', 'آپ کا آرڈر بھیج دیا گیا ہے۔'],
    ['Amharic', 'ትዕዛዝዎ ተልኳል።'],
    ['Armenian', 'Ձեր պատվերն ուղարկված է։'],
    ['Burmese', 'ပို့ပြီးပါပြီ။'],
  ])('is shown as soon as a sentence of %s ends', async (_name, sentence) => {
    expect(await watch(sentence, [3], guardrails.forStarts(under([pii('redact')])))).toEqual(['', sentence]);
  });

  it('is cut within no word, number or letter', async () => {
    const screen = guardrails.forStarts(under([rule('phrases', 'block')]));
    expect(await watch('The total is $1,250.00 today. ', [4], screen)).toEqual(['', 'The total is ']);
    const family = '👨‍👩‍👧';
    const states = await watch(family.repeat(100), [3], screen);
    expect([states.length > 2, states.join('').replaceAll(family, '')]).toEqual([true, '']);
  });

  it('is not taken back for half of a harmless word', async () => {
    const text = `${'so '.repeat(66)}assume that all is well. `;
    const states = await watch(text, [1], guardrails.forStarts(under([rule('phrases', 'block')])));
    expect(states.lastIndexOf('')).toBe(0);
  });

  it.each([
    ['詳細はkim@example.comまでご連絡ください。', '詳細は[EMAIL]までご連絡ください。'],
    [`${'字'.repeat(70)}kim@example.com`, `${'字'.repeat(70)}[EMAIL]`],
    ['ติดต่อkim@example.comได้เลย', 'ติดต่อ[EMAIL]ได้เลย'],
    ['kim@example.com으로 보내세요', '[EMAIL]으로 보내세요'],
    ['To jose\u0301@example.com, राम@उदाहरण.भारत or 李@例子.中国.', 'To [EMAIL], [EMAIL] or [EMAIL].'],
  ])('loses the address and nothing else in %s', async (text, redacted) => {
    expect(await redactPii(text)).toBe(redacted);
  });

  it('is read a bounded number of times over, however long', async () => {
    const text = 'Yes. '.repeat(4000);
    let read = 0;
    await watch(text, [20], async (start) => {
      read += start.length;
      return start;
    });
    expect(read / text.length).toBeLessThan(35);
  });

  it('is refused a lookahead that is no length', () => {
    const guardrail = Object.assign(() => true, { lookahead: 0 });
    expect(() => guardrails.register({ guardrail })).toThrow('guardrails.guardrail.lookahead must be');
  });
});

describe('a reply under output guardrails', () => {
  let stage: Stage;
  const judged = [];
  beforeAll(async () => {
    stage = await startStage({ guardrails: { phrases, whole: (text) => judged.push(text) > 0 } });
  });
  afterAll(() => stage.server.close());

  /** The model writes `first`, and `rest` once the customer has seen some text. */
  async function begun(output, first, rest) {
    const seen = gate();
    stage.script(async (_request, stream) => {
      stream.onText(first);
      await seen;
      return rest(stream);
    });
    const chat = await stage.chat({ agents: { shop: { description: 'Shop' } }, guardrails: { output } });
    const states = new Set();
    const said = () => chat.messages.slice(1).map(textOf).join('');
    chat.on('change', () => states.add(said()));
    await chat.send('hi');
    await until(chat, said);
    const stored = async () => (await stage.server.chat(stage.lastTenant, { token: chat.token })).messages[1];
    return { chat, states, said, stored, goOn: seen.open };
  }
  const HALF = 'Here you are. The card is 4111 1111\n';
  const SETTLED = 'Here you are. The card ';

  it('streams up to a number that may go on, and ends redacted with one event', async () => {
    const events = [];
    stage.server.foyer.on('guardrail', ({ action }) => events.push(action));
    const { chat, states, goOn } = await begun([pii('redact')], HALF, () => `${HALF}1111 1111. Bye.`);
    goOn();
    await chat.idle();
    expect([...states]).toEqual(['', SETTLED, 'Here you are. The card is [CREDIT_CARD]. Bye.']);
    expect(events).toEqual(['redact']);
  });

  it('keeps only what had passed after Stop', async () => {
    const { chat, stored } = await begun([pii('redact')], HALF);
    await chat.stop();
    await chat.idle();
    expect(textOf(await stored())).toBe(SETTLED);
  });

  it('shows a tab that reloads in mid-stream what had passed, and then the rest', async () => {
    const { chat, goOn } = await begun([pii('redact')], HALF, () => `${HALF}1111 1111. Bye.`);
    const reloaded = await stage.server.chat(stage.lastTenant, { token: chat.token });
    expect(await until(reloaded, () => textOf(reloaded.messages[1]))).toBe(SETTLED);
    goOn();
    await reloaded.idle();
    expect(textOf(reloaded.messages[1])).toBe('Here you are. The card is [CREDIT_CARD]. Bye.');
  });

  it('is taken back as soon as it is blocked, and ends in an error', async () => {
    const ended = gate();
    const { chat, said, stored, goOn } = await begun([pii('block')], HALF, ({ onText }) => {
      onText('1111 1111, you see. ');
      return ended.then(() => ({}));
    });
    goOn();
    await until(chat, () => said() === '');
    ended.open();
    await chat.idle();
    expect((await stored()).parts).toMatchObject([{ type: 'error', code: 'blocked' }]);
  });

  it('starts afresh when the model does', async () => {
    const { chat, said, goOn } = await begun([rule('phrases', 'redact')], 'This is the first try. ', (stream) => {
      stream.onReset();
      stream.onText('Ask Dr. Evil about all of it. And then ask Dr. ');
      return gate();
    });
    goOn();
    await until(chat, () => said().startsWith('Ask'));
    expect(said()).toBe('Ask *** about all of it. And ');
    await chat.stop();
  });

  it('is held for a guardrail with no lookahead, which sees it once and whole, unless that only warns', async () => {
    const text = 'One thing. Another thing. ';
    const { chat, said, goOn } = await begun([rule('whole', 'warn')], text, () => text);
    expect([said(), judged]).toEqual([text, []]);
    goOn();
    await chat.idle();

    stage.script(async (_request, { onText }) => {
      onText(text);
      for (let laps = 0; laps < 5; laps++) await lap();
      return text;
    });
    const output = [pii('redact'), rule('whole', 'block')];
    const held = await stage.chat({ agents: { shop: { description: 'Shop' } }, guardrails: { output } });
    let wasEarly = false;
    held.on('change', () => {
      wasEarly ||= judged.length < 2 && held.messages.slice(1).some((message) => partsOf(message, 'text').length > 0);
    });
    expect([textOf(await say(held, 'hi')), judged, wasEarly]).toEqual([text, [text, text], false]);
  });
});
