import { spawn } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { compileSchema } from '../../../server/platform/schemas/validator.js';
import { body, imported, object, parameter, startAdapter, string } from './fixtures.js';

const { resolve } = createRequire(import.meta.url);
const number = { type: 'integer' };
// Prism passes a value that it failed to split as one string, so these fit only when it finds each member.
const SHAPES = {
  primitive: [number, 5],
  array: [{ type: 'array', items: number, minItems: 3 }, [3, 4, 5]],
  object: [object({ r: number, g: number }, ['r', 'g']), { r: 100, g: 200 }],
};
const STYLES = [
  ...['simple', 'label', 'matrix'].flatMap((style) => [false, true].map((explode) => ['path', style, explode])),
  ...[false, true].flatMap((explode) => [
    ['query', 'form', explode],
    ['header', 'simple', explode],
  ]),
]
  .flatMap((row) => Object.keys(SHAPES).map((shape) => [...row, shape]))
  // Prism crashes on a comma in a path value. calls.test.ts checks those against the specification's table.
  .filter(
    ([place, style, explode, shape]) =>
      place !== 'path' ||
      shape === 'primitive' ||
      (explode && (style === 'matrix' || (style === 'label' && shape === 'array'))),
  )
  .concat([
    // Nor can it judge spaceDelimited, since it looks for "%20" after decoding.
    ['query', 'pipeDelimited', false, 'array'],
    ['query', 'deepObject', true, 'object'],
  ]);

let directory, prism, contract, adapter;
beforeAll(async () => {
  const document = JSON.parse(await readFile(resolve('@readme/oas-examples/3.0/json/petstore.json'), 'utf8'));
  const add = (path, operationId, fields) => {
    document.paths[path] = { post: { operationId, responses: { 204: { description: 'Done' } }, ...fields } };
  };
  for (const row of STYLES) {
    const [place, style, explode, shape] = row;
    const parameters = [parameter('c', place, { style, explode, required: true, schema: SHAPES[shape][0] })];
    add(`/${row.join('_')}${place === 'path' ? '/{c}' : ''}`, row.join('_'), { parameters });
  }
  const fields = object({ name: { enum: ['a & é'] }, note: string }, ['name']);
  add('/form', 'form', { requestBody: body(fields, 'application/x-www-form-urlencoded') });
  add('/multipart', 'multipart', { requestBody: body(fields, 'multipart/form-data') });

  directory = await mkdtemp(join(tmpdir(), 'foyer-prism-'));
  const file = join(directory, 'api.json');
  await writeFile(file, JSON.stringify(document));
  const options = ['mock', '-h', '127.0.0.1', '-p', '0', '--multiprocess=false', file];
  prism = spawn(process.execPath, [resolve('@stoplight/prism-cli/dist/index.js'), ...options], { env: {} });
  const baseUrl = await new Promise((listening, failed) => {
    let output = '';
    prism.stdout.on('data', (chunk) => {
      output += chunk;
      const [, url] = /listening on (http:\/\/127\.0\.0\.1:\d+)\D/.exec(output) ?? [];
      if (url) listening(url);
    });
    prism.on('exit', () => failed(new Error(`Prism ended: ${output}`)));
  });
  ({ contract } = await imported(document, { baseUrl }));
  adapter = startAdapter();
});
afterAll(async () => {
  prism?.kill();
  await adapter?.close();
  await rm(directory, { recursive: true, force: true });
});

const credential = { headers: { authorization: 'Bearer token', api_key: 'key' } };
const call = (name, args) => adapter.call(contract, name, args, { credential });
const problems = (name, args) => compileSchema(contract.tools.find((tool) => tool.name === name).input_schema)(args);

it.each(STYLES)('Prism accepts a %s parameter in style %s, explode %s, %s, and refuses a wrong one', async (...row) => {
  const [, good] = SHAPES[row[3]];
  const bad = { primitive: 'x', array: [3, 'x', 5], object: { r: 'x', g: 200 } }[row[3]];
  expect(await call(row.join('_'), { c: good })).toMatchObject({ status: 'done' });
  expect(await call(row.join('_'), { c: bad })).toMatchObject({
    status: 'refused',
    reason: expect.stringContaining('422'),
  });
});

it.each([
  ['findPetsByStatus', { status: ['sold', 'pending'] }, { status: ['lost'] }],
  ['getOrderById', { orderId: 3 }, { orderId: 99 }],
  ['placeOrder', { petId: 1, shipDate: '2030-01-31T10:00:00Z' }, { shipDate: 'soon' }],
  ['loginUser', { username: 'a b&c', password: 'é' }, { username: 'a' }],
  ['form', { name: 'a & é', note: 'x=y' }, { name: 'a' }],
  ['multipart', { name: 'a & é', note: 'x=y' }, { name: 'a' }],
])('Prism and our schema agree on %s', async (name, good, bad) => {
  expect([problems(name, good), await call(name, good)]).toMatchObject([[], { status: 'done' }]);
  expect(problems(name, bad)).not.toEqual([]);
  expect(await call(name, bad)).toMatchObject({ status: 'refused', reason: expect.stringMatching(/HTTP 4(00|22)/) });
});

it('Prism asks for a credential', async () => {
  expect(await adapter.call(contract, 'getInventory')).toEqual({ status: 'unauthorized' });
  expect(await call('getInventory', {})).toMatchObject({ status: 'done' });
});
