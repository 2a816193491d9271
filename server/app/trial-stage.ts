import type { Screens } from '../assistant/guardrails/guardrails.js';
import { Turns, type TurnsOptions } from '../assistant/turns/turns.js';
import { Actions } from '../conversations/actions.js';
import { Conversations } from '../conversations/conversations.js';
import { Collections } from '../platform/database/collections.js';
import { Events } from '../platform/events/events.js';
import { DailyBudgets } from '../tenants/limits/daily-budgets.js';
import { MeteredModels } from '../tenants/limits/metered-models.js';
import type { Foundations } from './foundations.js';
import type { Stores } from './stores.js';

/** What all of a process's trials share. */
export interface TrialStage {
  conversations: Conversations;
  turns: Turns;
  actions: Actions;
  guardrails: Screens;
  metered: MeteredModels;
}

/**
 * A second set of the stores that a conversation writes to, in collections of their own. Their events reach no listener,
 * audit log or webhook, since those are attached to the real `Events`.
 */
export async function openTrialStage(
  foundations: Pick<Foundations, 'options' | 'db' | 'log' | 'replicaSet' | 'guardrails' | 'models'>,
  { counters }: Pick<Stores, 'counters'>,
  source: TurnsOptions['source'],
): Promise<TrialStage> {
  const { options, db, log, replicaSet } = foundations;
  const collections = new Collections(db, 'trial_');
  const events = new Events(log);
  const conversations = new Conversations({ collections, replicaSet, log, events, areTrials: true });
  const actions = new Actions(collections);
  // Each trial has a past of its own, though several may name one user.
  events.addSink((kept) =>
    actions.keep(
      kept.map((event) => (event.type === 'side_effect' ? { ...event, userId: event.conversationId } : event)),
    ),
  );
  await collections.createIndexes();
  const turns = new Turns({
    conversations,
    source,
    audience: { draft: () => {}, delta: () => {} },
    leaseMs: (options.leaseSeconds ?? 10) * 1000,
    countTurn: () => {},
    absenceOf: async () => undefined,
    log,
  });
  await turns.start(false);
  const metered = new MeteredModels(foundations.models, new DailyBudgets(counters, events), log);
  return { conversations, turns, actions, guardrails: foundations.guardrails.reportingTo(events), metered };
}
