import { BODIES } from './bodies.js';

export interface Case {
  /** The partner's path, or else the schema of `value` in a tool of the server's own process. */
  path?: string;
  schema?: object;
  $defs?: object;
  value?: unknown;
  /** What that tool returns. */
  result?: () => unknown;
  /** In one reply of the model. Default: 1. */
  calls?: number;
  /** The outcome of every call, or what comes of submitting a listing. */
  expected: string;
}

const SHAPES = ['orders', 'empties', 'nesting', 'string', 'keys'];
const at = (path: string, expected = 'done', calls = 1): [string, Case] => [
  calls > 1 ? `${path} ×${calls}` : path,
  { path, expected, calls },
];
/** Thirty calls, or as many as the limit on one reply's arguments admits. */
function checked(name: string, schema: object, value: unknown, expected: string, $defs?: object): [string, Case] {
  const calls = Math.min(30, Math.floor(190_000 / JSON.stringify(value).length));
  return [`schema/${name} ×${calls}`, { schema, value, expected, $defs, calls }];
}
const many = (count: number, item: (index: number) => unknown) =>
  Array.from({ length: count }, (_, index) => item(index));
const PHRASE = `${'please find the order that I placed last week '.repeat(3)}?`;
const doubling = Object.fromEntries(
  many(40, (n) => [`d${n}`, n === 39 ? { type: 'number' } : { anyOf: many(2, () => ({ $ref: `#/$defs/d${n + 1}` })) }]),
);
const wide = Object.fromEntries(many(600, (n) => [`field_${n}`, { type: 'string', pattern: `^${n}-\\p{L}+$` }]));

/** The cases that take more than a few seconds each. */
export const LONG = /listing|flood|pings|blocks|chunks|parts|×10|(mcp|a2a)\/result\/(nesting|string|keys)/;

export const CASES: Record<string, Case> = Object.fromEntries([
  // The neighbour's own turn: a call whose argument has a pattern, and whose answer is a page of orders.
  ['quiet', { path: 'openapi/result/page', expected: 'done' }],
  ...['openapi', 'mcp', 'a2a'].flatMap((protocol) => [
    ...SHAPES.map((shape) => at(`${protocol}/result/${shape}`)),
    at(`${protocol}/error/empties`, 'refused'),
    at(`${protocol}/result/small`, 'done', 30),
  ]),
  at('openapi/result/orders', 'done', 10),
  at('openapi/listing/tools', 'approved'),
  at('openapi/listing/empties', 'too_large'),
  at('mcp2026/result/empties'),
  at('mcp/stream/orders'),
  at('mcp/text/empties'),
  at('mcp/blocks/small'),
  at('mcp/fault/empties', 'refused'),
  at('mcp/progress/string'),
  at('mcp/pings/small', 'failed'),
  at('mcp/flood/small'),
  at('mcp2026/flood/small'),
  at('mcp/listing/tools', 'approved'),
  at('mcp2026/listing/tools', 'approved'),
  at('mcp/listing/string', 'approved'),
  at('mcp/listing/empties', 'invalid_contract'),
  at('mcp/listing/nesting', 'invalid_contract'),
  at('a2a/stream/orders'),
  at('a2a/parts/empties'),
  at('a2a/chunks/small'),
  at('a2a/flood/small'),
  at('a2a/listing/empties', 'too_large'),
  ['local/result/orders', { schema: {}, value: 1, result: () => JSON.parse(BODIES.orders()), expected: 'done' }],
  checked('lookahead', { pattern: '^(?!\\s)(\\w+\\s?)*$' }, PHRASE, 'invalid'),
  checked('backreference', { pattern: '^(\\w+\\s?)*\\1$' }, PHRASE, 'invalid'),
  checked('long-match', { pattern: '^(\\w+\\s?)*$' }, 'word '.repeat(12_000), 'done'),
  checked('unique', { uniqueItems: true }, many(8000, String), 'done'),
  checked('format', { format: 'url' }, `http://${'a:'.repeat(25_000)}`, 'invalid'),
  checked('nested-anyOf', { $ref: '#/$defs/d0' }, 'a', 'invalid', doubling),
  checked(
    'wide-anyOf',
    { items: { anyOf: many(200, (n) => ({ const: n + 1 })) } },
    many(25_000, () => 0),
    'invalid',
  ),
  checked('large', { properties: wide }, { field_1: '1-a' }, 'done'),
]);
