import { exec, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { connect } from 'foyer-chat/client';
import { publint } from 'publint';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { answer, partsOf, say } from '../support/foyer.js';
import { snippetsOf } from './markdown.js';
import { typeErrors } from './project.js';

// The package as a user gets it: packed from dist/, which `npm test` has built, and installed in an empty project.

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const ENTRIES = Object.entries(manifest.exports).flatMap(([path, { types }]) =>
  types ? manifest.name + path.slice(1) : [],
);
const project = mkdtempSync(join(tmpdir(), 'foyer project '));
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_local_prefix)|^NODE_PATH$/i.test(name),
  ),
);
const shell = (command: string, cwd = project) => promisify(exec)(command, { cwd, env });
let tarball: string;

beforeAll(async () => {
  await shell(`npm pack --ignore-scripts --pack-destination "${project}"`, process.cwd());
  tarball = `${manifest.name}-${manifest.version}.tgz`;
  writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  await shell(`npm install ./${tarball} --prefer-offline --no-audit --no-fund --no-package-lock`);
}, 600_000);
afterAll(() => rmSync(project, { recursive: true, force: true, maxRetries: 5 }));

/** Starts a Node program in the project, and gives the first address that it prints. */
async function serve(args: string[], variables = {}) {
  const child = spawn(process.execPath, args, { cwd: project, env: { ...env, ...variables } });
  const exited = once(child, 'exit');
  onTestFinished(() => (child.kill() ? exited : undefined));
  let printed = '';
  child.stderr.on('data', (text) => {
    printed += text;
  });
  const address = new Promise<string>((found) =>
    child.stdout.on('data', (text) => {
      printed += text;
      const [url] = /http:\/\/(localhost|127\.0\.0\.1):\d+/.exec(printed) ?? [];
      if (url) found(url);
    }),
  );
  return Promise.race([address, exited.then(() => Promise.reject(new Error(printed)))]);
}

const status = async (url: string) => (await fetch(url)).status;

it("runs the README's SDK example", { timeout: 180_000 }, async () => {
  const [example] = snippetsOf('README.md', 'ts');
  const onFreePort = example.replace(
    'await foyer.listen({ port: 3000 });',
    "console.log((await foyer.listen({ port: 0, host: '127.0.0.1' })).url);",
  );
  writeFileSync(
    join(project, 'example.js'),
    `${onFreePort}\nprocess.on('SIGTERM', () => foyer.close().then(() => process.exit()));`,
  );
  const url = await serve(['example.js']);
  expect(await status(`${url}/widget.js`)).toBe(200);
  const chat = await connect({ url, tenant: 'acme' });
  onTestFinished(() => chat.close());
  await say(chat, 'Refund order A-1');
  expect(partsOf(chat, 'card')).toMatchObject([{ kind: 'confirm', arguments: { order: 'A-1' } }]);
  expect(JSON.stringify(partsOf(await answer(chat), 'result'))).toContain('A-1');
});

it('runs foyer init and foyer serve, with the widget, the console and a site read into knowledge', {
  timeout: 180_000,
}, async () => {
  const bin = join('node_modules', manifest.name, manifest.bin.foyer);
  mkdirSync(join(project, 'site'));
  writeFileSync(
    join(project, 'site', 'returns.html'),
    '<title>Returns</title><main><p>You can return a kettle within 45 days.</p></main>',
  );
  await shell('npx --no-install foyer init --site site');
  const url = await serve([bin, 'serve', '--port', '0'], {
    FOYER_ADMIN_KEY: 'an admin key that is long enough to pass',
  });
  expect(await Promise.all(['/', '/widget.js', '/console/'].map((path) => status(url + path)))).toEqual([
    200, 200, 200,
  ]);
  const [, tenant] = /data-tenant="([^"]+)"/.exec(await (await fetch(url)).text());
  const chat = await connect({ url, tenant });
  onTestFinished(() => chat.close());
  expect(JSON.stringify(await say(chat, 'Can I return a kettle?'))).toContain('45 days');
});

it('imports every entry in Node', async () => {
  writeFileSync(
    join(project, 'entries.js'),
    `for (const name of ${JSON.stringify(ENTRIES)}) console.log(name, typeof (await import(name)));`,
  );
  expect((await shell('node entries.js')).stdout.trim().split(/\r?\n/)).toEqual(
    ENTRIES.map((name) => `${name} object`),
  );
});

it('has types for every entry', { timeout: 180_000 }, async () => {
  const entries = ENTRIES.map((name, index) => `export * as entry${index} from '${name}';`);
  expect(await typeErrors(project, { 'entries.ts': entries.join('\n') })).toBe('');
});

it('is clean by publint, and depends on no test tool or peer', async () => {
  const { messages } = await publint({
    pack: { tarball: new Uint8Array(readFileSync(join(project, tarball))).buffer },
    level: 'warning',
  });
  expect(messages).toEqual([]);
  const peers = Object.keys(
    JSON.parse(readFileSync('test/bench/turns/peers/package.json', 'utf8')).dependencies,
  ).filter((name) => name !== 'zod');
  const { stdout } = await shell('npm ls --all --parseable');
  const installed = stdout.split(/\r?\n/).map((path) => path.replaceAll('\\', '/').replace(/.*node_modules\//, ''));
  expect(installed).toContain('mongodb');
  expect(
    installed.filter((name) =>
      [...peers, 'vitest', 'vite', 'tsx', 'playwright-core', 'fast-check', 'typescript'].includes(name),
    ),
  ).toEqual([]);
});
