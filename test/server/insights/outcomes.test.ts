import { createAdmin } from 'foyer-chat/admin';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { CONVERSATION_OUTCOMES } from '../../../shared/admin/insights.js';
import { answer, say } from '../../support/foyer.js';
import { calls, resultsIn, route, type Stage, startStage } from '../../support/stage.js';

const ADMIN_KEY = 'the-admin-key-of-the-outcome-tests';
const LEFT = { quietMinutes: 0 };
const RETURNS = 'Returns are free for thirty days. Rücksendungen sind dreißig Tage lang kostenlos.';
let stage: Stage;

beforeAll(async () => {
  stage = await startStage({ adminKey: ADMIN_KEY });
  stage.tool('refund', { description: 'Refund an amount', run: ({ amount }) => ({ ok: amount !== 13 }) });
  stage.tool('points', {
    description: 'Look up points',
    risk: 'read',
    input_schema: { type: 'object' },
    run: () => ({ code: 'ZX99812' }),
  });
});
afterAll(() => stage.server.close());

async function shop(config = {}) {
  const id = await stage.tenant({
    agents: {
      help: {
        description: 'Questions about returns',
        prompt: 'We open weekdays from 9 until 17.',
        rag: { namespace: 'help' },
      },
      billing: { description: 'Refund money', tools: ['refund'] },
    },
    rules: [{ name: 'small', tools: ['refund'], require: 'args.amount <= 100', message: 'That is too much.' }],
    handoff: { enabled: true },
    ...config,
  });
  const api = createAdmin({ url: stage.server.url, key: ADMIN_KEY }).tenant(id);
  // What is asked many times is asked in process, which costs less.
  const { conversations, knowledge } = stage.server.foyer.tenant(id);
  await knowledge.put('help', { id: 'returns', title: 'Returns', text: RETURNS });
  let users = 0;
  const chat = () => stage.server.chat(id, { user: { id: `u${++users}` } });
  const outcomeOf = async ({ conversationId }, query = LEFT) =>
    (await conversations.list({ outcome: 'any', ...query })).conversations.find(({ id }) => id === conversationId)
      ?.outcome;
  return { id, api, conversations, chat, outcomeOf };
}

/** A hosted model that gives `text` to whatever is said next: itself under a routing mode, or else as the agent `help`. */
function replyWith(text, mode?) {
  stage.script(({ purpose }) => {
    if (purpose.kind !== 'route') return text;
    return mode ? { json: { mode, agents: [], skill: '', reply: text } } : route('help');
  });
}

function refunding() {
  stage.script((request) => {
    if (request.purpose.kind === 'route') return route('billing');
    return resultsIn(request)[0] ? 'Valmis.' : calls(['refund', { amount: Number(/\d+/.exec(request.purpose.query)) }]);
  });
}

const ANSWERED = ['Sind Rücksendungen kostenlos?', 'Ja, dreißig Tage lang [1].'];
/** Hungarian, of which Foyer has no phrases. */
const UNKNOWN = ['Van ajándékcsomagolás?', 'Sajnos erről nincs tudomásom. Segíthetek másban?'];

