import { z } from 'zod';

const text = z.string().trim().min(1).max(4000);
/** CEL. YAML reads `true` and `5` before Foyer does, and they mean the same in both. */
const condition = z.union([text, z.boolean()]);
const values = z.record(z.string(), z.union([text, z.number(), z.boolean()])).default({});

const fact = z.strictObject({
  tool: z.string().min(1),
  arguments: values,
  /** A list. The tool is called for `each` of its items, and the fact is the list of results. */
  for_each: text.optional(),
});

export const ruleSchema = z.strictObject({
  name: z.string().trim().min(1).max(100),
  /** As an agent lists them, or `shop.refund`, `shop.*` or `*`. */
  tools: z.array(z.string().min(1)).min(1),
  /** The rule applies only to calls for which this is true. */
  when: condition.optional(),
  /** Results of read tools, which neither the model nor the browser sees. */
  facts: z.record(z.string(), fact).default({}),
  require: condition.optional(),
  /** Arguments that Foyer fills in from `user`, and that the model is not shown. */
  bind: values,
  /** For the customer and the model. */
  message: z.string().trim().min(1).max(1000).optional(),
  otherwise: z.enum(['deny', 'approve']).default('deny'),
  mode: z.enum(['enforce', 'observe']).default('enforce'),
});

export type RuleConfig = z.output<typeof ruleSchema>;
export type FactConfig = z.output<typeof fact>;
