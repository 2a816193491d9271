import { z } from 'zod';
import type { CardAnswer } from '../../../shared/cards.js';
import type { JsonObject } from '../../../shared/json.js';
import type { CallOutcome, InputRequest, ToolCall } from '../contracts/adapter.js';
import { isWebUrl } from '../remote/text.js';
import type { Reply } from './session.js';

const jsonObject = z.record(z.string(), z.json());

/** The parameters of `elicitation/create`: a page to visit, or a form. */
export const questionSchema = z.union([
  z.object({ mode: z.literal('url'), message: z.string(), url: z.string().refine(isWebUrl) }),
  z.object({
    message: z.string(),
    requestedSchema: z.object({
      properties: z.record(z.string(), jsonObject).default({}),
      required: z.array(z.string()).optional(),
    }),
  }),
]);

type Question = z.infer<typeof questionSchema>;

const roundSchema = z.object({
  /** Asked one card at a time. The call is sent again once none is left. */
  open: z.array(z.object({ key: z.string(), question: questionSchema })),
  replies: z.record(
    z.string(),
    z.object({ action: z.enum(['accept', 'decline', 'cancel']), content: jsonObject.optional() }),
  ),
  requestState: z.string().optional(),
  /** The older era's "visit this page, then call again", which takes no replies. */
  prerequisite: z.boolean().optional(),
});

/** The questions that one attempt at a call came back with. Plain JSON, so it outlives the process. */
export type Round = z.infer<typeof roundSchema>;

export function requestOf(question: Question): InputRequest {
  const { message } = question;
  if ('url' in question) return { message, url: question.url, schema: { type: 'object', properties: {} } };
  return { message, schema: { type: 'object', ...question.requestedSchema } };
}

export function replyTo(question: Question, answer: CardAnswer): Reply {
  if (!answer.accept) return { action: 'decline' };
  if ('url' in question) return { action: 'accept' };
  const content: JsonObject = {};
  for (const [name, property] of Object.entries(question.requestedSchema.properties)) {
    const value = answer.values?.[name] ?? property.default;
    if (value !== undefined && value !== null) content[name] = value;
  }
  return { action: 'accept', content };
}

/** The stored round, with the customer's answer given to the question that was on the card. */
export function resumeRound(resume: NonNullable<ToolCall['resume']>): Round {
  const round = roundSchema.parse(resume.state);
  const [asked, ...rest] = round.open;
  if (!asked || !resume.answer) return round;
  // Someone who turns one question down is not asked the others.
  const answered = resume.answer.accept ? [asked] : round.open;
  for (const { key, question } of answered) round.replies[key] = replyTo(question, resume.answer);
  return { ...round, open: resume.answer.accept ? rest : [] };
}

export function wasDeclined(round: Round | undefined): boolean {
  return Object.values(round?.replies ?? {}).some(({ action }) => action !== 'accept');
}

/** The outcome that puts the next open question on a card, if there is one. */
export function nextCard(round: Round): CallOutcome | undefined {
  const [next] = round.open;
  return next && { status: 'input_required', request: requestOf(next.question), state: storable(round) };
}

export function storable(round: Round): JsonObject {
  return JSON.parse(JSON.stringify(round));
}

/** Answers questions that hold a request open, one card at a time. A card that expires cancels its question. */
export function askInTurn(ask: ToolCall['ask']): (params: unknown) => Promise<Reply> {
  let last: Promise<unknown> = Promise.resolve();
  return (params) => {
    const reply = last
      .then(async () => {
        const question = questionSchema.parse(params);
        return replyTo(question, await ask(requestOf(question)));
      })
      .catch((): Reply => ({ action: 'cancel' }));
    last = reply;
    return reply;
  };
}
