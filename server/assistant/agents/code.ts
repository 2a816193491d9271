import type { Logger } from 'pino';
import { FoyerError } from '../../../shared/errors.js';
import type { AgentClass } from './agent.js';
import { GenericAgent } from './generic-agent.js';
import { BUILT_IN_STRATEGIES, type Strategy } from './strategies.js';

/** The agent classes and strategies registered on this process, which a tenant's config refers to by name. */
export class Code {
  readonly agents = new Map<string, AgentClass>([['GenericAgent', GenericAgent]]);
  readonly strategies = new Map<string, Strategy>(Object.entries(BUILT_IN_STRATEGIES));

  register({
    agents = {},
    strategies = {},
  }: {
    agents?: Record<string, AgentClass>;
    strategies?: Record<string, Strategy>;
  }): void {
    for (const [name, agent] of Object.entries(agents)) {
      if (typeof agent !== 'function')
        throw new FoyerError('invalid_config', `agents.${name} must be a class that extends Agent, not an instance.`);
      this.agents.set(name, agent);
    }
    for (const [name, strategy] of Object.entries(strategies)) {
      if (typeof strategy !== 'function')
        throw new FoyerError('invalid_config', `strategies.${name} must be a function.`);
      this.strategies.set(name, strategy);
    }
  }

  agentClass(name = 'GenericAgent'): AgentClass {
    const found = this.agents.get(name);
    if (!found)
      throw new FoyerError(
        'invalid_config',
        `The agent class "${name}" is not registered on this process. Pass it in "agents".`,
      );
    return found;
  }

  strategy(name: string | undefined, log: Logger): Strategy {
    const found = this.strategies.get(name ?? 'all');
    if (!found) log.warn({ strategy: name }, 'No such tool_call_strategy is registered; using "all"');
    return found ?? BUILT_IN_STRATEGIES.all;
  }
}
