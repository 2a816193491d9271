import { setTimeout as sleep } from 'node:timers/promises';
import { CancelTaskRequest, GetTaskRequest, type SendMessageRequest, type Task } from '@a2a-js/sdk';
import type { Client } from '@a2a-js/sdk/client';
import { HttpFailure } from '../remote/failure.js';
import type { TaskView } from './task-view.js';

const FIRST_POLL_MS = 100;
const SLOWEST_POLL_MS = 2000;
const MAX_FAILED_POLLS = 8;
const CANCEL_TIMEOUT_MS = 5000;

/** One task of one peer, for as long as one call lasts. */
export interface Following {
  client: Client;
  view: TaskView;
  signal: AbortSignal;
}

/** Sends the message once, and reads its events until the task settles or the stream ends. */
export async function stream({ client, view, signal }: Following, request: SendMessageRequest): Promise<void> {
  const continues = view.taskId !== undefined;
  const finished = new AbortController();
  try {
    for await (const event of client.sendMessageStream(request, {
      signal: AbortSignal.any([signal, finished.signal]),
    })) {
      view.apply(event);
      // A continued task first repeats the state that it was waiting in.
      if (continues && event.payload?.$case === 'task' && view.showsOldQuestion) view.status = undefined;
      if (view.settled) return;
    }
  } finally {
    finished.abort();
  }
}

/** Sends the message once to a peer that cannot stream. */
export async function send({ client, view, signal }: Following, request: SendMessageRequest): Promise<void> {
  // An immediate answer to a continued task may still show the old question, so that one is waited for.
  const continues = view.taskId !== undefined;
  const configuration = {
    acceptedOutputModes: [],
    taskPushNotificationConfig: undefined,
    returnImmediately: !continues,
  };
  const answered = new AbortController();
  if (continues) void reportProgress({ client, view, signal: AbortSignal.any([signal, answered.signal]) });
  try {
    view.replace(await client.sendMessage({ ...request, configuration }, { signal }));
  } finally {
    answered.abort();
  }
}

/** Asks after the task until it settles. Asking changes nothing, so a failed poll is tried again. */
export async function poll(following: Following): Promise<void> {
  const { view, signal } = following;
  for (let round = 0, failed = 0; !view.settled; round++) {
    if (!view.taskId) throw new Error('the agent answered with neither a message nor a task');
    await sleep(pauseBefore(round), undefined, { signal });
    try {
      view.replace(await fetchTask(following));
      failed = 0;
    } catch (error) {
      if (++failed === MAX_FAILED_POLLS || (error instanceof HttpFailure && error.wantsCredential)) throw error;
    }
  }
}

export function fetchTask({ client, view, signal }: Following): Promise<Task> {
  return client.getTask(GetTaskRequest.fromJSON({ id: view.taskId, historyLength: 0 }), { signal });
}

/** Asks the peer to stop. It is free not to, so nothing depends on the answer. */
export async function cancel({ client, view }: Following): Promise<void> {
  if (!view.taskId) return;
  const signal = AbortSignal.timeout(CANCEL_TIMEOUT_MS);
  await client.cancelTask(CancelTaskRequest.fromJSON({ id: view.taskId }), { signal }).catch(() => undefined);
}

async function reportProgress(following: Following): Promise<void> {
  try {
    for (let round = 0; ; round++) {
      await sleep(pauseBefore(round), undefined, { signal: following.signal });
      following.view.report((await fetchTask(following)).status);
    }
  } catch {
    // The answer has come, or the peer cannot be polled; the call goes on either way.
  }
}

function pauseBefore(round: number): number {
  return Math.min(SLOWEST_POLL_MS, FIRST_POLL_MS * 1.5 ** round);
}
