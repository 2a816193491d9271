import fc from 'fast-check';
import { expect, test } from 'vitest';
import { merged } from '../../shared/merge.js';
import { readYaml } from '../../widget/console/setup/config-text.js';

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
