import type { WidgetOptions } from '../api.js';
import type { Shell } from '../loader/shell.js';

export const OPTIONS: (keyof WidgetOptions)[] = [
  'name',
  'avatar',
  'greeting',
  'starters',
  'accent',
  'side',
  'colorScheme',
  'locale',
  'strings',
  'results',
];

/** The page's script tags. The options and page tools that each is given serve every chat of its tenant. */
export const shells = new Set<Shell>();

/** The options that a source sets. A script tag's lists and objects are JSON, and like an element's are ignored if broken. */
export function optionsIn(source: WidgetOptions | undefined): WidgetOptions {
  const entries = OPTIONS.flatMap((name) => {
    const value = source?.[name];
    try {
      const isJson = typeof value === 'string' && /^(starters|strings|results)$/.test(name);
      return value === undefined || value === null ? [] : [[name, isJson ? JSON.parse(value) : value]];
    } catch {
      return [];
    }
  });
  return Object.fromEntries(entries);
}

/** Those of the tag that names this tenant, or else of one that names none. */
export function tagOptions(tenant: string | undefined): WidgetOptions {
  const named = (name?: string): Shell | undefined => [...shells].find((shell) => shell.tenant === name);
  return optionsIn((named(tenant) ?? named())?.options);
}
