import { evaluate as plainCel } from '@marcbachmann/cel-js';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkExpression } from '../../../server/tenants/rules/language/check-expression.js';
import { evaluate } from '../../../server/tenants/rules/language/evaluate.js';
import { parse } from '../../../server/tenants/rules/language/syntax.js';
import { ToolName } from '../../../server/tenants/rules/language/values.js';
import { LONG } from '../../support/long.js';

const DATA = {
  args: { amount: 200, qty: 2, price: 19.99, ids: ['a', 'b'], note: null, code: 'AB-12', long: '9007199254740993' },
  now: new Date('2030-03-31T00:30:00Z'),
  trip: {
    booked: '2030-03-30T08:00:00',
    day: '2030-04-02',
    legs: [
      { cabin: 'economy', price: 0.1, bags: 1, seat: '3A' },
      { cabin: 'economy', price: 0.2, bags: 2 },
    ],
    cards: { 7: { balance: 1000.1 }, gift: { balance: 0.30000000000000004 } },
  },
  earlier: { tool: new ToolName('shop', 'refund') },
  list: Array.from({ length: 1000 }, (_, index) => index),
  text: 'a'.repeat(60_000),
};
const run = (source: string, data: object = DATA) => evaluate(parse(source), new Map(Object.entries(data)));
const holds = (source: string) => {
  expect(checkExpression(source, new Map(Object.keys(DATA).map((name) => [name, {}]))).problems).toEqual([]);
  expect([run(source), run(`!(${source})`)]).toEqual([true, false]);
};

describe('whole numbers and fractions mix', () => {
  it.each([
    'args.amount <= 200 && args.amount == 200 && args.amount == 200.0 && args.amount != 200.5',
    'args.qty + 1 == 3 && args.qty * 1.5 == 3 && 1 - args.qty == -1 && -args.qty == 0 - 2 && 5u == 5',
    '7 / 2 == 3.5 && 7 % 2 == 1 && 0.3 % 0.1 == 0 && int(7 / 2) == 3',
    'args.qty in [1, 2, 3] && 2.0 in [1, 2] && [1, 2.0] == [1.0, args.qty] && {"a": 1} == {"a": 1.0}',
    "args.ids[args.qty - 1] == 'b' && args.ids[size(args.ids) / 2] == 'b' && args.ids[0.0] == 'a'",
    'size(args.ids) == args.qty && args.ids.size() * args.price == 39.98 && size(args.code) + 0.5 == 5.5',
    "args.code.substring(args.qty + 1) == '12' && args.code.indexOf('-') == args.qty",
    "string(args.qty) == '2' && double('19.99') == args.price && int('2') == args.qty",
    "(args.qty > 1 ? 1 : 0.5) == 1 && (true ? 'a' : 1) == 'a' && type(args.qty) == int && type(args.code) == string",
    '0.1 + 0.2 == 0.3 && 0.1 + 0.2 <= 0.3 && 1.1 * 3 == 3.3 && trip.cards[7].balance - 1000 == 0.1 && 1e-7 < 1e21',
    'trip.legs.map(l, l.price).sum() == trip.cards.gift.balance && sum([]) == 0',
    'round(1.005, 2) == 1.01 && round(-2.5) == -3 && floor(4.35 * 100) == 435 && ceil(0.1) == 1 && math.abs(-1) == 1',
    "'1000.00' > '120.50' && '9' < '10' && max(['9.5', '10']) == '10' && args.long > '9007199254740992'",
    'args.long == 9007199254740993 && args.long != 9007199254740992',
  ])('%s', holds);

  it('adds, takes away and multiplies money as on paper', () => {
    const cents = fc.integer({ min: -1e9, max: 1e9 });
    const property = fc.property(fc.array(cents, { maxLength: 20 }), cents, fc.nat(999), (prices, paid, count) => {
      const total = prices.reduce((sum, price) => sum + price, 0);
      const data = { prices: prices.map((price) => price / 100), paid: paid / 100, count };
      expect(run('sum(prices) - paid', data) + 0).toBe((total - paid) / 100);
      expect(run('paid * count', data) + 0).toBe((paid * count) / 100 + 0);
    });
    fc.assert(property, { seed: 15, numRuns: 500 });
  });
});

