import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import { humanise } from '../../../shared/words.js';
import type { FoyerOptions, Registrations } from '../../app/options.js';
import { quote, suggest } from '../../tenants/check/findings.js';
import type { Tool } from '../../tools/local/define-tool.js';
import { FileError } from './read-text.js';
import { shownPath } from './source.js';

type AgentClass = NonNullable<FoyerOptions['agents']>[string];
type Strategy = NonNullable<FoyerOptions['strategies']>[string];
type Guardrail = NonNullable<FoyerOptions['guardrails']>[string];

/** The admin's own code, by the names under which it is to be registered. Each `add…` returns that name, or throws `FileError`. */
export class Code {
  readonly tools = new Map<string, Tool>();
  readonly agents = new Map<string, AgentClass>();
  readonly strategies = new Map<string, Strategy>();
  readonly guardrails = new Map<string, Guardrail>();
  /** Every file that was asked for, whether it loaded or not. */
  readonly files = new Set<string>();

  get registrations(): Registrations {
    return {
      tools: [...this.tools.values()],
      agents: Object.fromEntries(this.agents),
      strategies: Object.fromEntries(this.strategies),
      guardrails: Object.fromEntries(this.guardrails),
    };
  }

  /** Takes a module's tools, plain functions and agent classes, and the members of `strategies` and `guardrails`. */
  async addModule(file: string): Promise<void> {
    for (const [name, value] of Object.entries(await this.#import(file))) {
      if (name === 'strategies' && isRecord(value)) {
        for (const [key, strategy] of Object.entries(value)) this.addStrategy(key, strategy);
      } else if (name === 'guardrails' && isRecord(value)) {
        for (const [key, guardrail] of Object.entries(value)) this.addGuardrail(key, guardrail);
      } else if (isTool(value)) this.addTool(value.name ?? name, value);
      else if (isAgentClass(value)) this.addAgent(name, value);
      else if (typeof value === 'function' && !isClass(value) && name !== 'default') this.addTool(name, value);
    }
  }

  async exportOf(file: string, name: string): Promise<unknown> {
    const exports = await this.#import(file);
    // Node cannot always see the names that a CommonJS module exports.
    const all = { ...(isRecord(exports.default) && !isTool(exports.default) ? exports.default : {}), ...exports };
    if (Object.hasOwn(all, name)) return all[name];
    const fix = suggest(name, Object.keys(all), 'Name the export after "#".');
    throw new FileError(`${shownPath(file)} has no export named ${quote(name)}. ${fix}`);
  }

  addTool(name: string, value: unknown): string {
    if (isTool(value)) this.tools.set(name, { ...value, name, description: value.description ?? humanise(name) });
    else if (typeof value === 'function' && !isClass(value)) {
      this.tools.set(name, { name, description: humanise(name), run: (args, context) => value(args, context) });
    } else
      throw new FileError('this export is not a tool. Export a function (args, context), or the result of defineTool.');
    return name;
  }

  addAgent(name: string, value: unknown): string {
    if (!isAgentClass(value))
      throw new FileError('this export is not an agent. Export a class that extends Agent and has a run method.');
    this.agents.set(name, value);
    return name;
  }

  addStrategy(name: string, value: unknown): string {
    if (typeof value !== 'function') throw new FileError(`strategy ${quote(name)} is not a function.`);
    // A function's parameters cannot be checked at run time.
    this.strategies.set(name, value as Strategy);
    return name;
  }

  addGuardrail(name: string, value: unknown): string {
    if (typeof value !== 'function') throw new FileError(`guardrail ${quote(name)} is not a function.`);
    // As for a strategy.
    this.guardrails.set(name, value as Guardrail);
    return name;
  }

  /** Node keeps a module for good, so a changed file is imported under a new address. */
  async #import(file: string): Promise<Record<string, unknown>> {
    this.files.add(file);
    const source = await readFile(file).catch(() => undefined);
    if (!source) throw new FileError(`there is no file ${shownPath(file)}. A path starts from the file that names it.`);
    try {
      return await import(
        `${pathToFileURL(file).href}?v=${createHash('sha256').update(source).digest('hex').slice(0, 12)}`
      );
    } catch (error) {
      const typeScript = /Unknown file extension/.test(messageOf(error)) ? ' Compile it to JavaScript first.' : '';
      throw new FileError(`${shownPath(file)} failed to load: ${messageOf(error).replace(/\.$/, '')}.${typeScript}`);
    }
  }
}

function isTool(value: unknown): value is Partial<Tool> & Pick<Tool, 'run'> {
  return isRecord(value) && typeof value.run === 'function';
}

function isAgentClass(value: unknown): value is AgentClass {
  return typeof value === 'function' && typeof value.prototype?.run === 'function';
}

function isClass(value: object): boolean {
  return /^class\b/.test(Function.prototype.toString.call(value));
}
