import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { cruise } from 'dependency-cruiser';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../../scripts/run.js';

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
const rule = (name, from, to) => ({ name, severity: 'error', from, to });
const downwards = (parent, folders) =>
  folders
    .slice(1)
    .map((folder, index) =>
      rule(
        `up-from-${folder}`,
        { path: `^${parent}/${folder}/` },
        { path: anyOf(parent, folders.slice(0, index + 1)) },
      ),
    );

const forbidden = [
  ...downwards('server', SERVER),
  ...downwards('server/assistant', ASSISTANT),
  rule('cycle', {}, { circular: true }),
  rule('widget-to-server', { path: '^widget/' }, { path: '^server/|^foyer-chat(/agent|/testing)?$' }),
  rule('out-of-shared', { path: '^shared/' }, { path: '^(server|widget)/|^foyer-chat' }),
  rule('server-to-widget', { path: anyOf('server', SERVER.slice(1)) }, { path: '^widget/' }),
  rule('into-an-entry', { path: anyOf('server', SERVER.slice(1)) }, { path: '^server/(kit/|index)|^foyer-chat' }),
  rule('not-in-the-table', {}, { path: '^server/[^/]+/', pathNot: anyOf('server', [...SERVER, 'kit']) }),
  // An import that is not resolved would slip past every other rule.
  rule('unresolved', {}, { path: '^\\.', couldNotResolve: true }),
];

async function violationsIn(baseDir) {
  const { output } = await cruise(['server', 'shared', 'widget'], {
    baseDir,
    // swc reads the source as it is written, so imports of types count.
    parser: 'swc',
    includeOnly: '^(server/|shared/|widget/|foyer-chat|\\.\\.?/)',
    exclude: 'node_modules',
    validate: true,
    ruleSet: { forbidden },
  });
  return output.summary.violations.map(({ rule, from, to }) => `${rule.name}: ${from} -> ${to}`).sort();
}

test('imports point down the table of folders, and form no cycle', async () => {
  expect(await violationsIn(ROOT)).toEqual([]);
});

test('each sort of wrong import is found', async () => {
  const root = await mkdtemp(join(tmpdir(), 'foyer-imports-'));
  onTestFinished(() => rm(root, { recursive: true }));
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
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
  expect(await violationsIn(root)).toEqual([
    'cycle: server/tools/a.ts -> server/tools/b.ts',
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