describe('times', () => {
  it.each([
    "now - timestamp(trip.booked) < duration('24h') && now - trip.booked == duration('16h30m')",
    "trip.day > now + duration('1d') && trip.day - duration('2d') < now && trip.day - trip.booked > duration('2.5d')",
    "timestamp('2030-03-31T02:30:00+02:00') == now && now == '2030-03-31 00:30Z' && timestamp(int(now)) == now",
    "timestamp('2030-03-31T03:30', 'Europe/Berlin') == now + duration('1h') && timestamp('2030-03-31T06:00', '+05:30') == now",
    "now.getHours() == 0 && now.getHours('Europe/Berlin') == 1 && trip.day.getDayOfWeek() == 2",
    "date(now) == '2030-03-31' && date(now, 'America/New_York') == '2030-03-30' && string(now) == '2030-03-31T00:30:00Z'",
    "(trip.day - now).getHours() == 47 && duration('1d') * args.qty == duration('48h') && duration('36h') / duration('1d') == 1.5",
    "'2027-02-01T05:00:00Z' > '2027-02-01T09:00:00+09:00' && trip.day > trip.booked && '09:30' < '17:00:01' && '2030-01' < '2030-10'",
    "years('2012-03-31', now) == 18 && years('2012-04-01', now) == 17 && years('2012-02-29', '2030-02-28') == 17",
    "-duration('1.5s') < duration('-1s') && max([now, timestamp(trip.day)]) == timestamp(trip.day)",
  ])('%s', holds);
});

describe('lists, maps and what may be absent', () => {
  it.each([
    'trip.legs.all(l, l.cabin == trip.legs[0].cabin) && trip.legs.exists_one(l, l.bags > 1)',
    "trip.legs.all(i, l, l.bags == i + 1) && range(2).all(i, args.ids[i] != '') && args.ids.transformList(i, id, i) == [0, 1]",
    "trip.cards.exists(id, id == 'gift') && trip.cards.all(id, card, card.balance > 0) && 'gift' in trip.cards && 7 in trip.cards",
    'trip.cards.values().map(c, c.balance).max() == 1000.1 && trip.cards.keys().size() == 2 && min(1, 0.5) == 0.5',
    "[1, 1.0, 2].distinct() == [1, 2] && [args.ids, ['c']].flatten() == args.ids + ['c'] && args.ids.join('+') == 'a+b'",
    'trip.legs.filter(l, has(l.seat)).size() == 1 && has(trip.legs[0].seat) && trip.legs.map(l, l.bags > 1, l.price) == [0.2]',
    "!has(args.note) && args.note == null && args.?note.orValue('none') == 'none' && !has(args.note.text)",
    "trip.cards[?'other'].balance.orValue(0) == 0 && trip.?cards.gift.hasValue() && args.ids[?5].or(args.ids[?1]).value() == 'b'",
    "trip.legs.exists(l, l.seat == '3A') && (args.missing > 1 || true) && !(args.missing > 1 && false)",
    "!('constructor' in args) && !has(args.toString) && cel.bind(n, args.qty, n * n == 4)",
    "args.code.matches('^[A-Z]+-\\\\d+$') && args.code.lowerAscii().startsWith('ab') && args.code.split('-')[1].contains('2')",
    "earlier.tool == 'refund' && earlier.tool in ['shop.refund'] && earlier.tool != 'other.refund' && earlier.tool.endsWith('fund')",
  ])('%s', holds);
});

it('gives what plain CEL gives, for expressions on whole numbers', () => {
  const { truth } = fc.letrec((tie) => {
    const of = (kinds: string[], write) => fc.tuple(...kinds.map(tie)).map((parts) => write(...parts));
    const among = (leaves: string[], ...others) => fc.oneof({ maxDepth: 4 }, fc.constantFrom(...leaves), ...others);
    return {
      comparison: fc.constantFrom('==', '!=', '<', '<=', '>', '>='),
      operator: fc.constantFrom('+', '-', '*'),
      loop: fc.constantFrom('all', 'exists', 'exists_one'),
      number: among(
        ['0', '2', '-3', 'x', 'm.a', 'm.absent'],
        of(['number', 'operator', 'number'], (a, operator, b) => `(${a} ${operator} ${b})`),
        of(['truth', 'number', 'number'], (a, b, c) => `(${a} ? ${b} : ${c})`),
        of(['list'], (a) => `size(${a})`),
        of(['list', 'number'], (a, b) => `${a}[${b}]`),
        of(['number', 'number'], (a, b) => `cel.bind(x, ${a}, ${b})`),
      ),
      list: among(
        ['[1, 2, 3]', 'm.b'],
        of(['list', 'list'], (a, b) => `(${a} + ${b})`),
        of(['list', 'truth'], (a, b) => `${a}.filter(x, ${b})`),
        of(['list', 'number'], (a, b) => `${a}.map(x, ${b})`),
      ),
      truth: among(
        ['true', 'false', 'has(m.a)', 'has(m.absent)', "'a\\n\"' == r'a\\n'"],
        of(['number', 'comparison', 'number'], (a, operator, b) => `(${a} ${operator} ${b})`),
        of(['number', 'list'], (a, b) => `(${a} in ${b})`),
        of(['truth', 'truth'], (a, b) => `(${a} && !${b})`),
        of(['truth', 'truth'], (a, b) => `(${a} || ${b})`),
        of(['list', 'loop', 'truth'], (a, loop, b) => `${a}.${loop}(x, ${b})`),
      ),
    };
  });
  const outcome = (work: () => unknown) => {
    try {
      return work();
    } catch {
      return 'no value';
    }
  };
  const seen = new Set();
  const property = fc.property(truth, (source) => {
    const expected = outcome(() => plainCel(source, { x: 1n, m: { a: 2n, b: [0n, 2n] } }));
    seen.add(expected);
    expect(outcome(() => run(source, { x: 1, m: { a: 2, b: [0, 2] } }))).toBe(expected);
  });
  fc.assert(property, { seed: 15, numRuns: LONG ? 1000 : 250 });
  expect(seen).toEqual(new Set([true, false, 'no value']));
});

