import { storageKey } from '../loader/tenure.js';

/** The prompts that this tab has had enough of. They are not the chat's storage, so they do not make a later page load it. */
export function createDismissals(server: string, tenant: string): { has(id: string): boolean; add(id: string): void } {
  const key = `${storageKey(server, tenant)}/prompts`;
  let ids = new Set<unknown>();
  try {
    ids = new Set(JSON.parse(sessionStorage.getItem(key) ?? ''));
  } catch {
    // Nothing is stored, or storage is blocked.
  }
  return {
    has: (id) => ids.has(id),
    add: (id) => {
      try {
        sessionStorage.setItem(key, JSON.stringify([...ids.add(id)]));
      } catch {
        // It stays dismissed on this page.
      }
      ids.add(id);
    },
  };
}
