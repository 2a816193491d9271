import type { JsonObject, JsonSchema } from '../../../shared/json.js';
import type { PageContext } from '../../../shared/requests.js';
import type { User } from '../../../shared/user.js';
import type {
  AgentOutput,
  ModelMessage,
  ModelReply,
  ModelTool,
  NumberedPassage,
  PastCall,
  Purpose,
} from '../../models/model.js';
import type { CallResult } from '../gateway/call-request.js';

export interface AgentModelRequest {
  /** Default: the agent's `prompt`, with Foyer's rules for cards and tool results. */
  system?: string;
  /** Default: `turn.messages()`. */
  messages?: ModelMessage[];
  /** The model's calls come back in the reply; nothing runs until `callTool`. */
  tools?: ModelTool[];
  /** Asks for JSON of this shape, as the reply's `text`. */
  schema?: JsonSchema;
  /** Shows the text to the customer as it comes, where this agent is the one answering. Default: false. */
  stream?: boolean;
  purpose?: Purpose;
}

/**
 * One agent's part in a turn. After a card or a crash, `run` starts again from the top and these methods return what
 * they returned before, so all I/O, time and randomness belong in them.
 */
export interface AgentTurn {
  readonly tenant: string;
  readonly user: User;
  readonly conversationId: string;
  /** What this agent is to do: the customer's own words, or its task when it is one of several. */
  readonly query: string;
  /** The customer's own words. */
  readonly message: string;
  /** From the browser, so untrusted. */
  readonly context: PageContext | undefined;
  /** A message from staff has the role `user`, a `staff` name, and text that is marked as theirs. */
  readonly history: { summary?: string; messages: { role: 'user' | 'assistant'; text: string; staff?: string }[] };
  /** This agent's calls in recent turns. */
  readonly pastCalls: PastCall[];
  /** What the agents before it in this turn said. */
  readonly earlier: AgentOutput[];
  readonly tools: ModelTool[];
  /** The agent's skills, in the form that a model is offered them. */
  readonly skills: ModelTool[];
  /** How many of its calls and skill steps have waited on a card so far. */
  readonly waits: number;

  /** The history, the notes for this turn, and the query, ready for `model`. */
  messages(passages?: NumberedPassage[]): ModelMessage[];
  model(request?: AgentModelRequest): Promise<ModelReply>;
  /** Passes the gateway, and may wait days on a card. It never throws: see the result's `outcome`. */
  callTool(name: string, args?: JsonObject, options?: { askUser?: boolean }): Promise<CallResult>;
  /** The names of the agent's tools that best fit `query`, the best first: at most 60. Default: `turn.query`. */
  rankTools(query?: string): Promise<string[]>;
  /** Runs one of this agent's skills, up to its first step that does not succeed. */
  runSkill(name: string): Promise<CallResult[]>;
  /** For an agent that gives up at a limit. The customer is told, and `messages()` then asks for what was and was not done. */
  stopShort(): void;
  /** Searches the agent's knowledge, if it has any. Passages that the answer cites as `[n]` are shown as its sources. */
  retrieve(query?: string, options?: { namespace?: string }): Promise<NumberedPassage[] | undefined>;
  /**
   * Work of the agent's own, whose JSON result is journaled. It can run again after a crash, so side effects belong in
   * tools, and it cannot use the turn's other methods. `timeoutSeconds` defaults to the tenant's tool time-out.
   */
  step<Value>(
    name: string,
    work: (signal: AbortSignal) => Value | Promise<Value>,
    options?: { timeoutSeconds?: number },
  ): Promise<Value>;
}
