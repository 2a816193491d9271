import type { CardPart } from './cards.js';
import type { JsonObject } from './json.js';
import type { ResultView } from './results.js';

export interface TextPart {
  type: 'text';
  id: string;
  /** Markdown from the assistant and staff; plain text from the user. */
  text: string;
}

/** A tool call, or, with no `tool`, an agent at work. */
export interface ActivityPart {
  type: 'activity';
  id: string;
  title: string;
  agent: string;
  tool?: string;
  /** `unknown`: the call was sent, and nobody can say whether it took effect. */
  status: 'running' | 'done' | 'refused' | 'failed' | 'unknown' | 'stopped';
  progress?: { message?: string; fraction?: number };
}

export interface ResultPart {
  type: 'result';
  id: string;
  tool: string;
  view: ResultView;
}

/** A follow-up button. It sends `message`, or asks for a call of `tool`, which passes the gateway like any other. */
export type Action = { label: string; message: string } | { label: string; tool: string; arguments: JsonObject };

export interface ActionsPart {
  type: 'actions';
  id: string;
  agent: string;
  actions: Action[];
}

export interface Source {
  /** The number that the answer cites, as `[1]`. */
  number: number;
  documentId: string;
  title: string;
  url?: string;
  excerpt: string;
}

export interface SourcesPart {
  type: 'sources';
  id: string;
  sources: Source[];
}

export interface FilePart {
  type: 'file';
  id: string;
  name: string;
  mediaType: string;
  size: number;
}

export type TurnErrorCode =
  | 'model_failed'
  | 'model_refused'
  | 'tool_failed'
  | 'outcome_unknown'
  | 'sign_in_required'
  | 'limit_reached'
  | 'budget_exceeded'
  | 'blocked'
  | 'not_allowed'
  | 'internal';

export interface ErrorPart {
  type: 'error';
  id: string;
  code: TurnErrorCode;
  /** A plain English sentence. The widget shows its own translation of `code`. */
  message: string;
  /** The title of the action that the error is about. */
  subject?: string;
  /** For `not_allowed`: the rule's own message, which is shown in place of a translation. */
  reason?: string;
  retry: boolean;
}

export type Part = TextPart | CardPart | ActivityPart | ResultPart | ActionsPart | SourcesPart | FilePart | ErrorPart;

/** `sending` and `unsent` exist only on the client: not yet stored, and refused by the server. */
export type MessageStatus = 'sending' | 'unsent' | 'working' | 'waiting' | 'done' | 'stopped' | 'failed';

export interface Feedback {
  rating: 'up' | 'down';
  comment?: string;
}

export interface Message {
  id: string;
  role: 'user' | 'assistant' | 'operator';
  parts: Part[];
  status: MessageStatus;
  /** Orders a conversation's messages. A reply comes right after the message that it answers. */
  position: number;
  /** The number of the change that last touched this message. */
  seq: number;
  /** ISO 8601. */
  createdAt: string;
  /** The name of the member of staff who wrote it. */
  author?: string;
  feedback?: Feedback;
}

export function textOf(message: Pick<Message, 'parts'>): string {
  return message.parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n\n');
}

export function cardsOf(message: Pick<Message, 'parts'>): CardPart[] {
  return message.parts.filter((part) => part.type === 'card');
}
