import type { AgentConfig } from '../../../shared/config/config.js';
import type { ModelMessage, NumberedPassage } from '../../models/model.js';
import type { CallResult } from '../gateway/call-request.js';
import type { AgentTurn } from './agent-turn.js';
import { summarise } from './summarise.js';

export interface AgentOptions {
  name: string;
  config: AgentConfig;
}

export type AgentClass = new (options: AgentOptions) => Agent;

/** A specialist that the supervisor can pick. A new instance is made for every run, so it keeps no state. */
export abstract class Agent {
  // Declared only, so that a subclass can give any of them as a field or a getter.
  declare readonly name: string;
  declare readonly description: string;
  declare readonly config: AgentConfig;
  /** Where `fetchRagContext` searches. Default: the agent's `rag.namespace`. */
  declare readonly ragNamespace: string | undefined;

  /** With no `options`, the fields are filled in once the subclass's constructor has returned. */
  constructor(options?: AgentOptions) {
    if (options?.config) fillIn(this, options);
  }

  /** Resolves to the agent's answer, in Markdown. */
  abstract run(turn: AgentTurn): Promise<string>;

  extractUserQuery(turn: AgentTurn): string {
    return turn.query;
  }

  /** The recent turns as plain messages, without the current one. */
  extractConversationHistory(turn: AgentTurn): ModelMessage[] {
    return turn.history.messages.map(({ role, text }) => ({ role, text }));
  }

  async fetchRagContext(turn: AgentTurn, query = turn.query): Promise<NumberedPassage[]> {
    return (await turn.retrieve(query, { namespace: this.ragNamespace })) ?? [];
  }

  /** Puts results and passages into words with one streamed model call. */
  summarise(turn: AgentTurn, results: CallResult[] = [], passages?: NumberedPassage[]): Promise<string> {
    return summarise(turn, results, passages);
  }
}

export function createAgent(Class: AgentClass, options: AgentOptions): Agent {
  return fillIn(new Class(options), options);
}

function fillIn(agent: Agent, { name, config }: AgentOptions): Agent {
  const fields = { name, config, description: config.description, ragNamespace: config.rag.namespace };
  for (const [key, value] of Object.entries(fields)) {
    const isGetter = key in agent && !Object.hasOwn(agent, key);
    if (!isGetter && Reflect.get(agent, key) === undefined) Reflect.set(agent, key, value);
  }
  return agent;
}