describe('an expression has no value, and neither has its opposite, where it', () => {
  it.each([
    ['reads a missing field', 'args.missing == 1', /No such key: missing/],
    ['reads a field of null', 'args.note.text == 1', /args.note.text/],
    ['asks text for a field', 'has(args.code.x)', /needs a map/],
    ['compares a number with text', "args.qty == '2'", /compares a number with text/],
    ['looks for a number among texts', "args.qty in ['2']", /compares a number with text/],
    ['orders a word against a date', "'yesterday' >= trip.day", /only if both/],
    ['orders a date that is not ISO 8601', "'2031-1-2' >= trip.day", /only if both/],
    ['orders null', 'args.note < 1', /compares null with a number/],
    ['forgets to unwrap', "args.?code == 'x'", /orValue/],
    ['reads past a list', "args.ids[2] == 'a'", /args.ids\[2\]/],
    ['loops over what is no list', 'args.note.all(x, false)', /needs a list or a map/],
    ['fails for one item and holds for the rest', "trip.legs.all(l, l.seat != '')", /seat/],
    ['divides by zero', 'args.qty / 0 > 1', /divides by zero/],
    ['outgrows exact numbers', '9007199254740991 + args.qty > 1', /too large/],
    ['reads text that is no number', "double('NaN') > 1", /double/],
    ['reads a day that there is not', "now > '2030-02-30'", /needs a time/],
    ['reads a date in a local form', "now > '03/04/2030'", /needs a time/],
    ['takes milliseconds for seconds', 'timestamp(1901234567890) > now', /outside the years/],
  ])('%s', (_, source, reason) => {
    for (const either of [source, `!(${source})`]) expect(() => run(either)).toThrow(reason);
  });
});

describe('the work of an expression is bounded', () => {
  const doubled = (start: string) =>
    `cel.bind(x, ${start}, ${'cel.bind(x, x + x, '.repeat(40)}size(x) > 0${')'.repeat(41)}`;

  it.each([
    'list.all(a, list.all(b, list.all(c, true)))',
    'list.exists(a, list.exists(b, list.exists(c, c.missing)))',
    'list.all(a, list.all(b, a.missing || true))',
    'list.exists(a, list.exists(b, b))',
    'list.all(a, list.all(b, b in list))',
    'list.map(a, list).flatten().size() > 0',
    'range(1e9).size() > 0',
    'list.distinct().size() > 0',
    "list.map(a, 'x').join(text).size() > 0",
    "text.lastIndexOf(text.substring(30000) + 'b') > 0",
    "list.all(a, text.upperAscii() != '')",
    "list.all(a, text.matches('(a+)+$'))",
    "list.all(a, list.all(b, now.getHours('Asia/Tokyo') >= 0))",
    `cel.bind(x, [0], ${'cel.bind(x, [x, x], '.repeat(40)}x == x${')'.repeat(41)}`,
    doubled('text'),
    doubled('list'),
  ])('%s', (source) => {
    expect(() => run(`${source} || true`)).toThrow(/takes more than/);
  });

  it('as is that of checking one', () => {
    const nested = `${'cel.bind(x, [x, [x][0]], '.repeat(40)}x${'[0]'.repeat(40)} == 'a'${')'.repeat(40)}`;
    expect(checkExpression(nested, new Map([['x', { kind: 'number' }]])).problems).toHaveLength(1);
  });

  it('leaves room for a pattern that would hang a backtracking engine, and for a thousand actions', () => {
    expect(run("text.matches('^(a+)+$')", { text: `${'a'.repeat(200)}!` })).toBe(false);
    const actions = DATA.list.map(() => ({ ...DATA.earlier, at: DATA.now, arguments: { amount: 0.1 } }));
    const source =
      "actions.filter(a, a.tool == 'refund' && a.at > now - duration('24h')).map(a, a.arguments.amount).sum()";
    expect(run(source, { actions, now: DATA.now })).toBe(100);
  });
});
