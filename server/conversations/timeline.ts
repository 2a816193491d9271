import { z } from 'zod';
import type { Timeline, TimelineStep } from '../../shared/admin/conversations.js';
import type { Prompt } from '../../shared/admin/prompts.js';
import { parseJson } from '../../shared/json.js';
import { cardsOf, type Message } from '../../shared/messages.js';
import type { TurnRecord } from './conversation.js';
import { type CallStep, isRuling, type StepRecord } from './journal/step-record.js';
import type { Judged } from './journal/step-values.js';
import { turnStats } from './turn-stats.js';

type Detail = Pick<TimelineStep, 'kind'> & Partial<TimelineStep>;

const routeSchema = z.object({
  mode: z.string(),
  agents: z.array(z.object({ name: z.string(), task: z.string().default('') })).default([]),
  skill: z.string().optional(),
  reply: z.string().optional(),
});

/** A turn's journal for people: without raw provider blocks, the state of remote agents, or unnamed checks that passed. */
export function timelineOf(turn: TurnRecord, reply: Message, prompts?: Map<string, Prompt>): Timeline {
  const began = Date.parse(turn.createdAt);
  const steps = turn.steps
    .filter(({ kind, label, error }) => kind !== 'check' || label || error)
    .toSorted((a, b) => a.startedAt - b.startedAt || a.after - b.after)
    .filter((step) => !(step.kind === 'card' && step.value?.page))
    .map(
      (step): TimelineStep => ({
        key: step.key,
        branch: step.branch,
        label: step.label ?? step.key,
        status: step.state === 'started' ? 'running' : step.state,
        startMs: Math.max(0, step.startedAt - began),
        ms: step.ms,
        error: step.error?.message,
        prompt: prompts?.get(step.key),
        ...detailOf(step, turn, reply),
      }),
    );
  const { id: turnId, createdAt, tenantVersion, input } = turn;
  const heading = { turnId, createdAt, tenantVersion, input: { text: input.text, context: input.context } };
  return { ...heading, ...turnStats(turn, reply.status), traceId: turn.trace?.traceId, steps };
}

function detailOf(step: StepRecord, turn: TurnRecord, reply: Message): Detail {
  if (step.call) return toolDetail(step, turn);
  if (step.kind === 'model') return modelDetail(step);
  if (step.kind === 'card') return cardDetail(step.value?.cardId, reply);
  if (step.kind === 'custom') return { kind: 'custom', result: step.value };
  if (isRuling(step)) return rulesDetail(step.value);
  if (step.kind === 'check') return { kind: 'check' };
  // A preview is JSON, as all that is journaled is.
  if (step.label !== 'Knowledge') return { kind: 'preview', result: step.value as Detail['result'] };
  const passages = step.value?.map(({ documentId, title, url, text, score, confidence }) => ({
    documentId,
    title,
    url,
    text,
    score,
    confidence,
  }));
  return { kind: 'retrieval', passages };
}

function modelDetail({ label, value }: StepRecord & { kind: 'model' }): Detail {
  const { input = 0, output = 0 } = value?.usage ?? {};
  const common = { model: value?.model, usage: { input, output }, ...(value?.advice && { error: value.advice }) };
  if (label === 'route') return { kind: 'route', ...common, route: routeIn(value?.text ?? '') };
  const calls = value?.calls.map((call) => ({ name: call.name, arguments: call.arguments }));
  return { kind: 'model', ...common, text: value?.text, calls };
}

export function routeIn(text: string): TimelineStep['route'] {
  return routeSchema.safeParse(parseJson(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1))).data;
}

function rulesDetail(judged: Judged | undefined): Detail {
  if (!judged) return { kind: 'rules' };
  const { agent, tool, arguments: args, verdicts } = judged;
  const isDenied = verdicts.some(({ verdict, mode }) => verdict === 'deny' && mode === 'enforce');
  const call = { agent, tool, arguments: args, sideEffect: false };
  return { kind: 'rules', status: isDenied ? 'refused' : 'done', call, verdicts };
}

function cardDetail(cardId: string | undefined, reply: Message): Detail {
  const card = cardsOf(reply).find(({ id }) => id === cardId);
  return {
    kind: 'card',
    card,
    status: card?.status === 'pending' ? 'waiting' : card?.status === 'accepted' ? 'done' : 'refused',
  };
}

function toolDetail({ kind, state, value, call }: CallStep, turn: TurnRecord): Detail {
  const sideEffect = kind === 'effect';
  const common = { kind: 'tool', call: { ...call, sideEffect } } as const;
  if (!value) {
    const isLost = sideEffect && (state === 'failed' || turn.status === 'ended');
    return isLost ? { ...common, status: 'unknown' } : common;
  }
  if (value.status === 'done') return { ...common, result: value.result };
  const error = 'reason' in value ? value.reason : `The agent answered "${value.status}".`;
  return { ...common, status: value.status === 'unknown' ? 'unknown' : 'refused', error };
}
