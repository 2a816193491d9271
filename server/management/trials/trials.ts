import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import type { trialOptionsSchema } from '../../../shared/admin/trials.js';
import { FoyerError } from '../../../shared/errors.js';
import { newId } from '../../conversations/conversations.js';
import type { Tenants } from '../../tenants/tenants.js';
import { type DraftToolServices, readDraftTools } from './draft-tools.js';
import { type TrialAssistant, TrialChat } from './trial-chat.js';
import { type Setup, type TrialFilter, type TrialRecords, visitorOf } from './trial-records.js';

/** Past this, a tenant's new trial ends its oldest. */
const MAX_OPEN_TRIALS = 100;

export interface TrialsOptions extends DraftToolServices {
  records: TrialRecords;
  tenants: Pick<Tenants, 'current' | 'settings' | 'draft'>;
  assistantFor(setup: Setup): Promise<TrialAssistant>;
  /** Removes all that a trial's conversation has stored. */
  eraseConversation(trial: { id: string; tenant: string; userId: string }): Promise<void>;
}

/** Starts, finds and ends trials. Any process can go on with one that another began. */
export class Trials {
  readonly #options: TrialsOptions;

  constructor(options: TrialsOptions) {
    this.#options = options;
  }

  /** `byTenant`: as for a save, the caller may not choose the template. */
  async start(
    tenant: string,
    { config, user: profile, tools: standIns = {} }: z.output<typeof trialOptionsSchema>,
    { byTenant }: { byTenant: boolean },
  ): Promise<TrialChat> {
    const { records, tenants } = this.#options;
    const live = await tenants.settings(tenant);
    const draft = await (config === undefined ? tenants.current(tenant) : tenants.draft(tenant, config, { byTenant }));
    const { tools, notices } = await readDraftTools(this.#options, tenant, draft, live.config);
    const id = newId();
    const user = profile ? { ...profile, signedIn: true, attributes: profile.attributes ?? {} } : visitorOf(id);
    await records.add(id, { tenant, user }, { draft, tools, standIns, notices });
    const chat = await this.open(tenant, id);
    await chat.assistant.conversations.create(chat.setup.caller, id);
    await this.#end({ tenant }, MAX_OPEN_TRIALS);
    return chat;
  }

  async open(tenant: string, id: string): Promise<TrialChat> {
    const { records, assistantFor } = this.#options;
    const setup = await this.setupOf(tenant, id);
    return new TrialChat(setup, await assistantFor(setup), records);
  }

  /** A trial must not go on using what has been withdrawn from its tenant. */
  async setupOf(tenant: string, id: string): Promise<Setup> {
    const { records, tenants } = this.#options;
    const [setup, { ownGrants, grants, lineage }] = await Promise.all([
      records.setup(tenant, id),
      tenants.settings(tenant),
    ]);
    const hasSameTemplates = isDeepStrictEqual(lineage.templates, setup.tenant.lineage.templates);
    const isSame = hasSameTemplates
      ? isDeepStrictEqual(grants, setup.tenant.grants)
      : isDeepStrictEqual(ownGrants, setup.tenant.ownGrants);
    if (!isSame)
      throw new FoyerError('conflict', "The tenant's grants have changed since this trial began. Start another.");
    return setup;
  }

  async end(tenant: string, id: string): Promise<boolean> {
    return (await this.#end({ tenant, _id: id })) > 0;
  }

  async endExpired(): Promise<void> {
    await this.#end({ expiresAt: { $lte: new Date() } });
  }

  /** A trial as this user may hold what real tools read about them. */
  async eraseUser(tenant: string, userId: string): Promise<void> {
    await this.#end({ tenant, userId });
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#end({ tenant });
  }

  async #end(filter: TrialFilter, spared = 0): Promise<number> {
    const { records, eraseConversation } = this.#options;
    const found = await records.find(filter, spared);
    for (const trial of found) {
      await eraseConversation(trial);
      await records.remove(trial.id);
    }
    return found.length;
  }
}
