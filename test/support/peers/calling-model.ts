import { scriptedModel } from '../../../server/testing/index.js';
import { cardsOf } from '../../../shared/messages.js';

/** A model that makes the call written in the customer's message, as `[tool, arguments]`, and repeats what came back. */
export function callingModel() {
  return scriptedModel(({ purpose, messages, tools = [] }) => {
    if (purpose.kind === 'route') {
      return { json: { mode: 'parallel', agents: [{ name: purpose.agents[0].name, task: '' }], skill: '', reply: '' } };
    }
    if (purpose.kind !== 'agent') return 'Nothing to add.';
    const last = messages.at(-1);
    if (last.role === 'tool') return last.results.map(({ outcome, content }) => `${outcome}: ${content}`).join('\n');
    const [wanted, input] = JSON.parse(purpose.query);
    const tool = tools.find(({ name }) => name === wanted || name.endsWith(`.${wanted}`));
    return tool ? { calls: [{ name: tool.name, arguments: input }] } : `No tool is called ${wanted}.`;
  });
}

export function pendingCard(chat) {
  return chat.messages.flatMap(cardsOf).find(({ status }) => status === 'pending');
}

/** Resolves to the first truthy value of `find`, looking again at each change of the chat. */
export function whenShown(chat, find) {
  return new Promise((resolve) => {
    const look = () => {
      const found = find();
      if (!found) return;
      stop();
      resolve(found);
    };
    const stop = chat.on('change', look);
    look();
  });
}

/** The card that the last message waits on, or nothing once its turn has ended. */
export async function nextCard(chat) {
  const ended = () =>
    chat.messages.at(-1)?.role === 'assistant' && ['done', 'failed', 'stopped'].includes(chat.messages.at(-1).status);
  await whenShown(chat, () => pendingCard(chat) ?? ended());
  return pendingCard(chat);
}
