import type { AgentContractTool, ApproveOptions, ContractVersion } from 'foyer-chat/admin';

export type ToolChoice = Pick<AgentContractTool, 'risk' | 'confirmation'> & { offered: boolean };

/** Only what the reviewer changed or typed, so that it can be laid over a colleague's decision. */
export class Edits {
  install: ContractVersion['install'] | undefined;
  readonly tools = new Map<string, Partial<ToolChoice>>();
  /** The note and the credentials. */
  typed: Record<string, string> = {};
}

/** What the reviewer has set on the page, over what a bare approval would serve. */
export class Choices {
  readonly #start = new Map<string, ToolChoice>();

  constructor(
    readonly version: ContractVersion,
    readonly edits: Edits,
  ) {
    for (const { name, risk, confirmation } of version.contract.tools)
      this.#start.set(name, { risk, confirmation, offered: false });
    for (const { name, risk, confirmation } of version.effective.tools)
      this.#start.set(name, { risk, confirmation, offered: true });
  }

  get install(): ContractVersion['install'] {
    return this.edits.install ?? this.version.install;
  }

  set install(install: ContractVersion['install']) {
    this.edits.install = install === this.version.install ? undefined : install;
  }

  of({ name, risk, confirmation }: AgentContractTool): ToolChoice {
    return { risk, confirmation, offered: false, ...this.#start.get(name), ...this.edits.tools.get(name) };
  }

  /** An A2A peer can be told anything through any of its skills, so they share one risk and one confirmation. */
  set(tool: AgentContractTool, change: Partial<ToolChoice>): void {
    const { protocol, tools } = this.version.contract;
    for (const one of protocol === 'a2a_peer' && change.offered === undefined ? tools : [tool]) {
      const start = this.#start.get(one.name) ?? {};
      const choice = Object.entries({ ...this.of(one), ...change });
      const changed = choice.filter(([setting, value]) => value !== Reflect.get(start, setting));
      if (changed.length > 0) this.edits.tools.set(one.name, Object.fromEntries(changed));
      else this.edits.tools.delete(one.name);
    }
  }

  get offered(): AgentContractTool[] {
    return this.version.contract.tools.filter((tool) => this.of(tool).offered);
  }

  get changed(): boolean {
    return this.edits.tools.size > 0 || this.edits.install !== undefined;
  }

  /** Only what was changed, so that an untouched tool follows its agent's later versions. */
  get approval(): ApproveOptions {
    const tools = this.version.contract.tools.flatMap((tool) => {
      const edit = this.edits.tools.get(tool.name);
      const { offered, risk, confirmation } = this.of(tool);
      return edit ? [[tool.name, offered && (edit.risk || edit.confirmation ? { risk, confirmation } : true)]] : [];
    });
    const { note, ...secrets } = this.edits.typed;
    const given = Object.entries(secrets).flatMap(([name, value]) => (value.trim() ? [[name, value.trim()]] : []));
    return {
      install: this.edits.install,
      tools: Object.fromEntries(tools),
      note: note?.trim() || undefined,
      credentials: given.length > 0 ? Object.fromEntries(given) : undefined,
    };
  }
}
