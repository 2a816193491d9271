import { z } from 'zod';

export const putOptionsSchema = z.strictObject({ ifVersion: z.int().min(0).optional() });
export const versionSchema = z.int().min(1);
export const getOptionsSchema = z.strictObject({ version: versionSchema.optional() });
export const versionPageSchema = z.strictObject({
  /** The last version of the page before. */
  after: versionSchema.optional(),
  limit: z.int().min(1).max(500).default(100),
});
export const rotateSchema = z.strictObject({ graceSeconds: z.number().min(0).optional() });
export const idSchema = z.string().min(1);
