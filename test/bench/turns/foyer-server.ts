import { createFoyer, defineTool } from '../../../dist/server/index.js';
import { serveCommands, settings } from './child.js';
import { AGENTS, inLanes, lookUp, MODEL, TOOL } from './scenario.js';

const foyer = await createFoyer({
  ...settings(),
  tools: [defineTool({ ...TOOL, risk: 'read', run: lookUp })],
  logLevel: 'error',
});
const agents = Object.fromEntries(
  Object.entries(AGENTS).map(([name, description]) => [
    name,
    { description, tools: name === 'orders' ? [TOOL.name] : [] },
  ]),
);
const plenty = 1e9;
let count = 0;

async function addTenant({ baseUrl, speculation = true, agents: own }) {
  const config = {
    agents: own
      ? Object.fromEntries(Object.entries(own).map(([name, agent]) => [name, { ...agent, tools: [TOOL.name] }]))
      : agents,
    defaults: { llm: { model: `anthropic/${MODEL}` } },
    providers: { anthropic: { api_key: 'stand-in', base_url: baseUrl } },
    supervisor: { speculation },
    limits: { messages_per_minute_per_user: plenty, messages_per_minute: plenty, tokens_per_day: plenty },
  };
  return (await foyer.tenants.put(`tenant-${++count}`, config)).id;
}

serveCommands(await foyer.listen({ port: 0, host: '127.0.0.1' }), {
  addTenant,
  addTenants: (input) => inLanes(input.count, 8, () => addTenant(input)),
});
