import type { Collection, Filter } from 'mongodb';
import {
  type Gap,
  type GapAnswer,
  type GapDetail,
  type GapStatus,
  type GapsApi,
  gapAnswerSchema,
  gapPeriodSchema,
  gapQuerySchema,
} from '../../../../shared/admin/insights.js';
import { idSchema } from '../../../../shared/admin/tenants.js';
import { FoyerError } from '../../../../shared/errors.js';
import type { Knowledge } from '../../../knowledge/knowledge.js';
import { parseInput } from '../../../platform/schemas/parse-input.js';
import type { MeteredModels } from '../../../tenants/limits/metered-models.js';
import type { Tenants } from '../../../tenants/tenants.js';
import type { Insights } from '../insights.js';
import { chooseReader, readersOf, wordingsThatFind } from './answers.js';
import { type QuestionRecord, questionOf } from './question-store.js';
import { countedBy, gapOf, inPeriod, tallies } from './ranking.js';

const SHOWN_QUESTIONS = 50;
const SHOWN_REPLIES = 5;

interface GapServices {
  insights: Insights;
  tenants: Pick<Tenants, 'settings'>;
  knowledge: Pick<Knowledge, 'forTenant' | 'retrieve'>;
  metered: Pick<MeteredModels, 'modelOf'>;
}

function latestOf(records: Collection<QuestionRecord>, filter: Filter<QuestionRecord>): Promise<QuestionRecord[]> {
  return records.find(filter, { sort: { at: -1 }, limit: SHOWN_QUESTIONS, projection: { answer: 0 } }).toArray();
}

/** The list without its limit, a gap at a time. */
export async function* everyGap(
  records: Collection<QuestionRecord>,
  tenant: string,
  { days, status }: { days: number; status: GapStatus },
): AsyncGenerator<Gap[]> {
  const period = inPeriod(tenant, days);
  for (const tally of await tallies(records, period)) {
    if (tally.status === status) yield [gapOf(tally, await latestOf(records, countedBy(tally, period)))];
  }
}

export function gapsApi(services: GapServices, tenant: string): GapsApi {
  const { insights, tenants, knowledge } = services;
  const { records } = insights.questions;
  const documents = knowledge.forTenant(tenant);
  const latest = (filter: Filter<QuestionRecord>): Promise<QuestionRecord[]> => latestOf(records, filter);
  const whole = async (id: string): Promise<Filter<QuestionRecord>> => {
    const filter = { tenant, gap: parseInput("The gap's id", idSchema, id) };
    if (await records.findOne(filter, { projection: { _id: 1 } })) return filter;
    throw new FoyerError('not_found', 'There is no such gap.');
  };
  const answerTo = async (gap: Filter<QuestionRecord>): Promise<GapAnswer | undefined> => {
    const { answer } = (await records.findOne({ ...gap, answer: { $exists: true } })) ?? {};
    const stored = answer && (await documents.list(answer.namespace, { id: answer.documentId }));
    return stored?.documents.length ? answer : undefined;
  };
  const turn = async (id: string, from: GapStatus, to: GapStatus): Promise<void> => {
    await records.updateMany({ ...(await whole(id)), status: from }, { $set: { status: to } });
  };

  const get: GapsApi['get'] = async (id, query = {}): Promise<GapDetail> => {
    const { days } = parseInput('gaps.get', gapPeriodSchema, query);
    const gap = await whole(id);
    const recent = { ...inPeriod(tenant, days), ...gap };
    // A link to a gap still opens it once its last question has left the period.
    const period = (await records.findOne(recent, { projection: { _id: 1 } })) ? recent : gap;
    const [tally] = await tallies(records, period);
    if (!tally) throw new FoyerError('not_found', 'There is no such gap.');
    const [questions, replied, answer, settings] = await Promise.all([
      latest(countedBy(tally, period)),
      latest({ ...gap, 'staffReplies.0': { $exists: true } }),
      answerTo(gap),
      tenants.settings(tenant),
    ]);
    const wordings = questions.map(({ text }) => text);
    const finders = answer && (await wordingsThatFind(services, settings, { answer, wordings }));
    return {
      ...gapOf(tally, questions),
      questions: questions.map((question) => ({ ...questionOf(question), findsAnswer: finders?.has(question.text) })),
      staffReplies: replied
        .flatMap(({ conversationId, staffReplies }) => staffReplies.map((reply) => ({ conversationId, ...reply })))
        .filter(({ text }, index, all) => all.findIndex((other) => other.text === text) === index)
        .slice(0, SHOWN_REPLIES),
      readers: readersOf(
        settings.config,
        questions.map(({ agent }) => agent),
      ),
      answer,
    };
  };

  return {
    get,

    list: async (query = {}) => {
      const { days, status, limit } = parseInput('gaps.list', gapQuerySchema, query);
      const pending = await insights.catchUpGaps(tenant);
      const period = inPeriod(tenant, days);
      const ranked = (await tallies(records, period)).filter((tally) => tally.status === status);
      const gaps = await Promise.all(
        ranked.slice(0, limit).map(async (tally) => gapOf(tally, await latest(countedBy(tally, period)))),
      );
      return { gaps, total: ranked.length, pending };
    },

    answer: async (id, given) => {
      const { title, text, agent: named } = parseInput('gaps.answer', gapAnswerSchema, given);
      const gap = await whole(id);
      const asked = (await latest(gap)).map(({ agent }) => agent);
      const reader = chooseReader(readersOf((await tenants.settings(tenant)).config, asked), named);
      const earlier = await answerTo(gap);
      const documentId = earlier?.documentId ?? `gap-${id}`;
      await documents.put(reader.namespace, { id: documentId, title, text });
      if (earlier && earlier.namespace !== reader.namespace) await documents.delete(earlier.namespace, documentId);
      const answer = { title, text, ...reader, documentId, at: new Date().toISOString() };
      await records.updateMany(gap, { $set: { status: 'answered', answer } });
      return get(id);
    },

    dismiss: (id) => turn(id, 'open', 'dismissed'),
    restore: (id) => turn(id, 'dismissed', 'open'),
  };
}
