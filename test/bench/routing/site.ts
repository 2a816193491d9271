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

  /** Gives each message to `use` with a function that sends it, as the first of a conversation. */
  async function each(config, messages, use, { forget = false } = {}) {
    const defaults = { llm: { model: 'scripted/main' } };
    const { id: tenant } = await foyer.tenants.put(`site-${++tenants}`, { defaults, limits, ...config });
    const chat = await connect({ url, tenant });
    const send = async (text: string, isForgotten = forget) => {
      await chat.newConversation();
      await chat.send(text);
      await chat.idle();
      const reply = chat.messages.at(-1);
      if (reply.parts.some(({ type }) => type === 'error')) throw new Error(`A turn failed: ${JSON.stringify(reply)}`);
      if (isForgotten) await foyer.tenant(tenant).conversations.delete(chat.conversationId);
      return reply;
    };
    // The first message has the config embedded in the background. The figures are for a tenant that is past that.
    await use(messages[0], () => send(messages[0].text, true));
    await sleep(1000 + JSON.stringify(config).length / 10);
    const results = [];
    for (const message of messages) results.push({ ...message, ...(await use(message, () => send(message.text))) });
    chat.close();
    return results;
  }

  return {
    /** Routes with no key. Gives the agents that ran, and those offered as buttons. */
    route({ agents, messages }) {
      return each({ agents, supervisor: { routing_model: 'offline/keywords' } }, messages, async (_message, send) => {
        const ran = [];
        script = ({ purpose }) => (purpose.kind === 'agent' && ran.push(purpose.agent) ? 'Hello.' : 'Joined.');
        const reply = await send();
        const labels = reply.parts.flatMap(({ actions = [] }) => actions.map(({ label }) => label));
        const offered = labels.map((label) => Object.keys(agents).find((name) => humanise(name) === label));
        return { ran, offered, said: textOf(reply) };
      });
    },

    /** Routes by the labels. Gives the agent whose call began before routing had answered, and how long after it began. */
    guess({ agents, messages }, { learns }) {
      const use = async ({ agent }, send) => {
        const early = { guessed: undefined, delayMs: undefined };
        let [routingSince, answer] = [0, () => {}];
        script = async ({ purpose }) => {
          if (purpose.kind === 'agent' && routingSince > 0 && !early.guessed) {
            Object.assign(early, { guessed: purpose.agent, delayMs: performance.now() - routingSince });
            answer();
          }
          if (purpose.kind !== 'route') return 'Hello.';
          routingSince = performance.now();
          await new Promise((resolve) => {
            answer = resolve;
            setTimeout(resolve, ROUTING_MS);
          });
          routingSince = 0;
          return { json: agent ? { mode: 'parallel', agents: [{ name: agent, task: '' }] } : { reply: 'No.' } };
        };
        await send();
        return early;
      };
      return each({ agents }, messages, use, { forget: !learns });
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
