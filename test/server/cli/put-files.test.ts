import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { openFoyer } from '../../../server/app/create-foyer.js';
import { putFiles } from '../../../server/cli/put-files.js';
import { tenantConfigSchema } from '../../../shared/config/config.js';
import { TEST_SECRET, testMongoUri } from '../../support/database.js';

let foyer;
let filed;
const printed = [];
beforeAll(async () => {
  ({ foyer, filed } = await openFoyer({ mongoUri: testMongoUri(), secret: TEST_SECRET, logLevel: 'silent' }));
  for (const stream of ['log', 'error']) vi.spyOn(console, stream).mockImplementation((line) => printed.push(line));
});
afterAll(() => {
  vi.restoreAllMocks();
  return foyer.close();
});

const serve = (id, files) => putFiles({ tenants: foyer.tenants, filed }, id, tenantConfigSchema.parse(files));
const help = { description: 'Help' };

it('keeps what staff changed, through a restart and through a change to the files', async () => {
  const files = { origins: ['https://a.example'], agents: { help }, providers: { openai: { api_key: 'sk-files' } } };
  await serve('kept', files);
  const edit = { origins: ['https://a.example', 'https://b.example'], widget: { name: 'Staff', greeting: 'Hello' } };
  const { version } = await foyer.tenants.patch('kept', edit);
  expect(await serve('kept', files)).toMatchObject({ version, config: edit });
  expect(printed.at(-1)).toBe('Changed in the console, and kept: origins, widget.name, widget.greeting.');

  const { config } = await serve('kept', { ...files, origins: ['https://c.example'], widget: { name: 'Files' } });
  expect([config.origins.sort(), config.widget]).toMatchObject([
    ['https://b.example', 'https://c.example'],
    { name: 'Files', greeting: 'Hello' },
  ]);
  expect(printed.at(-1)).toContain(`widget.name. The console's are in version ${version}.`);
});

it('starts on the files alone, and says so, when the two do not fit together', async () => {
  await serve('clash', { agents: { help, old: help } });
  await foyer.tenants.patch('clash', { skills: { tour: { steps: [{ agent: 'old' }] } } });
  expect((await serve('clash', { agents: { help } })).config.skills).toEqual({});
  expect(printed.at(-1)).toContain("The console's are in version 2.");
});
