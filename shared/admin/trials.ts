import { z } from 'zod';
import type { Handoff } from '../events.js';
import type { Json, JsonObject } from '../json.js';
import type { Message } from '../messages.js';
import { requestSchemas } from '../requests.js';
import type { Usage } from '../usage.js';
import { ANONYMOUS_PREFIX } from '../user.js';
import type { ApprovalDecision } from './approvals.js';

const jsonObject = z.record(z.string(), z.json());

export const standInSchema = z
  .strictObject({
    /** It answers only calls that have these arguments. */
    when: jsonObject.optional(),
    result: z.json().optional(),
    /** The tool refuses, with this reason. */
    error: z.string().min(1).optional(),
    /** What its confirm card shows. Default: the arguments. */
    preview: z.json().optional(),
  })
  .refine(
    ({ result, error }) => (result === undefined) !== (error === undefined),
    'needs either a "result" or an "error"',
  );

/** By a tool's name, as a rule writes it. Of a list, the first that fits a call answers it. */
export const standInsSchema = z.record(z.string(), z.union([standInSchema, z.array(standInSchema).min(1)]));

export const trialUserSchema = z.strictObject({
  id: z
    .string()
    .min(1)
    .max(256)
    .refine((id) => !id.startsWith(ANONYMOUS_PREFIX), 'is that of a visitor. For a visitor, leave "user" out'),
  name: z.string().max(200).optional(),
  email: z.string().max(320).optional(),
  attributes: jsonObject.optional(),
});

export const trialOptionsSchema = z.strictObject({
  /** As for `tenants.put`, and checked as that would. Default: the live config. */
  config: z.unknown().optional(),
  /** Default: a visitor who has not signed in. */
  user: trialUserSchema.optional(),
  tools: standInsSchema.optional(),
});

export const trialMessageSchema = z.strictObject({
  text: z.string().refine((text) => text.trim() !== '', 'is empty'),
  context: requestSchemas['message:send'].shape.context,
  /** The follow-up button that was pressed. */
  action: requestSchemas['message:send'].shape.action,
});

export const trialAnswerSchema = z.strictObject({ accept: z.boolean(), values: jsonObject.optional() });

export type StandIn = z.input<typeof standInSchema>;
export type StandIns = z.input<typeof standInsSchema>;
export type TrialOptions = z.input<typeof trialOptionsSchema>;
export type TrialMessage = z.input<typeof trialMessageSchema>;
export type TrialAnswer = z.input<typeof trialAnswerSchema>;

/** A call that passed the gateway. One that is not a read went to a stand-in. */
export interface TrialCall {
  /** Its place in its turn. */
  key: string;
  tool: string;
  /** Its contract or MCP server. Absent for a registered tool. */
  source?: string;
  arguments: JsonObject;
  isRead: boolean;
  /** Absent unless it was done. */
  result?: Json;
}

export interface TrialTurn {
  /** Also the id of its reply. */
  id: string;
  agents: string[];
  calls: TrialCall[];
  /** What enforced rules denied. `error` is why a rule could not be evaluated. */
  refusals: { key: string; rule: string; tool: string; error?: string }[];
  /** The steps that went wrong, such as a model call. */
  failures: { key: string; reason: string }[];
}

/** A conversation that tries a config. It sends no action, and no list, figure, log or webhook of the tenant has it. */
export interface Trial {
  id: string;
  /** The assistant is still at work. `get` waits for it. */
  busy: boolean;
  messages: Message[];
  handoff?: Handoff;
  turns: TrialTurn[];
  /** Where it could not do as a real conversation would, such as a read that needs a stand-in. */
  notices: string[];
  usage: Usage;
}

/** Each method that gives a trial first waits, for up to 50 seconds, until the assistant has paused or finished. */
export interface TrialsApi {
  /** Throws `invalid_config`. A trial lasts two hours. */
  start(options?: TrialOptions): Promise<Trial>;
  get(id: string): Promise<Trial>;
  say(id: string, message: TrialMessage): Promise<Trial>;
  /** Answers the card that waits for the customer. Declining also withdraws a request for approval. */
  answer(id: string, answer: TrialAnswer): Promise<Trial>;
  /** Decides the oldest call that waits for staff. */
  decide(id: string, decision: ApprovalDecision): Promise<Trial>;
  /** Says whether there was such a trial. */
  end(id: string): Promise<boolean>;
}
