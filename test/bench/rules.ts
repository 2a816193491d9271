import { parseArgs } from 'node:util';
import { judge } from '../../server/tenants/rules/judge.js';
import { evaluate } from '../../server/tenants/rules/language/evaluate.js';
import { parse } from '../../server/tenants/rules/language/syntax.js';
import { ruleSchema } from '../../shared/config/rules.js';

// The time that ten rules take for one call, with their lookups answered at once, and that of the costliest expressions.

const { values } = parseArgs({
  options: { runs: { type: 'string', default: '20000' }, actions: { type: 'string', default: '20' } },
});
const TARGET_MS = 1;

const now = new Date();
const items = Array.from({ length: 5 }, (_, index) => ({ id: `i${index}`, price: 19.99 + index, final_sale: false }));
const results = {
  get_order: { user_id: 'kim', status: 'delivered', delivered_at: now.toISOString(), card: 'c1', items },
  get_user: { cards: { c1: { kind: 'credit' }, g1: { kind: 'gift', balance: 40 } } },
};
const actions = Array.from({ length: Number(values.actions) }, (_, index) => ({
  source: 'shop',
  tool: index % 2 ? 'refund' : 'change_address',
  arguments: { order_id: `B-${index}`, amount: 0.1 },
  at: new Date(+now - (index + 2) * 86_400_000).toISOString(),
}));
const order = { tool: 'get_order', arguments: { order_id: 'args.order_id' } };
const rules = [
  { facts: { order }, require: 'order.user_id == user.id' },
  { facts: { order }, require: "order.status in ['delivered', 'shipped']" },
  { facts: { order }, require: "now - order.delivered_at < duration('30d')" },
  { facts: { order }, require: 'args.item_ids.all(id, order.items.exists(i, i.id == id && !i.final_sale))' },
  { facts: { order }, require: 'args.amount <= order.items.filter(i, i.id in args.item_ids).map(i, i.price).sum()' },
  {
    facts: { order, me: { tool: 'get_user', arguments: { id: 'user.id' } } },
    require: "args.card == order.card || me.cards[args.card].kind == 'gift'",
  },
  { require: "actions.filter(a, a.tool == 'refund' && a.at > now - duration('24h')).size() < 2" },
  { require: "args.order_id.matches('^[A-Z]-[0-9]+$') && user.signed_in" },
  { require: 'args.amount <= 200', otherwise: 'approve' },
  { bind: { user_id: 'user.id' } },
].map((rule, index) => ruleSchema.parse({ name: `rule-${index}`, tools: ['refund'], ...rule }));
const matter = {
  found: { tool: { name: 'refund', input_schema: {} }, source: { contract: { agent_id: 'shop' } } },
  arguments: { order_id: 'A-1', item_ids: ['i1', 'i3'], amount: 43.98, card: 'g1', user_id: 'kim' },
  user: { id: 'kim', signedIn: true, attributes: {} },
  now,
  calls: async () => [],
  actions: async () => actions,
  lookUp: async (tool) => results[tool],
  pace: async () => {},
};

const times = [];
for (let run = 0; run < Number(values.runs); run++) {
  const start = performance.now();
  const verdicts = await judge(rules, matter);
  times.push(performance.now() - start);
  if (verdicts.filter(({ verdict }) => verdict === 'allow').length !== rules.length)
    throw new Error(`Not every rule passed: ${JSON.stringify(verdicts.at(-1))}`);
}
const sorted = times.toSorted((a, b) => a - b);
const at = (share) => sorted[Math.floor(share * (sorted.length - 1))];
console.log(`Ten rules, ${actions.length} earlier actions, ${times.length} calls`);
console.log(
  `  median ${at(0.5).toFixed(3)} ms, p99 ${at(0.99).toFixed(3)} ms; the first, which parses, ${times[0].toFixed(1)} ms`,
);

console.log('CPU time until the limit on work stops an expression, median of 7');
const data = new Map(Object.entries({ list: [...Array(1000).keys()], now, text: 'a'.repeat(2000) }));
for (const body of [
  'true',
  'a.missing || true',
  'a / 7 + 0.1 > -1',
  'a in list',
  "text.matches('(a+)+$')",
  "now.getHours('Asia/Tokyo') >= 0",
  "'2030-01-31' - duration('1h') != now",
  "'abc'.substring(1) != ''",
]) {
  const expression = parse(`list.all(a, list.all(b, ${body}))`);
  const spent = Array.from({ length: 7 }, () => {
    const before = process.cpuUsage();
    try {
      evaluate(expression, data);
    } catch (error) {
      if (/takes more than/.test(error.message)) return process.cpuUsage(before).user / 1000;
    }
    throw new Error(`${body} was not stopped`);
  });
  console.log(
    `  ${spent
      .sort((a, b) => a - b)[3]
      .toFixed(0)
      .padStart(4)} ms  a million times ${body}`,
  );
}
if (at(0.5) >= TARGET_MS) process.exitCode = 1;
