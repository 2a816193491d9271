import fc from 'fast-check';
import { Agent } from 'foyer-chat';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { partsOf, say } from '../../support/foyer.js';
import { LONG } from '../../support/long.js';
import { calls, resultsIn, type Stage, startStage } from '../../support/stage.js';

class Planned extends Agent {
  async run(turn) {
    const reply = await turn.model({
      purpose: { kind: 'agent', agent: this.name, query: turn.query, pastCalls: [] },
      tools: turn.tools,
    });
    const results = await Promise.all(reply.calls.map((call) => turn.callTool(call.name, call.arguments, call)));
    return results.map(({ outcome }) => outcome).join();
  }
}

let stage: Stage;
beforeAll(async () => {
  stage = await startStage({ agents: { Planned } });
});
afterAll(() => stage.server.close());

const call = fc.constantFrom('look', 'pay', 'pay', 'note', 'form', 'skill_settle', 'skill_settle');
const agentPlan = fc.record({
  kind: fc.constantFrom('generic', 'generic', 'mini', 'custom'),
  rounds: fc.array(fc.array(call, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 2 }),
});
const plans = fc.record({
  mode: fc.constantFrom('parallel', 'sequential', 'skill'),
  agents: fc.array(agentPlan, { minLength: 1, maxLength: 3 }),
  declines: fc.array(fc.boolean(), { minLength: 3, maxLength: 3 }),
});

function configOf(plan) {
  const tools = [stage.tool('look', { risk: 'read' }), stage.tool('pay'), stage.tool('note', { confirmation: 'none' })];
  const skills = { settle: { steps: tools.map((tool) => ({ tool, arguments: { amount: 500 } })) } };
  const agents = plan.agents.map(({ kind }, index) => [
    `a${index}`,
    {
      description: 'Agent',
      tools,
      skills,
      class: kind === 'custom' ? 'Planned' : undefined,
      mini_agent: { enabled: kind === 'mini' },
    },
  ]);
  return {
    agents: Object.fromEntries(agents),
    skills: { all: { steps: agents.map(([agent]) => ({ agent, instruction: 'Go' })) } },
  };
}

function scriptOf(plan) {
  return (request) => {
    const { kind, agent, query, outputs } = request.purpose;
    if (kind === 'route')
      return {
        json: {
          mode: plan.mode,
          skill: 'all',
          agents: plan.agents.map((_, index) => ({ name: `a${index}`, task: 'Go' })),
        },
      };
    if (kind === 'decompose')
      return { json: { tasks: ['m', 'mm'].map((instruction) => ({ instruction, tools: ['look', 'pay', 'note'] })) } };
    if (kind !== 'agent') return outputs?.map(({ text }) => text).join('|') ?? 'summary';
    const round = request.messages.filter(({ role }) => role === 'tool').length;
    const next = plan.agents[Number(agent.slice(1))].rounds[round];
    if (!next)
      return resultsIn(request)
        .map(({ outcome }) => outcome)
        .join();
    const amount = (index) => Number(agent.slice(1)) * 1000 + query.length * 100 + round * 10 + index;
    return {
      calls: next.map((name, index) =>
        name === 'form' ? { name: 'pay', askUser: true } : calls([name, { amount: amount(index) }]).calls[0],
      ),
    };
  };
}

/** Plays a plan to its end, and gives what the customer saw and what the tools and the model received. */
async function play(plan, atPause: () => Promise<void>) {
  stage.script(scriptOf(plan));
  const chat = await stage.chat(configOf(plan));
  await say(chat, 'go');
  // Parallel branches may raise their cards in either order, so the next card is chosen by what it stands for.
  const pending = () =>
    partsOf(chat, 'card')
      .filter(({ status }) => status === 'pending')
      .map((card) => ({ card, name: JSON.stringify([card.kind, card.arguments]) }))
      .sort((a, b) => a.name.localeCompare(b.name));
  let pauses = 0;
  for (; pending().length > 0; pauses++) {
    await atPause();
    const [{ card }] = pending();
    const accept = card.kind === 'form' || !plan.declines[card.arguments.amount % 3];
    await chat.answer(card.id, { accept, values: { amount: 7 } });
    await chat.idle();
  }
  chat.close();
  const sorted = (values) => values.map((value) => JSON.stringify(value)).sort();
  const parts = sorted(
    chat.messages[1].parts.map(({ id, expiresAt, doneAt, ...part }) =>
      part.type === 'card' ? { ...part, isRepeat: doneAt !== undefined } : { id, ...part },
    ),
  );
  return {
    pauses,
    status: chat.messages[1].status,
    parts,
    ran: sorted(stage.ran.map(({ tool, args }) => [tool, args])),
    asked: sorted(stage.requests.map(({ purpose }) => [purpose.kind, purpose.agent])),
  };
}

async function playBothWays(plan) {
  const straight = await play(plan, async () => {});
  expect(straight.status).toBe('done');
  expect(await play(plan, () => stage.restart())).toEqual(straight);
  return straight;
}

describe('a restart at every pause gives the same transcript and calls as none', () => {
  const agent = (kind, ...rounds) => ({ kind, rounds });

  it.each([
    ['parallel', 3, [agent('mini', ['look', 'pay']), agent('custom', ['note', 'pay'])]],
    ['sequential', 2, [agent('generic', ['note'], ['form']), agent('custom', ['look'])]],
    ['skill', 1, [agent('generic', ['look']), agent('generic', ['skill_settle'])]],
  ])('in %s mode', async (mode, pauses, agents) => {
    const played = await playBothWays({ mode, agents, declines: [true, false, false] });
    // No two calls of these plans are alike.
    expect(played).toMatchObject({ pauses, ran: [...new Set(played.ran)] });
  });

  it.runIf(LONG)('for any plan', { timeout: 600_000 }, async () => {
    let pauses = 0;
    await fc.assert(
      fc.asyncProperty(plans, async (plan) => {
        pauses += (await playBothWays(plan)).pauses;
      }),
      { seed: 11, numRuns: Number(process.env.PLANS ?? 10), unbiased: true, endOnFailure: true },
    );
    expect(pauses).toBeGreaterThan(15);
  });
});
