import { responseSchemas } from '../types/responses.js';
import { adminApi } from './admin-api.js';
import { configKeys } from './config-keys.js';

/** The files that are made from the source, by their paths. Write each in turn: the admin API's page reads the first. */
export function* referenceFiles(): Generator<[path: string, text: string]> {
  const page = (text: string): string => `<!-- Made by "npm run docs:reference". Do not edit. -->\n\n${text}\n`;
  // One schema to a line, so that a diff shows which have changed.
  const groups = Object.entries(responseSchemas()).map(([group, schemas]) => {
    const lines = Object.entries(schemas).map(([name, schema]) => `"${name}":${JSON.stringify(schema)}`);
    return `"${group}":{\n${lines.join(',\n')}\n}`;
  });
  yield ['server/management/admin/responses.json', `{${groups.join(',')}}\n`];
  yield ['docs/reference/admin-api.md', page(adminApi())];
  yield ['docs/reference/config-keys.md', page(configKeys())];
}
