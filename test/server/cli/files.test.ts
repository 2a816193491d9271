import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../../server/cli/files/load-config.js';
import { project } from './project.js';

async function load(files, { path = '.', env = {}, code = [] } = {}) {
  const { root } = await project(files);
  const codeFiles = code.map((file) => join(root, file));
  const loaded = await loadConfig(join(root, path), { env, codeFiles, providers: ['anthropic', 'openai'] });
  const lines = (problems) =>
    problems.map(({ file, line, message }) => `${relative(root, file).replaceAll('\\', '/')}:${line}: ${message}`);
  return { ...loaded, config: loaded.config, errors: lines(loaded.errors), warnings: lines(loaded.warnings) };
}

const YAML = `supervisor:
  assistant_name: Zoë
agents:
  help:
    description: Größen
    prompt: |-
      One.

      ---
      Two.
    rag: { namespace: help, k: 7 }
`;
const MARKDOWN = '---\ndescription: Größen\nrag: { namespace: help, k: 7 }\n---\n\nOne.\n\n---\nTwo.\n';
const EXPECTED = { description: 'Größen', prompt: 'One.\n\n---\nTwo.', rag: { namespace: 'help', k: 7 } };
const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['as it is', (text) => text],
  ['with a BOM', (text) => `\ufeff${text}`],
  ['with CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['with CR', (text) => text.replaceAll('\n', '\r')],
  ['in UTF-16LE', (text) => utf16(`\ufeff${text}`)],
  ['in UTF-16BE', (text) => utf16(`\ufeff${text}`).swap16()],
  ['with a quoted number', (text) => text.replace('7', '"7"')],
  ['with blank lines around it', (text) => `\n\n${text}\n\n`],
])('YAML and Markdown give the same agent %s', async (_, save) => {
  for (const files of [{ 'agents.yaml': save(YAML) }, { 'agents/help.md': save(MARKDOWN) }]) {
    const { config, errors, warnings } = await load(files);
    expect([errors, warnings]).toEqual([[], []]);
    expect(config.agents.help).toMatchObject(EXPECTED);
  }
});

test.each([
  ['agents.yaml', Buffer.from(YAML, 'latin1'), /:2: .*Windows-1252.*Save it as UTF-8/],
  ['agents.yaml', utf16(YAML), /UTF-16 with no byte order mark/],
  ['agents.yaml', 'agents:\n\thelp: {}\n', /:2: .*Indent with spaces/],
  ['agents.yaml', 'agents:\n\u00a0\u00a0help: {}\n', /:2: .*no-break/],
  ['agents.yaml', 'widget:\n  name:\u00a0Kim\n', /:2: .*no-break/],
  ['agents.yaml', '```yaml\nagents: {}\n', /:1: .*copied from/],
  ['agents.json', '// Ours\n{\n  "agents": {}\n}\n', /:1: .*a comment starts with "#"/],
  ['agents.yaml', 'agents: {}\nagents: {}\n', /:2: .*given twice/],
  ['agents.yaml', 'widget:\n  greeting: Hello: you\n', /:2: .*put it in quotes/],
  ['agents.yaml', 'widget:\n  accent: #336699\n', /:2: "#" starts a comment. Write "#336699"/],
  ['agents.yaml', 'widget:\n  name: “Kim”\n', /:2: .*curly quotes/],
  ['agents.yaml', 'defaults:\n  llm: *fast\n', /:2: there is no anchor &fast/],
  ['agents.yaml', 'x-a: &a\n  b: *a\n', /holds itself/],
  ['agents.yaml', 'supervisor:\n  history_max_chars: 1.000\n', /:2: .*no thousands separator/],
  ['agents.yaml', '- help\n', /:1: this file must hold keys and values/],
  ['agents.yaml', '# nothing yet\n', /this file is empty/],
  ['agents/help.md', '# Help\n', /:1: a Markdown agent starts with front matter/],
  ['agents/help.md', '---\ndescription: x\n', /:1: the front matter is never closed/],
  ['agents/help.md', '---\ndescription: x\nprompt: a\n---\nb', /:3: the text below the front matter is the prompt/],
])('%s holding %j names its cause', async (name, content, message) => {
  expect(await load({ [name]: content })).toMatchObject({
    config: undefined,
    errors: [expect.stringMatching(message)],
  });
});

