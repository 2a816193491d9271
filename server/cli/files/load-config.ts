import { dirname, relative, resolve } from 'node:path';
import type { TenantConfig } from '../../../shared/config/config.js';
import type { ApprovedContract } from '../../../shared/contract.js';
import { messageOf } from '../../../shared/errors.js';
import { handOffTool } from '../../assistant/turns/hand-off-tool.js';
import { checkConfig } from '../../tenants/check/check-config.js';
import {
  type Finding,
  type Findings,
  members,
  type Path,
  type Unported,
  valueAt,
} from '../../tenants/check/findings.js';
import { guardrailsIn } from '../../tenants/check/guardrails.js';
import { checkRules } from '../../tenants/rules/check-rules.js';
import { unguardedTools } from '../../tenants/rules/unguarded.js';
import { LocalTools } from '../../tools/local/local-tools.js';
import { Code } from './code.js';
import type { FileProblem } from './fragments.js';
import { FileError } from './read-text.js';
import { readSource, type Source, shownPath } from './source.js';

const FILE_REFERENCE = /^([^#]+\.[cm]?[jt]s)(?:#(.+))?$/;

export interface LoadOptions {
  env: NodeJS.ProcessEnv;
  /** Modules whose exports are registered by name. */
  codeFiles: string[];
  providers: string[];
}

export interface LoadedConfig {
  /** Absent when there is any error. */
  config?: TenantConfig;
  code: Code;
  root: string;
  files: string[];
  errors: FileProblem[];
  warnings: FileProblem[];
  unported: Unported[];
  /** The registered tools that change something and have no enforced rule. */
  unguarded: string[];
}

/** Reads a config from a file or a folder, loads the code that it names, and checks it as `tenants.put` will. */
export async function loadConfig(path: string | undefined, options: LoadOptions): Promise<LoadedConfig> {
  const source = await readSource(path, options.env);
  const { root, files } = source;
  const code = new Code();
  const errors = [...source.errors];
  for (const file of options.codeFiles.map((each) => resolve(each))) {
    await code.addModule(file).catch((error) => errors.push({ file, path: '', message: reasonOf(error) }));
  }
  if (!source.complete) return { code, root, files, errors: report(errors), warnings: [], unported: [], unguarded: [] };

  const unloaded = await loadNamedCode(source, code);
  const registered = {
    tools: [...code.tools.keys()],
    agents: [...code.agents.keys()],
    strategies: [...code.strategies.keys()],
    guardrails: [...code.guardrails.keys()],
    providers: options.providers,
  };
  const { config, findings } = checkConfig(source.document, registered, (at) => source.locate(at).spelling);
  const sources = config ? [registeredTools(code, config, findings)] : [];
  if (config) checkRules(config, sources, findings);
  if (source.document.extends !== undefined) {
    findings.error(['extends'], 'a template is on a server. Check or put this config there, with "foyer tenants".');
  }

  // A value that could not be made is reported once, for that; and not at all under a key that is ignored anyway.
  const causes = [...source.unset, ...unloaded];
  const counted = causes.filter(
    (cause) => !findings.warnings.some(({ at }) => at.length < cause.at.length && startsWith(cause.at, at)),
  );
  const isNew = ({ at }: Finding): boolean => !counted.some((cause) => startsWith(at, cause.at));
  const located = ({ at, message }: Finding): FileProblem => {
    const { file, line } = source.locate(at);
    return { file, line, path: at.join('.'), message };
  };
  errors.push(...[...counted, ...findings.errors.filter(isNew)].map(located));
  const warnings = [...source.warnings, ...findings.warnings.filter(isNew).map(located)];
  return {
    config: errors.length === 0 ? config : undefined,
    code,
    root,
    files,
    errors: report(errors),
    warnings: report(warnings),
    unported: findings.unported,
    unguarded: config ? unguardedTools(config, sources) : [],
  };
}

function registeredTools(code: Code, config: TenantConfig, findings: Findings): ApprovedContract {
  const local = new LocalTools();
  for (const tool of [...code.tools.values(), handOffTool(async () => ({}))]) {
    try {
      local.register([tool]);
    } catch (error) {
      findings.error(['tools', tool.name], messageOf(error));
    }
  }
  return local.contractFor(config);
}

/** Loads each `./path.js#Export`, and leaves in its place the name that it is registered under. */
async function loadNamedCode({ document, root, locate }: Source, code: Code): Promise<Finding[]> {
  const failures: Finding[] = [];
  const load = async (owner: Record<string, unknown>, at: Path, add: (name: string, value: unknown) => string) => {
    const key = String(at.at(-1));
    const [, path, exported = 'default'] = FILE_REFERENCE.exec(String(owner[key])) ?? [];
    if (path === undefined) return;
    const file = resolve(dirname(locate(at).file), path.replaceAll('\\', '/'));
    try {
      const name = `./${relative(root, file).replaceAll('\\', '/')}#${exported}`;
      owner[key] = add(name, await code.exportOf(file, exported));
    } catch (error) {
      failures.push({ at, message: reasonOf(error) });
    }
  };

  for (const [name, tool] of members(valueAt(document, ['tools']))) {
    await load(tool, ['tools', name, 'handler'], (_, value) => code.addTool(String(name), value));
  }
  for (const [name, agent] of members(valueAt(document, ['agents']))) {
    await load(agent, ['agents', name, 'class'], (reference, value) => code.addAgent(reference, value));
    for (const [index, server] of members(agent.mcp_servers)) {
      const at = ['agents', name, 'mcp_servers', index, 'tool_call_strategy'];
      await load(server, at, (reference, value) => code.addStrategy(reference, value));
    }
  }
  for (const [at, rule] of guardrailsIn(document)) {
    await load(rule, [...at, 'type'], (reference, value) => code.addGuardrail(reference, value));
  }
  return failures;
}

function reasonOf(error: unknown): string {
  if (error instanceof FileError) return error.message;
  throw error;
}

function startsWith(path: Path, start: Path): boolean {
  return start.every((key, index) => key === path[index]);
}

/** In reading order, and once each: a fault under an anchor is found wherever the anchor is used. */
function report(problems: FileProblem[]): FileProblem[] {
  const distinct = new Map(problems.toReversed().map((each) => [`${each.file}:${each.line}:${each.message}`, each]));
  return [...distinct.values()]
    .reverse()
    .map((problem) => ({ ...problem, file: shownPath(problem.file) }))
    .sort((a, b) => a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0));
}
