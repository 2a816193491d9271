import { TaskState } from '@a2a-js/sdk';
import { z } from 'zod';
import type { AgentContractAuth } from '../../../shared/contract.js';
import type { JsonObject } from '../../../shared/json.js';
import type { CallOutcome } from '../contracts/adapter.js';
import { formIn, resultOf, textIn } from './parts.js';
import type { TaskView } from './task-view.js';

/** A task that waits on a card. Plain JSON, so it outlives the process. */
export const pauseSchema = z.object({
  taskId: z.string(),
  contextId: z.string().optional(),
  /** The id of the message that paused it. */
  questionId: z.string().optional(),
  /** How many messages the task has been sent. */
  sent: z.number(),
  /** An answer in words, the values of the peer's own form, or a sign-in. */
  wants: z.enum(['text', 'data', 'sign_in']),
  /** An answer that was turned away for want of a credential, and is still to be delivered. */
  values: z.record(z.string(), z.json()).optional(),
});

export type Pause = z.infer<typeof pauseSchema>;

const ANSWER_FORM = {
  type: 'object',
  properties: { answer: { type: 'string', title: 'Your answer', minLength: 1 } },
  required: ['answer'],
};

export function storable(pause: Pause): JsonObject {
  return JSON.parse(JSON.stringify(pause));
}

/** The outcome of a task that has settled. */
export function outcomeOfTask(view: TaskView, sent: number, auth: AgentContractAuth): CallOutcome {
  const said = view.status?.message?.parts ?? [];
  const words = textIn(said);
  if (view.reply) return { status: 'done', result: resultOf([...view.artifacts.values(), view.reply.parts]) };
  if (view.state === TaskState.TASK_STATE_COMPLETED) {
    return { status: 'done', result: { state: 'completed', ...resultOf([...view.artifacts.values(), said]) } };
  }

  if (view.paused && view.taskId) {
    const ids = { taskId: view.taskId, contextId: view.contextId, questionId: view.status?.message?.messageId, sent };
    if (view.state === TaskState.TASK_STATE_INPUT_REQUIRED) {
      const form = formIn(said);
      const request = { message: words || 'The agent needs more to go on.', schema: form ?? ANSWER_FORM };
      return { status: 'input_required', request, state: storable({ ...ids, wants: form ? 'data' : 'text' }) };
    }
    const state = storable({ ...ids, wants: 'sign_in' });
    const connectable = auth.type === 'oauth2' || (auth.type === 'api_key' && auth.owner === 'user');
    const started = view.artifacts.size > 0;
    if (connectable) return { status: 'unauthorized', state, started };
    const url = /https?:\/\/[^\s<>"')]*[^\s<>"').,]/.exec(words)?.[0];
    if (!url && auth.type === 'token_exchange') return { status: 'unauthorized', state, started };
    if (!url)
      return {
        status: started ? 'unknown' : 'refused',
        reason: `The agent wants a sign-in that its contract does not offer. ${words}`.trim(),
      };
    // The peer runs a sign-in of its own, at the page that it names.
    return {
      status: 'input_required',
      request: { message: words, url, schema: { type: 'object', properties: {} } },
      state,
    };
  }

  const ending = ENDINGS[view.state];
  const reason = `${ending ?? 'The task ended in a state that Foyer does not know'}${words ? `: ${words}` : '.'}`;
  // A task also fails when its code throws, which may be after it acted. One that produced something has done part of its work.
  const isRejected = view.state === TaskState.TASK_STATE_REJECTED;
  return { status: isRejected && view.artifacts.size === 0 ? 'refused' : 'unknown', reason };
}

const ENDINGS: Partial<Record<TaskState, string>> = {
  [TaskState.TASK_STATE_REJECTED]: 'The agent turned the request down',
  [TaskState.TASK_STATE_FAILED]: 'The task failed',
  [TaskState.TASK_STATE_CANCELED]: 'The agent cancelled the task',
};
