import fc from 'fast-check';
import { expect, test } from 'vitest';
import { merged } from '../../shared/merge.js';
import { readYaml } from '../../widget/console/setup/config/config-text.js';
import { withValue } from '../../widget/console/setup/config/paths.js';
import { isUnfinished, kindOf, RULE_KINDS } from '../../widget/console/setup/config/rule-kinds.js';
import { hideKeys, withoutKeys } from '../../widget/console/setup/config/secrets.js';
import { rewrite, withTheirComments } from '../../widget/console/setup/config/yaml-edit.js';
import { LONG } from '../support/long.js';

test.each([
  ['agents.shop.tools.1', 5],
  ['agents.shop.description', 2],
  ['tools.rewards.points.risk', 9],
  ['nowhere', 1],
])('a problem at %s is marked on line %i', (path, line) => {
  const text =
    'agents:\n  shop:\n    tools:\n      - a\n      - b\ntools:\n  rewards: {}\n  rewards.points:\n    risk: x';
  expect(readYaml(text).mark({ path, message: '' }, 'error').line).toBe(line);
});

test.each([
  'a: [1',
  'a: 1\na: 2',
  'a: *missing',
  'a: &loop { b: *loop }',
  'accent: #0a7d55',
  'name: “Fern”',
  'a: !b',
  'a: !b.c == 1',
  'a: ! b',
])('%j is an error, not a config', (text) => {
  const { value, errors } = readYaml(text);
  expect([value, errors.length > 0]).toEqual([undefined, true]);
});

test("a merge keeps both sides' changes and removals, and names what both changed", () => {
  const base = { origins: ['a'], retention_days: 30, require_sign_in: true };
  const mine = { origins: ['a', 'b'], require_sign_in: true, widget: { name: 'Mine' } };
  const theirs = { origins: ['c'], retention_days: 30, widget: { name: 'Theirs', accent: 'teal' } };
  expect(merged(base, mine, theirs)).toEqual({
    value: { origins: ['c', 'b'], widget: { name: 'Mine', accent: 'teal' } },
    overlaps: ['widget.name'],
  });
});

test('a merge does not bring back, as an empty entry, an agent that one side removed and the other changed', () => {
  const base = { agents: { shop: { description: 'Old' }, help: { description: 'Help' } } };
  const mine = { agents: { help: { description: 'Help' } } };
  const theirs = { agents: { shop: { description: 'New', tools: ['a'] }, help: { description: 'Help' } } };
  expect(merged(base, mine, theirs)).toEqual({ value: mine, overlaps: ['agents.shop'] });
});

test('a merged list has what either side added, and nothing that either removed', () => {
  const list = fc.shuffledSubarray([...'abcdef']);
  const written = (origins) => (origins.length > 0 ? { origins } : {});
  const holds = (base, mine, theirs) => {
    const { origins = [] } = merged(...[base, mine, theirs].map(written)).value;
    const stays = (item) => (base.includes(item) ? [mine, theirs].every((side) => side.includes(item)) : true);
    expect(origins.toSorted()).toEqual([...new Set([...mine, ...theirs])].filter(stays).sort());
  };
  fc.assert(fc.property(list, list, list, holds), { seed: 1, numRuns: 500 });
});

test.each([
  ['their order stays', ['a', 'b'], ['a', 'b', 'c'], ['b', 'a'], ['b', 'a', 'c'], []],
  [
    'named items are merged',
    [{ name: 'notes', url: 'old', tools: ['a'] }],
    [{ name: 'notes', url: 'old', tools: ['a', 'b'] }],
    [{ name: 'notes', url: 'new', tools: ['a', 'c'] }],
    [{ name: 'notes', url: 'new', tools: ['a', 'c', 'b'] }],
    [],
  ],
  [
    'a step that both edited is not doubled',
    [{ tool: 'a' }],
    [{ tool: 'b' }],
    [{ tool: 'c' }],
    [{ tool: 'b' }],
    ['list'],
  ],
])('in a merged list, %s', (_name, base, mine, theirs, list, overlaps) => {
  expect(merged({ list: base }, { list: mine }, { list: theirs })).toEqual({ value: { list }, overlaps });
});

const COMMENTED = `# The shop

agents:
  # Our first
  shop:
    description: 'Old' # short
    tools: &tools [a, b]
  help: {description: Help, tools: *tools}
rules:
  # Must come first
  - name: one # of two
  # Then this
  - name: two
`;

test('comments stay with their keys and items, and a change does not reach an alias', () => {
  const { value } = readYaml(COMMENTED);
  Object.assign(value.agents.shop, { description: 'New', tools: ['a'] });
  value.rules.reverse()[0].mode = 'observe';
  expect(rewrite(COMMENTED, value)).toBe(`# The shop

agents:
  # Our first
  shop:
    description: New # short
    tools: &tools [a]
  help: {description: Help, tools: [a, b]}
rules:
  # Then this
  - name: two
    mode: observe
  # Must come first
  - name: one # of two
`);
});

