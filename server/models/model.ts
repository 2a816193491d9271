import type { Risk } from '../../shared/cards.js';
import type { Json, JsonObject, JsonSchema } from '../../shared/json.js';
import type { PageContext } from '../../shared/requests.js';
import type { Usage } from '../../shared/usage.js';
import type { Sense } from './meaning/sense.js';

export const OFFLINE_MODEL = 'offline/keywords';

/** A tool under its real name and schema. Making both safe for a provider, and back again, is the models' job. */
export interface ModelTool {
  name: string;
  title: string;
  description: string;
  input_schema: JsonSchema;
  intents?: string[];
  risk: Risk;
  /** It has no output hints, so the customer sees nothing of its result. */
  undrawn?: boolean;
  /** It signs in to a server that lists its other tools only then. */
  revealsTools?: boolean;
  /** It asks for a person. Every agent has it, where hand-off is on. */
  handsOff?: boolean;
  /** It opens a page of the site. These are the known ones' addresses, by name. */
  pages?: Record<string, string>;
}

export interface ModelCall {
  id: string;
  name: string;
  arguments: JsonObject;
  /** Long numbers that the model wrote without quotes. In `arguments` they are strings of their digits. */
  numbers?: string[];
  /** The arguments could not be read; this says why, and the tool must not run. */
  malformed?: string;
  /** Ask the customer for missing or wrong arguments with a form card. */
  askUser?: boolean;
}

/** `dismissed` covers a card that was superseded or expired. `failed` is a read that went wrong. */
export type Outcome = 'done' | 'refused' | 'invalid' | 'declined' | 'dismissed' | 'failed' | 'unknown';

export interface ModelToolResult {
  callId: string;
  outcome: Outcome;
  /** What a language model reads. */
  content: string;
  /** For any outcome but `done`: the bare reason, fit to show a customer when the outcome is `refused`. */
  reason?: string;
  /** A rule refused it, and the customer has been shown why. */
  explained?: boolean;
}

export type ModelMessage =
  | { role: 'user'; text: string; images?: { mediaType: string; base64: string }[] }
  | { role: 'assistant'; text: string; calls?: ModelCall[]; raw?: RawReply }
  | { role: 'tool'; results: ModelToolResult[] };

/** A provider's own blocks, to be sent back unchanged to the model that made them. */
export interface RawReply {
  model: string;
  content: Json;
}

export interface RouteChoice {
  name: string;
  title?: string;
  description: string;
  intents: string[];
}

export interface RouteAgent extends RouteChoice {
  tools: Omit<ModelTool, 'risk'>[];
  hasKnowledge: boolean;
  requiresSignIn?: boolean;
}

/** A button under a question. Pressing it sends `message`. */
export interface Choice {
  label: string;
  message: string;
}

/** What `offline/keywords` has to go on, beside a request. */
export interface Senses {
  sense?: Sense;
  /** How well this agent's documents answer the message, if at all. */
  hasAnswer?(agent: string): Promise<Confidence | undefined>;
}

export interface AgentOutput {
  agent: string;
  text: string;
  failed?: boolean;
}

export interface PastCall {
  tool: string;
  arguments: JsonObject;
  /** The names of the arguments that the customer typed into a secret field. No model may be told their values. */
  secrets?: string[];
  outcome: Outcome;
  result?: Json;
  /** For any outcome but `done`. */
  reason?: string;
}

/** A `faint` passage is worth a language model's reading, and no quotation. */
export type Confidence = 'sure' | 'likely' | 'faint';

export interface NumberedPassage {
  number: number;
  title: string;
  text: string;
  /** It is a tool's raw result, from `inject_to_rag`: for a model to read, and never to be quoted. */
  isResult?: boolean;
  /** How well it answers, where the local embedding model could judge that. */
  confidence?: Confidence;
}

/** Why a request is made, with its inputs as data, so that `offline/keywords` never parses a prompt. */
export type Purpose =
  /** Answered with JSON: `{ mode, agents: [{ name, task }], skill, reply }`. */
  | {
      kind: 'route';
      query: string;
      assistantName: string;
      agents: RouteAgent[];
      skills: RouteChoice[];
      lastAgent?: string;
      signedIn?: boolean;
    }
  /** One round of an agent's tool loop. This run's earlier rounds are the last of `messages`. */
  | {
      kind: 'agent';
      agent: string;
      query: string;
      pastCalls: PastCall[];
      passages?: NumberedPassage[];
      timeZone?: string;
      page?: PageContext;
      /** The latest calls of all agents whose results this one may read, oldest first. */
      seenCalls?: PastCall[];
    }
  /** Answered with the task for the next agent of a sequence. */
  | { kind: 'brief'; task: string; outputs: AgentOutput[] }
  /** Answered with one reply, made from those of several agents or mini-agents. */
  | { kind: 'synthesis'; query: string; outputs: AgentOutput[] }
  /** Answered with words for calls that were made outside the tool loop. */
  | {
      kind: 'summarise';
      query: string;
      calls: (PastCall & Pick<ModelTool, 'undrawn' | 'handsOff'>)[];
      passages?: NumberedPassage[];
    }
  /** Answered with a running summary of a conversation. */
  | { kind: 'history'; summary: string; turns: { role: 'user' | 'assistant'; text: string; staff?: string }[] }
  /** Answered with calls of `tools`, which are not sent back: picks tools, or fills one tool's arguments. */
  | { kind: 'plan'; query: string; results: PastCall[]; timeZone?: string; page?: PageContext }
  /** Answered with JSON: `{ tasks: [{ instruction, tools: [name] }] }`. Fewer than two means no split. */
  | { kind: 'decompose'; query: string; tools: ModelTool[]; maxCount: number }
  /** A custom agent's own request. */
  | { kind: 'custom'; timeZone?: string };

export interface ModelRequest {
  purpose: Purpose;
  system: string;
  messages: ModelMessage[];
  tools?: ModelTool[];
  /** Asks for structured output: the reply's `text` is then JSON, which the caller still has to check. */
  schema?: JsonSchema;
}

export interface ModelReply {
  /** The model that answered, which may be the fallback. */
  model: string;
  text: string;
  /** Empty unless `stop` is `tools`: a reply that was cut short runs nothing. */
  calls: ModelCall[];
  stop: 'end' | 'tools' | 'length' | 'refusal';
  /** The readings that `offline/keywords` could not choose between. */
  choices?: Choice[];
  /** What the tenant's owner could do so that `offline/keywords` has a better answer. Never for the customer. */
  advice?: string;
  raw?: RawReply;
  usage: Usage;
}

export interface ModelStream {
  signal: AbortSignal;
  onText?(text: string): void;
  /** The attempt failed in mid-stream and starts again: drop the text so far. */
  onReset?(): void;
  /** This is what the model is sent from here on. A provider calls it if it cuts the request to fit. */
  onRequest?(request: ModelRequest): void;
}

/** One provider's models. `model` is the id after the provider's name and slash. */
export interface ModelProvider {
  generate(model: string, request: ModelRequest, settings: ModelSettings, stream: ModelStream): Promise<ModelReply>;
  /** One vector for each text, in order. */
  embed?(model: string, texts: string[], signal: AbortSignal): Promise<number[][]>;
}

export interface ModelSettings {
  temperature?: number;
  max_tokens?: number;
  effort?: 'low' | 'medium' | 'high' | 'xhigh' | 'max';
}
