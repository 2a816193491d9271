import type { TurnsOptions } from '../assistant/turns/turns.js';
import { TrialRecords } from '../management/trials/trial-records.js';
import { Trials } from '../management/trials/trials.js';
import type { Foundations } from './foundations.js';
import type { Stores } from './stores.js';
import { assembleTrialAssistant } from './trial-assistant.js';
import { openTrialStage, type TrialStage } from './trial-stage.js';

/** Trials cost a process nothing until it meets its first. */
export function assembleTrials(foundations: Foundations, stores: Stores): Trials {
  const { db, keyring, life, local, outbounds, allowHosts } = foundations;
  const { tenants, registry, knowledge } = stores;
  const records = new TrialRecords(db, keyring);
  const parts = { foundations, stores, records };

  const source: TurnsOptions['source'] = {
    prepare: async (conversation, turn) => {
      const setup = await trials.setupOf(conversation.tenant, conversation.id);
      return assembleTrialAssistant(parts, await stage(), setup).source.prepare(conversation, turn);
    },
  };
  let opening: Promise<TrialStage> | undefined;
  const stage = (): Promise<TrialStage> => {
    opening ??= openTrialStage(foundations, stores, source).catch((error: unknown) => {
      opening = undefined;
      throw error;
    });
    return opening;
  };
  life.atClose(async () => (await opening)?.turns.drain(0));

  const trials: Trials = new Trials({
    records,
    tenants,
    local,
    registry,
    outboundUnder: ({ grants }) => outbounds.allowing(grants?.hosts ?? allowHosts),
    assistantFor: async (setup) => assembleTrialAssistant(parts, await stage(), setup),
    eraseConversation: async ({ id, tenant, userId }) => {
      const { conversations, actions, turns } = await stage();
      await conversations.delete(id);
      await turns.refresh(id);
      await conversations.looseEnds.erase({ tenant, userId });
      await actions.eraseUser(tenant, id);
      await knowledge.eraseConversation(tenant, id);
    },
  });
  return trials;
}
