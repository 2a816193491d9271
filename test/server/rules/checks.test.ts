import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { loadConfig } from '../../../server/cli/files/load-config.js';
import { readYaml } from '../../../widget/console/setup/config/config-text.js';
import { type Stage, startStage } from '../../support/stage.js';
import { project } from '../cli/project.js';
import { OWN_ORDERS, object, openShop, refundsADay, shopWith } from './shop.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage();
  openShop(stage);
});
afterAll(() => stage.server.close());

const tenants = () => stage.server.foyer.tenants;
const lines = (problems) => problems.map(({ path, message }) => `${path}: ${message}`);
const problemsOf = async (config) => lines((await tenants().check('checked', config)).problems);
const withRule = (changes) => shopWith([{ ...OWN_ORDERS, tools: ['refund'], ...changes }]);
const lookUp = (changes) => ({ facts: { order: { ...OWN_ORDERS.facts.order, ...changes } } });

describe('saving a rule', () => {
  it.each([
    [{ tools: ['refnd'] }, /^rules.0.tools.0: .*Did you mean "refund"/],
    [{ tools: ['teleport'] }, /^rules.0.tools.0: .*there is no tool "teleport"/],
    [{ require: 'args.amout <= 200' }, /^rules.0.require: .*args has no field "amout". Did you mean "amount"/],
    [{ require: 'order.userId == user.id' }, /Did you mean "user_id"/],
    [{ require: 'has(order.nose)' }, /Did you mean "note"/],
    [{ require: 'ordr.user_id == user.id' }, /no such variable here. Did you mean "order"/],
    [{ require: 'context.url != ""' }, /context: there is no such variable/],
    [{ require: 'user.signedIn' }, /Did you mean "signed_in"/],
    [{ require: "order.status != 'refuned'" }, /never "refuned". Did you mean "refunded"/],
    [{ require: "!(order.status in ['delivered', 'Refunded'])" }, /Did you mean "refunded"/],
    [{ require: "!actions.exists(a, a.tool == 'refunds')" }, /Did you mean "refund"/],
    [{ require: 'actions.all(a, a.result.ok)' }, /a has no field "result"/],
    [{ require: "args.amount != '5'" }, /compares a number with text/],
    [{ require: 'args.amount + 1' }, /must be true or false, and is a number/],
    [{ require: 'args.amount = 1' }, /Write == to compare/],
    [{ require: 'args.amount > 1 and true' }, /Write &&/],
    [{ require: 'actions.length < 2' }, /Use size/],
    [{ require: "args.order_id.startswith('A')" }, /Did you mean "startsWith"/],
    [{ require: 'args.amount.size() > 0' }, /size takes .* and got \(a number\)/],
    [{ require: "now - duration('2 days') < now" }, /needs a duration such as 30d/],
    [{ require: "args.order_id.matches('(a)\\\\1')" }, /not RE2/],
    [{ require: 'args.order_id.matches(order.note)' }, /must be written out/],
    [{ require: "now.getHours('Europe/Londn') > 8" }, /needs a time zone/],
    [{ require: 'actions.all(a, a.arguments.amout < 5)' }, /Did you mean "amount"/],
    [{ require: 'actions.all(a, a.args.amount < 5)' }, /Did you mean "arguments"/],
    [{ require: 'actions.all(a => a.at < now)' }, /Write a loop as/],
    [{ require: "args.order_id.matches('^\\d+$')" }, /with r before its quote/],
    [{ require: "order?.note == 'x'" }, /Write x.\?y/],
    [{ require: 'order.note == “x”' }, /straight quotes/],
    [{ require: '0 < args.amount <= 200' }, /compare twice/],
    [{ require: 'amount <= 200' }, /Did you mean "args.amount"/],
    [{ require: "user.tier == 'gold'" }, /attributes.tier/],
    [{ tools: ['shop.refund'] }, /"shop" is an agent.*Did you mean "refund"/],
    [{ tools: ['shop.*'] }, /"shop" is an agent/],
    [{ require: ['true', 'true'] }, /Join its parts with &&/],
    [{ require: 'true\u00a0&& true' }, /no-break/],
    [{ message: 'Not {args.order_id}.' }, /never hold a fact/],
    [{ require: undefined }, /"require" is missing/],
    [{ tools: ['refund', 'get_order'], require: 'args.amount < 5' }, /get_order has no argument "amount"/],
    [lookUp({ tool: 'get_ordr' }), /^rules.0.facts.order.tool: .*Did you mean "get_order"/],
    [{ ...lookUp({ tool: 'refund' }), require: true }, /may change something. If it only reads/],
    [lookUp({ arguments: {} }), /needs the argument "order_id"/],
    [lookUp({ arguments: { order_id: 'args.amount' } }), /takes text here, and this is a number/],
    [lookUp({ arguments: { order_id: 'order.note' } }), /order: there is no such variable/],
    [{ facts: { user: OWN_ORDERS.facts.order }, require: true }, /cannot name a fact/],
    [{ bind: { user_id: 'user.id' } }, /^rules.0.bind.user_id: .*refund has no argument "user_id"/],
    [{ bind: { order_id: 'order.note' } }, /order: there is no such variable/],
    [{ message: 'It is {{order.status}}.' }, /never hold a fact/],
    [{ unless: 'true' }, /^rules.0.unless: unknown key/],
    [{ otherwise: 'aprove' }, /Did you mean "approve"/],
  ])('refuses %j', async (changes, expected) => {
    expect(await problemsOf(withRule(changes))).toEqual([expect.stringMatching(expected)]);
  });

  it.each([
    { require: 'has(args.amount) && args.amount <= 200 && args.amount + 1 != 2.5 && size(actions) / 2 < 1' },
    { require: "order.?note.orValue('') != 'x' && user.attributes.tier == 'gold' && order.note != null" },
    { require: "!actions.exists(a, a.tool == 'not_approved_yet.redeem')" },
    { require: "calls.exists(c, c.tool == 'get_order' && c.result.anything[0].at < now)" },
    { tools: ['*'], facts: {}, when: 'has(args.amount)', require: 'args.amount < 5', description: 'A note' },
  ])('takes %j', async (changes) => {
    expect(await tenants().check('checked', withRule(changes))).toMatchObject({ problems: [], warnings: [] });
  });

  it('reads a schema through references, lists and maps keyed by id', async () => {
    const output_schema = {
      $ref: '#/$defs/user',
      $defs: {
        user: object({
          cards: { type: 'object', additionalProperties: { $ref: '#/$defs/card' } },
          friends: { type: 'array', items: { $ref: '#/$defs/user' } },
        }),
        card: { anyOf: [object({ balance: 'number' }), object({ brand: 'string' }), { type: 'null' }] },
      },
    };
    stage.tool('get_user', { risk: 'read', input_schema: object({}), output_schema });
    const requiring = (require) => problemsOf(withRule({ facts: { me: { tool: 'get_user' } }, require }));
    expect(await requiring("me.friends.all(f, f.cards[args.order_id].balance > 1 || f.cards.x.brand == 'v')")).toEqual(
      [],
    );
    expect(await requiring('me.friends[0].cards.values().all(c, c.balanse > 1)')).toEqual([
      expect.stringContaining('Did you mean "balance"'),
    ]);
  });

  it('warns of an argument that a call may leave out', async () => {
    const { warnings } = await tenants().check('checked', withRule({ require: 'args.amount <= 200' }));
    expect(lines(warnings)).toEqual([expect.stringContaining('can be called without "amount"')]);
  });

  it('warns of a window that is longer than actions are kept', async () => {
    const { warnings } = await tenants().check('checked', { ...shopWith([refundsADay(1)]), retention_days: 0.5 });
    expect(lines(warnings)).toEqual([expect.stringContaining('goes back only 0.5 days')]);
  });

  it.each([
    ['rule', { rule: [OWN_ORDERS] }],
    ['policies', { policies: [OWN_ORDERS] }],
    ['guardrail', { guardrail: { input: [{ type: 'pii_detection' }] } }],
    ['agents.shop.rules', { agents: { shop: { description: 'Shop', rules: [OWN_ORDERS] } } }],
    ['tools.refund.rule', { tools: { refund: { rule: 'args.amount < 5' } } }],
    ['tools.refund.require', { tools: { refund: { require: 'args.amount < 5' } } }],
    ['supervisor.gaurdrails', { supervisor: { gaurdrails: { input: [{ type: 'pii_detection' }] } } }],
    ['widget.require_signin', { widget: { require_signin: true } }],
  ])('refuses %s, which would protect nothing', async (path, config) => {
    expect(await problemsOf(config)).toEqual([expect.stringMatching(`^${path}: `)]);
  });

  it("keeps a template's rules in an heir that writes its own, except those of the same name", async () => {
    const template = await stage.tenant(shopWith([OWN_ORDERS, refundsADay(1)]));
    const own = [{ name: 'small', tools: ['refund'], require: 'args.amount < 5' }, refundsADay(3)];
    const { config } = await tenants().put('heir', { extends: template, rules: own });
    expect(config.rules).toMatchObject([...own, OWN_ORDERS]);
    expect((await tenants().patch('heir', { rules: null })).config.rules).toMatchObject([OWN_ORDERS, refundsADay(1)]);
  });
});

