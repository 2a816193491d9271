import type { CallResult } from '../gateway/grant.js';
import type { ModelMessage, ModelTool, NumberedPassage } from '../models/model.js';
import type { AgentConfig } from '../tenants/config.js';
import type { AgentTurn } from './agent-turn.js';
import { summarise } from './summarise.js';

export interface AgentOptions {
  name: string;
  config: AgentConfig;
  /** The agent's skills, in the form that a model is offered them. */
  skills: ModelTool[];
}

export type AgentClass = new (options: AgentOptions) => Agent;

/** A specialist that the supervisor can pick. A new instance is made for every run, so it keeps no state. */
export abstract class Agent {
  readonly name: string;
  readonly description: string;
  readonly config: AgentConfig;
  /** Where `fetchRagContext` searches. Default: the agent's `rag.namespace`. */
  readonly ragNamespace: string | undefined;

  constructor({ name, config }: AgentOptions) {
    this.name = name;
    this.description = config.description;
    this.config = config;
    this.ragNamespace = config.rag.namespace;
  }

  /** Resolves to the agent's answer, in Markdown. */
  abstract run(turn: AgentTurn): Promise<string>;

  extractUserQuery(turn: AgentTurn): string {
    return turn.query;
  }

  /** The recent turns as plain messages, without the current one. */
  extractConversationHistory(turn: AgentTurn): ModelMessage[] {
    return turn.history.messages.map((message) => ({ ...message }));
  }

  async fetchRagContext(turn: AgentTurn, query = turn.query): Promise<NumberedPassage[]> {
    return (await turn.retrieve(query, { namespace: this.ragNamespace })) ?? [];
  }

  /** Puts results and passages into words with one streamed model call. */
  summarise(turn: AgentTurn, results: CallResult[] = [], passages?: NumberedPassage[]): Promise<string> {
    return summarise(turn, results, passages);
  }
}
