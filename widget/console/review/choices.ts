import type { AgentContractTool, ApproveOptions, ContractVersion } from 'foyer-chat/admin';

export type ToolChoice = Pick<AgentContractTool, 'risk' | 'confirmation'> & { offered: boolean };

export function usualConfirmation(risk: AgentContractTool['risk']): AgentContractTool['confirmation'] {
  return risk === 'read' ? 'none' : risk === 'admin' ? 'type_to_confirm' : 'confirm';
}

/** What the reviewer has set on the page, over what a bare approval would serve. */
export class Choices {
  install: ContractVersion['install'];
  readonly #start = new Map<string, ToolChoice>();
  readonly #made = new Map<string, ToolChoice>();

  constructor(readonly version: ContractVersion) {
    this.install = version.install;
    for (const { name, risk, confirmation } of version.contract.tools)
      this.#start.set(name, { risk, confirmation, offered: false });
    for (const { name, risk, confirmation } of version.effective.tools)
      this.#start.set(name, { risk, confirmation, offered: true });
  }

  of({ name, risk, confirmation }: AgentContractTool): ToolChoice {
    return this.#made.get(name) ?? this.#start.get(name) ?? { risk, confirmation, offered: false };
  }

  /** An A2A peer can be told anything through any of its skills, so they share one risk and one confirmation. */
  set(tool: AgentContractTool, change: Partial<ToolChoice>): void {
    const { protocol, tools } = this.version.contract;
    for (const one of protocol === 'a2a_peer' && change.offered === undefined ? tools : [tool]) {
      const choice = { ...this.of(one), ...change };
      if (JSON.stringify(choice) === JSON.stringify(this.#start.get(one.name))) this.#made.delete(one.name);
      else this.#made.set(one.name, choice);
    }
  }

  get offered(): AgentContractTool[] {
    return this.version.contract.tools.filter((tool) => this.of(tool).offered);
  }

  get changed(): boolean {
    return this.#made.size > 0 || this.install !== this.version.install;
  }

  /** Only what was changed, so that an untouched tool follows its agent's later versions. */
  get approval(): ApproveOptions {
    const tools = [...this.#made].map(([name, { offered, risk, confirmation }]) => {
      const start = this.#start.get(name);
      const decided = risk !== start?.risk || confirmation !== start.confirmation;
      return [name, offered && (decided ? { risk, confirmation } : true)] as const;
    });
    return { install: this.install, tools: Object.fromEntries(tools) };
  }
}