describe("a contract's version", () => {
  const submit = (id, { owner = 'user_id', name = 'cancel', account = 'account' } = {}) => {
    const read = { annotations: { readOnlyHint: true }, outputSchema: object({ [owner]: 'string' }) };
    const tools = [
      { name: 'order', inputSchema: object({ id: 'string' }), ...read },
      { name, inputSchema: object({ id: 'string' }) },
      { name: 'move', inputSchema: object({ [account]: 'string' }) },
      { name: 'wipe', inputSchema: object({ account: 'string' }) },
    ];
    // With `auth` given, the server is not asked for it.
    const place = { base_url: 'https://api.example.com/mcp', auth: { type: 'none' } };
    const { contracts } = stage.server.foyer.tenant(id);
    return contracts.submit({ protocol: 'mcp_remote', agent_id: 'api', document: { tools }, ...place });
  };
  const broken = ({ findings }) => findings.filter(({ code }) => code === 'breaks_rule').map(({ message }) => message);
  const facts = { order: { tool: 'order', arguments: { id: 'args.id' } } };
  const OWN = { name: 'own', tools: ['api.cancel'], facts, require: 'order.user_id == user.id' };
  const BOUND = { name: 'bound', tools: ['api.*'], bind: { account: 'user.id' } };

  async function serving(rules, tools = ['api.*']) {
    const id = await stage.tenant(shopWith(rules, tools));
    const draft = await submit(id);
    expect(broken(draft)).toEqual([]);
    await stage.server.foyer.tenant(id).contracts.approve(draft.id);
    return id;
  }

  it.each([
    [{ owner: 'customer_id' }, /breaks rule "own": .*no field "user_id"/],
    [{ name: 'cancel_order' }, /breaks rule "own": there is no tool "api.cancel"/],
    [{ account: 'customer' }, /breaks rule "bound": move no longer has the argument "account"/],
  ])('says in review that %j would break a rule', async (changes, expected) => {
    expect(broken(await submit(await serving([OWN, BOUND]), changes))).toEqual([expect.stringMatching(expected)]);
  });

  it('says so when it is the first, which the rule could not be checked against', async () => {
    const { id, warnings } = await tenants().put('first', shopWith([OWN], ['api.*']));
    expect(lines(warnings)[0]).toContain('no tool "api.cancel" is known yet');
    expect(broken(await submit(id, { owner: 'customer_id' }))).toHaveLength(1);
  });

  it('once approved, shows in the status, and stops an edit but not a start', async () => {
    const id = await serving([OWN]);
    await stage.server.foyer.tenant(id).contracts.approve((await submit(id, { owner: 'customer_id' })).id);
    expect((await tenants().status(id)).rules.problems).toMatchObject([{ path: 'rules.0.require' }]);
    expect((await tenants().put(id, (await tenants().get(id)).config)).warnings).toHaveLength(1);
    await expect(tenants().patch(id, { widget: { name: 'New' } })).rejects.toMatchObject({ code: 'invalid_config' });
  });

  it('is among the tools with no rule, if a customer can reach it and no rule is enforced', async () => {
    const id = await serving([OWN, { ...BOUND, mode: 'observe' }], ['api.order', 'api.cancel', 'api.move', 'refund']);
    expect((await tenants().status(id)).rules.unguarded).toEqual(['refund', 'api.move']);
    expect((await tenants().check(id, { agents: {} })).unguarded).toEqual(['api.cancel', 'api.move', 'api.wipe']);
  });
});

