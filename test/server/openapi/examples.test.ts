import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { compileSchema } from '../../../server/platform/schemas/validator.js';
import { LONG } from '../../support/long.js';
import { imported } from './fixtures.js';

const root = dirname(createRequire(import.meta.url).resolve('@readme/oas-examples/package.json'));
const files = readdirSync(root, { recursive: true })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => /^\d.*\.(json|yaml)$/.test(file));

/** These take raw binary bodies, which a model cannot write. */
const LEFT_OUT = {
  '3.0/file-uploads': ['POST /anything/image-png'],
  '3.1/petstore': ['POST /pet/{petId}/uploadImage'],
};

it('finds the examples', () => {
  expect(files.filter((file) => file.endsWith('.json'))).toHaveLength(70);
});

const compiled = new Set();
const tried = files.filter((_file, index) => LONG || index % 10 === 0);
it.each(tried)('imports %s, and every schema compiles', async (file) => {
  const content = readFileSync(join(root, file));
  const { contract, findings } = await imported(content, {
    baseUrl: 'https://api.example.com',
    fully: file.endsWith('.json'),
  });
  // This one lists no responses, which the specification forbids.
  const departures = file.endsWith('openapi-workshop/post.json') ? 1 : 0;
  expect(findings.filter(({ code }) => code === 'invalid_openapi')).toHaveLength(departures);
  const errors = findings.filter(({ severity }) => severity === 'error');
  expect(errors.map(({ message }) => message.split(' is left out')[0])).toEqual(
    LEFT_OUT[file.replace(/\/(json|yaml)|\.\w+$/g, '')] ?? [],
  );

  const { paths = {} } = file.endsWith('.json') ? JSON.parse(content) : parse(content.toString());
  const operations = Object.values(paths)
    .map((item) => (item.$ref ? paths[decodeURIComponent(item.$ref.split('/')[2]).replaceAll('~1', '/')] : item))
    .flatMap((item) => Object.keys(item ?? {}))
    .filter((key) => /^(get|head|post|put|patch|delete|options|trace)$/.test(key));
  expect(new Set(contract.tools.map(({ name }) => name)).size).toBe(operations.length - errors.length);
  for (const { input_schema, output_schema = {} } of contract.tools) {
    expect(input_schema.type).toBe('object');
    for (const schema of [input_schema, output_schema]) {
      if (!compiled.has(JSON.stringify(schema))) compileSchema(schema);
      compiled.add(JSON.stringify(schema));
    }
  }
});
