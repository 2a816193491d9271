import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { CallOutcome, ToolCall } from '../contracts/adapter.js';
import { HttpFailure, outcomeOfFailure } from '../remote/failure.js';
import { readerOf } from '../remote/messages.js';
import { askInTurn, nextCard, questionSchema, type Round, resumeRound, storable, wasDeclined } from './questions.js';
import { outcomeOfResult, outcomeOfRpcFailure } from './result.js';
import { type Progress, RpcFailure, type Session } from './session.js';

const URL_ELICITATION_REQUIRED = -32042;
const MAX_SILENT_ROUNDS = 10;
const SILENT_ROUND_PAUSE_MS = 250;

const DECLINED: CallOutcome = { status: 'refused', reason: 'The customer declined to give what the tool asked for.' };

const wantsInput = z.object({ resultType: z.literal('input_required') });
const inputRequiredSchema = z.object({
  inputRequests: z
    .record(z.string(), z.object({ method: z.literal('elicitation/create'), params: questionSchema }))
    .default({}),
  requestState: z.string().optional(),
});
const prerequisitesSchema = z.object({ elicitations: z.array(questionSchema).min(1) });

/** Where a call's sessions come from and go to. */
export interface SessionSource {
  /** An idle session, if there is one. */
  reuse(): Session | undefined;
  open(): Promise<Session>;
  keep(session: Session): void;
  discard(session: Session): void;
}

type Attempt = CallOutcome | { status: 'asked'; round: Round } | { status: 'forgotten'; failure: HttpFailure };

/** Takes a call as far as it can go without the customer. */
export async function callTool(call: ToolCall, sessions: SessionSource): Promise<CallOutcome> {
  let round = call.resume && resumeRound(call.resume);
  if (round?.prerequisite && wasDeclined(round)) return DECLINED;

  for (let silent = 0; silent <= MAX_SILENT_ROUNDS; silent++) {
    const card = round && nextCard(round);
    if (card) return card;
    if (silent > 0) await sleep(SILENT_ROUND_PAUSE_MS);

    let attempt = await send(call, round, sessions, sessions.reuse());
    if (attempt.status === 'forgotten') attempt = await send(call, round, sessions, undefined);
    if (attempt.status === 'forgotten') return outcomeOfFailure(attempt.failure, true);
    if (attempt.status === 'unauthorized' && round) return { ...attempt, state: storable(round) };
    if (attempt.status !== 'asked') return attempt;
    if (wasDeclined(round) && repeats(attempt.round, round)) return DECLINED;
    round = attempt.round;
  }
  return { status: 'unknown', reason: 'The server kept asking for the call to be repeated, and gave no result.' };
}

async function send(
  call: ToolCall,
  round: Round | undefined,
  sessions: SessionSource,
  idle: Session | undefined,
): Promise<Attempt> {
  let session = idle;
  try {
    session ??= await sessions.open();
    call.signal.throwIfAborted();
  } catch (error) {
    if (session) sessions.keep(session);
    return outcomeOfFailure(error, false);
  }

  try {
    session.line.credential = call.credential;
    session.line.reader = readerOf(call);
    const result = await session.callTool({
      name: call.tool.name,
      arguments: call.arguments,
      inputSchema: call.tool.input_schema,
      meta: call.traceHeaders,
      continuation: round && !round.prerequisite ? continuationOf(round) : undefined,
      signal: call.signal,
      onProgress: (progress) => call.onProgress(progressOf(progress)),
      onQuestion: askInTurn((request) => call.ask(request)),
    });
    sessions.keep(session);
    return wantsInput.safeParse(result).success ? questionsIn(result) : outcomeOfResult(result);
  } catch (error) {
    if (error instanceof RpcFailure) {
      sessions.keep(session);
      return prerequisitesIn(error) ?? outcomeOfRpcFailure(error);
    }
    // The server may still be at work on this call, and its questions must not reach the next one.
    sessions.discard(session);
    const hadSession = idle !== undefined || session.era === 'handshake';
    if (hadSession && error instanceof HttpFailure && isForgotten(error))
      return { status: 'forgotten', failure: error };
    return outcomeOfFailure(error, true);
  }
}

/** The specification says 404, many servers say 400, and one that has changed era objects to the version. */
function isForgotten({ status, message }: HttpFailure): boolean {
  return status === 404 || (status === 400 && /session|initiali[sz]ed|protocol.version/i.test(message));
}

function questionsIn(result: unknown): Attempt {
  const parsed = inputRequiredSchema.safeParse(result);
  if (!parsed.success) {
    return { status: 'refused', reason: 'The tool asked for something other than a form or a web page to visit.' };
  }
  const open = Object.entries(parsed.data.inputRequests).map(([key, { params }]) => ({ key, question: params }));
  return { status: 'asked', round: { open, replies: {}, requestState: parsed.data.requestState } };
}

function prerequisitesIn({ code, data }: RpcFailure): Attempt | undefined {
  const pages = code === URL_ELICITATION_REQUIRED ? prerequisitesSchema.safeParse(data).data?.elicitations : undefined;
  const open = pages?.map((question, index) => ({ key: String(index), question }));
  return open && { status: 'asked', round: { open, replies: {}, prerequisite: true } };
}

function repeats(next: Round, last: Round | undefined): boolean {
  return next.open.some(({ key }) => last?.replies[key]?.action === 'decline');
}

function continuationOf({ replies, requestState }: Round): {
  inputResponses?: Round['replies'];
  requestState?: string;
} {
  return { inputResponses: Object.keys(replies).length > 0 ? replies : undefined, requestState };
}

function progressOf({ progress, total, message }: Progress): { message?: string; fraction?: number } {
  return { message, fraction: total && total > 0 ? Math.min(1, Math.max(0, progress / total)) : undefined };
}
