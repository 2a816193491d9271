import { scriptedModel } from '../../../server/kit/testing/index.js';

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
