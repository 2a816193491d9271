// What every contender is asked to do: route among three agents, call one tool, and stream a 200-token answer.

export const MODEL = 'claude-sonnet-5-6';
export const QUESTION = 'Where is my order A-1042?';
export const ANSWER_TOKENS = 200;

export const AGENTS = {
  orders: 'Order status and delivery',
  billing: 'Invoices and payments',
  products: 'Products and stock',
};

export const TOOL = {
  name: 'order_status',
  description: 'Looks up an order',
  input_schema: { type: 'object', properties: { order: { type: 'string' } }, required: ['order'] },
} as const;

export const lookUp = ({ order }: { order: string }) => ({ order, status: 'shipped', carrier: 'Parcel post' });

/** The same clock in every process, in milliseconds. */
export const now = () => performance.timeOrigin + performance.now();

export const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? Number.NaN;
}

/** Runs `task` `count` times, `atOnce` at a time. Each task is told which lane it is in. */
export async function inLanes<Value>(
  count: number,
  atOnce: number,
  task: (lane: number) => Promise<Value>,
): Promise<Value[]> {
  const results: Value[] = [];
  let started = 0;
  const lane = async (_: unknown, index: number) => {
    while (started++ < count) results.push(await task(index));
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
  return results;
}

export function assertWholeAnswer(text: string): void {
  const tokens = text.match(/t\d+/g)?.length;
  if (tokens !== ANSWER_TOKENS)
    throw new Error(`The answer has ${tokens ?? 0} of ${ANSWER_TOKENS} tokens: ${text.slice(0, 200)}`);
}
