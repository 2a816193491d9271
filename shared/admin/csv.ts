import { z } from 'zod';
import { conversationFilterSchema, unknownOutcomeQuerySchema } from './conversations.js';
import { userFilterSchema } from './customers.js';
import { auditQuerySchema } from './events.js';
import { gapQuerySchema } from './insights.js';

const format = {
  /** Excel expects `;` where numbers are written with a decimal comma. Default `,`. */
  delimiter: z.enum([',', ';']).default(','),
};

export const conversationCsvSchema = conversationFilterSchema.extend(format);
export const userCsvSchema = userFilterSchema.extend(format);
export const auditCsvSchema = auditQuerySchema.omit({ after: true, limit: true }).extend(format);
export const unknownOutcomeCsvSchema = unknownOutcomeQuerySchema.omit({ after: true, limit: true }).extend(format);
export const approvalCsvSchema = z.strictObject(format);
export const gapCsvSchema = gapQuerySchema.omit({ limit: true }).extend(format);

export type ConversationCsvQuery = z.input<typeof conversationCsvSchema>;
export type UserCsvQuery = z.input<typeof userCsvSchema>;
export type AuditCsvQuery = z.input<typeof auditCsvSchema>;
export type UnknownOutcomeCsvQuery = z.input<typeof unknownOutcomeCsvSchema>;
export type ApprovalCsvQuery = z.input<typeof approvalCsvSchema>;
export type GapCsvQuery = z.input<typeof gapCsvSchema>;

/** Each gives the whole of a list as a file for a spreadsheet, and takes that list's filters. */
export interface CsvApi {
  conversations(query?: ConversationCsvQuery): Promise<File>;
  users(query?: UserCsvQuery): Promise<File>;
  audit(query?: AuditCsvQuery): Promise<File>;
  unknownOutcomes(query?: UnknownOutcomeCsvQuery): Promise<File>;
  approvals(query?: ApprovalCsvQuery): Promise<File>;
  gaps(query?: GapCsvQuery): Promise<File>;
}
