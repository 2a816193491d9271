import { z } from 'zod';
import { FoyerError } from '../../../shared/errors.js';
import { parseJson } from '../../../shared/json.js';
import type { ModelReply, ModelRequest } from '../../models/model.js';

/** The model that plays the customer and judges. It never falls back to another. */
export type Examiner = (request: ModelRequest) => Promise<ModelReply>;

/** Throws `model_failed` if two answers in a row do not have the shape. */
export async function askForJson<Value>(
  examiner: Examiner,
  { system, text }: { system: string; text: string },
  shape: z.ZodType<Value>,
): Promise<Value> {
  const { $schema: _, ...schema } = z.toJSONSchema(shape);
  for (let tries = 2; tries > 0; tries--) {
    const reply = await examiner({ purpose: { kind: 'custom' }, system, messages: [{ role: 'user', text }], schema });
    const { data } = shape.safeParse(
      parseJson(reply.text.slice(reply.text.indexOf('{'), reply.text.lastIndexOf('}') + 1)),
    );
    if (data !== undefined) return data;
  }
  throw new FoyerError('model_failed', 'The model did not answer in the form that it was asked for.');
}
