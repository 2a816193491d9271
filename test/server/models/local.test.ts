import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { LocalModel } from '../../../server/models/local/local-model.js';
import { filesOf, sourceOf } from '../../../server/models/local/model-files.js';
import { mayBeEnglish } from '../../../server/platform/text/english.js';
import { startFoyer } from '../../support/foyer.js';
import { testModel } from '../../support/local-model.js';

const NAME = 'Xenova/all-MiniLM-L6-v2';
const whole = (response, bytes) => response.end(bytes);

let root;
let hub;
let endpoint;
let serve;
let requests;
const models = [];

beforeAll(async () => {
  root = await mkdtemp(join(tmpdir(), 'foyer model '));
  const folder = await testModel();
  // As the hub does, it sends a download on to another address. It also answers as a proxy.
  hub = createServer(async ({ url }, response) => {
    requests.push(url);
    const [, name] = url.split(/\/resolve\/\w+\//);
    if (name) return response.writeHead(302, { location: `/files/${name}` }).end();
    const bytes = await readFile(join(folder, url.split('/files/')[1]));
    response.setHeader('content-length', bytes.length);
    (url.endsWith('.onnx') ? serve : whole)(response, bytes);
  });
  await once(hub.listen(0, '127.0.0.1'), 'listening');
  endpoint = `http://127.0.0.1:${hub.address().port}`;
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await Promise.all(models.splice(0).map((model) => model.close()));
});
afterAll(async () => {
  hub.closeAllConnections();
  hub.close();
  await rm(root, { recursive: true });
});

async function freshStart(serving = whole) {
  serve = serving;
  requests = [];
  const dataDir = await mkdtemp(join(root, 'data'));
  const source = sourceOf(NAME, dataDir);
  const progress = [];
  const signal = new AbortController().signal;
  const fetch = (from = endpoint) =>
    filesOf(source, { endpoint: from, signal, onProgress: (line) => progress.push(line) });
  return { dataDir, fetch, progress, weights: () => readdir(join(source.folder, 'onnx')).catch(() => []) };
}

async function running() {
  models.push(new LocalModel({ model: await testModel(), dataDir: root, log: pino({ level: 'silent' }) }));
  return models.at(-1);
}

test('is fetched once, with progress, through the proxy that the environment names, though two start at once', async () => {
  const { fetch, progress, weights } = await freshStart();
  vi.stubEnv('HTTP_PROXY', endpoint);
  await Promise.all([fetch('http://hub.invalid'), fetch('http://hub.invalid/')]);
  expect(requests[0]).toMatch(/^http:\/\/hub\.invalid\/Xenova/);
  expect([await weights(), progress.at(-1)]).toEqual([
    ['model_quantized.onnx'],
    expect.stringContaining('100% of 23 MB'),
  ]);
  requests = [];
  await fetch();
  expect(requests).toEqual([]);
});

test('a download that is cut, altered or a sign-in page leaves nothing, and the next one works', async () => {
  const { fetch, weights } = await freshStart();
  const page = (response) =>
    response.writeHead(200, { 'content-type': 'text/html', 'content-length': 6 }).end('<html>');
  for (const [cause, serving] of [
    [/terminated/, (response, bytes) => response.write(bytes.subarray(0, 9999), () => response.destroy())],
    [/checksum/, (response, bytes) => response.end(bytes.fill(0, 500, 600))],
    [/web page/, page],
  ]) {
    serve = serving;
    await expect(fetch()).rejects.toThrow(cause);
    expect(await weights()).toEqual([]);
  }
  serve = whole;
  await fetch();
  expect(await weights()).toEqual(['model_quantized.onnx']);
});

test.each([
  ['refuses', (response) => response.writeHead(503, { 'content-length': 0 }).end(), [expect.stringContaining('503')]],
  ['never answers', () => {}, []],
])('when the hub %s, Foyer starts, searches by keywords and closes', async (_, serving, warnings) => {
  const { dataDir } = await freshStart(serving);
  vi.stubEnv('HF_ENDPOINT', endpoint);
  const lines = [];
  const logger = pino({ level: 'warn' }, { write: (line) => lines.push(line) });
  const server = await startFoyer({ localModel: NAME, dataDir, logger });
  const { knowledge } = server.foyer.tenant(await server.tenant());
  await knowledge.put('help', { id: 'returns', text: 'Returns are free.' });
  for (const query of ['returns', 'free returns']) expect(await knowledge.search('help', query)).toHaveLength(1);
  await expect.poll(() => lines, { timeout: 50_000 }).toEqual(warnings);
  await server.close();
  expect(lines).toEqual(warnings);
});

test('a folder with no model fails the start', async () => {
  await expect(startFoyer({ localModel: root })).rejects.toThrow('has no onnx/model_quantized.onnx');
});

test('a query goes first, tenants take turns, a killed process is replaced, and closing ends it', async () => {
  const model = await running();
  const order = [];
  await Promise.all([
    ...['a1', 'a2', 'a3', 'a4', 'b1'].map((name) => model.ofTexts([name], name[0]).then(() => order.push(name))),
    model.ofQuery('Where is my parcel?').then(() => order.push('query')),
  ]);
  expect(order).toEqual(['a1', 'query', 'a2', 'b1', 'a3', 'a4']);

  const [before] = await model.ofTexts(['word '.repeat(5000)], 'a');
  expect(Math.hypot(...before)).toBeCloseTo(1);
  process.kill(model.pid, 'SIGKILL');
  await expect.poll(() => model.isReady, { timeout: 50_000 }).toBe(false);
  expect(await model.ofTexts(['word '.repeat(5000)], 'a')).toEqual([before]);
  await model.close();
  expect(() => process.kill(model.pid, 0)).toThrow('ESRCH');
  await expect(model.ofQuery('Too late')).rejects.toMatchObject({ code: 'closed' });
});

test('tells English from the languages that the default model does not know', () => {
  const english = ['refund', 'Is the café open?', 'I do not want to die on a plane', 'A-1042', '42'];
  english.push('store hours', 'car hire', 'sale items', 'whats ur refund polcy');
  const others = [
    'Wo ist meine Bestellung?',
    '¿Dónde está mi pedido?',
    'Où est ma commande ?',
    'Где мой заказ?',
    '怎么退货',
  ];
  expect([...english, ...others].filter(mayBeEnglish)).toEqual(english);
});
