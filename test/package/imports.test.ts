import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { parseSync } from 'vite';
import { expect, test } from 'vitest';

// The table in CONTRIBUTING.md. Each imports only from those after it.
const SERVER = [
  'cli',
  'app',
  'transport',
  'management',
  'assistant',
  'conversations',
  'tenants',
  'tools',
  'knowledge',
  'models',
  'platform',
];
const ASSISTANT = ['turns', 'supervisor', 'agents', 'gateway', 'guardrails'];

const anyOf = (parent, folders) => `^${parent}/(${folders.join('|')})/`;
const downwards = (parent, folders) =>
  folders
    .slice(1)
    .map((folder, index) => [`up-from-${folder}`, `^${parent}/${folder}/`, anyOf(parent, folders.slice(0, index + 1))]);

/** A name, the files that it binds, and what they may not import. */
const FORBIDDEN = [
  ...downwards('server', SERVER),
  ...downwards('server/assistant', ASSISTANT),
  ['widget-to-server', '^widget/', '^server/|^foyer-chat(/agent|/testing)?$'],
  ['out-of-shared', '^shared/', '^(server|widget)/|^foyer-chat'],
  ['server-to-widget', anyOf('server', SERVER.slice(1)), '^widget/'],
  ['into-an-entry', anyOf('server', SERVER.slice(1)), '^server/(kit/|index)|^foyer-chat'],
  ['not-in-the-table', '', `(?!${anyOf('server', [...SERVER, 'kit'])})^server/[^/]+/`],
  // An import that is not resolved would slip past every other rule.
  ['unresolved', '', '^\\.'],
].map(([name, from, to]) => ({ name, from: new RegExp(from), to: new RegExp(to) }));

/** Imports of types count, and so does `import()`, of a value or a type. */
function importsOf(path, files) {
  const { staticImports, staticExports } = parseSync(path, files[path]).module;
  const written = [
    ...[...staticImports, ...staticExports.flatMap(({ entries }) => entries)].map((it) => it.moduleRequest?.value),
    ...[...files[path].matchAll(/\bimport\(\s*'(.+?)'/g)].map(([, name]) => name),
  ];
  return [...new Set(written.filter(Boolean))].map((name) => {
    const file = posix.join(path, '..', name).replace(/\.js$/, '.ts');
    return name.startsWith('.') && file in files ? file : name;
  });
}

function violationsIn(files) {
  const found = [];
  const seen = new Set();
  function follow(from, trail = [from]) {
    if (seen.has(from) || !(from in files)) return;
    seen.add(from);
    for (const to of importsOf(from, files)) {
      for (const rule of FORBIDDEN)
        if (rule.from.test(from) && rule.to.test(to)) found.push(`${rule.name}: ${from} -> ${to}`);
      if (trail.includes(to)) found.push(`cycle: ${[...trail.slice(trail.indexOf(to)), to].join(' -> ')}`);
      follow(to, [...trail, to]);
    }
  }
  for (const path of Object.keys(files)) follow(path);
  return found.sort();
}

test('imports point down the table of folders, and form no cycle', () => {
  const paths = ['server', 'shared', 'widget']
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((path) => path.endsWith('.ts'))
    .map((path) => path.replaceAll('\\', '/'));
  expect(paths).toContain('server/app/create-foyer.ts');
  expect(violationsIn(Object.fromEntries(paths.map((path) => [path, readFileSync(path, 'utf8')])))).toEqual([]);
});

test('each sort of wrong import is found', () => {
  const files = {
    'server/app/a.ts': "import '../tools/a.js'; import '../new/a.js'; import '../kit/a.js'; import './gone.js';",
    'server/app/b.ts': "import '../../widget/b.js';",
    'server/new/a.ts': '',
    'server/kit/a.ts': '',
    'server/assistant/agents/a.ts': '',
    'server/assistant/gateway/a.ts': "export * from '../agents/a.js';",
    'server/tools/a.ts': "import type { B } from './b.js';",
    'server/tools/b.ts': "export type { A } from './a.js';",
    'server/platform/a.ts': "export class A { async #load() { return (await import('../tools/a.js')).a(); } }",
    'shared/a.ts': "import type { A } from '../server/platform/a.js';",
    'widget/a.ts': "import type { A } from '../server/platform/a.js'; import type { Foyer } from 'foyer-chat';",
    'widget/b.ts': "import '../shared/a.js';",
  };
  expect(violationsIn(files)).toEqual([
    'cycle: server/tools/a.ts -> server/tools/b.ts -> server/tools/a.ts',
    'into-an-entry: server/app/a.ts -> server/kit/a.ts',
    'not-in-the-table: server/app/a.ts -> server/new/a.ts',
    'out-of-shared: shared/a.ts -> server/platform/a.ts',
    'server-to-widget: server/app/b.ts -> widget/b.ts',
    'unresolved: server/app/a.ts -> ./gone.js',
    'up-from-gateway: server/assistant/gateway/a.ts -> server/assistant/agents/a.ts',
    'up-from-platform: server/platform/a.ts -> server/tools/a.ts',
    'widget-to-server: widget/a.ts -> foyer-chat',
    'widget-to-server: widget/a.ts -> server/platform/a.ts',
  ]);
});
