import { z } from 'zod';
import { conversationFilterSchema, unknownOutcomeQuerySchema } from './conversations.js';
import { userFilterSchema } from './customers.js';
import { auditQuerySchema } from './events.js';
import { gapQuerySchema } from './insights.js';

const format = {
  /** Excel expects `;` where numbers are written with a decimal comma. Default `,`. */
  delimiter: z.enum([',', ';']).default(','),
};

export const csvSchemas = {
  conversations: conversationFilterSchema.extend(format),
  users: userFilterSchema.extend(format),
  audit: auditQuerySchema.omit({ after: true, limit: true }).extend(format),
  unknownOutcomes: unknownOutcomeQuerySchema.omit({ after: true, limit: true }).extend(format),
  approvals: z.strictObject(format),
  gaps: gapQuerySchema.omit({ limit: true }).extend(format),
};

export type ConversationCsvQuery = z.input<typeof csvSchemas.conversations>;
export type UserCsvQuery = z.input<typeof csvSchemas.users>;
export type AuditCsvQuery = z.input<typeof csvSchemas.audit>;
export type UnknownOutcomeCsvQuery = z.input<typeof csvSchemas.unknownOutcomes>;
export type ApprovalCsvQuery = z.input<typeof csvSchemas.approvals>;
export type GapCsvQuery = z.input<typeof csvSchemas.gaps>;

/** Each gives the whole of a list as a file for a spreadsheet, and takes that list's filters. */
export interface CsvApi {
  conversations(query?: ConversationCsvQuery): Promise<File>;
  users(query?: UserCsvQuery): Promise<File>;
  audit(query?: AuditCsvQuery): Promise<File>;
  unknownOutcomes(query?: UnknownOutcomeCsvQuery): Promise<File>;
  approvals(query?: ApprovalCsvQuery): Promise<File>;
  gaps(query?: GapCsvQuery): Promise<File>;
}