const SHARING = `agents:
  shop: &usual
    description: Shop # ours
    tools: &tools [a, b]
  help:
    <<: *usual
    description: Help
  name: {<<: [*usual, {rules: 1}], tools: *tools}
unknown: \${KEPT}
`;

test('aliases, merges and unknown keys outlast a change elsewhere, and a merged key is overridden in place', () => {
  const { value } = readYaml(SHARING);
  expect(value.agents.help).toEqual({ description: 'Help', tools: ['a', 'b'] });
  expect(rewrite(SHARING, { ...value, retention_days: 30 })).toBe(`${SHARING}retention_days: 30\n`);
  value.agents.help.tools = ['c'];
  expect(rewrite(SHARING, value)).toBe(SHARING.replace('Help\n', '$&    tools:\n      - c\n'));
});

test('any series of changes by the forms reaches only what was changed', () => {
  const agent = fc.constantFrom('shop', 'help', 'name');
  const path = fc.oneof(fc.tuple(agent), fc.tuple(agent, fc.constantFrom('description', 'tools', 'rules', 'title')));
  const change = fc.tuple(path, fc.constantFrom(undefined, 'Shop', ['a'], ['a', 'b'], { description: 'Help' }));
  const holds = (changes) => {
    let text = SHARING;
    for (const [at, given] of changes) {
      const value = withValue(readYaml(text).value, ['agents', ...at], given);
      text = rewrite(text, value);
      expect(readYaml(text).value).toEqual(value);
    }
    expect(text).toContain(`unknown: \${KEPT}`);
  };
  fc.assert(fc.property(fc.array(change, { maxLength: 4 }), holds), { seed: 1, numRuns: LONG ? 60 : 25 });
});

test('a rewritten text holds exactly the value that it was given', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.dictionary(
      fc.constantFrom('agents', 'shop', 'help', 'description', 'tools', 'rules', 'name', '1', 'a: b'),
      tie('inner'),
      { maxKeys: 4 },
    ),
    inner: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('', 'no', '007', '!a', ' x # y', 'two\nlines\n', ' in\n  dented', 5, true, null),
      fc.array(tie('inner'), { maxLength: 3 }),
      tie('value'),
    ),
  }));
  const holds = (first, second) => {
    for (const text of [COMMENTED, '', '# Only this\n'])
      expect(readYaml(rewrite(rewrite(text, first), second)).value).toEqual(second);
  };
  fc.assert(fc.property(value, value, holds), { seed: 1, numRuns: LONG ? 40 : 20 });
});

test("a merge keeps both sides' comments", () => {
  expect(withTheirComments('a: 1\nb: 2 # old\n', 'a: 3 # mine\nb: 2 # old\n', 'a: 1\n# theirs\nb: 2\n')).toBe(
    'a: 3 # mine\n# theirs\nb: 2\n',
  );
});

test.each([
  'providers:\n  a: { api_key: sk-secret }',
  'providers:\n  a:\n    api_key: >-\n      sk-secret',
  'providers:\n  a:\n    # api_key: "sk-secret"\n    base_url: x',
])('no key stays in %j', (text) => {
  expect(
    [
      hideKeys(text, '[hidden]'),
      withoutKeys(text, ''),
      withoutKeys(`${text.replace('>-\n', '')}\n  [broken`, ''),
    ].join(),
  ).not.toContain('sk-secret');
});

test('a key in the wrong place is not stored either, and a prompt that speaks of one stays as it is', () => {
  const prompt = 'prompt: "Tell them to send api_key: THEIRS"\n';
  expect(withoutKeys(`${prompt}api_key: sk-secret\n`, '')).toBe(`${prompt}api_key: "[type it again]"\n`);
});

test.each(RULE_KINDS)('the rule "$title" is known again, empty or filled in', (kind) => {
  const all = {
    argument: 'order-id',
    amount: '9.5',
    lookup: 'shop.get',
    key: 'id',
    field: 'owner.id',
    values: 'a "b"\nc\\',
    times: '2',
    hours: '24',
    detail: 'email',
  };
  const blanks = Object.fromEntries(kind.blanks.map((blank) => [blank, all[blank]]));
  const rule = (given) => ({ tools: ['refund'], ...kind.write(given, ['refund']) });
  expect(kindOf(rule(blanks))).toEqual({ kind, blanks });
  expect([kindOf(rule({})).kind, isUnfinished(rule({})), isUnfinished(rule(blanks))]).toEqual([
    kind,
    kind.blanks.length > 0,
    false,
  ]);
  expect(kindOf({ ...rule(blanks), require: `${rule(blanks).require} || true` })).toBeUndefined();
});
