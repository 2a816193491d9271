import { absenceAt } from '../../shared/office-hours.js';
import { Supervisor } from '../assistant/supervisor/supervisor.js';
import { handOffTool } from '../assistant/turns/hand-off-tool.js';
import { Inbox } from '../assistant/turns/inbox.js';
import { TurnSource } from '../assistant/turns/turn-source.js';
import { Turns } from '../assistant/turns/turns.js';
import { TypedAnswers } from '../assistant/turns/typed-answers.js';
import { callsBeside } from '../conversations/earlier-calls.js';
import { Summaries } from '../conversations/summaries.js';
import { Metrics } from '../management/metrics.js';
import { Sense } from '../models/meaning/sense.js';
import { RateLimits } from '../tenants/limits/rate-limits.js';
import type { Foundations } from './foundations.js';
import type { Stores } from './stores.js';

export interface Assistant {
  supervisor: Supervisor;
  turns: Turns;
  inbox: Inbox;
  limits: RateLimits;
  metrics: Metrics;
}

/** The way of a message, from the inbox to the gateway. */
export function assembleAssistant(
  foundations: Pick<
    Foundations,
    'options' | 'log' | 'life' | 'events' | 'local' | 'code' | 'guardrails' | 'transport' | 'models'
  >,
  stores: Omit<Stores, 'keys' | 'audit' | 'agentTokens' | 'webhooks'>,
): Assistant {
  const { options, log, life, events, local, code, guardrails } = foundations;
  const { tenants, conversations, counters, metered, registry, connections, knowledge, files, actions } = stores;
  const { io, viewers } = foundations.transport;
  const limits = new RateLimits(counters);
  const metrics = new Metrics(events, { sockets: () => io.of('/').sockets.size, turns: () => turns.running });

  const supervisor = new Supervisor({
    local,
    registry,
    connections,
    actions,
    callsBeside: (conversationId, turnId) => callsBeside(conversations, conversationId, turnId),
    models: metered,
    senseOf: (tenant, config) => {
      const model = foundations.models.localFor(config);
      return model && new Sense(model, tenant);
    },
    lessons: stores.lessons,
    guardrails,
    files,
    knowledge: {
      retrieve: (...query) => knowledge.retrieve(...query),
      remember: async (memory) => {
        await knowledge.remember(memory);
        // An erasure that ran meanwhile has missed it.
        const { tenant, conversationId } = memory;
        if (!(await conversations.exists(conversationId))) await knowledge.eraseConversation(tenant, conversationId);
      },
    },
    code,
    onGuess: (tenant, wasted) => metrics.guessed(tenant, wasted),
  });
  const summaries = new Summaries(conversations, metered, log);
  life.atClose(() => summaries.close());
  conversations.onCommit((commit) => viewers.committed(commit));
  const turns: Turns = new Turns({
    countTurn: (tenant, change) => limits.countTurn(tenant, change),
    conversations,
    source: new TurnSource({ conversations, tenants, registry, connections, supervisor, summaries }),
    audience: viewers,
    // A wait ends even if its tenant cannot be read.
    absenceOf: (tenant) =>
      tenants.settings(tenant).then(
        ({ config }) => absenceAt(config.handoff.hours, Date.now()),
        () => undefined,
      ),
    leaseMs: (options.leaseSeconds ?? 10) * 1000,
    log,
  });
  const inbox = new Inbox({ turns, conversations, limits, summaries, answers: new TypedAnswers(metered, log) });
  local.register([
    handOffTool(async (caller, conversationId, summary) =>
      inbox.handoffs.request(caller, await tenants.current(caller.tenant), conversationId, { summary }),
    ),
  ]);
  viewers.serve(turns);
  return { supervisor, turns, inbox, limits, metrics };
}
