import { expect, it } from 'vitest';
import { batched } from '../../../server/platform/database/batched.js';
import { gate } from '../../support/stage.js';

function recorded() {
  const operations = [];
  const call = batched(async (items) => {
    const end = gate<Error | undefined>();
    operations.push({ items, end: end.open });
    const error = await end;
    if (error) throw error;
    return items.join('');
  });
  return { call, operations };
}

it('sends a lone call at once, and answers none from an operation that began before it', async () => {
  const { call, operations } = recorded();
  const results = [call('a'), call('b'), call('c')];
  expect(operations.map(({ items }) => items)).toEqual([['a']]);
  operations[0].end();
  await results[0];
  results.push(call('d'));
  operations[1].end();
  await results[1];
  operations[2].end();
  expect(await Promise.all(results)).toEqual(['a', 'bc', 'bc', 'd']);
});

it('goes on past an operation that hangs, and past one that fails', async () => {
  const { call, operations } = recorded();
  void call('hangs');
  const failing = call('fails');
  await expect.poll(() => operations.length).toBe(2);
  const next = call('next');
  operations[1].end(new Error('No primary'));
  await expect(failing).rejects.toThrow('No primary');
  operations[2].end();
  expect(await next).toBe('next');
});

it('keeps an operation to 100 calls', () => {
  const { call, operations } = recorded();
  for (let count = 0; count < 201; count++) void call(count);
  expect(operations.map(({ items }) => items.length)).toEqual([1, 100, 100]);
});
