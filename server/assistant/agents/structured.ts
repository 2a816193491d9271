import type { z } from 'zod';
import { parseJson } from '../../../shared/json.js';

const THINKING = /^[\s\S]*<\/think(?:ing)?>/;
const FENCED = /```(?:json)?\s*(\{[\s\S]*?\})\s*```/i;
const MAX_BRACES = 8;

/**
 * A model's structured output, if it fits. Models that cannot enforce a schema wrap their JSON in reasoning, a fence or
 * prose, any of which may hold braces of its own.
 */
export function parseStructured<Value>(text: string, schema: z.ZodType<Value>): Value | undefined {
  const answer = text.replace(THINKING, '');
  for (const candidate of [text, FENCED.exec(answer)?.[1] ?? '', ...bracedSpans(answer)]) {
    const { data } = schema.safeParse(parseJson(candidate));
    if (data !== undefined) return data;
  }
  return undefined;
}

/** The widest first. */
function bracedSpans(text: string): string[] {
  const starts = [...text.matchAll(/\{/g)].slice(0, MAX_BRACES);
  const ends = [...text.matchAll(/\}/g)].slice(-MAX_BRACES);
  return starts
    .flatMap((start) => ends.map((end) => text.slice(start.index, end.index + 1)))
    .sort((a, b) => b.length - a.length);
}
