import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';

const text = z.string();
const options = z.record(text, text);
export const address = z.object({ address1: text, address2: text, city: text, state: text, country: text, zip: text });
export const variant = z.object({ item_id: text, options, available: z.boolean(), price: z.number() });
export const product = z.object({ product_id: text, name: text, variants: z.record(text, variant) });
export const user = z.object({
  user_id: text,
  name: z.object({ first_name: text, last_name: text }),
  email: text,
  address,
  payment_methods: z.record(text, z.looseObject({ id: text, source: text, balance: z.number().optional() })),
  orders: z.array(text),
});
export const order = z.looseObject({
  order_id: text,
  user_id: text,
  status: text,
  address,
  items: z.array(z.object({ item_id: text, product_id: text, name: text, price: z.number(), options })),
  payment_history: z.array(z.object({ transaction_type: text, amount: z.number(), payment_method_id: text })).min(1),
});

const records = z.object({
  products: z.record(text, product),
  users: z.record(text, user),
  orders: z.record(text, order),
});
const call = z.object({ name: text, arguments: z.record(text, z.unknown()) });
const task = z.object({
  id: text,
  user_scenario: z.object({
    instructions: z.object({
      known_info: text,
      reason_for_call: text,
      unknown_info: text.nullish(),
      task_instructions: text.nullish(),
    }),
  }),
  evaluation_criteria: z.object({ actions: z.array(call) }),
});

export type Records = z.infer<typeof records>;
export type Task = z.infer<typeof task>;
export type Call = z.infer<typeof call>;

/** A fault in what the benchmark was given, as opposed to one that it found. */
export class UsageError extends Error {}

async function read<Shape extends z.ZodType>(path: string, shape: Shape): Promise<z.infer<Shape>> {
  const json = await readFile(path, 'utf8')
    .then(JSON.parse)
    .catch((error) => {
      throw new UsageError(`Cannot read ${path}: ${error.code === 'ENOENT' ? 'there is no such file' : error.message}`);
    });
  const { data, error } = shape.safeParse(json);
  if (!error) return data;
  const [{ path: place, message }] = error.issues;
  throw new UsageError(`${path} is not from the retail domain. At ${place.join('.') || 'the top'}: ${message}`);
}

export async function readFolder(folder: string) {
  return {
    records: await read(join(folder, 'db.json'), records),
    tasks: await read(join(folder, 'tasks.json'), z.array(task).min(1)),
  };
}
