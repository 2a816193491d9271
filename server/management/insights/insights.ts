import type { Logger } from 'pino';
import { type OutcomeQuery, type OutcomeReport, outcomeQuerySchema } from '../../../shared/admin/insights.js';
import type { UserExport } from '../../../shared/admin/user-data.js';
import type { TenantConfig } from '../../../shared/config/config.js';
import type { Conversations } from '../../conversations/conversations.js';
import { outcomeNow } from '../../conversations/digest.js';
import type { LocalModel } from '../../models/local/local-model.js';
import type { Collections } from '../../platform/database/collections.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import type { Tenants } from '../../tenants/tenants.js';
import { BackgroundWork } from './background-work.js';
import { Grouper, ungrouped } from './gaps/grouper.js';
import { QuestionStore } from './gaps/question-store.js';
import { DaySums } from './outcomes/day-sums.js';
import { Digester, UNDIGESTED } from './outcomes/digester.js';
import { outcomeReport } from './outcomes/report.js';

/** A reader waits this long for a backlog, and then is told what is pending. */
const WAIT_MS = { few: 5000, many: 200 };
const FEW = 200;
/** The sweep passes over a tenant until one of its changed conversations has been quiet this long. */
const QUIET_MS = 5 * 60_000;
/** Fewer new questions than this wait for a reader, since grouping starts by reading the old ones. */
const WORTH_GROUPING = 50;

interface InsightsOptions {
  collections: Collections;
  conversations: Pick<Conversations, 'collection' | 'archive' | 'onUncounted'>;
  tenants: Pick<Tenants, 'settings' | 'ids'>;
  localModelFor(config: TenantConfig): LocalModel | undefined;
  log: Logger;
}

/** Keeps outcomes and gaps up with the conversations: when staff look, and in a sweep, so never as part of a turn. */
export class Insights {
  readonly questions: QuestionStore;
  readonly #options: InsightsOptions;
  readonly #sums: DaySums;
  readonly #digesting: BackgroundWork;
  readonly #grouping: BackgroundWork;

  constructor(options: InsightsOptions) {
    const { collections, conversations, tenants, log } = options;
    this.#options = options;
    this.questions = new QuestionStore(collections);
    this.#sums = new DaySums(collections.db, conversations.collection);
    conversations.onUncounted((tenant, day) => this.#sums.forget(tenant, [day]));
    const digester = new Digester({ conversations, questions: this.questions, sums: this.#sums, log });
    this.#digesting = new BackgroundWork('Working out outcomes', log, async (tenant) =>
      digester.digest(tenant, (await tenants.settings(tenant)).config, () => this.#digesting.isClosed),
    );
    this.#grouping = new BackgroundWork('Grouping questions', log, async (tenant) =>
      new Grouper(this.questions.records, tenant, await this.#modelOf(tenant)).run(() => this.#grouping.isClosed),
    );
  }

  async outcomes(tenant: string, query: OutcomeQuery): Promise<OutcomeReport> {
    const period = parseInput('outcomes', outcomeQuerySchema, query);
    const pending = await this.catchUp(tenant);
    return { ...(await outcomeReport(this.#sums, tenant, period)), pending };
  }

  /** Resolves to the number of conversations that are still to be read. */
  catchUp(tenant: string): Promise<number> {
    const filter = { ...UNDIGESTED, tenant };
    return catchUp(this.#digesting, tenant, () => this.#options.conversations.collection.countDocuments(filter));
  }

  /** The same, with the questions that are still to be grouped. */
  async catchUpGaps(tenant: string): Promise<number> {
    const unread = await this.catchUp(tenant);
    const filter = ungrouped(tenant, await this.#modelOf(tenant));
    return unread + (await catchUp(this.#grouping, tenant, () => this.questions.records.countDocuments(filter)));
  }

  async sweep(): Promise<void> {
    const { conversations, tenants } = this.#options;
    const quiet = { ...UNDIGESTED, updatedAt: { $lt: new Date(Date.now() - QUIET_MS) } };
    const changed = await conversations.collection.distinct('tenant', quiet);
    const live = new Set(changed.length > 0 ? await tenants.ids() : []);
    for (const tenant of changed.filter((id) => live.has(id))) {
      if (this.#digesting.isClosed) return;
      await this.#digesting.run(tenant);
      await this.#sums.prepare(tenant);
      const waiting = await this.questions.records.countDocuments(ungrouped(tenant, undefined));
      if (waiting >= WORTH_GROUPING && !this.#grouping.isClosed) await this.#grouping.run(tenant);
    }
  }

  async exportUser(tenant: string, userId: string): Promise<UserExport['insights']> {
    const filter = { tenant, userId, 'digest.day': { $gte: 0 } };
    const digested = await this.#options.conversations.collection.find(filter, { projection: { digest: 1 } }).toArray();
    const exported: UserExport['insights'] = [];
    for (const { _id: conversationId, digest } of digested) {
      if (digest)
        exported.push({
          conversationId,
          outcome: outcomeNow(digest),
          questions: await this.questions.of(conversationId),
        });
    }
    return exported;
  }

  eraseConversation(tenant: string, conversationId: string): Promise<void> {
    return this.questions.eraseConversation(tenant, conversationId);
  }

  async eraseTenant(tenant: string): Promise<void> {
    await Promise.all([this.questions.eraseTenant(tenant), this.#sums.eraseTenant(tenant)]);
  }

  async close(): Promise<void> {
    await Promise.all([this.#digesting.close(), this.#grouping.close()]);
  }

  async #modelOf(tenant: string): Promise<LocalModel | undefined> {
    const { tenants, localModelFor } = this.#options;
    const model = localModelFor((await tenants.settings(tenant)).config);
    return (await model?.readySoon()) ? model : undefined;
  }
}

/** What changes while a run is at work is not a backlog, so a run that ends leaves nothing pending. */
async function catchUp(work: BackgroundWork, tenant: string, count: () => Promise<number>): Promise<number> {
  const waiting = await count();
  if (waiting === 0) return 0;
  const hasEnded = await work.catchUp(tenant, waiting <= FEW ? WAIT_MS.few : WAIT_MS.many);
  return hasEnded ? 0 : count();
}
