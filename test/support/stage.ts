import { defineTool, type FoyerOptions, type ModelRequest, type TenantConfigInput, type Tool } from 'foyer-chat';
import { type Script, scriptedModel } from 'foyer-chat/testing';
import { startFoyer } from './foyer.js';

/** A promise that a test settles itself. */
export function gate<Value = void>() {
  let open!: (value: Value) => void;
  const opened = new Promise<Value>((resolve) => {
    open = resolve;
  });
  return Object.assign(opened, { open });
}

export const route = (...names: string[]) => ({
  json: { mode: 'parallel', agents: names.map((name) => ({ name, task: `task for ${name}` })), skill: '', reply: '' },
});
export const calls = (...made: [name: string, args?: object][]) => ({
  calls: made.map(([name, args]) => ({ name, arguments: { ...args } })),
});
export const resultsIn = ({ messages }: ModelRequest) =>
  messages.flatMap((message) => (message.role === 'tool' ? message.results : []));
export const textIn = ({ messages }: ModelRequest) =>
  messages.map((message) => ('text' in message ? message.text : '')).join('\n');

/** A model that makes these calls in its first round, and then reports their outcomes. */
export const callThenReport =
  (...made: Parameters<typeof calls>): Script =>
  (request) =>
    resultsIn(request).length > 0
      ? resultsIn(request)
          .map(({ outcome }) => outcome)
          .join(',')
      : calls(...made);

const AMOUNT = { type: 'object', properties: { amount: { type: 'number' } }, required: ['amount'] };

/** One server for a test file, on which each test sets its own script, tools and tenant. */
export async function startStage(options: FoyerOptions = {}) {
  let script: Script = () => 'unscripted';
  const model = scriptedModel((request, stream) => script(request, stream));
  const tools = new Map<string, Tool>();
  const ran: { tool: string; args: object; key: string; user: string }[] = [];
  const server = await startFoyer({ providers: { scripted: model }, ...options });
  return {
    server,
    ran,
    lastTenant: '',
    requests: model.requests,
    script(next: Script) {
      script = next;
    },
    /** Registers a tool that notes each run in `ran`. By default it is a write that takes an amount. */
    tool(name: string, { run = () => ({ ok: true }), ...rest }: Partial<Tool> = {}) {
      const tool = defineTool({ name, description: name, input_schema: AMOUNT, ...rest, run: () => {} } as never);
      tool.run = (args, context) => {
        ran.push({ tool: name, args, key: context.idempotencyKey, user: context.user.id });
        return run(args, context);
      };
      tools.set(name, tool);
      server.foyer.register({ tools: [tool] });
      return name;
    },
    /** A new tenant, with empty logs. A list of tools stands for one agent that has them. */
    async tenant(config: TenantConfigInput | string[]) {
      const whole = Array.isArray(config) ? { agents: { shop: { description: 'The shop', tools: config } } } : config;
      ran.length = 0;
      model.requests.length = 0;
      const supervisor = { speculation: false, ...whole.supervisor };
      this.lastTenant = await server.tenant({ defaults: { llm: { model: 'scripted/main' } }, ...whole, supervisor });
      return this.lastTenant;
    },
    async chat(config: TenantConfigInput | string[], chatOptions?: Parameters<typeof server.chat>[1]) {
      return server.chat(await this.tenant(config), chatOptions);
    },
    get tools() {
      return [...tools.values()];
    },
    restart: (changes: FoyerOptions = {}) => server.restart({ tools: [...tools.values()], ...changes }),
  };
}

export type Stage = Awaited<ReturnType<typeof startStage>>;