test('every problem of every file is reported at once, where it was typed', async () => {
  const { errors, warnings } = await load({
    'agents.yaml': `x-llm: &llm
  temprature: 1
events: { dsn: "\${UNSET}" }
origins:
  - \${SITE}
agents:
  billing:
    description: Bills
    llm: { <<: *llm }
    tools:
      - refnd
  sales: { description: Sells, llm: *llm }
tools:
  refund: { handler: ./tools.mjs#refund }
`,
    'tools.mjs': 'export const refund = () => 1;',
    'extra.yaml': 'guardrails: {}',
    'agents/billing.yaml': '\ndescription: Other\n',
    'agents/more/help.md': '\n---\nrag:\n  k: lots\n---\nHi',
  });
  expect(errors.toSorted()).toEqual([
    'agents.yaml:11: agent "billing" lists tool "refnd". Did you mean "refund"?',
    'agents.yaml:2: unknown key "temprature". Did you mean "temperature"?',
    expect.stringMatching(/^agents.yaml:5: the variable SITE is not set/),
    expect.stringMatching(/^agents\/billing.yaml:2: this is already set, to something else, at .*agents.yaml:8/),
    'agents/more/help.md:3: "description" is missing. Add it, as text.',
    'agents/more/help.md:4: "k" must be a number, but is "lots".',
  ]);
  expect(warnings).toEqual([
    expect.stringMatching(/^agents.yaml:3: "events"/),
    expect.stringMatching(/^extra.yaml.*not read/),
  ]);
});

test('variables fill values, and never change the shape of the document', async () => {
  const yaml = `# \${ONLY_IN_A_COMMENT}
origins: [\${SITE}, \${SECOND:-}]
providers: { openai: { api_key: \${KEY:-} } }
widget:
  name: 007
  greeting: \${TRICKY}
  starters: ["$\${PRICE} at \${EMPTY:-noon}"]
limits:
  max_message_chars: \${CHARS:-250}
`;
  const env = { SITE: 'https://a.example', TRICKY: 'a: "b" # c\nagents: {}', EMPTY: '' };
  const { config } = await load({ 'agents.yaml': yaml }, { env });
  expect(config).toMatchObject({
    origins: ['https://a.example'],
    widget: { name: '007', greeting: env.TRICKY, starters: ['${PRICE} at noon'] },
    limits: { max_message_chars: 250 },
  });
  expect(config.providers).toEqual({ openai: {} });
});

test('a folder of agents can be named itself, and a file stands alone', async () => {
  const files = {
    'agents.yaml': 'agents: { main: { description: M } }',
    'agents/README.md': '# Notes',
    'agents/_shared.yaml': 'widget: { name: Kim }\n---\nrequire_sign_in: true\n',
    'agents/01 first.md': '---\nname: first\ndescription: F\n---\n',
  };
  const names = async (path) => Object.keys((await load(files, { path })).config.agents);
  expect([await names('.'), await names('agents'), await names('agents.yaml')]).toEqual([
    ['main', 'first'],
    ['first'],
    ['main'],
  ]);
  expect((await load(files)).config).toMatchObject({ widget: { name: 'Kim' }, require_sign_in: true });
  await expect(load(files, { path: 'agent.yaml' })).rejects.toThrow('Did you mean "agents.yaml"?');
});

test('code is loaded from beside the file that names it, and Python paths resolve against a module', async () => {
  const { config, code, errors } = await load(
    {
      'agents.yaml': `tools:
  add: { handler: ./lib/code.mjs#add, parameters: { a: int } }
  whole: { handler: ./lib/code.mjs }
  ported: { handler: app.tools.look_up }
`,
      'agents/mine.md': `---
description: M
class: ../lib/code.mjs#Mine
mcp_servers: [{ name: s, url: "https://s.example", tool_call_strategy: ../lib/code.mjs#add }]
---`,
      'lib/code.mjs': `export const add = ({ a }, { user }) => a + user.id;
export default { name: 'other', description: 'Whole', risk: 'read', run: () => 'ran' };
export class Mine { run() {} }`,
      'ported.mjs': 'export function look_up() {}',
    },
    { code: ['ported.mjs'] },
  );
  expect(errors).toEqual([]);
  expect(Object.values(config.tools).map(({ handler }) => handler)).toEqual(['add', 'whole', 'look_up']);
  expect(code.tools.get('add').run({ a: 1 }, { user: { id: 2 } })).toBe(3);
  expect(code.tools.get('whole')).toMatchObject({ name: 'whole', description: 'Whole', risk: 'read' });
  expect(code.agents.get(config.agents.mine.class).name).toBe('Mine');
  expect(code.strategies.has(config.agents.mine.mcp_servers[0].tool_call_strategy)).toBe(true);
});

test('code that is missing, broken or of the wrong kind is reported once, at its line', async () => {
  const { errors } = await load({
    'agents.yaml': `tools:
  a: { handler: ./none.mjs#a }
  b: { handler: ./code.mjs#refnud }
  c: { handler: ./code.mjs#limit }
  d: { handler: ./broken.mjs#d }
agents:
  e: { description: E, class: ./code.mjs#refund, tools: [a, b] }
`,
    'code.mjs': 'export const refund = () => 1; export const limit = 5;',
    'broken.mjs': 'throw new Error("no database");',
  });
  const causes = [
    /:2: there is no file/,
    /:3: .*Did you mean "refund"/,
    /:4: .*not a tool/,
    /:5: .*no database/,
    /:7: .*not an agent/,
  ];
  expect(errors).toEqual(causes.map((cause) => expect.stringMatching(cause)));
});
