import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compileSchema } from '../../../server/platform/schemas/validator.js';

const accepts = (schema, value) => compileSchema(schema)(value).length === 0;
const DRAFT_07 = 'http://json-schema.org/draft-07/schema#';
const DRAFT_2020 = 'https://json-schema.org/draft/2020-12/schema';

describe('dialects', () => {
  it.each([undefined, DRAFT_07, DRAFT_2020])('enforces both tuple forms under $schema %s', ($schema) => {
    for (const keyword of ['prefixItems', 'items']) {
      const schema = { $schema, type: 'array', [keyword]: [{ type: 'number' }] };
      expect([accepts(schema, [1]), accepts(schema, ['x'])]).toEqual([true, false]);
    }
  });

  it.each([
    [{ type: 'number', minimum: 1, exclusiveMinimum: true }, 1.5, 1],
    [{ type: 'string', enum: ['a'], nullable: true }, null, 'b'],
    [{ nullable: true, allOf: [{ type: 'string' }] }, null, 1],
    [{ type: 'number', multipleOf: 0.01 }, 19.99, 19.995],
    [{ $async: true, id: 'old', type: 'string', example: 'a' }, 'a', 1],
    [{ type: 'object', required: ['constructor'] }, { constructor: 1 }, {}],
    [{ properties: { id: { type: 'string' }, nullable: { const: { id: 1 } } } }, { nullable: { id: 1 } }, { id: 1 }],
    [{ properties: { next: { $ref: '#' } }, type: 'object' }, { next: { next: {} } }, { next: { next: 1 } }],
    [{ type: 'string', format: 'date' }, '2030-02-28', '2030-02-30'],
  ])('reads %j', (schema, good, bad) => {
    expect([accepts(schema, good), accepts(schema, bad)]).toEqual([true, false]);
  });

  it('keeps two schemas with one $id apart', () => {
    expect(accepts({ $id: 'urn:test:same', type: 'string' }, 'a')).toBe(true);
    expect(accepts({ $id: 'urn:test:same', type: 'number' }, 'a')).toBe(false);
  });

  it('changes neither the schema nor the value', () => {
    const schema = { properties: { n: { type: 'number', default: 1, nullable: true }, m: { type: 'number' } } };
    const [before, value] = [structuredClone(schema), { m: '2' }];
    expect(compileSchema(schema)(value)).toEqual([{ path: 'm', message: 'must be a number' }]);
    expect([schema, value]).toEqual([before, { m: '2' }]);
  });

  it.each([
    [{ $ref: 'https://schemas.example/a.json' }, /schemas\.example.*never read/],
    [{ $ref: './other.json' }, /other\.json/],
    [{ type: 'int' }, /int/],
    [{ pattern: '(' }, /regular expression/],
  ])('refuses %j', (schema, message) => {
    const refusal = expect.objectContaining({ code: 'invalid_contract', message: expect.stringMatching(message) });
    expect(() => compileSchema(schema)).toThrow(refusal);
  });
});

describe('patterns', () => {
  it('answers a pattern that backtracks exponentially', () => {
    expect(compileSchema({ pattern: '^(a+)+$' })(`${'a'.repeat(200)}!`)[0].message).toMatch(/must match/);
  });

  it('enforces lookarounds and backreferences', () => {
    const password = { pattern: '^(?=.*\\d)(?!.* ).{4,}$' };
    expect(['abc1', 'abcd', 'ab 1'].map((text) => accepts(password, text))).toEqual([true, false, false]);
    expect(['aa', 'ab'].map((text) => accepts({ pattern: '^(.)\\1$' }, text))).toEqual([true, false]);
  });

  it('gives up on a value that would hang, however many there are, and works afterwards', () => {
    const validate = compileSchema({ items: { pattern: '^(a+)+(?=$)' } });
    expect(validate(Array(5000).fill(`${'a'.repeat(60)}!`))[0].message).toMatch(/too long/);
    expect(validate(['aaa'])).toEqual([]);
  });

  it('gives up on references that double at every level', () => {
    const $defs = { d50: { type: 'string' } };
    for (let n = 0; n < 50; n++) $defs[`d${n}`] = { allOf: Array(2).fill({ $ref: `#/$defs/d${n + 1}` }) };
    expect(compileSchema({ $defs, $ref: '#/$defs/d0' })('a')[0].message).toMatch(/too long/);
  });

  it('reads needless escapes, and the spellings of other languages', () => {
    expect(accepts({ pattern: '^a\\_b$' }, 'a_b')).toBe(true);
    expect(['ABC', 'ABC1'].map((text) => accepts({ pattern: '(?i)\\A[[:alpha:]]+\\z' }, text))).toEqual([true, false]);
  });

  it.each([
    '^\\S+$',
    '^[\\s,]*$',
    '^.+$',
    '^[^]$',
    '^[\\s\\S]$',
    '^\\p{L}+$',
    '^\\u00e9\\.?$',
    '^\\w\\b',
    'a$',
    '^[.\\]]+$',
  ])('agrees with JavaScript on %s', (pattern) => {
    const validate = compileSchema({ pattern });
    const text = fc.string({ unit: fc.constantFrom(...'aé.,] \u00a0\u3000\r\n\v😀'), maxLength: 3 });
    fc.assert(fc.property(text, (value) => (validate(value).length === 0) === new RegExp(pattern, 'u').test(value)));
  });
});

describe('problems', () => {
  it('names each field and what would fit', () => {
    const validate = compileSchema({
      properties: {
        size: { enum: ['S', 'M'] },
        lines: { items: { properties: { count: { minimum: 1 } }, required: ['sku'] } },
        day: { anyOf: [{ type: 'string', format: 'date' }, { type: 'null' }] },
      },
      additionalProperties: false,
    });
    expect(validate({ size: 'L', lines: [{ count: 0 }], day: 'soon', colour: 'red' })).toEqual([
      { path: 'colour', message: 'is not a known field; the fields are "size", "lines", "day"' },
      { path: 'size', message: 'must be one of "S", "M"' },
      { path: 'lines.0.sku', message: 'is required' },
      { path: 'lines.0.count', message: 'must be at least 1' },
      { path: 'day', message: 'must be a date such as 2030-01-31' },
    ]);
  });

  it('puts alternatives as one choice', () => {
    const validate = compileSchema({ type: 'object', anyOf: [{ required: ['a'] }, { required: ['b'] }] });
    expect(validate({})).toEqual([{ path: '', message: 'must fit one of these: "a" is required; or "b" is required' }]);
    expect(validate({ b: 1 })).toEqual([]);
  });
});
