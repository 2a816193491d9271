import { setTimeout as sleep } from 'node:timers/promises';
import {
  approvalCsvSchema,
  auditCsvSchema,
  type CsvApi,
  conversationCsvSchema,
  gapCsvSchema,
  unknownOutcomeCsvSchema,
  userCsvSchema,
} from '../../../shared/admin/csv.js';
import type { UserSummary } from '../../../shared/admin/customers.js';
import { FoyerError } from '../../../shared/errors.js';
import { waitingApprovals } from '../../conversations/approval-queue.js';
import type { Conversations } from '../../conversations/conversations.js';
import { BY_TIME, BY_USER, conversationFilters, markFilters } from '../../conversations/search/filters.js';
import { scan } from '../../conversations/search/scan.js';
import { unknownOutcomes } from '../../conversations/unknown-outcomes.js';
import type { Audit } from '../../platform/events/audit.js';
import { parseInput } from '../../platform/schemas/parse-input.js';
import { everyGap } from '../insights/gaps/gaps-api.js';
import type { Insights } from '../insights/insights.js';
import {
  APPROVAL_COLUMNS,
  AUDIT_COLUMNS,
  conversationColumns,
  GAP_COLUMNS,
  UNKNOWN_OUTCOME_COLUMNS,
  USER_COLUMNS,
} from './csv-columns.js';
import { csvFile } from './csv-file.js';
import { summariesOf, usersMatching } from './user-list.js';

const BATCH = 500;
const BACKLOG_MS = { wait: 30_000, poll: 250 };

export interface CsvServices {
  conversations: Conversations;
  insights: Insights;
  audit: Pick<Audit, 'list'>;
}

export function csvApi({ conversations, insights, audit }: CsvServices, tenant: string): CsvApi {
  const { collection } = conversations;
  return {
    conversations: async (given = {}) => {
      const { delimiter, ...query } = parseInput('csv.conversations', conversationCsvSchema, given);
      await caughtUp(() => insights.catchUp(tenant));
      const batches = scan(collection, [...conversationFilters(tenant, query), ...markFilters(query)], {
        projection: { state: 0, 'search.words': 0, 'search.sieve': 0 },
        hint: query.userId === undefined ? BY_TIME : BY_USER,
        batchSize: BATCH,
        once: '_id',
        whole: true,
      });
      const columns = conversationColumns(query.quietMinutes);
      return csvFile({ name: `${tenant}-conversations`, delimiter, columns, batches });
    },

    users: async (given = {}) => {
      const { delimiter, ...filter } = parseInput('csv.users', userCsvSchema, given);
      await caughtUp(() => insights.catchUp(tenant));
      async function* batches(): AsyncGenerator<UserSummary[]> {
        for await (const listed of usersMatching(collection, tenant, { ...filter, batchSize: BATCH, whole: true })) {
          const ids = listed.map(({ userId }) => userId);
          yield await summariesOf(collection, tenant, ids);
        }
      }
      return csvFile({ name: `${tenant}-customers`, delimiter, columns: USER_COLUMNS, batches: batches() });
    },

    audit: async (given = {}) => {
      const { delimiter, ...filter } = parseInput('csv.audit', auditCsvSchema, given);
      const batches = pagesOf(async (after) => {
        const rows = await audit.list(tenant, { ...filter, after, limit: BATCH });
        return { rows, next: rows.length === BATCH ? rows.at(-1)?.id : undefined };
      });
      return csvFile({ name: `${tenant}-audit-log`, delimiter, columns: AUDIT_COLUMNS, batches });
    },

    unknownOutcomes: async (given = {}) => {
      const { delimiter, ...filter } = parseInput('csv.unknownOutcomes', unknownOutcomeCsvSchema, given);
      const batches = pagesOf(async (after) => {
        const { outcomes, next } = await unknownOutcomes(conversations, tenant, { ...filter, after, limit: BATCH });
        return { rows: outcomes, next };
      });
      return csvFile({ name: `${tenant}-follow-ups`, delimiter, columns: UNKNOWN_OUTCOME_COLUMNS, batches });
    },

    approvals: async (given = {}) => {
      const { delimiter } = parseInput('csv.approvals', approvalCsvSchema, given);
      const batches = pagesOf(async (after) => {
        const { approvals, next } = await waitingApprovals(conversations, tenant, { after, limit: BATCH });
        return { rows: approvals, next };
      });
      return csvFile({ name: `${tenant}-approvals`, delimiter, columns: APPROVAL_COLUMNS, batches });
    },

    gaps: async (given = {}) => {
      const { delimiter, ...filter } = parseInput('csv.gaps', gapCsvSchema, given);
      await caughtUp(() => insights.catchUpGaps(tenant));
      const batches = everyGap(insights.questions.records, tenant, filter);
      return csvFile({ name: `${tenant}-gaps`, delimiter, columns: GAP_COLUMNS, batches });
    },
  };
}

/** A file cannot say that some of its rows are still to come. */
async function caughtUp(countPending: () => Promise<number>): Promise<void> {
  const deadline = Date.now() + BACKLOG_MS.wait;
  while ((await countPending()) > 0) {
    if (Date.now() > deadline)
      throw new FoyerError(
        'conflict',
        'Foyer is still reading stored conversations, so the file would not be whole. Try again in a few minutes.',
      );
    await sleep(BACKLOG_MS.poll);
  }
}

async function* pagesOf<Row>(read: (after?: string) => Promise<{ rows: Row[]; next?: string }>): AsyncGenerator<Row[]> {
  let after: string | undefined;
  do {
    const { rows, next } = await read(after);
    yield rows;
    after = next;
  } while (after !== undefined);
}
