import { isRecord } from '../../../shared/json.js';
import { OPEN_PAGE } from '../../../shared/page-tools.js';
import { type Findings, keysOf, members, type Path, quote, strings, suggest, valueAt } from './findings.js';
import { pythonNames } from './orchid.js';
import { checkPlaceholders } from './placeholders.js';

export const BUILT_IN_STRATEGIES = ['all', 'sequential', 'llm_decides'];
const CONTRACT_TOOL = /^[\w-]+\.\S+$/;

/** The names of the code and the providers that a config may refer to. */
export interface Registered {
  tools: string[];
  agents: string[];
  strategies: string[];
  guardrails: string[];
  providers: string[];
}

type Entry = Record<string, unknown>;

interface Scope {
  registered: Registered;
  /** Registered tools, and the entries under `tools` and `page_tools`. */
  tools: string[];
  agents: string[];
  findings: Findings;
}

/** Reports every name that refers to nothing, and replaces Python paths, in place, with the names that they stand for. */
export function checkReferences(document: unknown, registered: Registered, findings: Findings): void {
  const [tools, agents] = [valueAt(document, ['tools']), valueAt(document, ['agents'])];
  const declared = [...keysOf(tools), ...keysOf(valueAt(document, ['page_tools']))];
  const scope = { registered, tools: [...declared, ...registered.tools], agents: keysOf(agents), findings };

  for (const [name, tool] of members(tools)) checkHandler(String(name), tool, scope);
  for (const [name, agent] of members(agents)) checkAgent(String(name), agent, scope);
  for (const [name, skill] of members(valueAt(document, ['skills']))) {
    for (const [index, step] of members(skill.steps)) checkAgentStep(step, ['skills', name, 'steps', index], scope);
  }
}

function checkHandler(name: string, tool: Entry, scope: Scope): void {
  const { registered, findings } = scope;
  if (typeof tool.handler === 'string') {
    tool.handler = resolveCode('tool', tool.handler, ['tools', name, 'handler'], scope);
  } else if (tool.handler === undefined && !registered.tools.includes(name)) {
    const fix = suggest(name, registered.tools, 'Give it a "handler", or register a tool of that name.');
    findings.error(['tools', name], `no tool named ${quote(name)} is registered. ${fix}`);
  }
}

function resolveCode(kind: 'tool' | 'agent', reference: string, at: Path, { registered, findings }: Scope): string {
  const names = kind === 'tool' ? registered.tools : registered.agents;
  const option = kind === 'tool' ? '"tools"' : '"agents"';
  const python = pythonNames(reference);
  const found = [reference, ...python].find((name) => names.includes(name));
  if (found) return found;

  if (/[/\\#]|\.[cm]?[jt]s$/.test(reference)) {
    findings.error(
      at,
      `${quote(reference)} names a file, which only a config file on the server may do, in the form ./path.js#Export. Register the code in createFoyer's ${option}, and give its name.`,
    );
  } else if (python[0]) {
    findings.unported.push({ kind, python: reference, name: python[0] });
    findings.error(
      at,
      `${quote(reference)} is Python, and nothing named ${quote(python[0])} is registered in its place. Port it to JavaScript and register it under that name.`,
    );
  } else {
    const fix = suggest(
      reference,
      names,
      `Register it in createFoyer's ${option}, or in a file write ./path.js#Export.`,
    );
    findings.error(
      at,
      `no ${kind === 'tool' ? 'tool' : 'agent class'} named ${quote(reference)} is registered. ${fix}`,
    );
  }
  return reference;
}

function checkAgent(name: string, agent: Entry, scope: Scope): void {
  const at = ['agents', name];
  if (typeof agent.class === 'string') {
    const generic = /(^|\.)GenericAgent$/.test(agent.class) && !scope.registered.agents.includes(agent.class);
    if (generic) delete agent.class;
    else agent.class = resolveCode('agent', agent.class, [...at, 'class'], scope);
  }
  for (const [index, tool] of strings(agent.tools)) {
    checkTool(tool, `agent ${quote(name)} lists`, [...at, 'tools', index], scope);
  }
  const servers = checkServers(agent, at, scope);
  for (const [skillName, skill] of members(agent.skills)) {
    for (const [index, step] of members(skill.steps)) {
      const here = [...at, 'skills', skillName, 'steps', index];
      checkPlaceholders([step.arguments, step.instruction], Number(index), here, scope.findings);
      if ('agent' in step || 'instruction' in step) checkAgentStep(step, here, scope);
      else checkToolStep(step, servers, here, scope);
    }
  }
}

/** A contract's tools cannot be checked: the contract may be approved later. */
function checkTool(tool: string, who: string, at: Path, { tools, findings }: Scope): void {
  if (tools.includes(tool) || tool === OPEN_PAGE || CONTRACT_TOOL.test(tool)) return;
  const fix = suggest(
    tool,
    tools,
    'Register it, declare it under "tools", or name a contract\'s tool as agent_id.tool.',
  );
  findings.error(at, `${who} tool ${quote(tool)}. ${fix.startsWith('Did') ? fix : `There is no such tool. ${fix}`}`);
}

function checkServers(agent: Entry, at: Path, { registered, findings }: Scope): Map<string, Entry> {
  const servers = new Map<string, Entry>();
  const strategies = [...new Set([...BUILT_IN_STRATEGIES, ...registered.strategies])];
  for (const [index, server] of members(agent.mcp_servers)) {
    const here = [...at, 'mcp_servers', index];
    const { name, tool_call_strategy: strategy } = server;
    if (typeof strategy === 'string' && !strategies.includes(strategy)) {
      const message = `no strategy named ${quote(strategy)} is registered, so "all" is used.`;
      findings.warn([...here, 'tool_call_strategy'], `${message} ${suggest(strategy, strategies)}`);
    }
    if (typeof name !== 'string') continue;
    if (name === 'builtin' || servers.has(name)) {
      const owner = name === 'builtin' ? 'stands for registered tools' : 'is taken by another server of this agent';
      findings.error([...here, 'name'], `the name ${quote(name)} ${owner}. Choose another.`);
    } else servers.set(name, server);
  }
  return servers;
}

function checkAgentStep({ agent }: Entry, at: Path, { agents, findings }: Scope): void {
  if (typeof agent !== 'string' || agents.includes(agent)) return;
  const fix = suggest(agent, agents, 'Or add it under "agents".');
  findings.error([...at, 'agent'], `this step names agent ${quote(agent)}, and there is none. ${fix}`);
}

function checkToolStep({ tool, source = 'builtin' }: Entry, servers: Map<string, Entry>, at: Path, scope: Scope): void {
  const { findings } = scope;
  if (typeof source !== 'string') return;
  const server = servers.get(source);
  if (source === 'builtin') {
    if (typeof tool === 'string') checkTool(tool, 'this step calls', [...at, 'tool'], scope);
    if (tool === undefined) {
      findings.error(at, 'this step does nothing. Give it a "tool", an "agent", or an MCP server as its "source".');
    }
  } else if (!server) {
    const fix = suggest(source, ['builtin', ...servers.keys()]);
    findings.error([...at, 'source'], `this agent has no MCP server named ${quote(source)}. ${fix}`);
  } else if (typeof tool === 'string' && Array.isArray(server.tools)) {
    const listed = server.tools.map((entry) => String(isRecord(entry) ? entry.name : entry));
    if (listed.includes(tool)) return;
    const fix = suggest(tool, listed, 'Or add it to the server\'s "tools".');
    findings.error([...at, 'tool'], `server ${quote(source)} does not list tool ${quote(tool)}. ${fix}`);
  }
}
