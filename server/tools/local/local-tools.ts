import type { TenantConfig } from '../../../shared/config/config.js';
import {
  type AgentContractTool,
  type ApprovedContract,
  CONTRACT_VERSION,
  defaultConfirmation,
} from '../../../shared/contract.js';
import { FoyerError } from '../../../shared/errors.js';
import { humanise } from '../../../shared/words.js';
import type { ProtocolAdapter } from '../contracts/adapter.js';
import { describePageTools } from '../page/page-tools.js';
import { createLocalAdapter, type LocalSetting } from './adapter.js';
import { checkTool } from './check-tool.js';
import type { Tool } from './define-tool.js';

export const LOCAL_AGENT_ID = 'builtin';
export const HAND_OFF_TOOL = 'ask_for_a_person';

export function isLocal({ contract }: Pick<ApprovedContract, 'contract'>): boolean {
  return contract.locator.type === 'local';
}

/** The tools registered on this process. */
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

  /** The registered tools, as one tenant's `tools` entries name and adjust them, and that tenant's page tools. */
  contractFor(config: TenantConfig): ApprovedContract {
    const names = [...new Set([...this.#tools.keys(), ...Object.keys(config.tools)])].filter(
      (name) => !Object.hasOwn(config.page_tools ?? {}, name),
    );
    const onPage = describePageTools(config).filter(({ name }) => !names.includes(name));
    const tools = [...names.flatMap((name) => this.#describe(name, config)), ...onPage];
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

  /** The risk that a tool's code declares, whatever a config makes of it. */
  riskInCode(name: string): Tool['risk'] {
    return this.#tools.get(name)?.risk;
  }

  /** The adapter for one caller's calls. */
  adapter(setting: LocalSetting): Pick<ProtocolAdapter, 'call'> {
    return createLocalAdapter(this.#tools, setting);
  }

  /** A tool's `preview` is listed as a second tool, as an agent kit lists it. */
  #describe(name: string, config: TenantConfig): AgentContractTool[] {
    const entry = Object.hasOwn(config.tools, name) ? config.tools[name] : undefined;
    const code = this.#tools.get(entry?.handler ?? name);
    if (!code) return [];
    const tool = {
      ...code,
      ...Object.fromEntries(Object.entries(entry ?? {}).filter(([, value]) => value !== undefined)),
    };
    const risk = tool.risk ?? 'write';
    const declared = tool.confirmation ?? defaultConfirmation(risk);
    const approval = entry?.confirmation ? undefined : entry?.requires_approval;
    const described: AgentContractTool = {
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
    if (!code.preview) return [described];
    const preview_tool = `${name} (preview)`;
    const binding = { handler: code.name, preview_only: true };
    return [
      { ...described, preview_tool },
      { ...described, name: preview_tool, risk: 'read', binding },
    ];
  }
}
