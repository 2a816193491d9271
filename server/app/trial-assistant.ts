import type { Usage } from '../../shared/usage.js';
import type { GatewayServices } from '../assistant/gateway/dispatch.js';
import { Supervisor } from '../assistant/supervisor/supervisor.js';
import { handOffTool } from '../assistant/turns/hand-off-tool.js';
import { Inbox } from '../assistant/turns/inbox.js';
import { TurnSource } from '../assistant/turns/turn-source.js';
import { TypedAnswers } from '../assistant/turns/typed-answers.js';
import type { Actions, Attempt } from '../conversations/actions.js';
import { callsBeside } from '../conversations/earlier-calls.js';
import { Summaries } from '../conversations/summaries.js';
import { barrier } from '../management/trials/barrier.js';
import type { TrialAssistant } from '../management/trials/trial-chat.js';
import { trialConnections, trialContracts } from '../management/trials/trial-connections.js';
import { type Setup, TRIAL_LIFE_SECONDS, type TrialRecords } from '../management/trials/trial-records.js';
import { Sense } from '../models/meaning/sense.js';
import type { MeteredModels } from '../tenants/limits/metered-models.js';
import { sourcesUnder } from '../tenants/rules/known-tools.js';
import { HAND_OFF_TOOL, LocalTools } from '../tools/local/local-tools.js';
import type { Foundations } from './foundations.js';
import type { Stores } from './stores.js';
import type { TrialStage } from './trial-stage.js';

export interface TrialParts {
  foundations: Pick<Foundations, 'log' | 'local' | 'code' | 'models'>;
  stores: Pick<Stores, 'registry' | 'connections' | 'knowledge' | 'files'>;
  records: TrialRecords;
}

/**
 * The real inbox, supervisor and gateway, assembled for one trial. None of them knows that it is one: what they may
 * reach is decided here, by what they are handed.
 */
export function assembleTrialAssistant(
  { foundations, stores, records }: TrialParts,
  stage: TrialStage,
  setup: Setup,
): TrialAssistant & { source: TurnSource } {
  const { log, local, code } = foundations;
  const { conversations, turns, guardrails } = stage;
  const { knowledge } = stores;
  const { id, tenant, nobody } = setup;
  const models = trialModels(stage.metered, records, id);
  const connections = trialConnections(stores.connections, setup, records);
  const contracts = trialContracts(stores.registry, setup);
  const summaries = new Summaries(conversations, models, log);
  const limits = { admitMessage: () => {}, countTurn: () => {} };
  const inbox = new Inbox({ turns, conversations, limits, summaries, answers: new TypedAnswers(models, log) });
  const ownTools = new LocalTools();
  ownTools.register([handOffTool((caller, _id, summary) => inbox.handoffs.request(caller, tenant, id, { summary }))]);

  const supervisor = new Supervisor({
    local: {
      contractFor: (config) => local.contractFor(config),
      adapter: (setting) => ({
        call: (call) =>
          call.tool.binding?.handler === HAND_OFF_TOOL
            ? ownTools.adapter(setting).call(call)
            : barrier(local.adapter(setting), setup, records).call(call),
      }),
    },
    registry: { ...contracts, ...barrier(stores.registry, setup, records) },
    connections,
    actions: actionsOf(stage.actions, id),
    callsBeside: (conversationId, turnId) => callsBeside(conversations, conversationId, turnId),
    models,
    senseOf: (payer, config) => {
      const model = foundations.models.localFor(config);
      return model && new Sense(model, payer);
    },
    lessons: { of: () => [], learn: () => {} },
    guardrails,
    files: stores.files,
    knowledge: {
      retrieve: (search) => knowledge.retrieve({ ...search, userId: nobody.user.id }),
      remember: ({ ttlSeconds = TRIAL_LIFE_SECONDS, ...memory }) =>
        knowledge.remember({ ...memory, userId: nobody.user.id, ttlSeconds: Math.min(ttlSeconds, TRIAL_LIFE_SECONDS) }),
    },
    code,
    onGuess: () => {},
  });
  const tenants = { pinned: async () => tenant, current: async () => tenant };
  const source = new TurnSource({ conversations, tenants, registry: contracts, connections, supervisor, summaries });
  const sources: TrialAssistant['sources'] = async () =>
    sourcesUnder(tenant, local.contractFor(tenant.config), await connections.offeredTo(nobody, tenant.lineage));
  const lackOf: TrialAssistant['lackOf'] = (model) => foundations.models.lackOf(model, tenant.config.providers);
  const ready: TrialAssistant['ready'] = async () => foundations.models.localFor(tenant.config)?.ready();
  return { conversations, turns, inbox, guardrails, models, lackOf, ready, sources, source };
}

/** A tenant's trials have a daily budget of their own, so that tests cannot shut its chat. */
function trialModels(metered: MeteredModels, records: TrialRecords, trial: string): TrialAssistant['models'] {
  return {
    modelOf: (choice) => metered.modelOf(choice),
    generate: async (request, choice, stream) => {
      let spent: Usage | undefined;
      const onUsage = (usage: Usage): void => {
        spent = usage;
        choice.onUsage?.(usage);
      };
      try {
        const reply = await metered.generate(
          request,
          { ...choice, tenant: `${choice.tenant}/trials`, onUsage },
          stream,
        );
        const main = metered.modelOf(choice);
        // What a fallback does says nothing of the model that is being tried.
        if (reply.model !== main)
          await records.note(trial, 'notices', `${main} failed or had no tokens left, so ${reply.model} answered.`);
        return reply;
      } finally {
        if (spent) await records.spend(trial, spent);
      }
    },
  };
}

function actionsOf(actions: Actions, trial: string): GatewayServices['actions'] {
  const own = (attempt: Attempt): Attempt => ({ ...attempt, userId: trial });
  return {
    claim: (attempt, signal) => actions.claim(own(attempt), signal),
    release: (claim) => actions.release(claim),
    spend: (attempt, claim, limitMs) => actions.spend(own(attempt), claim, limitMs),
    note: (attempt) => actions.note(own(attempt)),
    before: (attempt) => actions.before(own(attempt)),
  };
}
