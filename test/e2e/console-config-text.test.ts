import { expect, test } from 'vitest';
import { merged, readYaml } from '../../widget/console/setup/config-text.js';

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

test.each(['a: [1', 'a: 1\na: 2', 'a: *missing', 'a: &loop { b: *loop }'])('%j is an error, not a config', (text) => {
  const { value, errors } = readYaml(text);
  expect([value, errors.length > 0]).toEqual([undefined, true]);
});

test("a merge keeps both sides' changes and removals, and names what both changed", () => {
  const base = { origins: ['a'], retention_days: 30, require_sign_in: true };
  const mine = { origins: ['a', 'b'], require_sign_in: true, widget: { name: 'Mine' } };
  const theirs = { origins: ['c'], retention_days: 30, widget: { accent: 'teal' } };
  expect(merged(base, mine, theirs)).toEqual({
    value: { origins: ['a', 'b'], widget: { name: 'Mine', accent: 'teal' } },
    overlaps: ['origins'],
  });
});

test('a merge does not bring back, as an empty entry, an agent that one side removed and the other changed', () => {
  const base = { agents: { shop: { description: 'Old' }, help: { description: 'Help' } } };
  const mine = { agents: { help: { description: 'Help' } } };
  const theirs = { agents: { shop: { description: 'New' }, help: { description: 'Help' } } };
  expect(merged(base, mine, theirs)).toEqual({ value: mine, overlaps: ['agents.shop.description'] });
});