describe('with a hosted model', () => {
  test('a conversation ends as its turns recorded, in any language', async () => {
    const { chat, outcomeOf } = await shop();
    // Each turn comes after the outcome that the conversation then has.
    const stories = [
      [
        [undefined, 'Szia, mi újság veled ma?', 'Szia!', 'small_talk'],
        ['unanswered', 'Milyen idő lesz holnap?', 'Ebben nem tudok segíteni.', 'direct'],
      ],
      [
        ['assumed', ...ANSWERED],
        ['assumed', 'Viszlát, szép napot!', 'Viszlát!', 'small_talk'],
        ['confirmed', 'Köszönöm, ez sokat segített', 'Szívesen!', 'thanks'],
      ],
      [
        ['unanswered', ...UNKNOWN],
        ['unanswered', 'Köszönöm azért', 'Szívesen!', 'thanks'],
        ['assumed', ...ANSWERED],
      ],
      [['unanswered', 'Are returns free abroad?', 'I couldn’t find that. At home, returns are free [1].']],
      [['assumed', 'When are you open?', 'Weekdays from 9 until 17. Is there anything else that I can do for you?']],
      [['abandoned', 'Baj van a csomaggal', 'Értem. Melyik rendelésről van szó?']],
    ];
    for (const turns of stories) {
      const customer = await chat();
      for (const [expected, text, reply, mode] of turns) {
        replyWith(reply, mode);
        await say(customer, text);
        expect.soft(await outcomeOf(customer), text).toBe(expected);
      }
    }
  });

  test('with one agent there is no routing, and greetings and thanks are known by their words', async () => {
    const { chat, outcomeOf } = await shop({
      agents: { help: { description: 'Help', rag: { namespace: 'help' } } },
      rules: [],
    });
    const customer = await chat();
    for (const [text, reply, expected] of [
      ['こんにちは！', 'いらっしゃいませ。', undefined],
      [...ANSWERED, 'assumed'],
      ['No, thanks', 'Goodbye.', 'assumed'],
      ['Muchas gracias 😊', 'De nada.', 'confirmed'],
      ['Das hat mir nicht geholfen', 'Das tut mir leid.', 'unanswered'],
    ]) {
      replyWith(reply);
      await say(customer, text);
      expect.soft(await outcomeOf(customer), text).toBe(expected);
    }
  });

  test('a reply that cites nothing is told by what it says, and a closing remark undoes no resolution', async () => {
    const help = {
      description: 'Help',
      prompt: 'Pro costs twenty euros.',
      tools: ['points'],
      rag: { namespace: 'help' },
    };
    const { api, chat, outcomeOf } = await shop({ agents: { help }, rules: [], handoff: { enabled: false } });
    const stories = [
      ['confirmed', ANSWERED, ['Thank you, my sister will be so pleased', 'You’re welcome! Enjoy.']],
      ['assumed', ANSWERED, ['Right, off to the post office', 'Sounds good!']],
      ['assumed', ['How do I wash wool?', 'Use cold water and a mild soap, and dry it flat. '.repeat(7)]],
      ['assumed', ['How much is it?', 'Do you mean Pro?'], ['yes', 'That costs twenty euros.']],
      ['assumed', ['My points', calls(['points'])], ['And the code?', 'It is ZX99812.']],
      [
        'abandoned',
        ['My parcel is late', 'I’m sorry to hear that, and glad to look into it. Please tell me its number.'],
      ],
      ['unanswered', ['The app is useless', 'That is a pity.']],
      ['unanswered', [ANSWERED[0], { text: 'Ja [1], aber', stop: 'length' }]],
    ];
    for (const [expected, ...turns] of stories) {
      const customer = await chat();
      for (const [text, reply] of turns) {
        stage.script((request) => (resultsIn(request).length > 0 ? 'You have some.' : reply));
        await say(customer, text);
      }
      expect.soft(await outcomeOf(customer), JSON.stringify(turns)).toBe(expected);
    }
    expect((await api.gaps.list()).gaps).toEqual([]);
  });

  test('a resolution counts once, waits for the customer to leave, and is undone when they return', async () => {
    const { api, chat, outcomeOf } = await shop();
    const customer = await chat();
    replyWith(ANSWERED[1]);
    await say(customer, ANSWERED[0]);
    const reply = await say(customer, ANSWERED[0]);
    expect((await api.outcomes()).total).toMatchObject({ conversations: 1, open: 1, resolved: 0 });
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 31 * 60_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    expect((await api.outcomes()).total).toMatchObject({ conversations: 1, open: 0, assumed: 1, resolved: 1 });
    expect(await outcomeOf(customer, { quietMinutes: 1440 })).toBe('open');

    for (const [feedback, expected] of [
      [{ rating: 'down' }, 'unanswered'],
      [null, 'assumed'],
      [{ rating: 'up' }, 'confirmed'],
    ]) {
      await customer.feedback(reply.id, feedback);
      expect(await outcomeOf(customer)).toBe(expected);
    }
    replyWith(UNKNOWN[1]);
    await say(customer, UNKNOWN[0]);
    expect((await api.outcomes()).total).toMatchObject({ conversations: 1, unanswered: 1, resolved: 0 });
    await customer.requestHandoff();
    expect((await api.outcomes()).total).toMatchObject({ conversations: 1, unanswered: 0, handed_off: 1 });
  });

  test('every figure opens exactly the conversations behind it', async () => {
    const { api, conversations, chat } = await shop();
    const [helped, paid, refused, left, declined, broken] = await Promise.all(Array.from({ length: 6 }, chat));
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 86_400_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    replyWith(ANSWERED[1]);
    await helped.feedback((await say(helped, ANSWERED[0])).id, { rating: 'up' });
    vi.useRealTimers();
    refunding();
    for (const customer of [paid, left, declined]) await say(customer, 'Palauta 20');
    await answer(paid);
    await answer(declined, false);
    await say(refused, 'Palauta 500');
    stage.script(() => ({ stop: 'refusal' }));
    await broken.feedback((await say(broken, 'Missä pakettini on?')).id, { rating: 'up' });

    const { total, days, agents, pending } = await api.outcomes({ days: 2, ...LEFT });
    expect({ ...total, pending }).toMatchObject({
      conversations: 6,
      confirmed: 1,
      assumed: 2,
      abandoned: 2,
      unanswered: 1,
      actions: 1,
      refusals: 1,
      pending: 0,
    });
    expect(agents.map((row) => [row.agent, row.conversations])).toEqual([
      ['billing', 4],
      ['-', 1],
      ['help', 1],
    ]);
    expect(days.map((day) => day.conversations)).toEqual([1, 5]);
    const behind = async (query, from = conversations) =>
      (await from.list({ ...query, ...LEFT })).conversations.map(({ id }) => id);
    const rows = [
      [total, {}],
      ...days.map((day) => [day, { firstDay: day.date, lastDay: day.date }]),
      ...agents.map((row) => [row, { agent: row.agent }]),
    ];
    for (const [figures, query] of rows) {
      for (const outcome of [...CONVERSATION_OUTCOMES, 'resolved'])
        expect(await behind({ ...query, outcome }), JSON.stringify([query, outcome])).toHaveLength(figures[outcome]);
    }
    expect(await behind({ having: 'actions' }, api.conversations)).toEqual([paid.conversationId]);
    expect(await behind({ having: 'refusals' })).toEqual([refused.conversationId]);
    expect(await behind({ having: 'up' })).toEqual([broken.conversationId, helped.conversationId]);

    await api.conversations.delete(paid.conversationId);
    expect((await api.outcomes(LEFT)).total).toMatchObject({ conversations: 5, actions: 0 });
    await expect(api.conversations.list({ firstDay: '31/12' })).rejects.toThrow('YYYY-MM-DD');
    expect((await (await shop()).api.outcomes()).total.conversations).toBe(0);
  });

  test('tokens for each resolution count those of the conversations that were not resolved', async () => {
    const usage = { input: 100, output: 10 };
    const generate = async (model, { purpose }) => {
      const text = purpose.query === ANSWERED[0] ? ANSWERED[1] : UNKNOWN[1];
      return { model, text, calls: [], stop: 'end', usage };
    };
    const { server } = await startStage({ providers: { counted: { generate } } });
    onTestFinished(server.close);
    const agents = { help: { description: 'Help', rag: { namespace: 'help' } } };
    const api = server.foyer.tenant(await server.tenant({ defaults: { llm: { model: 'counted/any' } }, agents }));
    await api.knowledge.put('help', { id: 'returns', text: RETURNS });
    for (const [text] of [ANSWERED, ANSWERED, UNKNOWN]) await say(await server.chat(api.id), text);
    expect((await api.outcomes(LEFT)).total).toMatchObject({
      resolved: 2,
      usage: { input: 300 },
      tokensPerResolution: 165,
    });
  });
});

