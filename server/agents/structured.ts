import type { z } from 'zod';

/** A model's structured output, if it fits. Models that cannot enforce a schema often wrap their JSON in prose or a fence. */
export function parseStructured<Value>(text: string, schema: z.ZodType<Value>): Value | undefined {
  try {
    return schema.safeParse(JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1))).data;
  } catch {
    return undefined;
  }
}
