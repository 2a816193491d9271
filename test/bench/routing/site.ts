// A real Foyer with its customers. Only the language model is stood in for.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createFoyer, defineTool } from 'foyer-chat';
import { connect } from 'foyer-chat/client';
import { scriptedModel } from 'foyer-chat/testing';
import { textOf } from '../../../shared/messages.js';
import { humanise } from '../../../shared/words.js';
import { testModel } from '../../support/local-model.js';

/** How long the stand-in for routing waits for a guess, before it takes there to be none. */
const ROUTING_MS = 150;
const plenty = 1e9;
const limits = { messages_per_minute_per_user: plenty, messages_per_minute: plenty, tokens_per_day: plenty };

/** A tenant's first message has its config embedded in the background. The figures are for a tenant that is past that. */
const embedded = (config) => sleep(1000 + JSON.stringify(config).length / 10);

export async function startSite({ localModel = '' }) {
  let script = (_request): unknown => '';
  const scripted = scriptedModel((request) => {
    scripted.requests.length = 0;
    return script(request);
  });
  const dataDir = await mkdtemp(join(tmpdir(), 'foyer-bench-'));
  delete process.env.MONGODB_URI;
  const foyer = await createFoyer({
    dataDir,
    localModel: localModel || (await testModel()),
    providers: { scripted },
    logLevel: 'error',
  });
  const { url } = await foyer.listen({ port: 0, host: '127.0.0.1' });
  let tenants = 0;

  /** The customer of a new tenant. Each of their messages is the first of a conversation. */
  async function customerOf(config) {
    const defaults = { llm: { model: 'scripted/main' } };
    const { id: tenant } = await foyer.tenants.put(`site-${++tenants}`, { defaults, limits, ...config });
    const chat = await connect({ url, tenant });
    const send = async (text: string, isForgotten = false) => {
      await chat.newConversation();
      const sentAt = performance.now();
      await chat.send(text);
      await chat.idle();
      const reply = chat.messages.at(-1);
      if (reply.parts.some(({ type }) => type === 'error')) throw new Error(`A turn failed: ${JSON.stringify(reply)}`);
      if (isForgotten) await foyer.tenant(tenant).conversations.delete(chat.conversationId);
      return { reply, sentAt };
    };
    return { send, close: () => chat.close() };
  }

  /** Gives each message to `use` with a function that sends it. */
  async function each(config, messages, use, { forget = false } = {}) {
    const { send, close } = await customerOf(config);
    await use(messages[0], () => send(messages[0].text, true));
    await embedded(config);
    const results = [];
    for (const message of messages)
      results.push({ ...message, ...(await use(message, () => send(message.text, forget))) });
    close();
    return results;
  }

  /** Has the next routing call choose `agent`, once a guessed agent's call has begun or `waitMs` have passed. */
  function routeTo(agent, waitMs) {
    const calls = { routingAt: undefined, guessed: undefined, guessedAt: undefined };
    let answer: (() => void) | undefined;
    script = async ({ purpose }) => {
      if (purpose.kind === 'agent' && answer && !calls.guessed) {
        Object.assign(calls, { guessed: purpose.agent, guessedAt: performance.now() });
        answer();
      }
      if (purpose.kind !== 'route') return 'Hello.';
      calls.routingAt = performance.now();
      await new Promise((resolve) => {
        answer = resolve;
        setTimeout(resolve, waitMs);
      });
      answer = undefined;
      return { json: agent ? { mode: 'parallel', agents: [{ name: agent, task: '' }] } : { reply: 'No.' } };
    };
    return calls;
  }

  return {
    /** Routes with no key. Gives the agents that ran, and those offered as buttons. */
    route({ agents, messages }) {
      return each({ agents, supervisor: { routing_model: 'offline/keywords' } }, messages, async (_message, send) => {
        const ran = [];
        script = ({ purpose }) => (purpose.kind === 'agent' && ran.push(purpose.agent) ? 'Hello.' : 'Joined.');
        const { reply } = await send();
        const labels = reply.parts.flatMap(({ actions = [] }) => actions.map(({ label }) => label));
        const offered = labels.map((label) => Object.keys(agents).find((name) => humanise(name) === label));
        return { ran, offered, said: textOf(reply) };
      });
    },

    /** Routes by the labels. Gives the agent whose call began before routing had answered. */
    guess({ agents, messages }, { learns }) {
      const use = async ({ agent }, send) => {
        const calls = routeTo(agent, ROUTING_MS);
        await send();
        return { guessed: calls.guessed };
      };
      return each({ agents }, messages, use, { forget: !learns });
    },

    /**
     * Sends each message to two tenants, alike but that one does not guess. Gives the time from sending to each one's routing
     * call, and to the call of the guessed agent.
     */
    async delay({ agents, messages }) {
      const [plain, guessing] = [
        await customerOf({ agents, supervisor: { speculation: false } }),
        await customerOf({ agents }),
      ];
      const timed = async (customer, { text, agent }) => {
        const calls = routeTo(agent, customer === guessing ? ROUTING_MS : 0);
        const { sentAt } = await customer.send(text);
        return { routingMs: calls.routingAt - sentAt, earlyMs: calls.guessed && calls.guessedAt - sentAt };
      };
      const results = [];
      for (const [index, message] of messages.entries()) {
        results.push({ plain: await timed(plain, message), guessing: await timed(guessing, message) });
        if (index === 0) await embedded({ agents });
      }
      for (const customer of [plain, guessing]) customer.close();
      return results.slice(1);
    },

    /** Gives the tools that the model of an agent with all of them is offered. */
    shortlist({ tools, messages }) {
      const define = (name) =>
        defineTool({
          name,
          description: humanise(name),
          risk: 'read',
          input_schema: { type: 'object' },
          run: () => ({}),
        });
      foyer.register({ tools: tools.map(define) });
      return each({ agents: { bank: { description: 'The bank', tools } } }, messages, async (_message, send) => {
        let offered = [];
        script = (request) => {
          offered = request.tools.map(({ name }) => name);
          return 'Hello.';
        };
        await send();
        return { offered };
      });
    },

    async close() {
      await foyer.close();
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}