test('with no key, a conversation ends as its turns recorded', async () => {
  const { api, chat, outcomeOf } = await shop({ defaults: { llm: { model: 'offline/keywords' } } });
  const regular = await chat();
  for (const [expected, ...texts] of [
    [undefined, 'Hello!', 'Guten Abend', 'thanks'],
    ['assumed', 'Are returns free?'],
    ['confirmed', 'Vielen Dank!'],
    ['unanswered', 'Do you gift wrap?'],
  ]) {
    for (const text of texts) await say(regular, text);
    expect.soft(await outcomeOf(regular), texts.join(' | ')).toBe(expected);
  }
  for (const [expected, ...texts] of [
    ['confirmed', 'Are returns free?', 'Great thanks, I’ll send it back tomorrow'],
    ['unanswered', 'Are returns free?', 'Wrong answer, useless returns'],
    ['unanswered', 'ギフト包装はできますか'],
    ['abandoned', 'Refund 20'],
    ['assumed', 'Refund 500'],
    ['handed_off', 'Are returns free?', 'I want to talk to a human'],
  ]) {
    const customer = await chat();
    for (const text of texts) await say(customer, text);
    expect.soft(await outcomeOf(customer), texts.join(' | ')).toBe(expected);
  }
  const unlucky = await chat();
  await say(unlucky, 'Refund 13');
  await answer(unlucky);
  expect([await outcomeOf(unlucky), (await api.outcomes()).total.actions]).toEqual(['unanswered', 0]);
});
