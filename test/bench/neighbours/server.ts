import { existsSync, readFileSync } from 'node:fs';
import { createFoyer } from '../../../dist/server/index.js';
import { scriptedModel } from '../../../dist/server/kit/testing/index.js';
import { serveCommands, settings } from '../turns/child.js';
import { CASES } from './cases.js';

const { partner, ownPartner, ...options } = settings();
const PROTOCOLS = { openapi: 'sdk_api', mcp: 'mcp_remote', mcp2026: 'mcp_remote', a2a: 'a2a_peer' };
const DOCUMENTS = { openapi: '/openapi.json', a2a: '/card.json' };
const plenty = 1e9;
const config = {
  defaults: { llm: { model: 'scripted/any' } },
  limits: { messages_per_minute_per_user: plenty, messages_per_minute: plenty, tokens_per_day: plenty },
};

/** The customer's message names a case. The model makes its calls, and answers with their outcomes. */
const model = scriptedModel(({ purpose, messages, tools = [] }) => {
  model.requests.length = 0;
  if (purpose.kind === 'route')
    return { json: { mode: 'parallel', agents: [{ name: purpose.agents[0].name, task: '' }], skill: '', reply: '' } };
  const given = purpose.kind === 'agent' && CASES[purpose.query];
  if (!given || given.path?.includes('listing')) return 'Hello.';
  const last = messages.at(-1);
  if (last.role === 'tool')
    return [
      ...new Set(
        last.results.map(({ outcome, reason }) => (outcome === given.expected ? outcome : `${outcome} (${reason})`)),
      ),
    ].join();
  const argumentsOf = (n: number) =>
    given.path?.startsWith('a2a') ? { message: `${n}` } : { n, order: 'A-1', value: given.value };
  const { name } = tools.find((tool) => /act/.test(tool.name));
  return { calls: Array.from({ length: given.calls ?? 1 }, (_, n) => ({ name, arguments: argumentsOf(n) })) };
});
const foyer = await createFoyer({
  ...options,
  providers: { scripted: model },
  allowHosts: ['127.0.0.1'],
  logLevel: 'error',
});

/** Linux counts this thread's time on a CPU, which does not grow when the machine is busy. */
const SCHEDSTAT = '/proc/thread-self/schedstat';
const clock = existsSync(SCHEDSTAT)
  ? () => Number.parseInt(readFileSync(SCHEDSTAT, 'latin1'), 10) / 1e6
  : () => performance.now();
let longest = 0;
let last = clock();
setInterval(() => {
  longest = Math.max(longest, clock() - last);
  last = clock();
}, 2);

async function submit({ tenant, name }): Promise<string> {
  const { path } = CASES[name];
  const [kind] = path.split('/');
  const { contracts } = foyer.tenant(tenant);
  const url = `${name === 'quiet' ? ownPartner : partner}/${path}${DOCUMENTS[kind] ?? ''}`;
  try {
    const draft = await contracts.submit({ protocol: PROTOCOLS[kind], url });
    const credentials = { api_key: 'a-key-to-look-for-in-every-answer' };
    return (await contracts.approve(draft.id, { install: 'automatic', credentials })).status;
  } catch (error) {
    return error.code ?? error.message;
  }
}

let count = 0;
serveCommands(await foyer.listen({ port: 0, host: '127.0.0.1' }), {
  async addTenant({ name }) {
    const tenant = `tenant-${++count}`;
    const { schema, $defs, result, path } = CASES[name];
    const returned = result?.();
    const input_schema = { type: 'object', properties: { value: schema }, $defs };
    const tool = `act_${count}`;
    if (!path)
      foyer.register({ tools: [{ name: tool, description: 'Act', risk: 'read', input_schema, run: () => returned }] });
    await foyer.tenants.put(tenant, {
      ...config,
      agents: path ? {} : { shop: { description: 'Shop', tools: [tool] } },
    });
    if (path && !path.includes('listing')) await submit({ tenant, name });
    return tenant;
  },
  submit,
  /** Since it was last asked. */
  async longestTask() {
    await new Promise((resolve) => setTimeout(resolve, 10));
    const found = longest;
    longest = 0;
    return found;
  },
});
