import { createHash } from 'node:crypto';
import { SendMessageRequest, TaskState } from '@a2a-js/sdk';
import type { Client } from '@a2a-js/sdk/client';
import { z } from 'zod';
import { messageOf } from '../../../shared/errors.js';
import type { JsonObject } from '../../../shared/json.js';
import type { CallOutcome, ToolCall } from '../contracts/adapter.js';
import { HttpFailure, outcomeOfFailure } from '../remote/failure.js';
import { cancel, type Following, fetchTask, poll, send, stream } from './follow.js';
import { outcomeOfTask, type Pause, pauseSchema, storable } from './outcome.js';
import { TaskView } from './task-view.js';

/** Errors that a peer raises before it acts: a malformed request, or a task, operation or version that it lacks. */
const NEVER_STARTED = [-32700, -32600, -32601, -32602, -32001, -32003, -32004, -32005, -32008, -32009];

const memorySchema = z.object({ contextId: z.string().optional() }).catch({});
const rpcErrorSchema = z.object({ envelopeCode: z.number(), message: z.string() });

/** Takes a task as far as it can go without the customer. */
export async function callPeer(client: Client, call: ToolCall, streaming: boolean): Promise<CallOutcome> {
  const pause = call.resume && pauseSchema.parse(call.resume.state);
  // A finished task takes no more messages, so a follow-up keeps only the context.
  const view = new TaskView(pause ?? memorySchema.parse(call.memory), (message) => call.onProgress({ message }));
  const outcome = await advance({ client, view, signal: call.signal }, { call, pause, streaming });
  return { memory: view.contextId ? { contextId: view.contextId } : {}, ...outcome };
}

interface Step {
  call: ToolCall;
  pause: Pause | undefined;
  streaming: boolean;
}

async function advance(following: Following, { call, pause, streaming }: Step): Promise<CallOutcome> {
  const { view, signal } = following;
  if (call.resume?.answer?.accept === false) {
    await cancel(following);
    return { status: 'refused', reason: 'The customer declined to answer, so the agent was told to cancel the task.' };
  }
  if (signal.aborted) return outcomeOfFailure(signal.reason, false);

  const values = call.resume?.answer?.values ?? pause?.values ?? {};
  let sent = pause?.sent ?? 0;
  // A task that waits on a sign-in may be at work already, whatever becomes of this call's requests.
  let taken = pause?.wants === 'sign_in';
  try {
    if (taken) view.replace(await fetchTask(following));
    if (!taken || view.state === TaskState.TASK_STATE_AUTH_REQUIRED) {
      view.status = undefined;
      const request = requestFor(call, view, { number: sent, part: partFor(call, pause, values) });
      await (streaming ? stream : send)(following, request).catch((error: unknown) => {
        // Once the peer has reported on the task, a broken stream loses nothing: the task can be polled.
        if (!view.heard || !view.taskId || signal.aborted) throw error;
      });
      sent++;
      taken = true;
    }
    await poll(following);
    if (view.heard && (pause || view.overwritten)) await readStoredArtifacts(following);
    const outcome = outcomeOfTask(view, sent, call.contract.auth);
    // Nobody will come back to this task.
    if ('reason' in outcome && view.paused) await cancel(following);
    return outcome;
  } catch (error) {
    if (signal.aborted) {
      await cancel(following);
      return { status: 'unknown', reason: 'The call was stopped before the agent had finished.' };
    }
    const outcome = outcomeOfError(error);
    if (outcome.status === 'unauthorized' && view.taskId) {
      const { taskId, contextId } = view;
      const waiting: Pause = pause && !taken ? { ...pause, values } : { taskId, contextId, sent, wants: 'sign_in' };
      return { ...outcome, state: storable(waiting), started: taken };
    }
    if (taken) return { status: 'unknown', reason: `The agent took the task, and then: ${messageOf(error)}` };
    // The context may be what the peer objects to, and keeping it would fail every later call too.
    const objected = outcome.status === 'refused' && !outcome.unreachable && !isBusy(error);
    return objected && !pause ? { ...outcome, memory: {} } : outcome;
  }
}

function partFor(call: ToolCall, pause: Pause | undefined, values: JsonObject): JsonObject {
  if (!pause) return { text: String(call.arguments.message) };
  if (pause.wants === 'sign_in') return { text: 'I have signed in. Please continue.' };
  return pause.wants === 'data' ? { data: values } : { text: String(values.answer ?? '') };
}

function requestFor(call: ToolCall, view: TaskView, message: { number: number; part: JsonObject }): SendMessageRequest {
  // The same on every attempt, so that a peer which de-duplicates can.
  const messageId = createHash('sha256').update(`${call.idempotencyKey}/${message.number}`).digest('hex').slice(0, 32);
  const { taskId, contextId } = view;
  return SendMessageRequest.fromJSON({
    message: {
      messageId,
      role: 'ROLE_USER',
      taskId,
      contextId,
      parts: [message.part],
      metadata: { skillId: call.tool.name },
    },
  });
}

/**
 * A stream may not add up to the whole result: a continued task need not repeat what it made before it paused, and
 * over 0.3 HTTP+JSON the library loses a chunk's `append` flag.
 */
async function readStoredArtifacts(following: Following): Promise<void> {
  if (following.view.state !== TaskState.TASK_STATE_COMPLETED) return;
  const task = await fetchTask(following).catch(() => undefined);
  if (task?.status?.state === TaskState.TASK_STATE_COMPLETED) following.view.replace(task);
}

function outcomeOfError(error: unknown): CallOutcome {
  const rpc = [error, error instanceof Error && error.cause]
    .map((each) => rpcErrorSchema.safeParse(each).data)
    .find(Boolean);
  if (!rpc) return outcomeOfFailure(error, true);
  const status = NEVER_STARTED.includes(rpc.envelopeCode) ? 'refused' : 'unknown';
  return { status, reason: `${rpc.message} (A2A error ${rpc.envelopeCode})` };
}

function isBusy(error: unknown): boolean {
  return error instanceof HttpFailure && error.status === 429;
}
