import type { Strings } from './en.js';

/** Each translation is a chunk of its own, fetched when a page needs it. */
export const locales: Record<string, () => Promise<{ default: Strings }>> = {};
