import { Agent } from 'foyer-chat';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, say } from '../../support/foyer.js';
import { calls, resultsIn, route, type Stage, startStage, textIn } from '../../support/stage.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage();
  stage.tool('look', { risk: 'read' });
  stage.tool('pay');
  stage.tool('tip', { confirmation: 'none' });
});
afterAll(() => stage.server.close());

const shop = (agent = {}, limits = {}) =>
  stage.chat({ agents: { shop: { description: 'Shop', tools: ['look', 'pay', 'tip'], ...agent } }, limits });
const codesIn = (reply) => partsOf(reply, 'error').map(({ code }) => code);

/** Makes these calls, one a round, and then answers. */
function oneARound(made: [tool: string, amount: number][], summary = () => 'So far.') {
  stage.script((request) => {
    if (request.purpose.kind === 'summarise') return summary();
    const [tool, amount] = made[resultsIn(request).length] ?? [];
    return tool ? calls([tool, { amount }]) : 'Finished.';
  });
}
const many = (tool: string, length: number) => Array.from({ length }, (_, index) => [tool, index + 1]);

async function acceptingAll(chat, text = 'go') {
  let reply = await say(chat, text);
  while (reply.status === 'waiting') reply = await answer(chat);
  return reply;
}

it('lets a task of twenty look-ups finish by default, and stops one that never ends', async () => {
  oneARound(many('look', 20));
  expect(textOf(await say(await shop(), 'go'))).toBe('Finished.');
  oneARound(many('look', 1000));
  const reply = await say(await shop(), 'go');
  expect([textOf(reply), codesIn(reply), stage.ran.length]).toEqual(['So far.', ['limit_reached'], 25]);
  expect(textIn(stage.requests.at(-1))).toMatch(/stopped at a limit[\s\S]*look \{"amount":25\}/);
});

it.each([
  ['a tool', many('pay', 4)],
  ['a skill', many('skill_go', 4)],
])('counts no round in which %s waited on a card', async (_name, made) => {
  oneARound([['look', 1], ...made]);
  const skills = { go: { steps: [{ tool: 'pay', arguments: { amount: 1 } }] } };
  const reply = await acceptingAll(await shop({ max_rounds: 2, skills }, { max_model_calls_per_turn: 2 }));
  expect([textOf(reply), codesIn(reply), stage.ran.length]).toEqual(['Finished.', [], 5]);
});

it('lets a model read the same thing after each change, and stops it at the third time with none', async () => {
  oneARound(
    [1, 2, 3].flatMap((amount) => [
      ['tip', amount],
      ['look', 1],
    ]),
  );
  expect(textOf(await say(await shop(), 'go'))).toBe('Finished.');
  oneARound([1, 2, 1, 2, 1, 2].map((amount) => ['look', amount]));
  const reply = await say(await shop(), 'go');
  expect([textOf(reply), codesIn(reply), stage.ran.length]).toEqual(['So far.', ['limit_reached'], 4]);
});

it('says what was and was not done when no model call is left, with no value that the customer has not seen', async () => {
  oneARound([
    ['pay', 12],
    ['pay', 13],
    ['look', 7],
    ['look', 8],
    ['tip', 5],
  ]);
  const chat = await shop({}, { max_model_calls_per_turn: 2 });
  await say(chat, 'go');
  await answer(chat);
  const reply = await answer(chat, false);
  expect(textOf(reply)).toBe(
    '**Done**\n\n- Pay (12)\n- Look × 2\n\n**Not done**\n\n- Pay (13)\n- Anything else that you asked for',
  );
  expect([reply.parts.at(-1).code, codesIn(reply).length]).toEqual(['limit_reached', 1]);
});

it('says what was done when the daily cap is reached in the middle of a task', async () => {
  oneARound(many('tip', 3));
  const reply = await say(await shop({}, { tokens_per_day: 1 }), 'Tip 1, and then look');
  expect(textOf(reply)).toBe('**Done**\n\n- Tip (1)\n\n**Not done**\n\n- Anything else that you asked for');
  expect([codesIn(reply), stage.ran.length]).toEqual([['budget_exceeded'], 1]);
});

it("says so in the customer's language, when the model's own account fails", async () => {
  oneARound(many('tip', 3), () => Promise.reject(new Error('down')));
  const chat = await shop({ max_rounds: 1 });
  await chat.send('Gib 1', { context: { locale: 'de-AT' } });
  await chat.idle();
  expect(textOf(chat.messages[1])).toMatch(/^\*\*Erledigt\*\*\n\n- Tip \(1\)\n\n\*\*Nicht erledigt/);
});

it('says what was done when the model fails after an action, and takes that back at a retry', async () => {
  stage.script((request) =>
    resultsIn(request).length > 0 ? Promise.reject(new Error('full')) : calls(['tip', { amount: 1 }]),
  );
  const chat = await shop();
  expect(textOf(await say(chat, 'go'))).toMatch(/^\*\*Done\*\*\n\n- Tip\n/);
  stage.script(() => 'Finished.');
  await chat.retry();
  await chat.idle();
  expect([textOf(chat.messages[1]), stage.ran.length]).toEqual(['Finished.', 1]);
});

it("holds an agent's own code to a hundred calls, and says so", async () => {
  class Eager extends Agent {
    async run(turn) {
      await Promise.all(many('look', 120).map(([tool, amount]) => turn.callTool(tool, { amount })));
      return 'All looked up.';
    }
  }
  stage.server.foyer.register({ agents: { Eager } });
  const reply = await say(await shop({ class: 'Eager' }), 'go');
  expect([stage.ran.length, codesIn(reply)]).toEqual([100, ['limit_reached']]);
  expect(textOf(reply)).toMatch(/Look × 100[\s\S]*Not done/);
});

it('names the agents that routing asked for beyond six', async () => {
  const names = [...'abcdefgh'];
  stage.script(({ purpose }) => (purpose.kind === 'route' ? route(...names) : 'Fine.'));
  const chat = await stage.chat({ agents: Object.fromEntries(names.map((name) => [name, { description: name }])) });
  expect(textOf(await say(chat, 'go'))).toContain('**Not done**\n\n- G\n- H\n');
});

it("marks an answer that the model's own limit cut off", async () => {
  stage.script(() => ({ text: 'First, you', stop: 'length' }));
  const reply = await say(await shop(), 'go');
  expect([textOf(reply), codesIn(reply)]).toEqual(['First, you', ['limit_reached']]);
});
