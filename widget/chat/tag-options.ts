import type { PropertyDeclaration } from 'lit';
import type { WidgetOptions } from '../api.js';
import type { Shell } from '../loader/shell.js';

/** How each option is read from an attribute. Those with a `type` are JSON there. */
export const OPTIONS: Record<keyof WidgetOptions, PropertyDeclaration> = {
  name: {},
  avatar: {},
  greeting: {},
  starters: { type: Array },
  accent: {},
  side: {},
  colorScheme: { attribute: 'color-scheme' },
  locale: {},
  strings: { type: Object },
  results: { type: Object },
};

/** The page's script tags. The options and page tools that each is given serve every chat of its tenant. */
export const shells = new Set<Shell>();

/** The options that a source sets. A script tag's lists and objects are JSON, and like an element's are ignored if broken. */
export function optionsIn(source: WidgetOptions | undefined): WidgetOptions {
  const entries = Object.entries(OPTIONS).flatMap(([name, { type }]) => {
    const value = source?.[name as keyof WidgetOptions];
    try {
      const isJson = type && typeof value === 'string';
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
