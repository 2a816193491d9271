import { adminApi } from './admin-api.js';
import { configKeys } from './config-keys.js';

/** The pages of the manual that are made from the schemas, by their paths. */
export function referencePages(): Record<string, string> {
  const page = (text: string): string => `<!-- Made by "npm run docs:reference". Do not edit. -->\n\n${text}\n`;
  return {
    'docs/reference/config-keys.md': page(configKeys()),
    'docs/reference/admin-api.md': page(adminApi()),
  };
}
