import { z } from 'zod';

const field = z.strictObject({
  /** A dotted path into the record or item. */
  path: z.string().min(1),
  label: z.string().optional(),
  format: z.enum(['text', 'number', 'money', 'date', 'badge', 'link']).optional(),
  /** For `money`: a code such as `USD`, or a template such as `{currency}`. */
  currency: z.string().optional(),
});

const action = z
  .strictObject({
    label: z.string().min(1),
    message: z.string().optional(),
    /** A tool of the same contract. A string argument that is exactly `{path}` keeps that value's type. */
    tool: z.string().optional(),
    arguments: z.record(z.string(), z.json()).optional(),
    /** Offer the action only where each path holds this value, or one of these values. */
    when: z.record(z.string(), z.json()).optional(),
  })
  .refine(({ message, tool }) => (message === undefined) !== (tool === undefined), 'needs either "message" or "tool"');

/** How to draw a tool's result. Strings are templates, in which `{a.b}` stands for that field of the record or item. */
export const outputHintsSchema = z.strictObject({
  kind: z.enum(['record', 'list', 'table', 'link', 'image']),
  /** A dotted path to the record or array inside the result. Default: the result itself. */
  path: z.string().optional(),
  /** Above a list or table; filled from the whole result. */
  heading: z.string().optional(),
  title: z.string().optional(),
  subtitle: z.string().optional(),
  url: z.string().optional(),
  image: z.string().optional(),
  fields: z.array(z.union([z.string().min(1), field])).optional(),
  actions: z.array(action).optional(),
});

export type OutputHints = z.infer<typeof outputHintsSchema>;
