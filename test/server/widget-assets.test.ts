import { execFileSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { buildWidget } from '../../scripts/widget-build.js';
import { startFoyer } from '../support/foyer.js';

let server;
beforeAll(async () => {
  expect(await buildWidget()).toBe(true);
  server = await startFoyer();
});
afterAll(() => server?.close());

const get = (path, headers = {}) => fetch(`${server.url}/${path}`, { headers });
const source = async (path) => (await get(path)).text();
const weight = (text) => gzipSync(text, { level: 9 }).length;
const chatPath = async () => /widget\/chat-[\w-]+\.js/.exec(await source('widget/chat.js'))[0];

it('keeps the loader under 4 KB gzipped, in ASCII', async () => {
  const loader = await source('widget.js');
  expect(weight(loader)).toBeLessThan(4096);
  expect(loader).toMatch(/^[\s -~]{1000,}$/);
});

it('keeps the greeter under 3,000 bytes gzipped, with no import', async () => {
  const greeter = await source('widget/greeter.js');
  expect(weight(greeter)).toBeLessThan(3000);
  expect(greeter).toContain('foyer-prompt');
  expect(greeter).not.toMatch(/\bimport\b/);
});

it('keeps the facade under 6,500 bytes gzipped, with no import', async () => {
  const facade = await source('widget/facade.js');
  expect(weight(facade)).toBeLessThan(6500);
  expect(facade).toContain('foyer-facade');
  expect(facade).not.toMatch(/\bimport\b/);
});

it('keeps the chat under 62,000 bytes gzipped, and each part that comes later under 3,200', async () => {
  const chat = await source(await chatPath());
  expect(weight(chat) + weight(await source('widget/chat.js'))).toBeLessThan(62_000);
  const chunks = new Set([...chat.matchAll(/["'`]\.\/([\w-]+\.js)/g)].map(([, name]) => name));
  expect(chunks.size).toBeGreaterThanOrEqual(11);
  for (const name of chunks) {
    expect(name).toMatch(/^([a-z]{2}|extras|page|files|handoff-notice|save|late-piece|earlier-desk)-/);
    expect(weight(await source(`widget/${name}`))).toBeLessThan(3200);
  }
});

it.each(['br', 'gzip', 'identity'])('serves a hashed chunk for good, to any origin, as %s', async (encoding) => {
  const response = await get(await chatPath(), { 'accept-encoding': encoding });
  expect(response.headers.get('content-encoding') ?? 'identity').toBe(encoding);
  expect(response.headers.get('cache-control')).toContain('immutable');
  expect(response.headers.get('access-control-allow-origin')).toBe('*');
  expect(await response.text()).toContain('foyer-chat');
});

it('has the stable entry checked on every use', async () => {
  const { headers } = await get('widget/chat.js');
  expect(headers.get('cache-control')).toBe('no-cache');
  const again = await get('widget/chat.js', { 'if-none-match': headers.get('etag'), 'cache-control': 'max-age=0' });
  expect(again.status).toBe(304);
});

it.each(['widget/chat-gone.js', 'widget/..%2Felement.js'])('has nothing at %s', async (path) => {
  expect((await get(path)).status).toBe(404);
});

it('can be imported where there is no DOM', () => {
  const entry = new URL('../../dist/browser/element.js', import.meta.url).href;
  const script = `await import(${JSON.stringify(entry)}); console.log('imported')`;
  expect(execFileSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8' })).toBe(
    'imported\n',
  );
});