describe('in files', () => {
  const FILES = {
    'tools.mjs': 'export const refund = () => {};',
    'agents.yaml': `agents:
  shop: { description: Shop, tools: [refund, wipe] }
tools:
  refund: { handler: ./tools.mjs#refund, parameters: { amount: { type: number } } }
  wipe: { handler: ./tools.mjs#refund }
`,
  };
  const rules = (require) => `rules:\n  - name: small\n    tools: [refund]\n    require: ${require}\n`;
  const errorsIn = async (require) => {
    const { root } = await project({ ...FILES, 'rules.yaml': rules(require) });
    const { errors } = await loadConfig(root, { env: {}, codeFiles: [], providers: [] });
    return errors.map(({ file, line, message }) => `${file.replace(join(root, '/'), '')}:${line}: ${message}`);
  };

  it('a slip is reported with its line', async () => {
    expect(await errorsIn('args.amout <= 200')).toEqual([
      'rules.yaml:4: rule "small": args.amout: args has no field "amout". Did you mean "amount"?',
    ]);
  });

  it.each(['! has(args.amount)', '!has(args.amount) && true', '!has(args.amount) || true'])(
    'YAML does not swallow the "!" of %s',
    async (require) => {
      expect(await errorsIn(require)).toEqual([expect.stringMatching(/^rules.yaml:4: .*starts with "!" in quotes/)]);
      expect(readYaml(rules(require)).errors[0]).toMatchObject({
        line: 4,
        message: expect.stringContaining('in quotes'),
      });
    },
  );

  it('foyer check lists each tool that changes something and has no rule', async () => {
    const { run } = await project({ ...FILES, 'rules.yaml': rules('args.amount <= 200') });
    expect(await run(['check'])).toMatchObject({ code: 0, stderr: expect.stringContaining('have no rule: wipe.') });
  });
});
