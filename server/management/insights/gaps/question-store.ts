import type { AnyBulkWriteOperation, Binary, Collection } from 'mongodb';
import type { GapAnswer, GapQuestion, GapStatus } from '../../../../shared/admin/insights.js';
import type { Collections } from '../../../platform/database/collections.js';
import type { FoundQuestion } from './questions-in.js';

export interface QuestionRecord extends Omit<GapQuestion, 'at'> {
  _id: string;
  tenant: string;
  at: Date;
  status: GapStatus;
  /** Absent until it is grouped. */
  gap?: string;
  /** The local model that there was then, or `words`. */
  groupedBy?: string;
  /** A byte for each dimension. Absent where it was grouped by its words. */
  vector?: Binary;
  answer?: GapAnswer;
}

/**
 * The questions behind gaps, each a copy from one conversation. A gap has no record of its own: it is the questions that
 * bear its id. So nothing of a customer is left once their questions are erased.
 */
export class QuestionStore {
  readonly records: Collection<QuestionRecord>;

  constructor(collections: Collections) {
    this.records = collections.get('gap_questions', [
      { key: { tenant: 1, gap: 1, at: -1 } },
      { key: { tenant: 1, groupedBy: 1, at: 1 } },
      { key: { conversationId: 1 } },
    ]);
  }

  /** Makes these the questions of these conversations. One that was there already keeps its gap and status. */
  async replace(tenant: string, byConversation: Map<string, FoundQuestion[]>): Promise<void> {
    const records = [...byConversation].flatMap(([conversationId, questions]) =>
      questions.map(({ messageId, ...question }) => ({
        _id: `${conversationId}/${messageId}`,
        conversationId,
        ...question,
      })),
    );
    const gone = { conversationId: { $in: [...byConversation.keys()] }, _id: { $nin: records.map(({ _id }) => _id) } };
    const writes = records.map(
      ({ _id, ...question }): AnyBulkWriteOperation<QuestionRecord> => ({
        updateOne: {
          filter: { _id },
          update: {
            $set: question,
            $setOnInsert: { tenant, status: 'open' },
            ...(!question.comment && { $unset: { comment: '' } }),
          },
          upsert: true,
        },
      }),
    );
    await this.records.bulkWrite([{ deleteMany: { filter: gone } }, ...writes]);
  }

  async of(conversationId: string): Promise<GapQuestion[]> {
    return (await this.records.find({ conversationId }, { sort: { at: 1 } }).toArray()).map(questionOf);
  }

  async eraseConversation(tenant: string, conversationId: string): Promise<void> {
    await this.records.deleteMany({ conversationId, tenant });
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.records.deleteMany({ tenant });
  }
}

export function questionOf(record: QuestionRecord): GapQuestion {
  const { conversationId, text, at, reasons, agent, comment, staffReplies } = record;
  return { conversationId, text, at: at.toISOString(), reasons, agent, comment, staffReplies };
}
