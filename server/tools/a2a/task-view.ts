import { type Message, type Part, type StreamResponse, type Task, TaskState, type TaskStatus } from '@a2a-js/sdk';
import { appendParts, textIn } from './parts.js';

const AT_WORK = [TaskState.TASK_STATE_UNSPECIFIED, TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING];
const PAUSED = [TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_AUTH_REQUIRED];

/** What is known of a peer's task, built up from its events and from polls. */
export class TaskView {
  taskId: string | undefined;
  contextId: string | undefined;
  status: TaskStatus | undefined;
  /** An answer given in place of a task. */
  reply: Message | undefined;
  /** The peer has streamed an event during this call. */
  heard = false;
  /** A streamed artifact took the place of an earlier one with its id. */
  overwritten = false;
  readonly artifacts: Map<string, Part[]> = new Map();
  readonly #onProgress: (message: string | undefined) => void;
  readonly #oldQuestionId: string | undefined;
  #reported: string | undefined;

  constructor(
    ids: { taskId?: string; contextId?: string; questionId?: string },
    onProgress: (message: string | undefined) => void,
  ) {
    this.taskId = ids.taskId;
    this.contextId = ids.contextId;
    this.#oldQuestionId = ids.questionId;
    this.#onProgress = onProgress;
  }

  get state(): TaskState {
    return this.status?.state ?? TaskState.TASK_STATE_UNSPECIFIED;
  }

  get paused(): boolean {
    return PAUSED.includes(this.state);
  }

  /** It is paused, and not by a message other than the one that the customer has just dealt with. */
  get showsOldQuestion(): boolean {
    const questionId = this.status?.message?.messageId;
    return this.paused && (!questionId || !this.#oldQuestionId || questionId === this.#oldQuestionId);
  }

  /** Nothing more will happen unless Foyer acts. */
  get settled(): boolean {
    return this.reply !== undefined || !AT_WORK.includes(this.state);
  }

  apply({ payload }: StreamResponse): void {
    this.heard = true;
    if (payload?.$case === 'task' || payload?.$case === 'message') {
      this.replace(payload.value);
      return;
    }
    if (!payload) return;
    this.taskId ||= payload.value.taskId;
    this.contextId = payload.value.contextId || this.contextId;
    if (payload.$case === 'statusUpdate') this.#setStatus(payload.value.status);
    else if (payload.value.artifact) {
      const { artifactId, parts } = payload.value.artifact;
      const earlier = this.artifacts.get(artifactId);
      if (earlier && payload.value.append) appendParts(earlier, parts);
      else {
        this.overwritten ||= earlier !== undefined;
        this.artifacts.set(artifactId, parts);
      }
    }
  }

  replace(answer: Task | Message): void {
    this.contextId = answer.contextId || this.contextId;
    if ('messageId' in answer) {
      this.reply = answer;
      return;
    }
    this.taskId = answer.id || this.taskId;
    this.#setStatus(answer.status);
    for (const [index, { artifactId, parts }] of (answer.artifacts ?? []).entries()) {
      // A stored artifact keeps its streamed chunks as separate parts.
      const joined: Part[] = [];
      appendParts(joined, parts);
      this.artifacts.set(artifactId || String(index), joined);
    }
  }

  /** Passes on what a task at work says about itself, once for each change. */
  report(status: TaskStatus | undefined): void {
    const message = textIn(status?.message?.parts);
    if (status?.state !== TaskState.TASK_STATE_WORKING || message === this.#reported) return;
    this.#reported = message;
    this.#onProgress(message || undefined);
  }

  #setStatus(status: TaskStatus | undefined): void {
    this.status = status;
    this.report(status);
  }
}
