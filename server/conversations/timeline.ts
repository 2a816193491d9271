import { z } from 'zod';
import { isRecord, type Json } from '../../shared/json.js';
import { cardsOf, type Message } from '../../shared/messages.js';
import type { ModelReply } from '../models/model.js';
import type { TurnRecord } from './conversation.js';
import type { StepRecord } from './journal/step-record.js';
import type { Timeline, TimelineStep } from './operator-shapes.js';
import { turnStats, usageOf } from './turn-stats.js';

type Detail = Pick<TimelineStep, 'kind'> & Partial<TimelineStep>;

const PREVIEW_LABEL = 'Preview: ';

const routeSchema = z.object({
  mode: z.string(),
  agents: z.array(z.object({ name: z.string(), task: z.string().default('') })).default([]),
  skill: z.string().optional(),
  reply: z.string().optional(),
});
const passagesSchema = z.array(
  z.object({ documentId: z.string(), title: z.string(), url: z.string().optional(), text: z.string() }),
);

/** A turn's journal for people: without raw provider blocks, the state of remote agents, or unnamed checks that passed. */
export function timelineOf(turn: TurnRecord, reply: Message): Timeline {
  const began = Date.parse(turn.createdAt);
  const steps = turn.steps
    .filter(({ kind, label, error }) => kind !== 'check' || label || error)
    .toSorted((a, b) => a.startedAt - b.startedAt || a.after - b.after)
    .map(
      (step): TimelineStep => ({
        key: step.key,
        branch: step.branch,
        label: step.label ?? step.key,
        status: step.state === 'started' ? 'running' : step.state,
        startMs: Math.max(0, step.startedAt - began),
        ms: step.ms,
        error: step.error?.message,
        ...detailOf(step, turn, reply),
      }),
    );
  const { id: turnId, createdAt, tenantVersion, input } = turn;
  const heading = { turnId, createdAt, tenantVersion, input: { text: input.text, context: input.context } };
  return { ...heading, ...turnStats(turn, reply.status), steps };
}

function detailOf(step: StepRecord, turn: TurnRecord, reply: Message): Detail {
  const { kind, label = '', value, call } = step;
  // The journal holds only JSON.
  const result = value as Json | undefined;
  if (call) return toolDetail(step, call, turn);
  if (kind === 'model') return modelDetail(step);
  if (kind === 'card') return cardDetail(step, reply);
  if (kind === 'custom') return { kind, result };
  if (kind !== 'read') return { kind: 'check' };
  if (label.startsWith(PREVIEW_LABEL)) return { kind: 'preview', result };
  return { kind: 'retrieval', passages: passagesSchema.safeParse(value).data };
}

function modelDetail(step: StepRecord): Detail {
  // A model step journals its reply, unless it failed.
  const { model, text, calls } = (step.value ?? {}) as Partial<ModelReply>;
  const common = { model, usage: usageOf(step) };
  if (step.label === 'route') return { kind: 'route', ...common, route: routeIn(text ?? '') };
  return {
    kind: 'model',
    ...common,
    text,
    calls: calls?.map((call) => ({ name: call.name, arguments: call.arguments })),
  };
}

function routeIn(text: string): TimelineStep['route'] {
  try {
    return routeSchema.safeParse(JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1))).data;
  } catch {
    return undefined;
  }
}

function cardDetail({ value }: StepRecord, reply: Message): Detail {
  const card = cardsOf(reply).find(({ id }) => isRecord(value) && id === value.cardId);
  return {
    kind: 'card',
    card,
    status: card?.status === 'pending' ? 'waiting' : card?.status === 'accepted' ? 'done' : 'refused',
  };
}

function toolDetail(
  { kind, state, value }: StepRecord,
  call: NonNullable<StepRecord['call']>,
  turn: TurnRecord,
): Detail {
  const sideEffect = kind === 'effect';
  const common = { kind: 'tool', call: { ...call, sideEffect } } as const;
  if (!isRecord(value)) {
    const isLost = sideEffect && (state === 'failed' || turn.status === 'ended');
    return isLost ? { ...common, status: 'unknown' } : common;
  }
  // The journal holds only JSON.
  if (value.status === 'done') return { ...common, result: value.result as Json };
  const error = typeof value.reason === 'string' ? value.reason : `The agent answered "${value.status}".`;
  return { ...common, status: value.status === 'unknown' ? 'unknown' : 'refused', error };
}
