import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { withinCpuTime } from '../../../server/platform/schemas/budget.js';
import { check } from '../../../server/platform/schemas/check.js';
import { compilePattern } from '../../../server/platform/schemas/patterns.js';

const PHRASE = `${'please find my order '.repeat(4)}?`;
const messages = async (schema, value, tenant = 'a') =>
  (await check(schema, value, { tenant })).problems.map(({ message }) => message);

describe('a hard check', () => {
  it('is given up in another process, while this one and other tenants go on', async () => {
    const schema = { pattern: '^(\\w+\\s?)*\\1$' };
    const finished = [];
    const hard = [1, 2].map(() => messages(schema, PHRASE).finally(() => finished.push('hard')));
    const valid = messages(schema, 'aa', 'b').finally(() => finished.push('valid'));
    expect(await valid).toEqual([]);
    expect((await Promise.all(hard)).flat()).toEqual(Array(2).fill(expect.stringContaining('took too long')));
    expect(finished.at(-1)).toBe('hard');
  });

  it('is not charged for time in which it had no CPU', () => {
    const stalled = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
    expect(withinCpuTime(100, stalled)).toBe('timed-out');
  });

  it('accepts a long list of distinct items, and finds a pair in any order of keys', async () => {
    const items = Array.from({ length: 20_000 }, (_, id) => ({ id, tag: 'a' }));
    expect(await messages({ uniqueItems: true }, items)).toEqual([]);
    expect(await messages({ uniqueItems: true }, [...items, { tag: 'a', id: 7 }])).toEqual([
      'must not list the same item twice',
    ]);
  });
});

describe('a pattern that opens with lookaheads', () => {
  it('gets a real answer for a phrase on which JavaScript would hang', async () => {
    expect(await messages({ pattern: '^(?!\\s)(\\w+\\s?)*$' }, PHRASE)).toEqual([
      expect.stringContaining('must match'),
    ]);
  });

  it.each([
    '^(?!\\s)(\\w+\\s?)*$',
    '^(?=.*\\d)(?!.*(a|[)]))..+',
    '^(?=a)a|1',
    '^(?!a|1)',
    '^(?=a)(a)(?!1)',
    '^(?=(a))\\1a',
  ])('agrees with JavaScript on %s', (source) => {
    const pattern = compilePattern(source);
    const text = fc.string({ unit: fc.constantFrom(...'ab1 )\n'), maxLength: 4 });
    fc.assert(
      fc.property(text, (value) => pattern.test(value) === new RegExp(source, 'u').test(value)),
      { seed: 13 },
    );
  });
});
