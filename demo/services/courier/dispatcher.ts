import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import { AgentEvent, type AgentExecutor, type ExecutionEventBus, type RequestContext } from '@a2a-js/sdk/server';
import { type Entry, entry } from '../../ledger.js';
import type { Store } from '../../store.js';

export interface Courier {
  pickups: { reference: string; day: string }[];
  entries: Entry[];
}

const DAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday'];
const DAY_FORM = {
  type: 'object',
  properties: { day: { type: 'string', title: 'Day', enum: DAYS } },
  required: ['day'],
};
const HEDGED =
  /\b(?:but|not|no|never|cannot|except|other|apart|besides|avoid|before|after|away|busy|out|or)\b|n['’]t\b/i;
/** Long enough to read each line of progress. */
const STAGE_MS = 700;

/** Books a pickup, and asks for the day unless the message settles on one. */
export class Dispatcher implements AgentExecutor {
  /** The context of each task that is being worked on. Cancelling takes the task out. */
  private readonly running = new Map<string, string>();

  constructor(private readonly store: Store<Courier>) {}

  async execute({ taskId, contextId, task, userMessage }: RequestContext, bus: ExecutionEventBus): Promise<void> {
    const report = (state: string, ...parts: object[]): void => publish(bus, { taskId, contextId }, state, parts);
    const work = async (text: string): Promise<boolean> => {
      report('WORKING', { text });
      await sleep(STAGE_MS);
      return this.running.has(taskId);
    };
    const said = userMessage.parts.map((part) => JSON.stringify(part.content?.value)).join(' ');
    const day = dayIn(said);

    this.running.set(taskId, contextId);
    bus.publish(
      AgentEvent.task(task ?? Task.fromJSON({ id: taskId, contextId, status: { state: 'TASK_STATE_SUBMITTED' } })),
    );
    if (!day) {
      if (task || (await work('Checking the routes in your area'))) {
        report('INPUT_REQUIRED', { text: 'Which weekday should the driver come?' }, { data: DAY_FORM });
      }
    } else if ((await work(`Finding a driver for ${day}`)) && (await work('Reserving the slot'))) {
      const parts = [{ data: this.book(day) }];
      const update = { taskId, contextId, lastChunk: true, artifact: { artifactId: 'booking', parts } };
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
      report('COMPLETED');
    }
    this.running.delete(taskId);
    bus.finished();
  }

  async cancelTask(taskId: string, bus: ExecutionEventBus): Promise<void> {
    publish(bus, { taskId, contextId: this.running.get(taskId) }, 'CANCELED');
    this.running.delete(taskId);
    bus.finished();
  }

  private book(day: string): Record<string, string> {
    return this.store.change(({ pickups, entries }) => {
      const reference = `PP-${501 + pickups.length}`;
      pickups.push({ reference, day });
      entries.push(entry('Pelican Post', `Booked pickup ${reference} for ${day}`));
      return { reference, day, window: '9 am to noon' };
    });
  }
}

/** "Any day but Monday" and "Monday or Tuesday" name a day too. */
function dayIn(said: string): string | undefined {
  const named = DAYS.filter((name) => new RegExp(`\\b${name.slice(0, 3)}(${name.slice(3)})?\\b`, 'i').test(said));
  return named.length === 1 && !HEDGED.test(said) ? named[0] : undefined;
}

function publish(
  bus: ExecutionEventBus,
  ids: { taskId: string; contextId?: string },
  state: string,
  parts: object[] = [],
): void {
  const message = parts.length > 0 && { ...ids, messageId: randomUUID(), role: 'ROLE_AGENT', parts };
  const status = { state: `TASK_STATE_${state}`, ...(message && { message }) };
  bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...ids, status })));
}
