import type { Logger } from 'pino';
import type { Preview } from '../../../shared/cards.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Json, JsonObject } from '../../../shared/json.js';
import { humanise } from '../../../shared/words.js';
import type { TenantConfig } from '../../platform/config/config.js';
import { abridge } from '../contracts/abridge.js';
import type { CallOutcome } from '../contracts/adapter.js';
import {
  type AgentContractTool,
  type ApprovedContract,
  CONTRACT_VERSION,
  defaultConfirmation,
} from '../contracts/contract.js';
import { checkTool } from './check-tool.js';
import { isToolError, type PreviewContext, type Tool, type ToolContext } from './define-tool.js';

export const LOCAL_AGENT_ID = 'builtin';

/** The tools registered on this process, and the adapter that calls them. */
export class LocalTools {
  readonly #tools = new Map<string, Tool>();

  get names(): string[] {
    return [...this.#tools.keys()];
  }

  /** A later registration of a name replaces the earlier one. */
  register(tools: Tool[]): void {
    for (const tool of tools) checkTool(tool);
    const twice = tools.find(({ name }, index) => tools.findIndex((other) => other.name === name) !== index);
    if (twice)
      throw new FoyerError('invalid_config', `tools: two tools are named "${twice.name}". Give each its own name.`);
    for (const tool of tools) this.#tools.set(tool.name, tool);
  }

  /** The registered tools, as one tenant's `tools` entries name and adjust them. */
  contractFor(config: TenantConfig): ApprovedContract {
    const tools = [...new Set([...this.#tools.keys(), ...Object.keys(config.tools)])].flatMap(
      (name) => this.#describe(name, config) ?? [],
    );
    return {
      id: LOCAL_AGENT_ID,
      install: 'automatic',
      contract: {
        contract_version: CONTRACT_VERSION,
        agent_id: LOCAL_AGENT_ID,
        version: '1',
        protocol: 'sdk_api',
        display_name: config.supervisor.assistant_name,
        description: '',
        categories: [],
        intents: [],
        tools,
        auth: { type: 'none' },
        locator: { type: 'local' },
        tool_discovery: { type: 'local' },
        capabilities: { progress: false, input_requests: false },
      },
    };
  }

  hasPreview(tool: AgentContractTool): boolean {
    return this.#handler(tool)?.preview !== undefined;
  }

  preview(tool: AgentContractTool, args: JsonObject, context: PreviewContext, log: Logger): Promise<CallOutcome> {
    return this.#invoke(tool, log, (handler): Preview | Promise<Preview> | undefined =>
      handler.preview?.(structuredClone(args), { ...context, user: structuredClone(context.user) }),
    );
  }

  call(tool: AgentContractTool, args: JsonObject, context: ToolContext, log: Logger): Promise<CallOutcome> {
    const copies = structuredClone({ args, user: context.user, preview: context.preview });
    return this.#invoke(tool, log, (handler) =>
      handler.run(copies.args, { ...context, user: copies.user, preview: copies.preview }),
    );
  }

  async #invoke(tool: AgentContractTool, log: Logger, work: (handler: Tool) => unknown): Promise<CallOutcome> {
    const handler = this.#handler(tool);
    if (!handler) return { status: 'refused', reason: 'This tool is no longer available.' };
    try {
      return { status: 'done', result: resultOf(await work(handler), tool) };
    } catch (error) {
      if (isToolError(error)) return { status: 'refused', reason: error.message };
      // The cause may hold anything that the tool's own systems said, so it goes to the log and not to the model.
      log.error({ err: error, tool: tool.name }, 'A tool threw');
      return { status: 'unknown', reason: 'The tool failed.' };
    }
  }

  #handler({ binding }: AgentContractTool): Tool | undefined {
    return this.#tools.get(String(binding?.handler));
  }

  #describe(name: string, config: TenantConfig): AgentContractTool | undefined {
    const entry = Object.hasOwn(config.tools, name) ? config.tools[name] : undefined;
    const code = this.#tools.get(entry?.handler ?? name);
    if (!code) return undefined;
    const tool = {
      ...code,
      ...Object.fromEntries(Object.entries(entry ?? {}).filter(([, value]) => value !== undefined)),
    };
    const risk = tool.risk ?? 'write';
    const declared = tool.confirmation ?? defaultConfirmation(risk);
    const approval = entry?.confirmation ? undefined : entry?.requires_approval;
    return {
      name,
      description: tool.description,
      title: tool.title ?? humanise(name),
      intents: tool.intents,
      input_schema: { type: 'object', properties: {}, ...tool.input_schema },
      output_schema: tool.output_schema,
      output_hints: tool.output_hints,
      risk,
      scopes: [],
      idempotent: tool.idempotent ?? false,
      inject_to_rag: tool.inject_to_rag,
      rag_ttl: tool.rag_ttl,
      confirmation: approval === false ? 'none' : approval && declared === 'none' ? 'confirm' : declared,
      require_sign_in: code.require_sign_in || entry?.require_sign_in,
      binding: { handler: code.name },
    };
  }
}

/** The tool has run by now, so as much of its return value is kept as can be, and nothing is a failure. */
function resultOf(value: unknown, { output_hints }: AgentContractTool): Json {
  try {
    return abridge(value, JSON.stringify(output_hints));
  } catch {
    return 'The tool ran, but its result cannot be written as JSON.';
  }
}
