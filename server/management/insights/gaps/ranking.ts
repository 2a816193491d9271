import type { Collection, Document, Filter } from 'mongodb';
import type { Gap, GapReason, GapStatus } from '../../../../shared/admin/insights.js';
import { foldedText } from '../../../platform/text/words.js';
import { vectorOf } from './grouper.js';
import { byTypicality } from './grouping.js';
import type { QuestionRecord } from './question-store.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const EXAMPLES = 3;

/** The figures of a gap's questions: of the open ones if it has any, and else of all. */
export interface Tally extends Record<GapReason, number> {
  _id: string;
  status: GapStatus;
  count: number;
  lastAt: Date;
  staffReplied: number;
}

export function inPeriod(tenant: string, days: number): Filter<QuestionRecord> {
  return { tenant, gap: { $exists: true }, at: { $gte: new Date(Date.now() - days * DAY_MS) } };
}

/** The gaps of the questions that `filter` finds, the most asked first. */
export function tallies(records: Collection<QuestionRecord>, filter: Filter<QuestionRecord>): Promise<Tally[]> {
  const counting = (test: Document): Document => ({ $sum: { $toInt: test } });
  const reasons: GapReason[] = ['no_answer', 'rated_down', 'handed_off'];
  return records
    .aggregate<Tally>([
      { $match: filter },
      {
        $group: {
          _id: { gap: '$gap', isOpen: { $eq: ['$status', 'open'] } },
          // "dismissed" follows "answered" in the alphabet.
          status: { $max: '$status' },
          count: { $sum: 1 },
          lastAt: { $max: '$at' },
          staffReplied: counting({ $ne: ['$staffReplies', []] }),
          ...Object.fromEntries(reasons.map((reason) => [reason, counting({ $in: [reason, '$reasons'] })])),
        },
      },
      { $sort: { '_id.isOpen': -1 } },
      { $group: { _id: '$_id.gap', tally: { $first: '$$ROOT' } } },
      { $replaceWith: { $mergeObjects: ['$tally', { _id: '$_id' }] } },
      { $sort: { count: -1, lastAt: -1, _id: 1 } },
    ])
    .toArray();
}

/** Of the questions that `period` finds, those that a tally counts. */
export function countedBy({ _id, status }: Tally, period: Filter<QuestionRecord>): Filter<QuestionRecord> {
  return { ...period, gap: _id, ...(status === 'open' && { status }) };
}

/** `sample` is some of its questions, from which its title and examples come. */
export function gapOf(tally: Tally, sample: Pick<QuestionRecord, 'text' | 'vector'>[]): Gap {
  const { _id: id, status, count, lastAt, staffReplied, no_answer, rated_down, handed_off } = tally;
  const wordings = new Map<string, string>();
  for (const { text } of byTypicality(sample, vectorOf))
    wordings.set(foldedText(text), wordings.get(foldedText(text)) ?? text);
  const [title = '', ...examples] = [...wordings.values()].slice(0, EXAMPLES + 1);
  const reasons = { no_answer, rated_down, handed_off };
  return { id, title, status, count, reasons, lastAt: lastAt.toISOString(), examples, staffReplied };
}
